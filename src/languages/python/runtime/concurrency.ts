// `asyncio`, `anyio` and `concurrent.futures`. A coroutine has run by the time that it is handed over.

import { noteKeptForTools } from "../../../engine/conduct/practices.ts";
import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { catching } from "../../../engine/core/execute.ts";
import { anyOfValues, get, store } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf, merge } from "../../../engine/core/merge.ts";
import { awaited, promiseOf } from "../../../engine/core/promises.ts";
import { type Call, filled, isOpen, type Native, type Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { callLater } from "../../../engine/library/callbacks.ts";
import { firstArgument, itself, nothing, some, table, withMembers } from "../../table.ts";
import { callMethod } from "./attributes.ts";
import { asSideWork, isInSideWork } from "./bounds.ts";
import { errorClass } from "./errors.ts";
import { itemsIn } from "./functions.ts";
import { mapOver } from "./iteration.ts";
import { argument, Delegate, orElse, type RuntimeModule } from "./kinds.ts";
import { extend, one } from "./lists.ts";
import { standardInput } from "./process.ts";

/** Calls the function at this position with the arguments after it. */
const calling =
  (index: number, withKeywords = false): Native =>
  (m, { args, named, items }) =>
    invoke(m, args[index], {
      self: undefined,
      args: args.slice(index + 1),
      items: items?.slice(index + 1),
      named: withKeywords ? named : undefined,
    });

const later =
  (index: number): Native =>
  (m, { args }) =>
    callLater(m, args[index], { self: undefined, args: args.slice(index + 1) }) ?? filled();

/** What a call throws is kept in its result, for whoever asks. */
function settled(m: Machine, action: () => Value): Obj {
  const { pc } = m;
  let result: Value;
  const thrown = catching(m, false, () => {
    result = action();
  });
  m.pc = m.logic.and(pc, m.logic.or(m.pc, anyOf(m, thrown)));
  return promiseOf(m, result, thrown);
}

/** Outside a lifespan, and until the server is up, a task may be what runs it, unless it is named for upkeep. */
export const inBackground = (m: Machine, start: () => Value, isUpkeep = false): Value =>
  isUpkeep || isInSideWork(m) || m.registry.served.length > 0
    ? asSideWork(m, "a task", start, () => filled())
    : start();

const finish: Native = (m, { args }) => awaited(m, args[0]);

function gather(m: Machine, call: Call): Value {
  const keepsErrors = call.named?.get("return_exceptions") === true;
  return mapOver(m, itemsIn(call), (task) => {
    if (!keepsErrors) return awaited(m, task);
    let result: Value;
    const thrown = catching(m, false, () => {
      result = awaited(m, task);
    });
    m.pc = m.logic.or(m.pc, anyOf(m, thrown));
    return m.choose(anyOf(m, thrown), merge(m, thrown), result);
  });
}

export const TASK_METHODS = table({
  result: (m, { self }) => awaited(m, self),
  "done|cancelled|exception": () => new Unknown(),
  add_done_callback: (m, { self, args }) =>
    m.run.phase === "handler" ? void callLater(m, args[0], { self: undefined, args: [self] }) : undefined,
  "cancel|set_name|set_result|set_exception|close": nothing,
});

/** A loop, a lock or a task group: it has these methods, and any other does nothing. */
class Helper extends Delegate {
  readonly #methods: Map<string, Native>;

  constructor(methods: Record<string, Native>) {
    super();
    this.#methods = table(methods);
  }

  override method(name: string): Native | undefined {
    return name.startsWith("__") ? this.#methods.get(name) : undefined;
  }

  attribute(m: Machine, self: Obj, name: string): Value {
    const method = this.#methods.get(name);
    if (method) return m.native((_, call) => method(m, { ...call, self }));
    return /^(cancel_scope|cancelled_caught|cancel_called)$/.test(name)
      ? helper()(m, { self, args: [] })
      : m.native(() => new Unknown());
  }
}

const helper =
  (methods: Record<string, Native> = {}): Native =>
  (m) =>
    m.object(undefined, new Helper(methods));

/** The loop's method is the module's function, with a protocol as its first argument. */
const startsProgram =
  (name: string): Native =>
  (m, { args, named }) =>
    callMethod(m, m.language.importModule(m, "asyncio", "library"), name, args.slice(1), named);

const loop = helper({
  run_until_complete: finish,
  "run|create_task": firstArgument,
  run_in_executor: calling(1),
  "call_soon|call_soon_threadsafe": later(0),
  "call_later|call_at": later(1),
  subprocess_shell: startsProgram("create_subprocess_shell"),
  subprocess_exec: startsProgram("create_subprocess_exec"),
  getaddrinfo: (m, { args }) => callMethod(m, m.language.importModule(m, "socket", "library"), "getaddrinfo", args),
  is_running: () => false,
  time: () => some("number"),
});

const executor = helper({
  submit: (m, call) => settled(m, () => calling(0, true)(m, call)),
  map: (m, { args: [fn, values] }) => mapOver(m, itemsOf(m, values), (value) => callFunction(m, fn, value)),
});

/** A queue, a stream or a future: any value that was put in may come out. */
export const channel: Native = (m, call) => {
  const held = m.list([]);
  const taken = () => anyOfValues(m, [new Unknown(), ...itemsOf(m, held).map((item) => item.value)]);
  return helper({
    "put|put_nowait|send|send_nowait|send_bytes|set_result": (_, { args }) => extend(m, held, [one(args[0])]),
    "get|get_nowait|receive|receive_nowait|recv|recv_bytes|result": taken,
    "__iter__|__aiter__": () => m.list([{ value: taken(), when: m.logic.atom(), many: true }]),
    clone: itself,
  })(m, call);
};

const errors = Object.fromEntries(
  ["CancelledError", "TimeoutError"].map((name) => [name, (m: Machine) => errorClass(m, name)]),
);
const waits: Native = (m, { args }) => m.listOf([m.list(itemsOf(m, args[0])), m.list([])]);

export const ASYNCIO: RuntimeModule = {
  functions: {
    run: finish,
    "create_task|ensure_future|shield|as_completed|wrap_future|run_coroutine_threadsafe": firstArgument,
    wait_for: (m, call) => {
      // What a stream gives is no coroutine here, and keeps its marks.
      const task = argument(call, 0, "fut");
      return isOpen(task) ? task : promiseOf(m, task);
    },
    to_thread: calling(0, true),
    gather,
    wait: waits,
    "sleep|set_event_loop|set_event_loop_policy": nothing,
    "get_event_loop|get_running_loop|new_event_loop|Runner|TaskGroup": loop,
    "Lock|Semaphore|BoundedSemaphore|Event|Condition|timeout|timeout_at|current_task|StreamReaderProtocol": helper(),
    "Queue|PriorityQueue|LifoQueue": channel,
    // A program makes a reader by itself only to attach it to standard input.
    StreamReader: (m) => standardInput(m),
  },
  values: errors,
  other: (m, name) =>
    name.startsWith("iscoroutine") ? get(m, m.language.importModule(m, "inspect", "library"), name) : undefined,
};

const inThread = (m: Machine) => withMembers(m, m.object(), table({ "run_sync|run": calling(0) }));

export const ANYIO: RuntimeModule = {
  functions: {
    run: (m, call) => awaited(m, calling(0)(m, call)),
    create_task_group: helper({ "start_soon|start": (m, call) => inBackground(m, () => calling(0)(m, call)) }),
    "sleep|sleep_forever|checkpoint": nothing,
    "Lock|Semaphore|Event|CapacityLimiter|CancelScope|fail_after|move_on_after": helper(),
    wrap_file: firstArgument,
    get_cancelled_exc_class: (m) => errorClass(m, "CancelledError"),
  },
  values: { "to_thread|from_thread|to_process": inThread },
};

export const FUTURES: RuntimeModule = {
  functions: {
    "ThreadPoolExecutor|ProcessPoolExecutor": executor,
    Future: channel,
    as_completed: firstArgument,
    wait: waits,
  },
  values: errors,
};

export const QUEUE: RuntimeModule = { functions: { "Queue|SimpleQueue|PriorityQueue|LifoQueue": channel } };

export const CONTEXTVARS: RuntimeModule = {
  functions: {
    ContextVar: (m, call) => {
      const cell = m.object({ value: call.named?.get("default") });
      return helper({
        get: (_, { args }) => orElse(m, get(m, cell, "value"), () => (args.length > 0 ? args[0] : new Unknown())),
        set: (_, { args: [kept] }) => {
          noteKeptForTools(m, [kept]);
          return store(m, cell, "value", kept) ?? filled();
        },
      })(m, call);
    },
    copy_context: helper({ run: calling(0, true) }),
  },
};
