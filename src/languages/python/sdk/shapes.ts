// `@something.tool(…)`, where the framework is not described.
import { NEVER } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { closureOf, externalOf, type Value } from "../../../engine/core/values.ts";
import { callComponent, componentFrom, optionsIn } from "./components.ts";

const REGISTERS_TOOL = /^[\w.]+\.(?:register_|add_)?tool\b(?!\.)(?:\(\s*(?:name\s*=\s*)?["']([^"']+)["'])?/;

export function registerByDecorator(m: Machine, decorator: Value, fn: Value, written: string): void {
  const found = REGISTERS_TOOL.exec(written);
  if (!found || !closureOf(fn) || m.run.phase === "handler") return;
  const call = externalOf(decorator)?.made?.call;
  const options = call && written.includes("(") ? optionsIn(call, ["name"]) : new Map([["name", found[1]]]);
  const component = componentFrom(m, fn, options, "mcp");
  const read = (key: string) => get(m, component, key);
  m.registry.registrations.push({
    kind: "tool",
    name: read("name"),
    title: read("title"),
    description: read("description"),
    uri: undefined,
    schema: read("%schema"),
    annotations: read("annotations"),
    handler: m.native((_, { args }) => callComponent(m, component, "tool", args[0])),
    passes: ["arguments!"],
    enforced: true,
    external: undefined,
    site: m.site(),
    when: m.reached(),
    disabled: NEVER,
    byShape: true,
  });
}
