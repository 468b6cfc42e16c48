// The `effect` library. Its values describe work, which is done when they are run or yielded.
import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { asValue, equal } from "../../../engine/core/compare.ts";
import { copyProperties, get, propertiesOf, set } from "../../../engine/core/heap.ts";
import { forEachItem, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { awaited } from "../../../engine/core/promises.ts";
import {
  type Call,
  closureOf,
  Host,
  hostOf,
  type Item,
  isFunction,
  isList,
  type Native,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { callDependency } from "../../../engine/library/unresolved.ts";
import type { FunctionDef } from "../../../ir/ir.ts";
import { table } from "../../table.ts";
import { asPromise, chained } from "../runtime/promises.ts";

class Task extends Host {
  override readonly isDeferredWork = true;
  readonly run: () => Value;

  constructor(run: () => Value) {
    super();
    this.run = run;
  }

  override method(name: string): Native | undefined {
    return name === "pipe" ? (m, { self, args }) => pipe(m, self, args) : undefined;
  }
}

const task = (m: Machine, run: () => Value): Obj => m.object(undefined, new Task(run));
const isFailure = (value: Value) => value instanceof Obj && value.slots.has("%fails");

/** Whether `yield*` runs this value, rather than going through its items. */
export const isTask = (value: Value): boolean => hostOf(value, Task) !== undefined || isFailure(value);

export const runTask = (m: Machine, value: Value): Value =>
  m.each(value, (single) => {
    if (isFailure(single)) return void m.raise(single);
    const held = hostOf(single, Task);
    return held ? held.run() : single;
  });

/** What is handed to an unknown step is run first, so that its work is not lost. */
const pipe = (m: Machine, start: Value, steps: Value[]): Value =>
  steps.reduce((value, step) => callFunction(m, step, isFunction(step) ? value : runTask(m, value)), start);

function recover(
  m: Machine,
  run: () => Value,
  onError: (error: Value) => Value,
  onValue = (value: Value) => value,
): Value {
  const handler = (use: (value: Value) => Value) => m.native((_, { args }) => use(args[0]));
  return awaited(m, chained(m, asPromise(m, run), handler(onValue), handler(onError)));
}

const plainDefs = new WeakMap<FunctionDef, FunctionDef>();

/** Calls a generator as a plain function, which gives what it returns. */
function drive(m: Machine, generator: Value, call: Call): Value {
  const closure = closureOf(generator);
  if (!closure?.def.generator) return runTask(m, invoke(m, generator, call));
  const def = plainDefs.get(closure.def) ?? { ...closure.def, generator: false };
  plainDefs.set(closure.def, def);
  return invoke(m, Object.assign(m.object(), { callable: { ...closure, def } }), call);
}

function attempt(m: Machine, given: Value): Value {
  if (isFunction(given)) return awaited(m, callFunction(m, given, new Unknown()));
  const run = () => callFunction(m, get(m, given, "try"), new Unknown());
  return recover(m, run, (error) => void m.raise(callFunction(m, get(m, given, "catch"), error)));
}

function eachOf(m: Machine, items: Item[], run: (value: Value) => Value): Item[] {
  const results: Item[] = [];
  forEachItem(m, items, (item) => results.push({ ...item, value: run(item.value) }));
  return results;
}

function all(m: Machine, tasks: Value): Value {
  if (isList(tasks) || !(tasks instanceof Obj)) return m.list(eachOf(m, itemsOf(m, tasks), (one) => runTask(m, one)));
  const results = m.object();
  for (const { key, value } of eachOf(m, propertiesOf(m, tasks), (one) => runTask(m, one))) set(m, results, key, value);
  return results;
}

const MAKERS = table<(m: Machine, args: Value[]) => Value>({
  succeed: (_, [value]) => value,
  "fail|die": (m, [error]) => void m.raise(error),
  "sync|try|promise|tryPromise": (m, [given]) => attempt(m, given),
  suspend: (m, [make]) => runTask(m, callFunction(m, make)),
  gen: (m, args) => drive(m, args.at(-1), { self: args.length > 1 ? args[0] : undefined, args: [] }),
  all: (m, [tasks]) => all(m, tasks),
  forEach: (m, [values, make]) =>
    m.list(eachOf(m, itemsOf(m, values), (one) => runTask(m, callFunction(m, make, one)))),
  "sleep|log|logDebug|logInfo|logWarning|logError": () => undefined,
});

type Step = (m: Machine, run: () => Value, given: Value) => Value;
const next = (m: Machine, given: Value, value: Value) =>
  runTask(m, isFunction(given) ? callFunction(m, given, value) : given);
const tagged = (m: Machine, tag: string, key: string) => (value: Value) => m.object({ _tag: tag, [key]: value });
const asExit: Step = (m, run) => recover(m, run, tagged(m, "Failure", "cause"), tagged(m, "Success", "value"));

/** Each takes a task first, or is called without one to give a step for `pipe`. */
const STEPS = table<Step>({
  map: (m, run, change) => callFunction(m, change, run()),
  "flatMap|andThen|zipRight": (m, run, given) => awaited(m, next(m, given, run())),
  as: (_, run, value) => {
    run();
    return value;
  },
  "tap|ensuring": (m, run, given) => {
    const value = run();
    next(m, given, value);
    return value;
  },
  mapError: (m, run, change) => recover(m, run, (error) => void m.raise(callFunction(m, change, error))),
  "catchAll|catchAllCause|orElse": (m, run, given) => recover(m, run, (error) => next(m, given, error)),
  tapError: (m, run, given) =>
    recover(m, run, (error) => {
      next(m, given, error);
      return void m.raise(error);
    }),
  either: (m, run) => recover(m, run, tagged(m, "Left", "left"), tagged(m, "Right", "right")),
  exit: asExit,
  "withSpan|timeout|retry|annotateLogs|orDie|scoped|asVoid": (_, run) => run(),
});

const TAKES_ONLY_TASK = /^(either|exit|orDie|scoped|asVoid)$/;

const effect: LibraryNative = (m, call, external) => {
  const { args } = call;
  const name = external.path.slice(external.path.lastIndexOf(".") + 1);
  const run = () => runTask(m, args[0]);
  if (name === "runSync") return run();
  if (name === "runPromise" || name === "runFork") return asPromise(m, run);
  if (name === "runPromiseExit") return asPromise(m, () => asExit(m, run, undefined));
  const make = MAKERS.get(name);
  if (make) return task(m, () => make(m, args));
  const step = STEPS.get(name);
  if (!step) return callDependency(m, external, undefined, { ...call, args: args.map((value) => runTask(m, value)) });
  const on = (start: Value, given: Value) => task(m, () => step(m, () => runTask(m, start), given));
  const hasTask = TAKES_ONLY_TASK.test(name) || (args.length > 1 && typeof args[0] !== "string");
  return hasTask ? on(args[0], args[1]) : m.native((_, piped) => on(piped.args[0], args[0]));
};

export const TASK_NATIVES: Record<string, LibraryNative> = {
  effect,
  pipe: (m, { args }) => pipe(m, args[0], args.slice(1)),
  /** `Either.isLeft`, `Exit.isSuccess` */
  "has-tag": (m, { args }, { path }) => asValue(m, equal(m, get(m, args[0], "_tag"), path.replace(/^.*is/, ""))),
  "tagged-error": (m, { args: [tag] }) => {
    const type = m.native((_, { self, args }) => {
      if (!(self instanceof Obj)) return undefined;
      copyProperties(m, self, args[0]);
      self.slots.set("_tag", tag).set("%fails", true);
      return undefined;
    });
    type.slots.set("prototype", get(m, m.language.global(m, "Error"), "prototype"));
    return type;
  },
  /** The schema is not read, so the value comes back as it is. */
  "decode-task": (m) =>
    m.native((_, { args }) =>
      task(m, () => {
        m.mayThrow();
        return args[0];
      }),
    ),
};
