// `with`, and `contextlib`.
import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { ALWAYS, type Cond } from "../../../engine/core/conditions.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Frame, Machine } from "../../../engine/core/machine.ts";
import { anyOf, merge } from "../../../engine/core/merge.ts";
import { awaited } from "../../../engine/core/promises.ts";
import type { Alternative } from "../../../engine/core/values.ts";
import { type Call, Host, isFunction, type Native, type Value } from "../../../engine/core/values.ts";
import { runApart } from "../../../engine/library/callbacks.ts";
import { firstArgument, nothing, table, withMembers } from "../../table.ts";
import { callMethod, hasSpecial } from "./attributes.ts";
import type { RuntimeModule } from "./kinds.ts";

/** The frames that are entering a context manager, with what is left of the generator that each has called. */
const entering = new WeakMap<Frame, Alternative<Value>[]>();

const leftOfCaller = ({ frame }: Machine) => (frame.yields && frame.caller ? entering.get(frame.caller) : undefined);

/** Whether a generator stops at this `yield`. */
export function suspends(m: Machine, rest: Value): boolean {
  return leftOfCaller(m)?.push({ value: rest, when: m.logic.relativeTo(m.pc, m.frame.entry) }) !== undefined;
}

/** When the code in a `finally` is yet to come: a context manager has yielded, or the server is serving. */
export function stillOpen(m: Machine): Cond {
  if (leftOfCaller(m)?.length) return ALWAYS;
  const { served, sockets } = m.registry;
  return anyOf(m, m.run.phase === "startup" ? [...served, ...sockets] : m.run.reaches);
}

/** Runs a generator up to where it yields, and gives what it yields. */
export function untilYield(m: Machine, generator: Value, call: Call, left: Alternative<Value>[] = []): Value {
  const { frame } = m;
  entering.set(frame, left);
  try {
    return m.narrow(merge(m, itemsOf(m, invoke(m, generator, call))));
  } finally {
    entering.delete(frame);
  }
}

class Managed extends Host {
  readonly #generator: Value;
  readonly #call: Call;
  readonly #left: Alternative<Value>[] = [];

  constructor(generator: Value, call: Call) {
    super();
    this.#generator = generator;
    this.#call = call;
  }

  override method(name: string): Native | undefined {
    if (/^__a?enter__$/.test(name)) return (m) => untilYield(m, this.#generator, this.#call, this.#left);
    if (!/^__a?exit__$/.test(name)) return undefined;
    return (m) => {
      for (const { value, when } of this.#left.splice(0)) m.under(when, () => callFunction(m, value));
      return undefined;
    };
  }
}

export function contextManager(m: Machine, generator: Value): Value {
  const make = m.native((_, call) => {
    const manager = m.object(undefined, new Managed(generator, { ...call, self: undefined }));
    // As a decorator, it is taken to leave its function as it is.
    manager.callable = firstArgument;
    return manager;
  });
  make.slots.set("%binds", true).set("__wrapped__", generator);
  return make;
}

function protocol(m: Machine, manager: Value, names: string[], args: Value[]): Value {
  return m.each(manager, (single) => {
    const name = names.find((one) => hasSpecial(m, single, one));
    return name ? awaited(m, callMethod(m, single, name, args)) : single;
  });
}

export const enter = (m: Machine, manager: Value): Value =>
  protocol(m, awaited(m, manager), ["__enter__", "__aenter__"], []);

export const exit = (m: Machine, manager: Value): Value =>
  protocol(m, manager, ["__exit__", "__aexit__"], [null, null, null]);

const exitStack: Native = (m) =>
  withMembers(
    m,
    m.object({ open: true }),
    table({
      "enter_context|enter_async_context": (_, { args }) => enter(m, args[0]),
      "callback|push_async_callback": (_, { args: [callback, ...args], named }) =>
        m.run.phase === "handler" && (isFunction(callback) || args.length > 0)
          ? void runApart(m, callback, { self: undefined, args, named })
          : undefined,
      "__enter__|__aenter__|pop_all": (_, { self }) => self,
      "close|aclose|push|push_async_exit|__exit__|__aexit__": nothing,
    }),
  );

export const CONTEXTLIB: RuntimeModule = {
  functions: {
    "contextmanager|asynccontextmanager": (m, { args }) => contextManager(m, args[0]),
    "closing|aclosing|nullcontext|redirect_stdout|redirect_stderr": firstArgument,
    "ExitStack|AsyncExitStack": exitStack,
  },
};
