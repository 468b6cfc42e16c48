// Exceptions.
import { callFunction } from "../../../engine/core/calls.ts";
import { whether } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER } from "../../../engine/core/conditions.ts";
import { get, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import { hostOf, type Obj, type Value } from "../../../engine/core/values.ts";
import { table } from "../../table.ts";
import { builtinClass } from "./classes.ts";
import { Class, classOf, inherits } from "./kinds.ts";
import { str } from "./text.ts";
import { classesIn, isInstance } from "./types.ts";

/** Each exception's base, where that is not `Exception`. */
const BASES = table({
  "Exception|KeyboardInterrupt|SystemExit|GeneratorExit|CancelledError|BaseExceptionGroup": "BaseException",
  "KeyError|IndexError": "LookupError",
  "ZeroDivisionError|OverflowError": "ArithmeticError",
  ModuleNotFoundError: "ImportError",
  "NotImplementedError|RecursionError": "RuntimeError",
  "UnicodeError|JSONDecodeError|ValidationError": "ValueError",
  "UnicodeDecodeError|UnicodeEncodeError": "UnicodeError",
  "FileNotFoundError|FileExistsError|PermissionError|IsADirectoryError|NotADirectoryError|TimeoutError|ConnectionError|InterruptedError|ProcessLookupError|BlockingIOError":
    "OSError",
  "BrokenPipeError|ConnectionRefusedError|ConnectionResetError|ConnectionAbortedError": "ConnectionError",
});

export const isErrorName = (name: string): boolean =>
  BASES.has(name) ||
  /^[A-Z]\w*(Error|Warning)$|^(BaseException|ExceptionGroup|Warning|Stop(Async)?Iteration)$/.test(name);

export function errorClass(m: Machine, given: string): Obj {
  const name = given === "IOError" || given === "EnvironmentError" ? "OSError" : given;
  if (name !== "BaseException")
    return builtinClass(m, name, () => ({ bases: [errorClass(m, BASES.get(name) ?? "Exception")] }));
  return builtinClass(m, name, () => ({
    methods: {
      __init__: (_, self, { args, named }) => {
        for (const [key, value] of [["args", m.listOf(args)] as const, ...(named ?? [])]) store(m, self, key, value);
        return undefined;
      },
      "__str__|__repr__": (_, self) => str(m, get(m, get(m, self, "args"), 0) ?? ""),
      "with_traceback|add_note|errors": (_, self) => self,
    },
  }));
}

export function raise(m: Machine, name: string): undefined {
  // In a handler these are mostly caught, as a way to test for something, and are no refusal.
  if (m.run.phase === "startup") m.run.noteThrow(m);
  m.raise(callFunction(m, errorClass(m, name)));
}

/** `raise ValueError` raises an instance. */
export const asError = (m: Machine, value: Value): Value =>
  m.each(value, (single) => (hostOf(single, Class) ? callFunction(m, single) : single));

/** What ends a program from outside, or comes of its own code, is never what an outside call throws. */
const NOT_FROM_CALLS = /^(KeyboardInterrupt|SystemExit|GeneratorExit|CancelledError|ImportError|ModuleNotFoundError)$/;

export function catches(m: Machine, error: Value, types: Value): Cond {
  const hits = classesIn(m, types).map((type) => ({
    when: whether(m, error, (single) => {
      const name = hostOf(type, Class)?.name ?? "";
      const isOwn = inherits(classOf(single), "BaseException");
      if (!isOwn && (name === "Exception" || name === "BaseException")) return ALWAYS;
      return !isOwn && NOT_FROM_CALLS.test(name) ? NEVER : isInstance(m, single, type);
    }),
  }));
  return anyOf(m, hits);
}
