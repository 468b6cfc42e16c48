import type { HandlerStyle, Library } from "../libraries/define.ts";
import type { Machine } from "./core/machine.ts";
import type { Footprint } from "./core/stand-ins.ts";
import type { Call, Closure, External, MISSING, Native, Obj, Single, Value } from "./core/values.ts";
import type { Request } from "./server/request.ts";

/** Returning `MISSING` leaves the call to the rest of its description. */
export type LibraryNative = (m: Machine, call: Call, external: External) => Value | typeof MISSING;

/** All that the engine needs of a language, besides the IR that its front end makes. */
export interface Language {
  /** Runs a file as the main program, and returns what it exports. */
  start(m: Machine, file: string): Value;
  importModule(m: Machine, specifier: Value, style: string): Value;
  /** The description of a module outside the package. */
  library(module: string): Library | undefined;
  /** The package that a module belongs to. */
  packageOf(module: string): string;
  /** A name that no scope declares. */
  global(m: Machine, name: string): Value;
  /** A built-in method of a text, list, map, function or unknown. */
  method(m: Machine, receiver: Single, name: string, call: Call): Native | undefined;
  /** A built-in property, such as a length. */
  property(m: Machine, receiver: Single, name: string): Value | typeof MISSING;
  intrinsic(m: Machine, name: string, operands: Value[]): Value;
  /** An object as part of a text. */
  toText(m: Machine, object: Obj): Value;
  /** The code for library members that data cannot describe, by the name that descriptions give it. */
  natives: Record<string, LibraryNative>;
  /** What an HTTP handler of this style is called with. */
  requestArguments(m: Machine, style: HandlerStyle, request: Request, next: Obj): Value[];
  /** In a language that can also spoil what a dear call may change: what it gives without being run, or `MISSING`. */
  leaveOut?(m: Machine, closure: Closure, call: Call): Value | typeof MISSING;
  /** What a call has in reach, or undefined unless it provably only computes. */
  footprintOf?(m: Machine, closure: Closure, call: Call): Footprint | undefined;
  /** In place of that, in a language whose types say what such a call gives: the result, or `MISSING`. */
  standIn?(m: Machine, closure: Closure, call: Call): Value | typeof MISSING;
  /** Runs a file of the package that the program starts as a child process. Returns false if there is none. */
  runOwnFile(m: Machine, words: Value[]): boolean;
}
