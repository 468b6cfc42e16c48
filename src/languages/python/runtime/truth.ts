// Truth, equality, order and membership.

import { asCond, equal, isNullishCond, less, testText, truthy, whether } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { get, hasContent } from "../../../engine/core/heap.ts";
import { contains, isExact, itemsOf, liveItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks, isJudgedMark } from "../../../engine/core/marks.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import { toText } from "../../../engine/core/text.ts";
import {
  hostOf,
  type Item,
  isConstant,
  isList,
  isNullish,
  Obj,
  type Single,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { callMethod, hasSpecial } from "./attributes.ts";
import { entriesOf, hasKey } from "./dicts.ts";
import { classOf, Form, isDict, isText, plain, SetOf, Valued } from "./kinds.ts";

export function truth(m: Machine, value: Value): Cond {
  return whether(m, value, (single) => {
    if (single instanceof Unknown && (single.type === "list" || single.type === "object"))
      return single.known === "filled" && single.type === "object"
        ? ALWAYS
        : m.logic.and(truthy(m, single), hasContent(m, single));
    if (!(single instanceof Obj)) return truthy(m, single);
    const special = ["__bool__", "__len__"].find((name) => hasSpecial(m, single, name));
    if (special) return truthy(m, callMethod(m, single, special));
    if (single.items) return anyOf(m, liveItems(m, single));
    if (!isDict(single) || single.rest instanceof Obj) return ALWAYS;
    return anyOf(m, entriesOf(m, single));
  });
}

export function same(m: Machine, left: Value, right: Value, depth = 0): Cond {
  if (isConstant(left) && isConstant(right)) return asCond(comparable(left) === comparable(right));
  return whether(m, plain(m, left), (one) => whether(m, plain(m, right), (other) => sameSingles(m, one, other, depth)));
}

const comparable = (value: Value) => (typeof value === "boolean" ? Number(value) : (value ?? null));

function sameSingles(m: Machine, left: Single, right: Single, depth: number): Cond {
  if (left === right) return ALWAYS;
  if (!(left instanceof Obj))
    return right instanceof Obj
      ? sameSingles(m, right, left, depth)
      : isConstant(left) && isConstant(right)
        ? same(m, left, right)
        : equal(m, left, right);
  if (depth > LIMITS.markDepth) return m.logic.atom();
  if (hasSpecial(m, left, "__eq__")) return truth(m, callMethod(m, left, "__eq__", [right]));
  if (left.host?.text && !hostOf(left, Valued) && !isConstant(right))
    return equal(m, toText(m, left), toText(m, right));
  const [one, other] = [hostOf(left, Form), hostOf(right, Form)];
  if (one && other)
    return one.origin === other.origin ? same(m, m.listOf(one.args), m.listOf(other.args), depth + 1) : NEVER;
  if (left.items && isList(right)) {
    const [ones, others] = [liveItems(m, left), liveItems(m, right)];
    if (ones.length === 0 || others.length === 0) return not(anyOf(m, [...ones, ...others]));
    if (![...ones, ...others].every(isExact)) return m.logic.atom();
    if (ones.length !== others.length) return NEVER;
    const fits = ({ value }: Item, index: number) =>
      hostOf(left, SetOf) ? isAmong(m, others, value) : same(m, value, others[index]?.value, depth + 1);
    return ones.map(fits).reduce((all, cond) => m.logic.and(all, cond), ALWAYS);
  }
  if (isDict(left) && isDict(right)) {
    const listed = (dict: Obj) =>
      m.list(entriesOf(m, dict).map((item) => ({ ...item, value: m.listOf([item.key, item.value]) })));
    return sameSingles(
      m,
      Object.assign(listed(left), { host: depth === 0 ? new SetOf() : undefined }),
      listed(right),
      depth + 1,
    );
  }
  // A library's constant may well be a plain value.
  if (left.external && !left.parent && !isNullish(right) && !(right instanceof Obj)) return m.logic.atom();
  return equal(m, left, right);
}

export function below(m: Machine, left: Value, right: Value): Cond {
  if (!isList(left) || !isList(right)) return less(m, plain(m, left), plain(m, right));
  if (hostOf(left, SetOf)) return m.logic.atom();
  const [ones, others] = [left.items, right.items];
  const index = ones.findIndex((item, at) => item.value !== others[at]?.value);
  if (index === -1) return asCond(ones.length < others.length);
  return index >= others.length ? NEVER : less(m, ones[index]?.value, others[index]?.value);
}

export function isAmong(m: Machine, items: readonly Item[], given: Value): Cond {
  const value = plain(m, given);
  const holdsObjects = (one: Value) => m.options(one).some((option) => option.value instanceof Obj);
  const plainItems = items.map((item) => (item.value instanceof Obj ? { ...item, value: plain(m, item.value) } : item));
  if (!holdsObjects(value)) return contains(m, plainItems, value === undefined ? null : value);
  return anyOf(
    m,
    plainItems.map((item) => ({ when: m.logic.and(item.when, same(m, value, item.value, 1)) })),
  );
}

export const isSubset = (m: Machine, part: Value, whole: Value): Cond =>
  not(
    anyOf(
      m,
      itemsOf(m, part).map((item) => ({ when: m.logic.and(item.when, not(isIn(m, item.value, whole))) })),
    ),
  );

export function isIn(m: Machine, value: Value, container: Value): Cond {
  return whether(m, plain(m, container), (holder) => {
    if (isText(holder) as boolean) return testText(m, "contains", holder, toText(m, plain(m, value)));
    if (hasSpecial(m, holder, "__contains__")) return truth(m, callMethod(m, holder, "__contains__", [value]));
    if (isDict(holder)) return hasKey(m, holder, value);
    if (holder instanceof Obj)
      return holder.external && !classOf(holder) ? m.logic.atom() : isAmong(m, itemsOf(m, holder), value);
    if (!(holder instanceof Unknown)) return NEVER;
    if (holder.type === "object") return not(isNullishCond(m, get(m, holder, value)));
    // `name in allowed` asks a list, and `".." in name` a text.
    const asksText =
      holder.type !== "list" && (holder.marks.some(isJudgedMark) || !deepMarks(m, value).some(isJudgedMark));
    return asksText ? testText(m, "contains", holder, toText(m, value)) : isAmong(m, itemsOf(m, holder), value);
  });
}

export function compare(m: Machine, symbol: Value, left: Value, right: Value): Cond {
  if (symbol === "==") return same(m, left, right);
  if (symbol === "is") return equal(m, left, right);
  if (symbol === "in") return isIn(m, left, right);
  if (symbol === "<=" && hostOf(left, SetOf)) return isSubset(m, left, right);
  if (symbol === ">=" && hostOf(left, SetOf)) return isSubset(m, right, left);
  if (symbol === "<" || symbol === ">=") return symbol === "<" ? below(m, left, right) : not(below(m, left, right));
  return symbol === ">" ? below(m, right, left) : not(below(m, right, left));
}
