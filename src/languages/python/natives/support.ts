// What the natives of Python's libraries share.
import { callFunction } from "../../../engine/core/calls.ts";
import { ALWAYS, type Cond, not } from "../../../engine/core/conditions.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isJudgedMark, markOf, marksOf } from "../../../engine/core/marks.ts";
import {
  type Call,
  type External,
  filled,
  Host,
  type Obj,
  type Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { recordEffects } from "../../../engine/library/effects.ts";
import { keyword, selecting } from "../../../engine/library/select.ts";
import type { Member } from "../../../libraries/define.ts";
import { describe } from "../../../libraries/lookup.ts";

export type Natives = Record<string, LibraryNative>;

/** An argument that may be given by position or by keyword. */
export const given = (m: Machine, call: Call, index: number, name: string): Value =>
  index < call.args.length ? call.args[index] : keyword(m, call, name);

export const memberOf = ({ library, path }: External): Member => describe(library, path) ?? {};
export const lastName = ({ path }: External): string => path.slice(path.lastIndexOf(".") + 1);

/** Records the effect that the member's description gives, or these fields in its place. */
export function record(m: Machine, call: Call, external: External, fields: Member = memberOf(external)): void {
  recordEffects(m, fields, selecting(m, call, external), call, external);
  m.mayThrow();
}

/** Goes on only where `cond` holds, and raises a built-in exception elsewhere. */
export function raiseUnless(m: Machine, cond: Cond, exception: string): void {
  if (cond !== ALWAYS) m.under(not(cond), () => m.raise(callFunction(m, m.language.global(m, exception))));
}

export const fromOutside = (m: Machine): Unknown => filled([markOf(m.registry.response)], "string");

/** A list of any length, in which `value` stands for each element. */
export const runOf = (m: Machine, value: Value): Obj => m.list([{ value, when: m.logic.atom(), many: true }]);

/** Whether the caller of a tool or the sender of a request has a say in the text. */
export const isCallers = (m: Machine, value: Value): boolean => marksOf(m, value).some(isJudgedMark);

/** An object that stands for a text, as a request does for its URL. */
export class Textual extends Host {
  readonly value: Value;

  constructor(value: Value) {
    super();
    this.value = value;
  }

  override text(m: Machine): Value {
    return m.narrow(this.value);
  }
}

/** A call as it was written, such as `Route(…)` or `Depends(…)`. It means something once another call takes it. */
export class Written extends Host {
  /** The name of what was called. */
  readonly kind: string;
  readonly call: Call;

  constructor(kind: string, call: Call) {
    super();
    this.kind = kind;
    this.call = call;
  }

  override get(m: Machine, _self: Obj, key: string): Value {
    // As Starlette's `Middleware` keeps them.
    if (key === "cls") return this.call.args[0];
    if (key === "args") return m.listOf(this.call.args.slice(1));
    if (key === "kwargs") return m.object(Object.fromEntries(this.call.named ?? []));
    return this.call.named?.get(key) ?? filled();
  }
}

export const asWritten: LibraryNative = (m, call, external) =>
  m.object(undefined, new Written(lastName(external), call));
