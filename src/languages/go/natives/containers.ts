// `slices`, `maps`, and the small helpers of generic libraries. Order does not matter to a review, so nothing is sorted.

import { callFunction, invokeMethod } from "../../../engine/core/calls.ts";
import { asValue, equal, isNullishCond, testOpen, truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { anyOfValues } from "../../../engine/core/heap.ts";
import { contains, deleteEntry, forEachItem, isExact, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isJudgedMark, marksOf } from "../../../engine/core/marks.ts";
import { derive } from "../../../engine/core/text.ts";
import { type Item, isConstant, isNullish, isOpen, Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { some } from "../../table.ts";
import { asserted } from "../runtime/assertions.ts";
import { isText, makeMap, setIndex } from "../runtime/collections.ts";
import { decodeUnknown } from "../runtime/decoding.ts";
import { succeeds, tuple } from "../runtime/errors.ts";
import { byMember, itemsFrom, type MemberNative } from "../runtime/foreign.ts";
import { isEqual } from "../runtime/operators.ts";
import { pointeeOf, pointerTo } from "../runtime/pointers.ts";
import { range } from "../runtime/ranges.ts";
import { STRING, type Type } from "../types.ts";
import { CONSTANT_PARSERS } from "./format.ts";
import { textOf } from "./strings.ts";

const valuesOf = (m: Machine, list: Value): Item[] =>
  itemsOf(m, list).map(({ value, when, many }) => ({ value, when, many }));
/** An iterator of single values gives each as its key. */
const sequence = (m: Machine, items: Item[]) => m.list(items.map((item) => ({ ...item, key: item.value })));

function has(m: Machine, list: Value, wanted: Value): Cond {
  const isOpenList = list instanceof Unknown && !list.marks.some(isJudgedMark) && marksOf(m, wanted).some(isJudgedMark);
  return isOpenList
    ? testOpen(m, wanted, { kind: "member" }, () => m.logic.atom())
    : contains(m, itemsOf(m, list), wanted);
}

/** The items for which a function is true. */
function where(m: Machine, items: Item[], test: (item: Item) => Cond): Item[] {
  const found: Item[] = [];
  forEachItem(m, items, (item) => found.push({ ...item, when: m.logic.and(item.when, test(item)) }));
  return found.filter((item) => item.when !== NEVER);
}

const passing = (m: Machine, list: Value, predicate: Value) =>
  where(m, valuesOf(m, list), ({ value }) => truthy(m, callFunction(m, predicate, value, some("number"))));
const anyIn = (m: Machine, items: Item[]) => items.reduce((any: Cond, { when }) => m.logic.or(any, when), NEVER);

function positionIn(m: Machine, list: Value, found: Item[]): Value {
  const items = valuesOf(m, list);
  const [first] = found;
  if (!first || (isExact(first) && items.every(isExact)))
    return items.findIndex(({ value }) => first && value === first.value);
  return Object.assign(new Unknown([], "number"), {
    position: { found: anyIn(m, found), atStart: () => m.logic.atom() },
  });
}

const same: MemberNative = (m, [list]) => (isNullish(list) ? null : m.list(valuesOf(m, list)));

export const SLICES = byMember({
  Contains: (m, [list, wanted]) => asValue(m, has(m, list, wanted)),
  "ContainsFunc|ContainsBy|SomeBy": (m, [list, predicate]) => asValue(m, anyIn(m, passing(m, list, predicate))),
  "Index|IndexOf": (m, [list, wanted]) =>
    positionIn(
      m,
      list,
      where(m, valuesOf(m, list), ({ value }) => equal(m, value, wanted)),
    ),
  IndexFunc: (m, [list, predicate]) => positionIn(m, list, passing(m, list, predicate)),
  "Clone|Compact|CompactFunc|Clip|Grow|Delete|Uniq|Repeat|ToAnySlice": same,
  "Collect|Sorted|SortedFunc|SortedStableFunc": (m, [source]) =>
    m.list(range(m, source).map(({ key, when, many }) => ({ value: key, when, many }))),
  "Sort|SortFunc|SortStableFunc|Reverse": () => undefined,
  Values: (m, [list]) => sequence(m, valuesOf(m, list)),
  "All|Backward": (_, [list]) => list,
  "Concat|AppendSeq": (m, lists) => m.list(lists.flatMap((list) => valuesOf(m, list))),
  Insert: (m, [list, at], call) =>
    m.list(valuesOf(m, list).toSpliced(typeof at === "number" ? at : 0, 0, ...itemsFrom(call, 2))),
  DeleteFunc: (m, [list, predicate]) =>
    m.list(where(m, valuesOf(m, list), ({ value }) => not(truthy(m, callFunction(m, predicate, value))))),
  Filter: (m, [list, predicate]) => m.list(passing(m, list, predicate)),
  Map: (m, [list, change]) => {
    const items: Item[] = [];
    forEachItem(m, valuesOf(m, list), (item, at) =>
      items.push({ ...item, value: callFunction(m, change, item.value, at) }),
    );
    return m.list(items);
  },
  ForEach: (m, [list, visit]) =>
    void forEachItem(m, valuesOf(m, list), ({ value }, at) => callFunction(m, visit, value, at)),
  Pull: (m, [source]) => {
    const next = () =>
      tuple(
        m,
        anyOfValues(
          m,
          keysOf(m, source).map(({ value }) => value),
        ),
        some("boolean"),
      );
    return tuple(
      m,
      m.native(next),
      m.native(() => undefined),
    );
  },
  Keys: (m, [map]) => m.list(keysOf(m, map)),
  Ternary: (m, [test, ifTrue, ifFalse]) => m.choose(truthy(m, test), ifTrue, ifFalse),
  "ToPtr|Ptr|To|Bool|String|Int|Int32|Int64|Float64": (m, [value]) => pointerTo(m, value),
  "FromPtr|FromPtrOr|Deref|ToString|ToBool|ToInt32|ToInt64|StringValue|BoolValue": (m, [pointer, fallback]) =>
    m.narrow(m.choose(isNullishCond(m, pointer), fallback, pointeeOf(m, pointer))),
  "Or|CoalesceOrEmpty": (m, values) =>
    values.reduceRight((later, value) => m.narrow(m.choose(isEqual(m, value, undefined), later, value)), values.at(-1)),
});

const keysOf = (m: Machine, map: Value): Item[] =>
  range(m, map).map(({ key, when, many }) => ({ value: key, when, many }));

function copyEntries(m: Machine, target: Value, source: Value): Value {
  const isOpen = source instanceof Unknown && target instanceof Obj && target.rest === undefined;
  if (isOpen) {
    m.journal.beforeChange(target);
    target.rest = source;
  } else forEachItem(m, range(m, source), ({ key, value }) => setIndex(m, target, key, value));
  return target;
}

export const MAPS = byMember({
  "Keys|Values": (m, [map], _, { module, path }) => {
    const items =
      path === "Keys" ? keysOf(m, map) : range(m, map).map(({ value, when, many }) => ({ value, when, many }));
    return module === "maps" ? sequence(m, items) : m.list(items);
  },
  All: (_, [map]) => map,
  "Clone|Collect": (m, [map]) =>
    m.each(map, (single) =>
      single instanceof Obj ? copyEntries(m, Object.assign(makeMap(m), { rest: single.rest }), single) : single,
    ),
  "Copy|Insert": (m, [target, source]) => void copyEntries(m, target, source),
  DeleteFunc: (m, [map, predicate]) => {
    for (const { key, when } of where(m, range(m, map), ({ key, value }) =>
      truthy(m, callFunction(m, predicate, key, value)),
    ))
      m.under(when, () => map instanceof Obj && deleteEntry(m, map, key));
    return undefined;
  },
});

export const HEAP = byMember({
  "Push|Pop": (m, [self, ...args], _, { path }) => invokeMethod(m, self, path, { self, args }),
});

const NUMBER: Type = { kind: "number", name: "float64" };

/** The type that a word in a function's name stands for, as in `GetStringSlice` or `ToBool`. */
export function typeNamedIn(name: string): Type {
  if (/Map|StringToString/.test(name)) return { kind: "map", element: { kind: "any" } };
  const element: Type = /Bool/.test(name)
    ? { kind: "boolean" }
    : /[Ii]nt|Float|Duration|Count/.test(name)
      ? NUMBER
      : /String|Path/.test(name)
        ? STRING
        : { kind: "any" };
  return /Slice|Array/.test(name) ? { kind: "slice", element } : element;
}

/** A loosely typed value, such as a setting's text, as a value of this type. */
export function cast(m: Machine, value: Value, type: Type): Value {
  return m.each(value, (single) => {
    if (type.kind === "any") return single ?? null;
    if (isOpen(single) && isText(single) && type.kind !== "string")
      return decodeUnknown(
        m,
        derive(m, single, "cast", type.kind === "slice" ? { kind: "split", separator: "," } : undefined) as Unknown,
        type,
      );
    if (!isConstant(single) || isNullish(single)) return asserted(m, single, type);
    if (type.kind === "string") return typeof single === "string" ? single : String(single);
    if (typeof single !== "string") return single;
    if (type.kind === "slice")
      return m.list(
        single
          .split(",")
          .filter(Boolean)
          .map((piece) => ({ value: cast(m, piece.trim(), type.element), when: ALWAYS })),
      );
    if (type.kind === "boolean") return CONSTANT_PARSERS.boolean(single) ?? false;
    return type.kind === "number"
      ? (CONSTANT_PARSERS.number(single) ?? CONSTANT_PARSERS.duration(single) ?? 0)
      : textOf(m, single);
  });
}

export const CASTS = byMember({}, (m, [value], _, { path }) => {
  const result = cast(m, value, typeNamedIn(path));
  return path.endsWith("E") ? succeeds(m, result) : result;
});

export const COMPARISONS = byMember({
  ConstantTimeCompare: (m, [left, right]) => m.choose(equal(m, textOf(m, left), textOf(m, right)), 1, 0),
  Equal: (m, [left, right]) =>
    asValue(m, left instanceof Obj || right instanceof Obj ? m.logic.atom() : isEqual(m, left, right)),
});
