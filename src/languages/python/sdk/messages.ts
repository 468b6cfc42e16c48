// The SDK's data classes, such as `Tool` and `TextContent`. Each keeps the fields that it is given.
import { copyProperties, get, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import type { Call, Obj, Value } from "../../../engine/core/values.ts";
import { type BuiltinClass, builtinClass } from "../runtime/classes.ts";
import { keywordsOf } from "../runtime/functions.ts";
import { plain } from "../runtime/kinds.ts";
import { baseModel } from "../runtime/pydantic.ts";

const camelCase = (name: string) => name.replace(/(?<=[a-z])_([a-z])/g, (_, letter) => letter.toUpperCase());
const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Generation 1 spells fields as the protocol does and generation 2 in snake case, so both are there. */
export function keepFields(m: Machine, self: Obj, call: Call): undefined {
  const given = keywordsOf(m, call);
  self.hidden ??= new Set();
  for (const name of given.slots.keys()) {
    const value = plain(m, get(m, given, name));
    for (const spelling of [camelCase(name), snakeCase(name)]) store(m, self, spelling, value);
    if (snakeCase(name) !== camelCase(name)) self.hidden.add(snakeCase(name));
  }
  if (given.rest !== undefined) copyProperties(m, self, given.rest);
  if (call.args.length > 0) store(m, self, "content", call.args[0]);
}

export const messageClass = (m: Machine, name: string, more: BuiltinClass = {}): Obj =>
  builtinClass(m, `mcp ${name}`, () => ({
    bases: [baseModel(m)],
    ...more,
    methods: { __init__: keepFields, ...more.methods },
  }));

export function message(m: Machine, name: string, fields: Record<string, Value>): Obj {
  const self = Object.assign(m.object(), { parent: messageClass(m, name) });
  keepFields(m, self, { self, args: [], named: new Map(Object.entries(fields)) });
  return self;
}
