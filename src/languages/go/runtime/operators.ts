// Comparison and arithmetic. A value that is missing, as from a nil map, is the zero value of whatever type is asked for.
import { asCond, equal, isNullishCond, truthy, whether } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { add } from "../../../engine/core/evaluate.ts";
import { get } from "../../../engine/core/heap.ts";
import { liveItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import { mix } from "../../../engine/core/text.ts";
import {
  externalOf,
  hostOf,
  isConstant,
  isNullish,
  Obj,
  type Single,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { isText, keyOf, nilSlices } from "./collections.ts";
import { errorIs, Failure } from "./errors.ts";
import { Foreign, isForeign } from "./foreign.ts";
import { pointedAt } from "./structs.ts";

const MODE_SYMLINK = 1 << 27;

function isZero(m: Machine, value: Single, zero: Single): Cond {
  if (isConstant(value)) return asCond(isNullish(value) || value === zero || (zero === undefined && !value));
  if (value instanceof Obj) {
    if (nilSlices.has(value)) return not(anyOf(m, liveItems(m, value)));
    if (hostOf(value, Foreign)?.blank) return asCond(value.slots.size === 0);
    return value.external && !isNullish(zero) ? m.logic.atom() : NEVER;
  }
  if (zero === 0) return equal(m, value, 0);
  if (zero !== null) return not(truthy(m, value));
  // What a library makes at start-up is taken to be there, as its error is taken not to be.
  const isMade = value instanceof Unknown && value.external?.path.endsWith("()");
  return isMade && m.run.phase === "startup" ? NEVER : isNullishCond(m, value);
}

export function isEqual(m: Machine, left: Value, right: Value): Cond {
  return whether(m, right, (other) =>
    whether(m, left, (one) => {
      if (isConstant(other) && !other) return isZero(m, one, other);
      if (isConstant(one) && !one) return isZero(m, other, one);
      if (one === other) return ALWAYS;
      if (hostOf(one, Failure)) return hostOf(one, Failure)?.kind === "own" ? NEVER : errorIs(m, one, other);
      const [first, second] = [externalOf(one), externalOf(other)];
      if (first && second && !first.made && !second.made)
        return asCond(first.module === second.module && first.path === second.path);
      return one instanceof Obj && pointedAt.has(one) ? equal(m, one, other) : equal(m, keyOf(m, one), keyOf(m, other));
    }),
  );
}

/** A character of a text that is not known is itself a text. */
export const isCharacter = (m: Machine, value: Value, code: number): Cond =>
  whether(m, value, (single) => equal(m, single, isText(single) ? String.fromCodePoint(code) : code));

export function plus(m: Machine, left: Value, right: Value): Value {
  const isAbsent = (single: Single) => isNullish(single) || hostOf(single, Foreign)?.blank;
  const present = (value: Value, other: Value) => {
    if (!m.options(value).some((option) => isAbsent(option.value))) return value;
    const zero = m.options(other).some((option) => typeof option.value === "number") ? 0 : "";
    return m.each(value, (single) => (isAbsent(single) ? zero : single));
  };
  const [first, second] = [present(left, right), present(right, left)];
  const isNumber = (value: Value) => m.options(value).every((option) => typeof option.value === "number");
  return isNumber(first) || isNumber(second) ? arithmetic(m, "+", first, second) : add(m, first, second);
}

const OPERATIONS: Record<string, (left: number, right: number) => number> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => (Number.isInteger(left) && Number.isInteger(right) ? Math.trunc(left / right) : left / right),
  "%": (left, right) => left % right,
  "<<": (left, right) => left * 2 ** right,
  ">>": (left, right) => Math.floor(left / 2 ** right),
  "&": (left, right) => left & right,
  "|": (left, right) => left | right,
  "^": (left, right) => left ^ right,
  "&^": (left, right) => left & ~right,
  min: Math.min,
  max: Math.max,
};

export function arithmetic(m: Machine, sign: string, left: Value, right: Value): Value {
  if (sign === "&" && isForeign(left, "FileMode") && typeof right === "number" && right & MODE_SYMLINK)
    return m.choose(truthy(m, get(m, left, "%link")), MODE_SYMLINK, 0);
  const isKnown = (value: Value) =>
    m.options(value).every((option) => isConstant(option.value) && typeof option.value !== "string");
  if (!isKnown(left) || !isKnown(right) || m.options(left).length * m.options(right).length > 4)
    return mix(m, [left, right], { kind: "inert" }, "number");
  return m.each(left, (one) => m.each(right, (other) => OPERATIONS[sign]?.(Number(one ?? 0), Number(other ?? 0)) || 0));
}
