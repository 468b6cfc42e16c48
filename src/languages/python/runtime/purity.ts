// Parsers and converters can cost more steps than all the rest of a tool. One that can reach nothing but plain data has
// no effect to find, so once it has proved dear it is not run again, and its result keeps the marks of its arguments.
import type { Machine } from "../../../engine/core/machine.ts";
import { mix } from "../../../engine/core/text.ts";
import { closureOf, externalOf, hostOf, Obj, type Slot, Union, type Value } from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import type { FunctionDef } from "../../../ir/ir.ts";
import { loaderOf } from "../loader.ts";
import { Class, Form } from "./kinds.ts";
import { isPattern } from "./regexes.ts";

const REACHES_OUT =
  /\b(import|global|raise|assert|await|yield|open|eval|exec|__\w+__|[gs]etattr|globals|vars|input|breakpoint)\b|(?<!re\.)\bcompile\b/;
const COMPUTES =
  /^(re|json|math|string|html|textwrap|unicodedata|datetime|time|typing|itertools|collections|logging|uuid|base64)$/;

function isInert(m: Machine, value: Slot, seen: Set<unknown>): boolean {
  if (value instanceof Union) return value.alternatives.every((option) => isInert(m, option.value, seen));
  const external = externalOf(value);
  if (external) return COMPUTES.test(external.module);
  if (!(value instanceof Obj) || seen.has(value) || hostOf(value, Form) || isPattern(value)) return true;
  seen.add(value);
  m.tick();
  const def = closureOf(value)?.def;
  if (def)
    return !value.host && closureOf(value)?.scope === loaderOf(m).scopeOf(def.source) && isSelfContained(m, def, seen);
  if (value.callable || value.parent || (value.host && !value.items) || hostOf(value, Class)) return false;
  const held = [value.rest, ...value.slots.values(), ...(value.items ?? value.entries ?? []).map((item) => item.value)];
  return held.every((slot) => isInert(m, slot, seen));
}

function isSelfContained(m: Machine, def: FunctionDef, seen: Set<unknown>): boolean {
  const text = def.source.text.slice(def.at, def.end);
  const module = loaderOf(m).scopeOf(def.source);

  if (!module || REACHES_OUT.test(text.replace(/^\s*("""[\s\S]*?"""|#.*)/gm, ""))) return false;
  return [...new Set(text.match(/(?<![.\w])[A-Za-z_]\w*/g))].every((name) => isInert(m, module.slots.get(name), seen));
}

/** What the running function gives without being run. Undefined where it has to run. */
export function standIn(m: Machine, args: Value[]): Value {
  const { def } = m.frame;
  if (!def || m.run.phase !== "handler" || (m.history.get(def)?.cost ?? 0) < LIMITS.patientSteps / 4) return undefined;
  // An object among the arguments could be changed by it.
  const isText = (value: Value) =>
    m.options(value).every((option) => !(option.value instanceof Obj) && !externalOf(option.value));
  if (!args.every(isText) || !m.singleton(def, () => isSelfContained(m, def, new Set()))) return undefined;
  return Object.assign(mix(m, args, { kind: "unknown-call", name: def.name }), { known: "present" });
}
