// Tools, resources and prompts that are made from functions: their texts, their schemas, and how they are called.
import { invoke } from "../../../engine/core/calls.ts";
import { get, store } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { awaited } from "../../../engine/core/promises.ts";
import { type Call, closureOf, Deferred, hostOf, Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { fromJson } from "../../../engine/library/json.ts";
import { jsonSchemaOf } from "../../../engine/library/json-schema.ts";
import { parse } from "../../../engine/library/schema.ts";
import { attribute, callMethod, hasSpecial } from "../runtime/attributes.ts";
import { blankInstance } from "../runtime/classes.ts";
import { enter, untilYield } from "../runtime/contexts.ts";
import { type Parameter, signatureOf, UNKNOWN_KEYWORDS } from "../runtime/functions.ts";
import { keyOf, schemaFrom, schemaOfField } from "../runtime/hints.ts";
import { argument, Class, classOf, Form, firstGiven, plain } from "../runtime/kinds.ts";
import { makeSet } from "../runtime/lists.ts";
import { copyOf } from "../runtime/records.ts";
import { cleanDoc } from "../runtime/text.ts";
import { contextClass, currentContext } from "./context.ts";
import { parseDocstring } from "./docstrings.ts";
import { message, messageClass } from "./messages.ts";
import { isAtLeast } from "./state.ts";

export type Options = ReadonlyMap<string, Value>;

function isContext(m: Machine, hint: Value): boolean {
  const type = hostOf(hint, Class);
  return type
    ? type.mro.includes(contextClass(m))
    : (hostOf(hint, Form)?.args.some((inner) => isContext(m, inner)) ?? false);
}

const dependencyOf = ({ default: given, annotation }: Parameter) =>
  [given, ...(hostOf(annotation, Form)?.args ?? [])]
    .map((marker) => hostOf(marker, Form))
    .find((form) => form?.origin === "Depends");

const isGiven = (m: Machine, parameter: Parameter) =>
  parameter.kind !== "args" &&
  parameter.kind !== "kwargs" &&
  !isContext(m, parameter.annotation) &&
  !dependencyOf(parameter);

function schemaOf(m: Machine, fn: Value, options: Options, described: Map<string, string> | undefined): Obj {
  const parameters = signatureOf(m, fn);
  const excluded = itemsOf(m, options.get("exclude_args")).map((item) => item.value);
  const shape = m.object();
  for (const parameter of parameters ?? []) {
    if (!isGiven(m, parameter) || excluded.includes(parameter.name)) continue;
    const def = schemaOfField(m, parameter);
    const description = def.description ?? described?.get(parameter.name);
    shape.slots.set(keyOf(parameter), schemaFrom(m, { ...def, description, isRequired: !def.default }));
  }
  return schemaFrom(m, {
    type: "object",
    inner: shape,
    open: parameters?.some(({ kind }) => kind === "kwargs") ?? true,
  });
}

/** Calls a function with parsed arguments, and with what the SDK supplies by itself. */
export function callWithArguments(m: Machine, fn: Value, parsed: Value, depth = 0): Value {
  return m.each(fn, (single) => {
    const parameters = signatureOf(m, single);
    const named = new Map<string, Value>();
    for (const parameter of parameters ?? []) {
      const dependency = dependencyOf(parameter);
      if (dependency) named.set(parameter.name, supplied(m, dependency.args[0], depth));
      else if (isContext(m, parameter.annotation)) named.set(parameter.name, currentContext(m));
      else if (isGiven(m, parameter)) named.set(parameter.name, get(m, parsed, keyOf(parameter)));
    }
    if (parameters?.some(({ kind }) => kind === "kwargs") ?? true) named.set(UNKNOWN_KEYWORDS, parsed);
    const call: Call = { self: undefined, args: [], named };
    return closureOf(single)?.def.generator && depth > 0
      ? untilYield(m, single, call)
      : awaited(m, invoke(m, single, call));
  });
}

function supplied(m: Machine, provider: Value, depth: number): Value {
  if (provider === undefined || depth > 8) return new Unknown();
  return m.each(callWithArguments(m, provider, undefined, depth + 1), (value) =>
    classOf(value) && !hasSpecial(m, value, "__aenter__") ? value : enter(m, value),
  );
}

const sparing = new WeakSet<Machine>();

/** Code that filters the list of tools often rewrites each schema too, at length, and only the names are wanted. */
export function withoutSchemas(m: Machine, action: () => Value): Value {
  sparing.add(m);
  try {
    return action();
  } finally {
    sparing.delete(m);
  }
}

/** The SDK's object for a function. `sdk` says whose rules its description follows. */
export function componentFrom(m: Machine, fn: Value, options: Options, sdk: "mcp" | "fastmcp"): Obj {
  const self = blankInstance(m, componentClass(m, sdk));
  const written = attribute(m, fn, "__doc__");
  const doc = sdk === "mcp" ? written : cleanDoc(m, written);
  const parts =
    sdk === "fastmcp" && typeof doc === "string" && isAtLeast(m, sdk, "3.2.4") ? parseDocstring(doc) : undefined;
  const schema = new Deferred(() => m.singleton(self, () => schemaOf(m, fn, options, parts?.parameters)));
  const published = new Deferred(() =>
    sparing.has(m)
      ? m.object({ type: "object", properties: m.object() })
      : m.singleton(schema, () => fromJson(m, jsonSchemaOf(m, schema.read()))),
  );
  for (const [key, value] of options) self.slots.set(key, value);
  const slots = {
    fn,
    name: firstGiven(
      m,
      plain(m, options.get("name")),
      attribute(m, fn, "__name__") ?? attribute(m, classOf(fn), "__name__"),
    ),
    description: firstGiven(m, options.get("description") || null, parts?.description ?? doc),
    tags: makeSet(m, itemsOf(m, options.get("tags"))),
    enabled: options.get("enabled") ?? true,
    parameters: published,
    "%schema": schema,
    // Another release would publish all of the docstring.
    "%unpublished": parts && !options.get("description") ? String(doc).slice(parts.description.length) : undefined,
  };
  for (const [key, slot] of Object.entries(slots)) self.slots.set(key, slot);
  return self;
}

/** The entry for a component in a list of tools. */
export function listed(m: Machine, component: Value, name?: Value): Obj {
  const read = (key: string) => attribute(m, component, key);
  const fields = {
    description: read("description"),
    annotations: read("annotations"),
    inputSchema: read("parameters"),
  };
  return message(m, "Tool", { name: name ?? read("name"), ...fields });
}

const continuations = new WeakMap<Obj, (given: Value) => Value>();

/** Arguments that go through an override on their way. If it passes them on as they are, `run` takes over. */
export function alreadyParsed(given: Value, run: (given: Value) => Value): Value {
  if (given instanceof Obj) continuations.set(given, run);
  return given;
}

export function runComponent(m: Machine, component: Value, given: Value): Value {
  const run = given instanceof Obj ? continuations.get(given) : undefined;
  if (run && given instanceof Obj && continuations.delete(given)) return run(given);
  return m.each(component, (self) => {
    const schema = get(m, self, "%schema");
    return callWithArguments(m, attribute(m, self, "fn"), parse(m, schema, given));
  });
}

const OPTIONS = { mcp: ["name", "title", "description"], fastmcp: ["name", "description"] };

export function optionsIn({ args, named }: Call, positions: string[]): Map<string, Value> {
  const given = args.flatMap((value, index) => (positions[index] ? [[positions[index], value] as const] : []));
  return new Map([...given, ...(named ?? [])]);
}

/** `Tool`, `Prompt` and `Resource`, as far as they are alike. */
export const componentClass = (m: Machine, sdk: "mcp" | "fastmcp"): Obj =>
  messageClass(m, `${sdk} component`, {
    bases: [messageClass(m, "Tool")],
    methods: {
      enable: (_, self) => void store(m, self, "enabled", true),
      disable: (_, self) => void store(m, self, "enabled", false),
      run: (_, self, call) => runComponent(m, self, argument(call, 0, "arguments")),
      to_mcp_tool: (_, self, { named }) => listed(m, self, named?.get("name")),
    },
    properties: { key: (_, self) => get(m, self, "name") },
    classMethods: {
      from_function: (_, __, call) =>
        componentFrom(m, argument(call, 0, "fn"), optionsIn(call, ["fn", ...OPTIONS[sdk]]), sdk),
      from_tool: (_, __, call) => {
        const tool = argument(call, 0, "tool");
        const original = tool instanceof Obj && classOf(tool) ? tool : componentFrom(m, tool, new Map(), sdk);
        const changes = [...(call.named ?? [])].filter(([key]) => /^(name|description|tags|annotations)$/.test(key));
        const copy = copyOf(m, original, m.object(Object.fromEntries(changes))) as Obj;
        copy.slots.set("%schema", original.slots.get("%schema"));
        return copy;
      },
    },
  });

/** A component of a class of the program's own answers by its own method. */
export function callComponent(m: Machine, component: Obj, kind: string, parsed: Value): Value {
  if (component.slots.has("%schema")) return callWithArguments(m, attribute(m, component, "fn"), parsed);
  if (kind === "tool") return awaited(m, callMethod(m, component, "run", [parsed]));
  const method = kind === "prompt" ? "render" : "read";
  return hasSpecial(m, component, method) ? awaited(m, callMethod(m, component, method, [parsed])) : undefined;
}
