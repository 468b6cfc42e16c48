// `collections`, `copy`, `operator` and `textwrap`.
import { asValue } from "../../../engine/core/compare.ts";
import { forEachItem, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { mapText } from "../../../engine/core/text.ts";
import { isList, isNullish, type Native, type Value } from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { some } from "../../table.ts";
import { attributeNamed, callMethod } from "./attributes.ts";
import { entriesOf, makeDict, putValue, update } from "./dicts.ts";
import { getItem } from "./items.ts";
import { mapOver } from "./iteration.ts";
import { isDict, type RuntimeModule } from "./kinds.ts";
import { binary } from "./operators.ts";
import { classWith, copyOf, namedTuple } from "./records.ts";
import { dedent } from "./text.ts";
import { compare } from "./truth.ts";

export const COLLECTIONS: RuntimeModule = {
  functions: {
    defaultdict: (m, { args: [factory, ...args], named }) => {
      const dict = makeDict(m, { args, named });
      if (!isNullish(factory)) dict.slots.set("%default", factory);
      return dict;
    },
    Counter: (m, { args }) => {
      const dict = m.object({ "%default": m.native(() => some("number")) });
      forEachItem(m, itemsOf(m, args[0]), ({ value }) => putValue(m, dict, value, some("number")));
      return dict;
    },
    ChainMap: (m, { args }) => {
      const dict = m.object();
      for (const layer of args.toReversed()) update(m, dict, layer);
      return dict;
    },
    namedtuple: (m, { args: [name, given] }) => {
      const names =
        typeof given === "string" ? given.split(/[\s,]+/) : itemsOf(m, given).map((item) => String(item.value));
      return classWith(
        m,
        name,
        namedTuple(m),
        names.map((field) => ({ name: field, annotation: undefined, default: undefined })),
      );
    },
  },
  values: {
    "OrderedDict|UserDict": (m) => m.language.global(m, "dict"),
    "deque|UserList": (m) => m.language.global(m, "list"),
  },
};

function deepCopy(m: Machine, value: Value, depth: number): Value {
  return m.each(value, (single) => {
    if (depth > LIMITS.markDepth) return single;
    if (isList(single) && !single.host) return mapOver(m, itemsOf(m, single), (item) => deepCopy(m, item, depth + 1));
    const copy = copyOf(m, single);
    if (!isDict(copy)) return copy;
    for (const { key, value: held } of entriesOf(m, copy))
      if (typeof key === "string" && copy.slots.has(key)) copy.slots.set(key, deepCopy(m, held, depth + 1));
    return copy;
  });
}

export const COPY: RuntimeModule = {
  functions: { copy: (m, { args }) => copyOf(m, args[0]), deepcopy: (m, { args }) => deepCopy(m, args[0], 0) },
};

const getter =
  (read: (m: Machine, owner: Value, key: Value) => Value): Native =>
  (m, { args: keys }) =>
    m.native((_, { args: [owner] }) =>
      keys.length === 1 ? read(m, owner, keys[0]) : m.listOf(keys.map((key) => read(m, owner, key))),
    );

const ARITHMETIC = {
  add: "+",
  concat: "+",
  sub: "-",
  mul: "*",
  truediv: "/",
  floordiv: "//",
  mod: "%",
  pow: "**",
  or_: "|",
};
const COMPARISONS = { eq: "==", lt: "<", le: "<=", gt: ">", ge: ">=" };

export const OPERATOR: RuntimeModule = {
  functions: {
    itemgetter: getter((m, owner, key) => getItem(m, owner, key)),
    attrgetter: getter((m, owner, key) => attributeNamed(m, owner, key)),
    getitem: (m, { args }) => getItem(m, args[0], args[1]),
    methodcaller: (m, { args: [name, ...args], named }) =>
      m.native((_, call) => callMethod(m, call.args[0], String(name), args, named)),
    ...Object.fromEntries(
      Object.entries(ARITHMETIC).map(([name, symbol]): [string, Native] => [
        name,
        (m, { args }) => binary(m, symbol, args[0], args[1]),
      ]),
    ),
    ...Object.fromEntries(
      Object.entries(COMPARISONS).map(([name, symbol]): [string, Native] => [
        name,
        (m, { args }) => asValue(m, compare(m, symbol, args[0], args[1])),
      ]),
    ),
  },
};

export const TEXTWRAP: RuntimeModule = {
  functions: {
    dedent: (m, { args: [text] }) =>
      typeof text === "string" ? dedent(text) : mapText(m, text, "dedent", undefined, (part) => part),
  },
};
