// viper, and the libraries that fill a struct with variables and flags as its tags say.

import { asValue, isNullishCond, truthy } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import { field, get, set } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { hostOf, isNullish, MISSING, Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { flagValue } from "../../../engine/library/flags.ts";
import { isThereAtStartup } from "../../../engine/library/host.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { TYPE_ARGUMENT } from "../runtime/assertions.ts";
import { succeeds } from "../runtime/errors.ts";
import { byMember, foreign, isForeign, type MemberNative, memberName } from "../runtime/foreign.ts";
import { typeAt } from "../runtime/packages.ts";
import { Pointer, pointeeOf, pointerTo, storeThrough } from "../runtime/pointers.ts";
import { Struct, zeroOf } from "../runtime/structs.ts";
import { type Field, fieldsOf, pointee, type Type, tagValue, underlying } from "../types.ts";
import { cast, typeNamedIn } from "./containers.ts";
import { namedVariable } from "./environment.ts";
import { flagValueOf, setOf } from "./flags.ts";
import { failsUnless } from "./format.ts";
import { boundBy, KONG_MEMBERS, words } from "./kong.ts";
import { replaceEach } from "./strings.ts";

const orElse = (m: Machine, value: Value, otherwise: () => Value): Value =>
  m.branch(isNullishCond(m, value), otherwise, () => m.narrow(value));

/** Gives each field that holds no struct what `find` has for it, if anything. */
function fillFields(
  m: Machine,
  target: Value,
  find: (field: Field, path: Field[], type: Type) => Value,
  path: Field[] = [],
): void {
  m.each(pointeeOf(m, target), (struct) => {
    for (const described of path.length > LIMITS.markDepth
      ? []
      : fieldsOf(hostOf(struct, Struct)?.type ?? { kind: "any" })) {
      const shape = underlying(pointee(described.type));
      const type: Type =
        shape.kind === "foreign" && shape.name === "Duration" ? { kind: "number", name: "int64" } : shape;
      if (shape.kind === "struct") fillFields(m, get(m, struct, described.name), find, [...path, described]);
      else if (/^\p{Lu}/u.test(described.name)) {
        m.each(find(described, path, type), (found) => {
          const value = isNullish(found) ? undefined : cast(m, found, type);
          return value === undefined
            ? undefined
            : void set(m, struct, described.name, described.type.kind === "pointer" ? pointerTo(m, value) : value);
        });
      }
    }
    return undefined;
  });
}

class Store {
  readonly defaults = new Map<string, Value>();
  readonly overrides = new Map<string, Value>();
  readonly flags = new Map<string, Value>();
  readonly variables = new Map<string, string>();
  prefix = "";
  automatic = false;
  replacer: Value = undefined;
  fileName: Value = "config";
  /** What a config file holds, where there is one. */
  file: Value = undefined;

  variableFor(m: Machine, key: string): string {
    const name = `${this.prefix}${key}`.toUpperCase();
    return this.replacer ? String(replaceEach(m, name, this.replacer)) : name;
  }

  get(m: Machine, key: string): Value {
    const flag = this.flags.get(key);
    const name = this.variables.get(key) ?? (this.automatic ? this.variableFor(m, key) : undefined);
    const sources = [
      () => this.overrides.get(key),
      () => m.choose(truthy(m, get(m, flag, "Changed")), flagValueOf(m, flag), undefined),
      () => (name && /^\w+$/.test(name) ? namedVariable(m, name) : undefined),
      () => m.each(this.file, (file) => (file instanceof Unknown ? field(m, file, key) : undefined)),
      () => this.defaults.get(key) ?? flagValueOf(m, flag),
    ];
    return sources.reduce((found: Value, next) => orElse(m, found, next), undefined);
  }
}

const stores = new WeakMap<Obj, Store>();

function storeOf(m: Machine, self: Value): Store {
  const owner = self instanceof Obj && isForeign(self, "Viper") ? self : m.singleton(Store, () => m.object());
  const store = stores.get(owner) ?? new Store();
  stores.set(owner, store);
  return store;
}

const keyOf = (field: Field) => (tagValue(field.tag, "mapstructure")?.split(",")[0] ?? field.name).toLowerCase();

export const VIPER = byMember(
  { New: (m, _, __, { module }) => foreign(m, module, "Viper") },
  (m, [first, second], { self }, external) => {
    const [store, name, key] = [storeOf(m, self), memberName(external), String(first).toLowerCase()];
    if (name === "SetDefault") store.defaults.set(key, second);
    else if (name === "Set") store.overrides.set(key, m.choose(m.pc, second, store.overrides.get(key)));
    else if (name === "BindPFlag") store.flags.set(key, second);
    else if (name === "BindPFlags")
      for (const [flag, { object }] of setOf(m, first).flags) store.flags.set(flag.toLowerCase(), object);
    else if (name === "BindEnv" || name === "MustBindEnv")
      store.variables.set(key, typeof second === "string" ? second : store.variableFor(m, key));
    else if (name === "SetEnvPrefix") store.prefix = `${first}_`;
    else if (name === "SetEnvKeyReplacer") store.replacer = first;
    else if (name === "AutomaticEnv") store.automatic = true;
    else if (name === "SetConfigFile" || name === "SetConfigName") store.fileName = first;
    else if (name === "GetViper") return self;
    else if (name === "ReadInConfig" || name === "MergeInConfig") {
      const there = isThereAtStartup(m, store.fileName);
      store.file = m.choose(m.logic.and(m.pc, there), new Unknown(), store.file);
      return failsUnless(m, there);
    } else if (name === "IsSet") return asValue(m, not(isNullishCond(m, store.get(m, key))));
    else if (name.startsWith("Get")) return cast(m, store.get(m, key), typeNamedIn(name));
    else if (name === "Unmarshal" || name === "UnmarshalKey") {
      const [start, target] = name === "Unmarshal" ? [[], first] : [[key], second];
      if (!hostOf(pointeeOf(m, target), Struct))
        storeThrough(m, target, cast(m, store.get(m, key), hostOf(target, Pointer)?.type ?? { kind: "any" }));
      fillFields(m, target, (field, path) =>
        store.get(m, [...start, ...[...path, field].map(keyOf).filter(Boolean)].join(".")),
      );
    } else return MISSING;
    return null;
  },
);

const firstTag = ({ tag }: Field, ...keys: string[]) =>
  keys.map((key) => tagValue(tag, key)).find((value) => value !== undefined);
function fromTags(m: Machine, field: Field, path: Field[], type: Type, module: string, prefix: Value): Value {
  const [written = "", ...options] = (firstTag(field, "env", "envconfig") ?? "").split(/, */);
  const fallback =
    firstTag(field, "envDefault", "env-default", "default") ??
    options.find((option) => option.startsWith("default="))?.slice("default=".length);
  const outer = path
    .map(
      (owner) => firstTag(owner, "envPrefix", "env-prefix", "envprefix") ?? /prefix=(\w+)/.exec(owner.tag)?.[1] ?? "",
    )
    .join("");
  const isNamedByField = module.includes("kelseyhightower");
  const own =
    written || (isNamedByField ? words(field.name, firstTag(field, "split_words") ? "_" : "").toUpperCase() : "");
  const env =
    own && `${typeof prefix === "string" && prefix ? `${prefix.toUpperCase().replace(/_$/, "")}_` : ""}${outer}${own}`;
  if (!/kong|go-flags|go-arg/.test(module))
    return orElse(m, env ? m.settings.variable(m, env) : undefined, () => fallback);
  const name =
    firstTag(field, "long", "name") ?? /--([\w-]+)/.exec(field.tag)?.[1] ?? words(field.name, "-").toLowerCase();
  const kind =
    type.kind === "slice" ? "list" : type.kind === "boolean" || type.kind === "number" ? type.kind : "string";
  return flagValue(m, {
    name,
    aliases: [],
    type: kind,
    env: env || undefined,
    fallback: fallback && cast(m, fallback, type),
  });
}

const fills: MemberNative = (m, args, { named, self }, { module, path }) => {
  const made = named?.has(TYPE_ARGUMENT) ? zeroOf(m, typeAt(m, named.get(TYPE_ARGUMENT))) : undefined;
  const target =
    made ??
    (isForeign(self, "Parser") ? get(m, self, "%target") : undefined) ??
    args.find((value) => hostOf(pointeeOf(m, value), Struct));
  const prefix = module.includes("kelseyhightower")
    ? args[0]
    : get(
        m,
        args.find((value) => isForeign(value, "Options")),
        "Prefix",
      );
  fillFields(m, target, (field, outer, type) => fromTags(m, field, outer, type, module, prefix));
  if (module.includes("kong"))
    return foreign(m, module, "Context", { "%target": target, "%bound": m.listOf(boundBy(args)) });
  return made || (module.includes("go-flags") && path.includes("Parse")) ? succeeds(m, made ?? m.list([])) : null;
};

export const TAGGED_SETTINGS = byMember(() => ({
  "Parse|ParseAs|ParseAsWithOptions|ParseWithOptions|ParseArgs|MustParse|Process|MustProcess|ReadEnv|ReadConfig|Set|MustSet":
    fills,
  "Parser#.Parse|ParseArgs": fills,
  NewParser: (m, [target], _, { module }) => foreign(m, module, "Parser", { "%target": target }),
  Must: (_, [value]) => value,
  ...KONG_MEMBERS,
}));
