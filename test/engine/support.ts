import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { assess } from "../../src/checks/assess.ts";
import { loadSearch as loadGo } from "../../src/languages/go/search.ts";
import { loadSearch as loadJs } from "../../src/languages/js/search.ts";
import { loadSearch as loadPython } from "../../src/languages/python/search.ts";
import type { FrontEnd } from "../../src/model/analysis.ts";
import type { Launch, Package } from "../../src/model/package.ts";
import { type Finding, type Review, SEVERITIES, type Verdict } from "../../src/model/review.ts";
import type { ServerMap } from "../../src/model/server-map.ts";
import { readPackage } from "../../src/sources/package-folder.ts";

const ALL_FIXTURES = fileURLToPath(new URL("../fixtures", import.meta.url));
export const FIXTURES = join(ALL_FIXTURES, "js");

const SEARCHES = { js: await loadJs(), python: await loadPython(), go: await loadGo() };

function languageOf(files: string[]): FrontEnd {
  if (files.includes("package.json")) return "js";
  return files.some((file) => file.endsWith(".go")) ? "go" : "python";
}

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

export const fixtures = (Object.keys(SEARCHES) as FrontEnd[]).flatMap((language) => {
  const folder = join(ALL_FIXTURES, language);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => existsSync(join(folder, name, "expected.json")))
    .map((name) => {
      const root = join(folder, name);
      const expected: Expected = JSON.parse(readFileSync(join(root, "expected.json"), "utf8"));
      return { language, name, root, expected };
    });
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

/** Maps every server in a folder. A fault of the engine fails the test. */
export function mapFolder(root: string, launch: Partial<Launch> = {}, facts: Partial<Package> = {}): ServerMap[] {
  const faults: unknown[] = [];
  const pkg = readPackage({ root, label: root, published: false, ceiling: root }, null).package;
  const { servers } = SEARCHES[languageOf(pkg.files)](
    { package: { ...pkg, ...facts }, launch: { env: {}, args: [], ...launch }, unparseable: [] },
    { onFault: (fault) => faults.push(fault) },
  );
  expect(faults).toEqual([]);
  return servers;
}

/** Reviews the one server in a folder. */
export function reviewFolder(root: string, launch?: Partial<Launch>, facts?: Partial<Package>): Review {
  const servers = mapFolder(root, launch, facts);
  expect(servers).toHaveLength(1);
  return reviewOf(servers[0] as ServerMap);
}

/** Calls `use` with a folder that holds these files, and removes it afterwards. */
export function withFiles<Result>(files: Record<string, string | Buffer>, use: (root: string) => Result): Result {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "mcpassay-")));
  try {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content);
    }
    return use(root);
  } finally {
    rmSync(root, { recursive: true });
  }
}

/** The files of a package whose only code is `source`, in the language of the file's name. */
export function packageOf(source: string, file = "server.mjs"): Record<string, string> {
  if (file.endsWith(".py")) return { [file]: source };
  if (file.endsWith(".go")) return { [file]: source, "go.mod": "module example.test/fixture\n" };
  return { [file]: source, "package.json": JSON.stringify({ name: "fixture", bin: file }) };
}

export const reviewSource = (source: string, file?: string): Review => withFiles(packageOf(source, file), reviewFolder);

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
        const rules = /(?:\/\/|#) expect: (.+)$/.exec(line)?.[1]?.split(", ") ?? [];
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
