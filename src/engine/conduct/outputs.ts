// Records what reaches results, errors, logs, requests, command lines and files.
import type { FunctionDef } from "../../ir/ir.ts";
import type { Site } from "../../ir/source-file.ts";
import type { Disclosure } from "../../model/conduct.ts";
import { HOLE } from "../../model/evidence.ts";
import { type Cond, NEVER } from "../core/conditions.ts";
import { catching } from "../core/execute.ts";
import type { Frame, Machine } from "../core/machine.ts";
import { Source } from "../core/marks.ts";
import type { Value } from "../core/values.ts";
import { definitionOf, shapeOf } from "../library/schema.ts";
import type { EffectEvent } from "../server/run.ts";
import { contentsOf, givenSecrets, type Held, MAY_BE_SECRET } from "./contents.ts";
import { noteDisclosure, notePractice } from "./record.ts";

const LOGGER = /^_?(log\w*|\w+Log|debug\w*|trace|verbose|info|notice|warn(ing)?|error|crit|fatal)f?$/i;
const DEBUG_LEVEL = /debug|trace$|verbose|silly/i;
const LOGGER_FRAMES = 4;
const CREDENTIAL_FILE =
  /(^|\/)(\.ssh\/[^/]+|\.aws\/[^/]+|\.kube\/config|\.docker\/config\.json|\.(env|netrc|npmrc|pypirc|pgpass|git-credentials)|[^/]*(token|credential|secret)[^/]*)$/i;
const LOG_FILE = /\.(log|jsonl)$|(^|\/)(logs?|audit)[^/]*(\/[^/]*)?$/i;
const HEADER_KEY = /^(headers?|auth|authorization)$/i;

const isSecret = ({ kind, name }: Held) =>
  kind === "variable" || kind === "flag" || kind === "argument"
    ? MAY_BE_SECRET.test(name)
    : kind !== "outside" && kind !== "stack";

function disclose(
  m: Machine,
  held: Held,
  to: Pick<Disclosure, "sink"> & Partial<Disclosure>,
  site: Site,
  base: Cond,
): void {
  const { kind, name, conds } = held;
  if (held.sometimesMasked && to.target === undefined) return;
  // Only for a secret is it worth the work to find out when exactly it is there.
  const when = () =>
    isSecret(held) || kind === "stack" ? conds.reduce((all, cond) => m.logic.and(all, cond), base) : base;
  const field = to.sink === "header" ? held.keys.at(-1) : undefined;
  noteDisclosure(
    m,
    { kind, name, field, sink: to.sink, target: to.target ?? "", indirect: to.indirect ?? false },
    site,
    when,
  );
}

/** Runs a handler, and records what it returns and what it throws. */
export function answering(m: Machine, site: Site, handler: () => Value): Value {
  let result: Value;
  const thrown = catching(m, false, () => {
    result = handler();
  });
  const contents = m.pc === NEVER ? [] : contentsOf(m, [result]);
  for (const held of contents) {
    const sink = held.inMarkup && !isSecret(held) ? "markup" : "result";
    if (sink === "markup" || held.kind !== "argument") disclose(m, held, { sink }, held.site ?? site, m.pc);
  }
  for (const { value, when } of thrown) {
    for (const held of contentsOf(m, [value])) {
      if (held.kind === "stack" || (held.kind !== "argument" && isSecret(held)))
        disclose(m, held, { sink: "error" }, held.site ?? m.run.firstThrow ?? site, when);
    }
  }
  return result;
}

/** Records the secrets in what every client is shown of a handler: its description, and its parameters' texts and defaults. */
export function noteOffered(m: Machine, site: Site, description: Value, schema: Value): void {
  const def = definitionOf(m, schema);
  const fields = def?.type === "object" ? shapeOf(m, def).map(([, field]) => definitionOf(m, field)) : [];
  const shown = def ? fields.flatMap((field) => [field?.description, field?.default?.value]) : [schema];
  for (const held of contentsOf(m, [description, ...shown]).filter(isSecret))
    disclose(m, held, { sink: "description" }, site, m.pc);
}

