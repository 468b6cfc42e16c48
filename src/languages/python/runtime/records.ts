// Classes that are made from their annotations: dataclasses, named tuples, typed dicts, and enums.
import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { ALWAYS, not } from "../../../engine/core/conditions.ts";
import { get, ownKeys, store } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { merge } from "../../../engine/core/merge.ts";
import {
  type Alternative,
  type Call,
  closureOf,
  hostOf,
  isFunction,
  MISSING,
  type Native,
  Obj,
  type Value,
} from "../../../engine/core/values.ts";
import { firstArgument } from "../../table.ts";
import { callMethod, hasSpecial, variablesOf } from "./attributes.ts";
import { blankInstance, builtinClass, findInClass, finishClass, infoOf, makeClass } from "./classes.ts";
import { makeDict, update } from "./dicts.ts";
import { raise } from "./errors.ts";
import { keywordsOf, nativeMethod, UNKNOWN_KEYWORDS } from "./functions.ts";
import {
  argument,
  Class,
  classOf,
  Descriptor,
  Form,
  firstGiven,
  formOf,
  inherits,
  isDict,
  orElse,
  type RuntimeModule,
  Valued,
} from "./kinds.ts";
import { same } from "./truth.ts";

export interface Field {
  name: string;
  readonly annotation: Value;
  /** As it is written, so it may be a `Field(…)`. Undefined where there is none. */
  default: Value;
}

