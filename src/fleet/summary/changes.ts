// What has changed in each server since an earlier run.

import { isAtLeast } from "../../model/severity.ts";
import { listed } from "../../report/wording.ts";
import { WORST_FIRST } from "../../report/worst-first.ts";
import { type Row, STANDING_WORDS } from "./rows.ts";

/** In the order in which a summary lists them. */
export const CHANGE_KINDS = ["worse", "new", "changed", "better", "removed"] as const;

export interface Change {
  kind: (typeof CHANGE_KINDS)[number];
  details: string[];
}

export type Compared = Row & { change?: Change };

const MOST_NAMED = 3;

/** From the surest match down. A new version is the same server, and so is a target that can now be read. */
const KEYS: ((row: Row) => (string | null)[])[] = [
  ({ target, name, path, entry }) => [target, name, path, entry],
  ({ target, name, entry }) => [target, name, entry],
  ({ target, name, entry }) => [withoutVersion(target), name, entry],
  ({ target, name }) => [withoutVersion(target), name],
  ({ target }) => [withoutVersion(target)],
];

const withoutVersion = (target: string) =>
  target
    .replace(/^((?:npm|pypi|go):@?[^@=<>~!]+).*/is, "$1")
    .replace(/^(\w[\w+]+:[^#]*)#[^:]*/, "$1")
    .replace(/-v?\d+\.\d[^/]*\.(tgz|whl|gz|zip|mcpb)$/, "");

export function compare(rows: Row[], earlier: Row[]): { rows: Compared[]; removed: Compared[] } {
  const matches = new Map<Row, Row>();
  const unmatched = new Set(earlier);
  for (const [index, keyOf] of KEYS.entries()) {
    const candidates = new Map<string, Row[]>();
    for (const row of unmatched) {
      const key = JSON.stringify(keyOf(row));
      candidates.get(key)?.push(row) ?? candidates.set(key, [row]);
    }
    for (const row of rows.filter((it) => !matches.has(it))) {
      // Without its name, a server is the same only as the error that stood in its place.
      const fits = (old: Row) => index < KEYS.length - 1 || [old, row].some(({ standing }) => standing === "error");
      const match = candidates.get(JSON.stringify(keyOf(row)))?.find((old) => unmatched.has(old) && fits(old));
      if (!match) continue;
      matches.set(row, match);
      unmatched.delete(match);
    }
  }
  return {
    rows: rows.map((row) => {
      const old = matches.get(row);
      const change = old ? changeOf(old, row) : { kind: "new" as const, details: [] };
      return change ? { ...row, change } : row;
    }),
    removed: [...unmatched].map((row) => ({ ...row, change: { kind: "removed", details: [] } })),
  };
}

function changeOf(old: Row, now: Row): Change | null {
  const rise = WORST_FIRST.indexOf(old.standing) - WORST_FIRST.indexOf(now.standing);
  const was = rise !== 0 && `was: ${STANDING_WORDS[old.standing]}`;
  // A server that can no longer be seen has not got better, and its findings are not fixed.
  if (old.standing === "error" || now.standing === "error")
    return was ? { kind: rise > 0 ? "worse" : "changed", details: [was] } : null;
  const isBlind = now.standing === "inconclusive";
  const [added, gone] = [findingsOnlyIn(now, old), findingsOnlyIn(old, now)];
  const tools = [...now.tools];
  const details = [
    was,
    old.version !== now.version && `version was ${old.version ?? "not given"}`,
    old.version === now.version && old.hash !== now.hash && "other content under the same version",
    named("new", added),
    named("no longer found", gone),
    named(
      "tools added",
      tools.flatMap(([name]) => (old.tools.has(name) ? [] : name)),
    ),
    named(
      "tools redefined",
      tools.flatMap(([name, hash]) => ((old.tools.get(name) ?? hash) === hash ? [] : name)),
    ),
    named(
      "tools removed",
      [...old.tools.keys()].filter((name) => !now.tools.has(name)),
    ),
  ].flatMap((words) => words || []);
  if (details.length === 0) return null;
  if (rise > 0 || (rise === 0 && added.length > 0)) return { kind: "worse", details };
  return { kind: !isBlind && added.length === 0 && (rise < 0 || gone.length > 0) ? "better" : "changed", details };
}

/** From medium up. One that has grown graver counts as new. */
function findingsOnlyIn(row: Row, other: Row): string[] {
  const keyOf = ({ fingerprint, severity }: Row["findings"][number]) => `${fingerprint} ${severity}`;
  const known = new Set(other.findings.map(keyOf));
  const own = row.findings.filter((it) => isAtLeast(it.severity, "medium") && !known.has(keyOf(it)));
  return [...new Set(own.map(({ severity, rule }) => `${severity} ${rule}`))];
}

const named = (label: string, items: string[]) => items.length > 0 && `${label}: ${listed(items, MOST_NAMED)}`;
