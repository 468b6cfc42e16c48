// Tools of a framework that is not described, known by their shape: a name, a description, a schema and a function.
import { NEVER } from "../core/conditions.ts";
import { findSlot, get, ownKeys } from "../core/heap.ts";
import type { Machine } from "../core/machine.ts";
import { type Call, closureOf, externalOf, MISSING, Obj, Template, type Value } from "../core/values.ts";
import { isOfType } from "../library/select.ts";
import type { Registration } from "./registry.ts";

const REGISTERS_TOOL = /^(tool|(register|add|define|create)_?tool)$/i;
const HANDLER_KEYS = ["execute", "handler", "run", "handle", "call", "callback", "cb", "invoke", "fn", "func"];
const SCHEMA_KEYS = ["inputSchema", "input_schema", "parameters", "schema", "input", "args", "params"];

function firstOf(m: Machine, object: Value, keys: string[], fits: (value: Value) => boolean): Value {
  if (!(object instanceof Obj)) return undefined;
  return keys
    .filter((key) => findSlot(m, object, key) !== MISSING)
    .map((key) => get(m, object, key))
    .find(fits);
}

const isClosure = (value: Value) => closureOf(value) !== undefined;
const isText = (value: Value) => typeof value === "string" || value instanceof Template;

function shaped(
  m: Machine,
  fields: Pick<Registration, "name" | "description" | "schema" | "handler">,
  definition: Value,
): Registration {
  return {
    ...fields,
    kind: "tool",
    title: get(m, definition, "title"),
    annotations: get(m, definition, "annotations"),
    uri: undefined,
    self: definition,
    passes: ["arguments!", "unknown"],
    enforced: true,
    external: undefined,
    site: (definition instanceof Obj && definition.madeAt) || m.site(),
    when: m.reached(),
    disabled: NEVER,
    byShape: true,
  };
}

/** `something.registerTool(name, …, handler)`, where the receiver is not known. */
export function registerByShape(m: Machine, call: Call): void {
  const [name, ...others] = call.args;
  const handler = call.args.findLast(isClosure);
  if (!REGISTERS_TOOL.test(call.name ?? "") || typeof name !== "string" || !handler) return;
  const config = others.find((value) => isOfType(m, value, "object"));
  const schema =
    firstOf(m, config, SCHEMA_KEYS, (value) => value instanceof Obj) ??
    others.find((value) => isOfType(m, value, "schema"));
  const description = others.find(isText) ?? firstOf(m, config, ["description"], isText);
  m.registry.registrations.push(shaped(m, { name, description, schema, handler }, config));
}

/** The tools among all the objects that start-up made. */
export function toolsByShape(m: Machine): Registration[] {
  const keys = new Map<Value, string>();
  for (const catalogue of m.registry.catalogues) {
    for (const key of ownKeys(m, catalogue)) {
      const held = catalogue.slots.get(key) as Value;
      keys.set(externalOf(held)?.made?.call.args[0] ?? held, key);
    }
  }
  return m.registry.described.flatMap((object) => {
    const name = firstOf(m, object, ["name"], (value) => typeof value === "string") ?? keys.get(object);
    const handler = firstOf(m, object, HANDLER_KEYS, isClosure);
    const schema = firstOf(m, object, SCHEMA_KEYS, (value) => typeof value === "object" && value !== null);
    return name && handler && schema
      ? [shaped(m, { name, description: get(m, object, "description"), schema, handler }, object)]
      : [];
  });
}