export function fieldsOf(m: Machine, type: Obj): Field[] {
  const readers = new Map(
    (hostOf(type, Class)?.mro ?? []).toReversed().flatMap((base) => [...infoOf(base).annotations]),
  );
  return [...readers].flatMap(([name, read]) => {
    const def = closureOf(read)?.def;
    if (def && /^["']?(\w+\.)?(ClassVar|KW_ONLY)/.test(def.source.text.slice(def.at, def.at + 24))) return [];
    const written = findInClass(m, type, name);
    return {
      name,
      default: written === MISSING || hostOf(written, Descriptor) ? undefined : written,
      get annotation() {
        return m.singleton(read, () => callFunction(m, read));
      },
    };
  });
}

/** What a field is when it is not given. Undefined where it has to be. */
export function defaultOf(m: Machine, written: Value): Value {
  const form = hostOf(written, Form);
  if (form?.origin !== "Field") return form?.origin === "Ellipsis" ? undefined : written;
  const factory = form.named.get("default_factory");
  return factory
    ? callFunction(m, factory)
    : defaultOf(m, form.args.length > 0 ? form.args[0] : form.named.get("default"));
}

export const fieldMarker: Native = (m, { args, named }) => formOf(m, "Field", args, named);

function fill(m: Machine, self: Obj, fields: Field[], call: Call): Value[] {
  const open = call.named?.get(UNKNOWN_KEYWORDS);
  let index = 0;
  return fields.map(({ name, default: written }) => {
    const isTaken = hostOf(written, Form)?.named.get("init") !== false;
    const given = isTaken ? argument(call, index++, name) : undefined;
    const fallback = () => defaultOf(m, written);
    const value = orElse(
      m,
      given,
      open === undefined ? fallback : () => firstGiven(m, get(m, open, name), fallback() ?? get(m, open, name)),
    );
    store(m, self, name, value);
    return value;
  });
}

function makeDataclass(m: Machine, type: Value): Value {
  if (!(type instanceof Obj) || !hostOf(type, Class)) return type;
  const initialise = nativeMethod(m, (_, self, call) => {
    fill(m, self, fieldsOf(m, type), call);
    return hasSpecial(m, self, "__post_init__") ? callMethod(m, self, "__post_init__") : undefined;
  });
  if (!type.slots.has("__init__")) type.slots.set("__init__", initialise);
  type.slots.set("%dataclass", true);
  return type;
}

export const dataclass: Native = (m, { args }) =>
  args.length > 0 ? makeDataclass(m, args[0]) : m.native((_, inner) => makeDataclass(m, inner.args[0]));

export function copyOf(m: Machine, value: Value, changes?: Value): Value {
  return m.each(value, (single) => {
    const type = classOf(single);
    if (!(single instanceof Obj) || single.external || (single.host && !single.items)) return single;
    if (single.items && !type) return Object.assign(m.list([...itemsOf(m, single)]), { host: single.host });
    if (!type && !isDict(single)) return single;
    const copy = type ? blankInstance(m, type) : m.object();
    for (const source of [type ? variablesOf(m, single) : single, changes]) update(m, copy, source);
    return copy;
  });
}

/** The fields of an instance as a dict that is no longer tied to it. */
export const asDict = (m: Machine, value: Value): Value =>
  m.each(value, (single) => (classOf(single) ? makeDict(m, { args: [variablesOf(m, single)] }) : single));

export const DATACLASSES: RuntimeModule = {
  functions: {
    dataclass,
    field: fieldMarker,
    asdict: (m, { args }) => asDict(m, args[0]),
    astuple: (m, { args }) => callMethod(m, asDict(m, args[0]), "values"),
    replace: (m, call) => copyOf(m, call.args[0], keywordsOf(m, call)),
    fields: (m, { args: [given] }) => {
      const type = classOf(given) ?? given;
      const fields = type instanceof Obj ? fieldsOf(m, type) : [];
      return m.listOf(
        fields.map(({ name, annotation, default: written }) =>
          m.object({ name, type: annotation, default: defaultOf(m, written) }),
        ),
      );
    },
  },
};

export const namedTuple = (m: Machine): Obj =>
  builtinClass(m, "NamedTuple", () => ({
    methods: {
      __init__: (_, self, call) => {
        self.items = fill(m, self, fieldsOf(m, self.parent as Obj), call).map((value) => ({ value, when: ALWAYS }));
        return undefined;
      },
      _asdict: (_, self) => m.object(Object.fromEntries(ownKeys(m, self).map((key) => [key, get(m, self, key)]))),
      _replace: (_, self, call) =>
        invoke(m, self.parent, {
          self: undefined,
          args: [],
          named: new Map([...(self.slots as Map<string, Value>), ...(call.named ?? [])]),
        }),
    },
  }));

/** A class with these fields, as `namedtuple` and pydantic's `create_model` make one. */
export function classWith(m: Machine, name: Value, base: Value, fields: Field[]): Obj {
  const type = makeClass(m, String(name), [base]);
  for (const field of fields) {
    infoOf(type).annotations.set(
      field.name,
      m.native(() => field.annotation),
    );
    if (field.default !== undefined) type.slots.set(field.name, field.default);
  }
  return type;
}

export const typedDict = (m: Machine): Obj =>
  builtinClass(m, "TypedDict", () => ({
    methods: {
      "%new": (_, __, call) => makeDict(m, call),
      "%prepare": (_, type, { named }) => void type.slots.set("%total", named?.get("total") !== false),
    },
  }));

function addMembers(m: Machine, type: Obj): undefined {
  const members = m.object();
  const isValue = ["str", "int", "StrEnum", "IntEnum", "IntFlag"].some((name) => inherits(type, name));
  for (const [index, name] of ownKeys(m, type).entries()) {
    const written = get(m, type, name);
    if (name.startsWith("_") || isFunction(written) || hostOf(written, Descriptor)) continue;
    const value =
      hostOf(written, Form)?.origin !== "auto" ? written : inherits(type, "StrEnum") ? name.toLowerCase() : index + 1;
    const member = Object.assign(blankInstance(m, type), { host: new Valued(value, isValue) });
    member.slots.set("name", name).set("value", value).set("_value_", value);
    for (const holder of [members, type]) holder.slots.set(name, member);
  }
  type.slots.set("__members__", members);
  type.hidden?.add("__members__");
}

export const membersOf = (m: Machine, type: Obj): Value[] =>
  itemsOf(m, callMethod(m, type.slots.get("__members__") as Value, "values")).map((item) => item.value);

/** `Colour("red")` finds the member, and refuses any other value. */
export function memberWith(m: Machine, type: Obj, value: Value): Value {
  const found: Alternative<Value>[] = [];
  let none = ALWAYS;
  for (const member of membersOf(m, type)) {
    const when = m.logic.and(
      none,
      m.logic.or(same(m, value, get(m, member, "value")), value === member ? ALWAYS : same(m, value, member)),
    );
    found.push({ value: member, when });
    none = m.logic.and(none, not(when));
  }
  m.under(none, () => raise(m, "ValueError"));
  return m.narrow(merge(m, found));
}

/** `Enum("Colour", …)` makes a class. */
function enumFrom(m: Machine, base: Obj, { args: [name, given], named }: Call): Value {
  const type = makeClass(m, String(name), [named?.get("type"), base]);
  const listed = typeof given === "string" ? m.listOf(given.split(/[\s,]+/)) : given;
  const isNames = !isDict(listed) && itemsOf(m, listed).every((item) => typeof item.value === "string");
  if (isNames) for (const { value } of itemsOf(m, listed)) type.slots.set(String(value), formOf(m, "auto"));
  else update(m, type, listed);
  return finishClass(m, type, undefined);
}

const enumClass = (name: string) => (m: Machine) =>
  builtinClass(m, name, () => ({
    methods: {
      "%prepare": (_, type) => addMembers(m, type),
      "%new": (_, type, call) =>
        type.slots.has("%builtin") ? enumFrom(m, type, call) : memberWith(m, type, call.args[0]),
    },
  }));

export const ENUM: RuntimeModule = {
  functions: { auto: (m) => formOf(m, "auto"), unique: firstArgument },
  values: Object.fromEntries(["Enum", "StrEnum", "IntEnum", "Flag", "IntFlag"].map((name) => [name, enumClass(name)])),
};