/** The server's own functions that were seen to write a log. */
const loggersOf = (m: Machine) => m.singleton(loggersOf, () => new Set<FunctionDef>());

/** It has been run, and has done nothing but write a log. */
export const isLogger = (m: Machine, def: FunctionDef): boolean =>
  loggersOf(m).has(def) && m.history.get(def)?.effects.length === 0;

/** `level` is the name of the call. Where the server wraps its logger, the place is that of the call to the wrapper. */
export function noteLog(m: Machine, level: string, values: Value[], indirect = false): void {
  let site = m.site();
  let isDebug = DEBUG_LEVEL.test(level);
  let frame: Frame | null = m.frame;
  for (let depth = 0; frame?.def && frame.caller && depth < LOGGER_FRAMES; depth++, frame = frame.caller) {
    if (!LOGGER.test(frame.def.name)) continue;
    loggersOf(m).add(frame.def);
    isDebug ||= DEBUG_LEVEL.test(frame.def.name);
    site = frame.calledAt;
  }
  // What is logged only after a fault is no record of a call.
  const isFirst = m.run.effects.size === 0 && !m.run.firstThrow;
  if (m.run.phase === "handler" && (isFirst || m.pc === m.floor || /info|print/i.test(level)))
    notePractice(m, { kind: "log", value: isDebug ? "debug" : "normal" }, site);
  for (const held of contentsOf(m, values)) {
    if (held.kind === "argument" || isSecret(held))
      disclose(m, held, { sink: isDebug ? "debug-log" : "log", indirect }, site, m.reached());
  }
}

/** A logger is not run again and again. It has to be where it is given a secret, which it may mask. */
export function skipsLogger(m: Machine, def: FunctionDef, values: Value[]): boolean {
  if (contentsOf(m, values).some(isSecret)) return false;
  if (loggersOf(m).has(def)) noteLog(m, def.name, values, true);
  return true;
}

/** `text` is the URL, command line or path of the effect, and `given` all else that the call was given. */
export function noteSent(
  m: Machine,
  { kind, action, text: target, site }: EffectEvent,
  text: Value[],
  given: Value[],
): void {
  const shown = () =>
    givenSecrets(m)
      .reduce((all, [, secret]) => all.replaceAll(secret, HOLE), target)
      .slice(0, 300);
  const send = (held: Held, sink: Disclosure["sink"]) =>
    disclose(m, held, { sink, target: shown() }, site, m.reached());
  const secretsIn = (values: Value[]) => contentsOf(m, values).filter(isSecret);
  if (kind === "shell" || kind === "process") for (const held of secretsIn(text)) send(held, "command");
  else if (kind === "file" && action === "write") {
    if (LOG_FILE.test(target))
      noteLog(
        m,
        "log",
        given.filter((value) => !text.includes(value)),
      );
    else for (const held of secretsIn(given.filter((value) => !text.includes(value)))) send(held, "file");
  } else if (kind === "http" || kind === "service") {
    const inUrl = secretsIn(text);
    for (const held of inUrl) send(held, "url");
    for (const held of secretsIn(given)) {
      if (!inUrl.some(({ name }) => name === held.name))
        send(held, held.keys.some((key) => HEADER_KEY.test(key)) ? "header" : "body");
    }
  }
}

/** What the latest effect gives back comes from here. A file that may hold credentials is a source of its own. */
export function sourceOfAnswer(m: Machine): Source {
  const effect = m.run.log.at(-1);
  if (effect?.kind === "http") return m.registry.response.child("network");
  const name =
    effect?.kind === "file" && effect.action === "read" && CREDENTIAL_FILE.exec(effect.text.slice(-200))?.[2];
  return name ? new Source("response", name) : m.registry.response;
}
