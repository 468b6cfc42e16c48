// The modules with which a program looks at itself: `inspect`, `functools`, `typing` and `types`.

import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { asCond, asValue, whether } from "../../../engine/core/compare.ts";
import { anyOfValues, get, ownKeys, set } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { Outcome } from "../../../engine/core/promises.ts";
import {
  type Call,
  closureOf,
  hostOf,
  isFunction,
  isNullish,
  type Native,
  Obj,
  type Single,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { firstArgument, nothing, table, withMembers } from "../../table.ts";
import { Module } from "../loader.ts";
import { attribute, callMethod, namesOf } from "./attributes.ts";
import { argumentsByName, boundArguments } from "./bound-arguments.ts";
import { cachedProperty } from "./builtins.ts";
import { builtinClass } from "./classes.ts";
import { makeDict } from "./dicts.ts";
import { hintsOf, type Parameter, returnHintOf, Signature, signatureOf, withArguments } from "./functions.ts";
import { fold } from "./iteration.ts";
import { argument, Bound, Class, Form, formOf, orElse, type RuntimeModule } from "./kinds.ts";
import { keepWhere, one } from "./lists.ts";
import { fieldsOf, namedTuple, typedDict } from "./records.ts";
import { cleanDoc } from "./text.ts";
import { truth } from "./truth.ts";

const KINDS: Record<string, Parameter["kind"]> = {
  POSITIONAL_ONLY: "positional",
  POSITIONAL_OR_KEYWORD: "either",
  VAR_POSITIONAL: "args",
  KEYWORD_ONLY: "keyword",
  VAR_KEYWORD: "kwargs",
};

const empty = (m: Machine) => m.singleton(empty, () => formOf(m, "empty"));

function parameterObject(m: Machine, { name, kind, default: fallback, annotation }: Parameter): Obj {
  const given = (value: Value) => (value === undefined ? empty(m) : value);
  const object = m.object({
    name,
    kind,
    default: given(fallback),
    annotation: given(annotation),
    empty: empty(m),
    ...KINDS,
  });
  const replace: Native = (_, { named }) =>
    parameterObject(m, { name, kind, default: fallback, annotation, ...Object.fromEntries(named ?? []) });
  return withMembers(m, object, table({ replace }));
}

function parametersIn(m: Machine, list: Value): Parameter[] {
  return itemsOf(m, list).map(({ value }) => {
    const [name, kind, fallback, annotation] = ["name", "kind", "default", "annotation"].map((key) => {
      const part = get(m, value, key);
      return part === empty(m) ? undefined : part;
    });
    return { name: String(name), kind: kind as Parameter["kind"], default: fallback, annotation };
  });
}

function signatureObject(m: Machine, parameters: Parameter[], returns?: Value): Obj {
  const listed = m.object(Object.fromEntries(parameters.map((one) => [one.name, parameterObject(m, one)])));
  const object = m.object(
    { parameters: listed, return_annotation: returns === undefined ? empty(m) : returns, empty: empty(m) },
    new Signature(parameters),
  );
  const bind: Native = (_, call) => boundArguments(m, parameters, argumentsByName(m, parameters, call));
  const replace: Native = (_, { named }) =>
    signatureObject(
      m,
      named?.has("parameters") ? parametersIn(m, named.get("parameters")) : parameters,
      named?.get("return_annotation") ?? returns,
    );
  return withMembers(m, object, table({ "bind|bind_partial": bind, replace }));
}

const asks =
  (test: (value: Single) => boolean): Native =>
  (m, { args }) =>
    asValue(
      m,
      whether(m, args[0], (value) =>
        value instanceof Unknown && !value.external ? m.logic.atom() : asCond(test(value)),
      ),
    );

function withStatics(m: Machine, make: Native, statics: Record<string, Value>): Obj {
  const type = m.native(make);
  for (const [name, value] of Object.entries({ ...statics, empty: empty(m) })) type.slots.set(name, value);
  return type;
}

export const INSPECT: RuntimeModule = {
  functions: {
    iscoroutinefunction: asks((value) => closureOf(value)?.def.async ?? false),
    "iscoroutine|isawaitable": asks((value) => hostOf(value, Outcome) !== undefined),
    signature: (m, { args }) =>
      m.each(args[0], (fn) => {
        const parameters = signatureOf(m, fn);
        return parameters || isFunction(fn) ? signatureObject(m, parameters ?? [], returnHintOf(m, fn)) : new Unknown();
      }),
    BoundArguments: (m, call) =>
      boundArguments(
        m,
        hostOf(argument(call, 0, "signature"), Signature)?.parameters ?? [],
        argument(call, 1, "arguments"),
      ),
    getdoc: (m, { args }) => cleanDoc(m, attribute(m, args[0], "__doc__")),
    cleandoc: (m, { args }) => cleanDoc(m, args[0]),
    get_annotations: (m, { args }) => hintsOf(m, args[0]),
    unwrap: (m, { args }) => orElse(m, attribute(m, args[0], "__wrapped__"), () => args[0]),
    isclass: asks((value) => hostOf(value, Class) !== undefined),
    ismodule: asks((value) => hostOf(value, Module) !== undefined),
    ismethod: asks((value) => hostOf(value, Bound) !== undefined),
    isfunction: asks((value) => closureOf(value) !== undefined && !hostOf(value, Bound)),
    isroutine: asks((value) => isFunction(value) && !hostOf(value, Class)),
    "isgeneratorfunction|isasyncgenfunction": asks((value) => closureOf(value)?.def.generator ?? false),
    isabstract: asks(
      (value) =>
        value instanceof Obj &&
        [...value.slots.values()].some((slot) => slot instanceof Obj && slot.slots.has("%abstract")),
    ),
    getmembers: (m, call) =>
      m.each(call.args[0], (owner) => {
        if (!(owner instanceof Obj)) return new Unknown();
        const test = argument(call, 1, "predicate");
        const members = namesOf(m, owner)
          .sort()
          .map((name) => one(m.listOf([name, attribute(m, owner, name)])));
        return m.list(
          isNullish(test) ? members : keepWhere(m, members, (pair) => truth(m, callFunction(m, test, get(m, pair, 1)))),
        );
      }),
  },
  values: {
    _empty: empty,
    Parameter: (m) =>
      withStatics(
        m,
        (_, call) => {
          const [name, kind] = [argument(call, 0, "name"), argument(call, 1, "kind") as Parameter["kind"]];
          return parameterObject(m, {
            name: String(name),
            kind,
            default: call.named?.get("default"),
            annotation: call.named?.get("annotation"),
          });
        },
        KINDS,
      ),
    Signature: (m) =>
      withStatics(m, (_, call) => signatureObject(m, parametersIn(m, argument(call, 0, "parameters"))), {}),
  },
};

function updateWrapper(m: Machine, wrapper: Value, wrapped: Value): Value {
  for (const name of ["__name__", "__qualname__", "__doc__", "__module__"])
    set(m, wrapper, name, attribute(m, wrapped, name));
  if (wrapped instanceof Obj && !wrapped.host)
    for (const key of ownKeys(m, wrapped)) set(m, wrapper, key, get(m, wrapped, key));
  set(m, wrapper, "__wrapped__", wrapped);
  return wrapper;
}

/** A cache changes when a function runs, and not what it does. */
function cached(m: Machine, { args: [fn] }: Call): Value {
  if (!isFunction(fn)) return m.native(cached);
  return withMembers(m, fn, table({ "cache_clear|cache_info": nothing }));
}

export const FUNCTOOLS: RuntimeModule = {
  functions: {
    wraps: (m, { args: [wrapped] }) => m.native((_, { args }) => updateWrapper(m, args[0], wrapped)),
    update_wrapper: (m, { args }) => updateWrapper(m, args[0], args[1]),
    partial: (m, { args: [fn, ...args], named }) => m.each(fn, (single) => withArguments(m, single, { args, named })),
    "lru_cache|cache": cached,
    "singledispatch|singledispatchmethod": (m, { args: [fallback] }) => {
      const choices = [fallback];
      const dispatch = m.native((_, call) => invoke(m, anyOfValues(m, choices), { ...call, self: undefined }));
      const register: Native = (_, { args }) => {
        const fn = args.findLast(closureOf);
        if (fn) choices.push(fn);
        return fn ?? m.native(register);
      };
      dispatch.slots.set("%binds", true);
      return withMembers(m, dispatch, table({ register }));
    },
    total_ordering: firstArgument,
    cached_property: (m, call) => cachedProperty(m, call),
    reduce: (m, { args: [fn, values, ...start] }) => {
      const items = itemsOf(m, values);
      const rest = start.length > 0 || items[0]?.many ? items : items.slice(1);
      return fold(m, rest, start.length > 0 ? start[0] : items[0]?.value, (total, value) =>
        callFunction(m, fn, total, value),
      );
    },
  },
};

/** One object for each name, so that `origin is Union` holds. */
function hintNamed(m: Machine, name: string): Value {
  const type = /^(list|dict|set|tuple|frozenset|type)$/i.test(name)
    ? m.language.global(m, name.toLowerCase())
    : undefined;
  return type ?? m.singleton(`hint ${name}`, () => formOf(m, name));
}

const isOptional = (form: Form) => form.origin === "Optional";

export const TYPING: RuntimeModule = {
  functions: {
    cast: (_, call) => argument(call, 1, "val"),
    NewType: (_, { args }) => args[1],
    "overload|final|override|runtime_checkable|no_type_check": firstArgument,
    "deprecated|dataclass_transform": (m) => m.native(firstArgument),
    "TypeVar|ParamSpec|TypeVarTuple": (m) => formOf(m, "Any"),
    assert_never: nothing,
    get_type_hints: (m, { args: [owner] }) =>
      owner instanceof Obj && hostOf(owner, Class)
        ? m.object(Object.fromEntries(fieldsOf(m, owner).map(({ name, annotation }) => [name, annotation])))
        : hintsOf(m, owner),
    get_origin: (m, { args }) => {
      const form = hostOf(args[0], Form);
      return form?.args.length ? hintNamed(m, isOptional(form) ? "Union" : form.origin) : null;
    },
    get_args: (m, { args }) => {
      const form = hostOf(args[0], Form);
      const given = form ? [...form.args, ...(isOptional(form) ? [null] : [])] : [];
      return m.listOf(given.map((type) => (type === null ? builtinClass(m, "NoneType") : type)));
    },
  },
  values: { TYPE_CHECKING: () => false, NamedTuple: namedTuple, TypedDict: typedDict },
  other: hintNamed,
};

export const ABC: RuntimeModule = {
  functions: { abstractmethod: (m, { args: [fn] }) => set(m, fn, "%abstract", true) ?? fn },
  values: { ABCMeta: (m) => builtinClass(m, "ABCMeta") },
  other: hintNamed,
};

export const TYPES: RuntimeModule = {
  functions: {
    SimpleNamespace: (m, call) => makeDict(m, call),
    MappingProxyType: (m, { args }) => callMethod(m, args[0], "copy"),
    MethodType: (m, { args: [fn, self] }) => withArguments(m, fn, { args: [self] }),
  },
  values: { NoneType: (m) => builtinClass(m, "NoneType"), UnionType: (m) => hintNamed(m, "Union") },
  other: hintNamed,
};
