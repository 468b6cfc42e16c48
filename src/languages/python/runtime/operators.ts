// Binary operators.
import { add } from "../../../engine/core/evaluate.ts";
import { isExact, itemsOf, replaceItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { mix } from "../../../engine/core/text.ts";
import {
  externalOf,
  hostOf,
  isList,
  isNullish,
  isOpen,
  Obj,
  type Single,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { callMethod, hasSpecial } from "./attributes.ts";
import { makeDict, update } from "./dicts.ts";
import { Class, Form, formOf, isDict, isText, plain, SetOf } from "./kinds.ts";
import { extend, makeSet } from "./lists.ts";
import { methodOfPath } from "./methods.ts";
import { percentFormat } from "./text.ts";

interface Operation {
  special: string;
  ofNumbers(left: number, right: number): number;
  ofSets?: string;
}

const OPERATIONS: Record<string, Operation> = {
  "+": { special: "add", ofNumbers: (left, right) => left + right },
  "-": { special: "sub", ofNumbers: (left, right) => left - right, ofSets: "difference" },
  "*": { special: "mul", ofNumbers: (left, right) => left * right },
  "/": { special: "truediv", ofNumbers: (left, right) => left / right },
  "//": { special: "floordiv", ofNumbers: (left, right) => Math.floor(left / right) },
  "%": { special: "mod", ofNumbers: (left, right) => ((left % right) + right) % right },
  "**": { special: "pow", ofNumbers: (left, right) => left ** right },
  "|": { special: "or", ofNumbers: (left, right) => left | right, ofSets: "union" },
  "&": { special: "and", ofNumbers: (left, right) => left & right, ofSets: "intersection" },
  "^": { special: "xor", ofNumbers: (left, right) => left ^ right, ofSets: "symmetric_difference" },
  "<<": { special: "lshift", ofNumbers: (left, right) => left * 2 ** right },
  ">>": { special: "rshift", ofNumbers: (left, right) => Math.floor(left / 2 ** right) },
  "@": { special: "matmul", ofNumbers: (left, right) => left * right },
};

const isNumeric = (value: Value): value is number | boolean => typeof value === "number" || typeof value === "boolean";
const isNumber = (value: Value) => isNumeric(value) || (value instanceof Unknown && value.type === "number");
const isListLike = (value: Value) => isList(value) || (value instanceof Unknown && value.type === "list");
const isType = (value: Value) => hostOf(value, Class) ?? hostOf(value, Form);

export function binary(m: Machine, symbol: string, one: Value, other: Value): Value {
  const [left, right] = [plain(m, one), plain(m, other)];
  const isScalar = (value: Value) =>
    m.options(value).every((option) => !(option.value instanceof Obj) && !isListLike(option.value));
  // Joining texts keeps their alternatives inside the result, where going through them would multiply them.
  if (symbol === "+" && isScalar(left) && isScalar(right)) return add(m, left, right);
  return m.each(left, (first) => m.each(right, (second) => ofSingles(m, symbol, first, second)));
}

function ofSingles(m: Machine, symbol: string, left: Single, right: Single): Value {
  const { special, ofNumbers, ofSets } = OPERATIONS[symbol] as Operation;
  if (isNumeric(left) && isNumeric(right)) return ofNumbers(Number(left), Number(right));
  if (symbol === "%" && isText(left)) return percentFormat(m, left, right);
  if (symbol === "|" && (isType(left) || isType(right) || (externalOf(left) && right === null)))
    return formOf(m, "Union", [left, right]);
  if (hasSpecial(m, left, `__${special}__`)) return callMethod(m, left, `__${special}__`, [right]);
  if (hasSpecial(m, right, `__r${special}__`)) return callMethod(m, right, `__r${special}__`, [left]);
  if (symbol === "+")
    return isListLike(left) || isListLike(right)
      ? m.list([...itemsOf(m, left), ...itemsOf(m, right)])
      : add(m, left, right);
  if (symbol === "|" && (isDict(left) || isDict(right))) {
    const merged = makeDict(m, { args: [left] });
    return update(m, merged, right) ?? merged;
  }
  if (ofSets && (isList(left) || isList(right))) return callMethod(m, makeSet(m, itemsOf(m, left)), ofSets, [right]);
  if (symbol === "*") return isNumber(left) && !isNumber(right) ? repeated(m, right, left) : repeated(m, left, right);
  if (isNumber(left) || (isNumber(right) && symbol !== "%") || symbol === "-")
    return mix(m, [left, right], { kind: "inert" }, "number");
  const joins = symbol === "/" && isOpen(left) && !isNullish(right) ? methodOfPath("__truediv__") : undefined;
  if (joins) return joins(m, { self: left, args: [right] });
  return symbol === "%" && left instanceof Unknown && !isNumber(right)
    ? percentFormat(m, left, right)
    : mix(m, [left, right]);
}

function repeated(m: Machine, value: Single, times: Single): Value {
  const count = typeof times === "number" ? Math.max(0, Math.floor(times)) : Number.POSITIVE_INFINITY;
  if (typeof value === "string" && count * value.length < LIMITS.listLength) return value.repeat(count);
  if (isText(value)) return typeof value === "string" ? mix(m, [], undefined, "string") : value;
  if (!isList(value))
    return isNumber(value) ? mix(m, [value, times], { kind: "inert" }, "number") : mix(m, [value, times]);
  if (count * value.items.length < LIMITS.alternatives && value.items.every(isExact))
    return m.list(Array.from({ length: count }, () => value.items).flat());
  return m.list(value.items.map((item) => ({ ...item, many: true })));
}

/** `+=` and its like change a list, a set or a dict itself. */
export function inPlace(m: Machine, symbol: string, left: Value, right: Value): Value {
  if (!m.options(left).some(({ value }) => isList(value) || isDict(value))) return binary(m, symbol, left, right);
  return m.each(left, (target) => {
    if (isDict(target) && symbol === "|") return update(m, target, right) ?? target;
    if (!isList(target)) return binary(m, symbol, target, right);
    if (symbol === "+" || (symbol === "|" && hostOf(target, SetOf))) extend(m, target, itemsOf(m, right));
    else replaceItems(m, target, itemsOf(m, binary(m, symbol, target, right)));
    return target;
  });
}
