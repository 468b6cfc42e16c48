// Follows a hook into the code that it starts, with the engine that follows a server.
import fs from "node:fs";
import path from "node:path";
import type { Analyser } from "../../isolation/analyser.ts";
import type { Location } from "../../model/evidence.ts";
import type { Package } from "../../model/package.ts";
import type { Effect } from "../../model/server-map.ts";
import type { InstallScript } from "../../model/supply.ts";
import { inScratch } from "../../sources/archive/store.ts";
import { peekManifest } from "../../sources/projects/manifest.ts";
import { readSavedText } from "../../util/disk.ts";
import { textAt } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { SUPPLY_LIMITS } from "../limits.ts";
import { buildCallsIn } from "./build-calls.ts";
import { type Part, partsOf } from "./command-line.ts";
import type { Hook } from "./hooks.ts";

type Followed = Pick<InstallScript, "effects" | "disclosures" | "unread">;
type Engine = Pick<Analyser, "analyse">;

/** They change nothing outside the package, or only tell the user something. */
const HARMLESS =
  /^(echo|printf|exit|true|false|test|\[|:|cd|fi|done|\}|set|chmod|shx chmod|husky|(npx (-y |--yes )?)?only-allow)( |$)/;
const LOADED = /(?:\brequire|\bimport) ?\( ?["'](\.[^"']*)["']|^import +([\w.]+)/gm;

export async function followHook(
  { parts, ...hook }: Hook,
  pkg: Package,
  engine: Engine,
): Promise<Omit<InstallScript, "owner">> {
  const found: Followed = { effects: [], disclosures: [], unread: [] };
  const queue: Part[] = [];
  const seen = new Set<string>();
  const addLine = (line: string, location: Location) => {
    const started = partsOf(line, pkg.files);
    const programs = started.flatMap((it) =>
      it.kind === "program" && !HARMLESS.test(it.words.join(" ")) ? it.words.slice(0, 1) : [],
    );
    if (programs.length > 0 || /\$\(|`|>/.test(line.replace(/\d?>&\d|\d?>>? *\/dev\/null|"[^"$`]*"|'[^']*'/g, "")))
      found.effects.push(shellEffect(line, location));
    found.unread.push(...programs.map((program) => shown(program, 60)));
    queue.push(...started.filter((it) => it.kind !== "program"));
  };
  if (parts) queue.push(...parts);
  else addLine(hook.command, hook.location);

  for (const part of queue) {
    if (seen.has(JSON.stringify(part))) continue;
    if (seen.add(JSON.stringify(part)).size > SUPPLY_LIMITS.scriptParts) {
      found.unread.push("more files than are followed");
      break;
    }
    if (part.kind === "script") addLine(textAt(peekManifest(pkg.root), "scripts", part.name) ?? "", hook.location);
    else if (part.kind === "snippet") {
      const loaded = loadedBy(part.code, pkg.files);
      const own = await runApart(part.code, part.language, () => hook.location, pkg, engine);
      add(found, loaded.length > 0 ? { ...own, unread: [] } : own);
      queue.push(...loaded);
    } else if (part.kind === "file") {
      const { file } = part;
      const text = readSavedText(pkg.root, file) ?? "";
      if (/\.(ba|z)?sh$/.test(file) || /^#!.*\b(ba|z|da)?sh\b/.test(text)) {
        for (const [line, number] of shellLines(text)) addLine(line, { file, line: number, column: 1 });
        continue;
      }
      add(found, await run({ ...pkg, entry: file }, engine));
      const calls = file.endsWith(".py") ? buildCallsIn(text) : "";
      if (calls)
        add(found, {
          ...(await runApart(`${text}\n${calls}`, "py", (it) => ({ ...it, file }), pkg, engine)),
          unread: [],
        });
    }
  }
  return { ...hook, command: shown(hook.command), ...found, unread: [...new Set(found.unread)] };
}

function add(found: Followed, more: Followed): void {
  found.effects.push(...more.effects);
  found.disclosures.push(...more.disclosures);
  found.unread.push(...more.unread);
}

function shellEffect(text: string, location: Location): Effect {
  return {
    kind: "shell",
    api: "sh",
    location,
    text: text.slice(0, 4_000),
    traits: [],
    settings: [],
    variables: [],
    flows: [],
  };
}

function shellLines(text: string): [line: string, number: number][] {
  const lines: [string, number][] = [];
  for (const [index, line] of text.split("\n", 2_000).entries()) {
    const last = lines.at(-1);
    if (last && /[\\|]$/.test(last[0])) last[0] = `${last[0].replace(/\\$/, "")} ${line.trim()}`;
    else if (!/^\s*(#|$)/.test(line)) lines.push([line.trim(), index + 1]);
  }
  return lines;
}

/** The files of the package that a snippet loads. It is analysed apart from them. */
function loadedBy(code: string, files: string[]): Part[] {
  return [...code.replace(/; */g, "\n").matchAll(LOADED)].flatMap(([, script, module = ""]): Part[] => {
    if (script) return partsOf(`node ${script}`, files).filter(({ kind }) => kind === "file");
    const stem = module.replaceAll(".", "/");
    return [`${stem}.py`, `${stem}/__init__.py`]
      .filter((file) => files.includes(file))
      .map((file) => ({ kind: "file", file }));
  });
}

/** Code that is in no file of the package. `placed` turns its places into the package's. */
function runApart(
  code: string,
  language: string,
  placed: (location: Location) => Location,
  pkg: Package,
  engine: Engine,
): Promise<Followed> {
  return inScratch(async (root) => {
    const entry = `snippet.${language}`;
    fs.writeFileSync(path.join(root, entry), code);
    const ecosystem = language === "py" ? "pypi" : "npm";
    const { effects, disclosures, unread } = await run(
      { ...pkg, root, ecosystem, files: [entry], entry, dependencies: {} },
      engine,
    );
    const moved = <Thing extends { location: Location }>(thing: Thing) => ({
      ...thing,
      location: placed(thing.location),
    });
    return { effects: effects.map(moved), disclosures: disclosures.map(moved), unread };
  });
}

async function run(pkg: Package, engine: Engine): Promise<Followed> {
  const outcome = await engine.analyse({ package: pkg, launch: { env: {}, args: [] }, unparseable: [], script: true });
  const [map] = "analysis" in outcome ? outcome.analysis.servers : [];
  if (!map || !("analysis" in outcome)) return { effects: [], disclosures: [], unread: [shown(pkg.entry ?? pkg.name)] };
  const gaps = [...map.blindSpots, ...map.notChecked].map(({ what }) =>
    what.startsWith("Start-up") ? `the rest of ${map.entry}` : what,
  );
  return {
    effects: map.startupEffects,
    disclosures: map.conduct?.disclosures ?? [],
    unread: [...gaps, ...outcome.analysis.wantedDependencies],
  };
}
