// The operators that only JavaScript has.
import { invoke, invokeMethod } from "../../../engine/core/calls.ts";
import { asCond, asValue, equal, isNullishCond, less, undecided, whether } from "../../../engine/core/compare.ts";
import { type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { get, remove, set } from "../../../engine/core/heap.ts";
import { isExact, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { Outcome } from "../../../engine/core/promises.ts";
import { mix } from "../../../engine/core/text.ts";
import {
  externalOf,
  filled,
  hostOf,
  isConstant,
  isFunction,
  isList,
  isNullish,
  Obj,
  type Single,
  Template,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { Schema } from "../../../engine/library/schema.ts";
import { table } from "../../table.ts";
import { defaultExport, Namespace } from "../loader.ts";
import { isTask, runTask } from "../natives/tasks.ts";
import { isOfZodClass } from "../natives/zod-classes.ts";
import { Collection } from "./collections.ts";
import { exportTable, hasProperty } from "./objects.ts";
import { makeRegex, Regex } from "./regexes.ts";
import { runStateMachine } from "./state-machine.ts";
import { Pairs, Url } from "./urls.ts";

const ARITHMETIC = table<(left: number, right: number) => number>({
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "%": (left, right) => left % right,
  "**": (left, right) => left ** right,
  "&": (left, right) => left & right,
  "^": (left, right) => left ^ right,
  "<<": (left, right) => left << right,
  ">>": (left, right) => left >> right,
  ">>>": (left, right) => left >>> right,
}).set("|", (left, right) => left | right);

function typeOf(m: Machine, value: Single): Value {
  if (isConstant(value)) return typeof value === "string" && value.startsWith("%symbol") ? "symbol" : typeof value;
  if (value instanceof Template) return "string";
  if (value instanceof Obj && (!value.external || value.callable || value.external.path.endsWith("#")))
    return value.callable ? "function" : "object";
  const name = filled([], "string");
  if (value instanceof Obj) {
    // A module may be an object or a function, and code that asks is content with either.
    name.compare = (type) => asCond(type === "function" || (type === "object" && value.external?.path === ""));
    return name;
  }
  name.compare = (type): Cond => {
    const missing = isNullishCond(m, value);
    if (type === "undefined") return missing;
    const known = value.type === "list" ? "object" : value.type;
    const is = known
      ? asCond(known === type)
      : undecided(
          m,
          value,
          `typeof ${type}`,
          type === "number" || type === "boolean" ? { kind: "is-number" } : undefined,
        );
    return m.logic.and(not(missing), is);
  };
  return name;
}

function isInstance(m: Machine, value: Single, type: Value): Cond {
  if (isConstant(value) || value instanceof Template) return NEVER;
  if (value instanceof Unknown)
    return value.type === "string" || value.type === "number"
      ? NEVER
      : undecided(m, value, `instance of ${type instanceof Obj || type instanceof Unknown ? type.id : ""}`);
  const [schema, className] = [hostOf(value, Schema), externalOf(type)?.path];
  if (schema && className) return asCond(isOfZodClass(schema.def, className));
  const prototype = get(m, type, "prototype");
  let external = value.external;
  for (let link = value.parent; link; link = link.parent) {
    if (link === prototype) return asCond(true);
    external ??= link.external;
  }
  const { host } = value;
  const builtin = value.items
    ? "Array"
    : host instanceof Url
      ? "URL"
      : host instanceof Regex
        ? "RegExp"
        : host instanceof Outcome
          ? "Promise"
          : host instanceof Pairs
            ? { query: "URLSearchParams", headers: "Headers", form: "FormData" }[host.kind]
            : host instanceof Collection
              ? host.isSet
                ? "Set"
                : "Map"
              : undefined;
  if (!(type instanceof Obj) || type.external) return external || (host && !builtin) ? m.logic.atom() : NEVER;
  const name = typeof type.callable === "function" ? get(m, type, "name") : undefined;
  if (name === "Error" && external) return m.logic.atom();
  return asCond(name !== undefined && (name === builtin || name === "Object"));
}

export const INTRINSICS = table<(m: Machine, operands: Value[]) => Value>({
  regex: (m, [source, flags]) => makeRegex(m, String(source), String(flags)),
  "is-open-list": (m, [list]) => isList(list) && !itemsOf(m, list).every(isExact),
  typeof: (m, [value]) => m.each(value, (single) => typeOf(m, single)),
  instanceof: (m, [value, type]) =>
    asValue(
      m,
      whether(m, value, (single) => isInstance(m, single, type)),
    ),
  in: (m, [key, object]) => asValue(m, hasProperty(m, object, key, false)),
  delete: (m, [object, key]) => remove(m, object, key) ?? true,
  "at-most": (m, [left, right]) =>
    asValue(
      m,
      whether(m, left, (low) =>
        whether(m, right, (high) =>
          isConstant(low) && isConstant(high)
            ? asCond((low as number) <= (high as number))
            : isNullish(low) || isNullish(high)
              ? NEVER
              : not(less(m, high, low)),
        ),
      ),
    ),
  arithmetic: (m, [symbol, left, right]) => {
    if (isConstant(left) && isConstant(right)) return ARITHMETIC.get(String(symbol))?.(Number(left), Number(right));
    // `~text.indexOf(x)` is an old way to ask whether it was found.
    if (symbol === "^" && right === -1 && left instanceof Unknown && left.position)
      return m.choose(equal(m, left, -1), 0, -1);
    return mix(m, [left, right], { kind: "inert" }, "number");
  },
  "template-strings": (m, [cooked, raw]) => set(m, cooked, "raw", raw) ?? cooked,
  "new-target": (m, [self]) => get(m, self, "constructor"),
  super: (m, [base, self]) => (isFunction(self) ? base : get(m, base, "prototype")),
  /** For `[a, b] = value`. */
  indexable: (m, [value]) =>
    m.each(value, (single) =>
      single instanceof Obj && !single.items && !single.external ? m.list(itemsOf(m, single)) : single,
    ),
  iterate: (m, [object]) => {
    if (object instanceof Obj && object.external) return new Unknown();
    const key = ["%iterator", "%asyncIterator"].find((name) => isFunction(get(m, object, name)));
    return key ? invokeMethod(m, object, key, { self: object, args: [] }) : object;
  },
  "delegated-items": (m, [given]) => m.each(given, (one) => (isTask(one) ? m.list([]) : one)),
  "delegated-result": (m, [given]) =>
    m.each(given, (one) => (isTask(one) || one instanceof Unknown ? runTask(m, one) : undefined)),
  "default-export": (m, [module]) => defaultExport(m, module),
  "export-all": (_, [exports, module]) => void hostOf(exports, Namespace)?.stars.push(module),
  "export-table": (m, [library]) => exportTable(m, library),
  "become-module": (m, [args, described]) => {
    const library = exportTable(m, described);
    for (const { value } of itemsOf(m, args))
      if (value instanceof Obj && value.slots.has("exports")) set(m, value, "exports", library);
    return library;
  },
  "state-machine": (m, [body, self]) => runStateMachine(m, (state) => invoke(m, body, { self, args: [state] })),
});
