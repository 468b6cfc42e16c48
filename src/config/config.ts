import { QUESTIONS } from "../checks/review/questions.ts";
import type { PersonAnswer } from "../model/review.ts";
import { type Field, readJsonFile } from "./json-file.ts";

const CONFIG_VERSION = 1;

/** What each entry has: which server it is about, and for how long. */
export interface Scope {
  /** A server's name as its review gives it, or `*`. */
  server: string;
  version: string | null;
  /** The last day on which it holds, as `YYYY-MM-DD`. */
  expires: string | null;
  /** Its file and line. */
  source: string;
}

/** It applies to a finding that fits all that it gives. */
export interface Suppression extends Scope {
  fingerprint: string | null;
  rule: string | null;
  tools: string[] | null;
  file: string | null;
  reason: string;
}

export interface Answer extends Scope, PersonAnswer {
  item: string;
}

export interface Config {
  suppressions: Suppression[];
  answers: Answer[];
}

/** Throws `ConfigError` at the first mistake. */
export function readConfig(file: string, cwd: string): Config {
  const root = readJsonFile(file, cwd, "config");
  root.requireVersion(CONFIG_VERSION);
  const { suppressions, answers } = root.object(["formatVersion"], ["$schema", "suppressions", "answers"]);
  return { suppressions: suppressions?.list().map(suppression) ?? [], answers: answers?.list().map(answer) ?? [] };
}

export const fingerprintIn = (field: Field) =>
  field.matching(/^[a-f\d]{16}$/i, "the 16 characters that a report gives as a finding's fingerprint").toLowerCase();

export const ruleIn = (field: Field) => field.matching(/^[a-z]+\/\S+$/, "a rule's id, such as input/ssrf");

function suppression(entry: Field): Suppression {
  const fields = entry.object(["server", "reason"], ["fingerprint", "rule", "tools", "file", "version", "expires"]);
  const { fingerprint, rule, tools, file, reason } = fields;
  if (!fingerprint && !rule) entry.fail('needs "fingerprint" or "rule"');
  if (tools?.list().length === 0) tools.fail("must name a tool, or be left out");
  return {
    ...scopeOf(entry, fields),
    fingerprint: fingerprint ? fingerprintIn(fingerprint) : null,
    rule: rule ? ruleIn(rule) : null,
    tools: tools?.list().map((tool) => tool.text()) ?? null,
    file: file?.text().replaceAll("\\", "/").replace(/^\.\//, "") ?? null,
    reason: reason.text(),
  };
}

function answer(entry: Field): Answer {
  const fields = entry.object(["server", "item", "status", "note"], ["version", "expires"]);
  const item = fields.item.text().toUpperCase();
  if (!Object.hasOwn(QUESTIONS, item)) fields.item.fail("must be the id of a checklist item, such as B7");
  const status = fields.status.oneOf(["pass", "fail", "not-applicable"]);
  return { ...scopeOf(entry, fields), item, status, note: fields.note.text() };
}

function scopeOf(
  entry: Field,
  { server, version, expires }: { server: Field; version?: Field; expires?: Field },
): Scope {
  return {
    server: server.text(),
    version: version?.text() ?? null,
    expires: expires ? dayIn(expires) : null,
    source: entry.source,
  };
}

function dayIn(field: Field): string {
  const day = field.matching(/^\d{4}-\d\d-\d\d$/, "a day as YYYY-MM-DD");
  const time = Date.parse(day);
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(day)
    ? day
    : field.fail(`is ${day}, which is no day`);
}
