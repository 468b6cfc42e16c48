import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { analyse } from "../../src/analyse.ts";
import { assess } from "../../src/checks/assess.ts";
import { type Finding, type Review, SEVERITIES, type Verdict } from "../../src/model/review.ts";
import type { ServerMap } from "../../src/model/server-map.ts";

export const FIXTURES = fileURLToPath(new URL("../fixtures/js", import.meta.url));

/** A fixture's `expected.json`. */
export interface Expected {
  verdict: Verdict;
  /** Listed under the default settings. */
  tools: string[];
  conditional?: string[];
  unlisted?: string[];
  /** What the review must name as not checked. */
  notChecked?: string[];
  /** It speaks stdio and its imports are installed, so it can be started. */
  live?: true;
}

export const fixtures = readdirSync(FIXTURES).map((name) => {
  const root = join(FIXTURES, name);
  const expected: Expected = JSON.parse(readFileSync(join(root, "expected.json"), "utf8"));
  return { name, root, expected };
});

function filesIn(root: string): string[] {
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .sort();
}

export function reviewOf(server: ServerMap): Review {
  const subject = { name: "fixture", version: null, target: "fixture", entry: server.entry };
  return assess({ subject, server, sdk: null, notChecked: [], durationMs: 0 });
}

/** Reviews the one server in a folder. A fault of the engine fails the test. */
export function reviewFolder(root: string): Review {
  const faults: unknown[] = [];
  const files = filesIn(root);
  const { servers } = analyse(
    {
      package: { name: "fixture", version: null, ecosystem: "npm", root, files, dependencies: {}, skipped: [] },
      launch: { env: {}, args: [] },
      unparseable: [],
    },
    { onFault: (fault) => faults.push(fault) },
  );
  expect(faults).toEqual([]);
  expect(servers).toHaveLength(1);
  return reviewOf(servers[0] as ServerMap);
}

/** Reviews a package of one file. */
export function reviewSource(source: string, file = "server.mjs"): Review {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "mcpassay-")));
  try {
    writeFileSync(join(root, "package.json"), JSON.stringify({ name: "fixture", bin: file }));
    writeFileSync(join(root, file), source);
    return reviewFolder(root);
  } finally {
    rmSync(root, { recursive: true });
  }
}

export const seriousFindings = ({ findings }: Review): Finding[] =>
  findings.filter(({ severity }) => SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf("medium"));

/** Each finding of medium severity or more, as `file:line rule`. */
export function reported(review: Review): string[] {
  const lines = seriousFindings(review).map(
    ({ location, rule, advertised }) => `${location.file}:${location.line} ${rule}${advertised ? " advertised" : ""}`,
  );
  return [...new Set(lines)].sort();
}

/** What the `// expect: rule[ advertised][, rule]` comments in a folder ask for, in the form of `reported`. */
export function marked(root: string): string[] {
  const marksIn = (file: string) =>
    readFileSync(join(root, file), "utf8")
      .split(/\r?\n/)
      .flatMap((line, index) => {
        const rules = /\/\/ expect: (.+)$/.exec(line)?.[1]?.split(", ") ?? [];
        return rules.map((rule) => `${file}:${index + 1} ${rule}`);
      });
  return filesIn(root).flatMap(marksIn).sort();
}

const propertiesOf = (schema: unknown): string[] =>
  Object.keys((schema as { properties?: object } | null)?.properties ?? {}).sort();

/** What a client learns from a list of tools, in a form that can be compared. */
export function listing(tools: { name: string; description?: string | null; inputSchema: unknown }[]) {
  return tools
    .map(({ name, description, inputSchema }) => ({
      name,
      description: description ?? null,
      properties: propertiesOf(inputSchema),
    }))
    .sort((left, right) => left.name.localeCompare(right.name));
}
