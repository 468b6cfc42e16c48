// `inspect.BoundArguments`, with which wrappers add, drop and pass on the arguments of a tool.
import { get, set } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { type Call, Deferred, type Item, type Native, type Obj, type Value } from "../../../engine/core/values.ts";
import { table, withMembers } from "../../table.ts";
import { makeDict, removeKey, update } from "./dicts.ts";
import { itemsIn, keywordsOf, type Parameter, UNKNOWN_KEYWORDS } from "./functions.ts";
import { orElse, whenAbsent } from "./kinds.ts";
import { one } from "./lists.ts";

const isPositional = ({ kind }: Parameter) => kind === "positional" || kind === "either";

/** A call's arguments, by the name of the parameter that takes each. */
export function argumentsByName(m: Machine, parameters: Parameter[], call: Call): Obj {
  const positional = parameters.filter(isPositional);
  const [surplus, others] = ["args", "kwargs"].map((wanted) => parameters.find(({ kind }) => kind === wanted));
  const given = makeDict(m, { args: [], named: others ? undefined : call.named });
  for (const [index, { name }] of positional.slice(0, call.args.length).entries())
    given.slots.set(name, call.args[index]);
  if (surplus) given.slots.set(surplus.name, m.list(itemsIn(call).slice(positional.length)));
  if (!others) return given;
  const names = parameters.filter((other) => other !== surplus && other !== others).map(({ name }) => name);
  for (const name of names) if (call.named?.has(name)) given.slots.set(name, call.named.get(name));
  given.rest = call.named?.get(UNKNOWN_KEYWORDS);
  given.slots.set(others.name, keywordsOf(m, call, names));
  return given;
}

export function boundArguments(m: Machine, parameters: Parameter[], given: Value): Obj {
  const bound = m.object({ arguments: given });
  const givenFor = ({ name }: Parameter) => get(m, get(m, bound, "arguments"), name);
  // They go by position up to the first that may be missing.
  const leading = () => {
    const end = parameters.findIndex(
      (parameter) =>
        !(isPositional(parameter) || parameter.kind === "args") || m.possible(whenAbsent(m, givenFor(parameter))),
    );
    return end === -1 ? parameters : parameters.slice(0, end);
  };
  const itemsFor = (parameter: Parameter): Item[] =>
    parameter.kind === "args" ? itemsOf(m, givenFor(parameter)) : [one(givenFor(parameter))];
  const keywords = () => {
    const dict = makeDict(m, { args: [get(m, bound, "arguments")] });
    const others = parameters.find(({ kind }) => kind === "kwargs");
    for (const { name } of others ? [...leading(), others] : leading()) removeKey(m, dict, name);
    if (others) update(m, dict, givenFor(others));
    return dict;
  };
  const applyDefaults: Native = () => {
    for (const parameter of parameters.filter(({ default: fallback }) => fallback !== undefined))
      set(
        m,
        get(m, bound, "arguments"),
        parameter.name,
        orElse(m, givenFor(parameter), () => parameter.default),
      );
    return null;
  };
  bound.slots
    .set("args", new Deferred(() => m.list(leading().flatMap(itemsFor))))
    .set("kwargs", new Deferred(keywords));
  return withMembers(m, bound, table({ apply_defaults: applyDefaults }));
}
