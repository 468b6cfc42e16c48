// Records what a described call does to the world, and which input arrives where in it.
import type { EffectFields } from "../../libraries/define.ts";
import { HOLE } from "../../model/evidence.ts";
import type { EffectKind } from "../../model/server-map.ts";
import { noteSent } from "../conduct/outputs.ts";
import { noteRecipients } from "../conduct/recipients.ts";
import { commonTraits } from "../conduct/traits.ts";
import { callFunction } from "../core/calls.ts";
import { equal, truthy } from "../core/compare.ts";
import { NEVER, not } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import { deepMarks } from "../core/marks.ts";
import { concat, mix, render } from "../core/text.ts";
import { type Call, type External, isFunction, isNullish, Obj, type Value } from "../core/values.ts";
import { nameOf } from "./externals.ts";
import { addDataFlows } from "./flows.ts";
import { dataOf, recordEnvironment, recordProcess } from "./processes.ts";
import { givenTo, type Select } from "./select.ts";
import { type Open, recordText } from "./texts.ts";
import { assumeVerified } from "./unresolved.ts";
import { againstBase } from "./urls.ts";

export function recordEffects(m: Machine, fields: EffectFields, select: Select, call: Call, external: External): void {
  const open = opener(m, fields, select, call, external);
  if (fields.effect === "http" || fields.effect === "service") noteRecipients(m, nameOf(external), call);
  if (fields.lookup) runLookupHook(m, select(fields.lookup), select(fields.text));
  if (fields.environment) recordEnvironment(m, open, select(fields.environment));
  if (fields.program) recordProcess(m, open, fields, select);
  else if (!fields.text)
    addDataFlows(
      m,
      open(fields.effect as EffectKind, "", fields.action),
      fields.data ? [select(fields.data)] : givenTo(call),
      "data",
    );
  else
    recordText(
      m,
      open,
      fields.effect as EffectKind,
      mainText(m, fields, select),
      fields.action,
      dataOf(m, fields, select),
      select(fields.directory),
    );
  for (const other of fields.also ?? []) {
    recordText(
      m,
      open,
      other.effect ?? (fields.effect as EffectKind),
      select(other.text),
      other.action ?? fields.action,
    );
  }
  // A request's token that is sent somewhere is being asked about, as in token introspection.
  if (m.run.phase === "request" && fields.effect !== "file") assumeVerified(m, givenTo(call), nameOf(external));
}

function opener(m: Machine, fields: EffectFields, select: Select, call: Call, external: External): Open {
  const traits = Object.entries(fields.traits ?? {}).flatMap(([name, rule]) => {
    if (rule === true) return [name];
    if ("if" in rule) return m.certain(truthy(m, select(rule.if))) ? [name] : [];
    if ("unless" in rule) return m.possible(not(truthy(m, select(rule.unless)))) ? [name] : [];
    return [rule.equals].flat().some((wanted) => m.certain(equal(m, select(rule.of), wanted as Value))) ? [name] : [];
  });
  const calls = [call];
  for (let maker = external.made; maker; maker = maker.by.made) calls.push(maker.call);
  // A request, an agent or a signer that is handed over holds what it was made with.
  const handed = givenTo(call).flatMap(
    (value) => (fields.effect === "http" && value instanceof Obj && value.external?.made?.call) || [],
  );
  traits.push(...commonTraits(m, fields.effect, external, [...calls, ...handed]));
  const given = calls.flatMap(givenTo);
  const sources = deepMarks(m, ...given).map((mark) => mark.chain.source);
  const variables = sources.filter((source) => source.kind === "env").map((source) => source.name);
  const verb = select(fields.method);
  const method = isNullish(verb) ? undefined : render(m, verb).toUpperCase();
  const site = m.site();
  return (kind, text, action, words = [], trait) => {
    const event = m.run.noteEffect(m, {
      kind,
      action,
      api: nameOf(external),
      site,
      text,
      method: method?.includes(HOLE) ? undefined : method,
      traits: trait ? [...traits, trait] : traits,
      variables,
    });
    noteSent(m, event, words, [...given, ...handed.flatMap(givenTo)]);
    return event;
  };
}

function mainText(m: Machine, fields: EffectFields, select: Select): Value {
  const text = select(fields.text);
  const host = select(fields.host);
  if (!isNullish(host)) return againstBase(m, concat(m, ["/", text ?? ""]), concat(m, ["https://", host]), true);
  if (m.certain(equal(m, select(fields.absoluteIf), false)))
    return againstBase(m, concat(m, ["/", text ?? ""]), select(fields.base), true);
  return fields.base ? againstBase(m, text, select(fields.base), true) : text;
}

/** A DNS hook checks the address that is really connected to. The request goes on only where it calls back without an error. */
function runLookupHook(m: Machine, hooks: Value, url: Value): void {
  // An agent that may be missing, as where the server also runs without Node, is taken to be there.
  const hook = m.options(hooks).find(({ value }) => isFunction(value))?.value;
  if (!hook) return;
  let accepted = NEVER;
  const done = m.native((_, { args }) => {
    accepted = m.logic.or(accepted, m.logic.and(m.pc, not(truthy(m, args[0]))));
    return undefined;
  });
  callFunction(m, hook, mix(m, [url], { kind: "url-part", part: "host" }, "string"), m.object(), done);
  if (m.possible(accepted)) m.assume(accepted);
}
