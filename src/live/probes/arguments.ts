// The arguments around a probe: plain values that fit the schema and the tests on the way.
import type { Fields } from "../../model/live.ts";
import type { Effect, Flow, Handler, Json } from "../../model/server-map.ts";
import { fieldsOf, isObject } from "../client/wire.ts";
import { type Places, plainArguments } from "../plain-arguments.ts";
import { wantsFolder } from "./builders/path.ts";
import { ANY_TABLE, namesTable } from "./builders/sql.ts";
import { fixedValue, mayPass, neededEnd, neededStart, passedTests } from "./passing.ts";
import { matching, withPatterns } from "./sample.ts";

const MOST_CHOICES = 4;

const keysOf = (parameter: string): string[] => parameter.match(/\[\]|\{\}|[^.[\]{}]+/g) ?? [];

function placed(holder: Json | undefined, [key, ...rest]: string[], value: string): Json {
  if (key === "{}") return { [value]: "1" };
  // What takes a whole list or object takes the value inside it.
  if (key === undefined || key === "[]") {
    if (isObject(holder)) {
      const inner = Object.keys(holder).find((name) => typeof holder[name] === "string") ?? "example";
      return { ...holder, [inner]: placed(holder[inner], rest, value) };
    }
    return key || Array.isArray(holder) ? [placed([holder].flat()[0], rest, value)] : value;
  }
  if (Array.isArray(holder) && /^\d$/.test(key))
    return Array.from({ length: Math.max(holder.length, +key + 1) }, (_, at) =>
      at === +key ? placed(holder[at], rest, value) : (holder[at] ?? "example"),
    );
  const fields = fieldsOf(holder);
  return { ...fields, [key]: placed(Object.hasOwn(fields, key) ? fields[key] : undefined, rest, value) };
}

/** The arguments with `value` at a path such as `files[].path`, or as a key for `data{}`. */
export const withValue = (args: Fields, parameter: string, value: string): Fields =>
  fieldsOf(placed(args, keysOf(parameter), value));

export function textAt(args: Fields, parameter: string): string | null {
  const found = keysOf(parameter).reduce<Json | undefined>(
    (holder, key) => (Array.isArray(holder) ? holder[0] : fieldsOf(holder)[key]),
    args,
  );
  return typeof found === "string" ? found : null;
}

function fitted(text: string, effect: Effect, flow: Flow, places: Places): string {
  if (effect.kind === "sql" && flow.role === "text" && namesTable(flow.before)) return ANY_TABLE;
  if (wantsFolder(effect, flow) && flow.before === "") return places.folder;
  const [start, end] = [neededStart(flow) ?? "", neededEnd(flow)];
  const framed = `${text.startsWith(start) ? "" : start}${text}${text.endsWith(end) ? "" : end}`;
  const samples = () =>
    passedTests(flow).flatMap(({ test }) => (test.kind === "matches" ? matching(text, test.pattern, test.flags) : []));
  if (mayPass(flow, framed)) return framed;
  return [fixedValue(flow) ?? "example", ...samples()].find((other) => mayPass(flow, other)) ?? framed;
}

/** Each parameter is fitted once, to `target` if it gets there. */
function fitting(args: Fields, handler: Handler, places: Places, target?: Effect): Fields {
  const done = new Set<string>();
  let result = fieldsOf(withPatterns(args, handler.inputSchema));
  for (const effect of [...(target ? [target] : []), ...handler.effects]) {
    for (const flow of effect.flows) {
      const text = flow.storedBy || done.has(flow.parameter) ? null : textAt(result, flow.parameter);
      const better = text === null ? null : fitted(text, effect, flow, places);
      if (better === null || better === text) continue;
      done.add(flow.parameter);
      result = withValue(result, flow.parameter, better);
    }
  }
  return result;
}

/** A resource's arguments are the names in its template. Where a schema names none, the code shows them. */
function schemaOf({ kind, uri = "", inputSchema, effects }: Handler): Json {
  const { properties, $ref, allOf, anyOf, oneOf } = fieldsOf(inputSchema);
  if (kind !== "resource") {
    if (Object.keys(fieldsOf(properties)).length > 0 || $ref || allOf || anyOf || oneOf) return inputSchema;
    const used = effects.flatMap(({ flows }) =>
      flows.filter(({ storedBy }) => !storedBy).map(({ parameter }) => parameter),
    );
    return { type: "object", required: [...new Set(used.filter((name) => /^\w+$/.test(name)))] };
  }
  return { type: "object", required: [...uri.matchAll(/\{[+#./;?&]?(\w+)/g)].flatMap(([, name]) => name ?? []) };
}

export const plainCall = (handler: Handler, places: Places): Fields =>
  fitting(plainArguments(schemaOf(handler), places), handler, places);

/** The likeliest first. Which choice among the other arguments leads to the effect is not in the map, so a few are tried. */
export function argumentSets(handler: Handler, effect: Effect, parameter: string, places: Places): Fields[] {
  const schema = schemaOf(handler);
  const full = fitting(plainArguments(schema, places, true), handler, places, effect);
  const [own = ""] = keysOf(parameter);
  const folders = effect.flows.filter((flow) => wantsFolder(effect, flow)).map((flow) => flow.parameter);
  const required = new Set([...Object.keys(plainArguments(schema, places)), own, ...folders]);
  const least = Object.fromEntries(Object.entries(full).filter(([name]) => required.has(name)));
  const choices = Object.entries(fieldsOf(fieldsOf(schema).properties)).flatMap(([name, property]) => {
    const { enum: values, type } = fieldsOf(property);
    const others = Array.isArray(values) ? values.slice(0, MOST_CHOICES + 1) : type === "boolean" ? [!full[name]] : [];
    return name === own ? [] : others.filter((value) => value !== full[name]).map((value) => ({ name, value }));
  });
  const varied = choices
    .sort((a, b) => Number(required.has(b.name)) - Number(required.has(a.name)))
    .slice(0, MOST_CHOICES)
    .map(({ name, value }) => ({ ...(required.has(name) ? full : least), [name]: value }));
  return [least, ...(Object.keys(full).length > Object.keys(least).length ? [full] : []), ...varied];
}

/** The method and parameters that reach a tool, a prompt or a resource. */
export function requestFor({ kind, name, uri = "" }: Handler, args: Fields): { method: string; params: Fields } {
  if (kind !== "resource")
    return { method: kind === "tool" ? "tools/call" : "prompts/get", params: { name, arguments: args } };
  const filled = uri.replace(/\{([+#./;?&]?)(\w+)([^}]*)\}/g, (_, operator, key, modifier) => {
    const text = `${args[key] ?? ""}`;
    // A plain variable matches no slash.
    return operator === "+" || modifier === "*" ? text : text.replaceAll("/", "%2F");
  });
  return { method: "resources/read", params: { uri: args.uri === undefined || filled !== uri ? filled : args.uri } };
}
