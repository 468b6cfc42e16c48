// Finds the Python servers in a package, and maps each.

import type { Parser } from "web-tree-sitter";
import { LIMITS } from "../../engine/limits.ts";
import { mapServer } from "../../engine/map-server.ts";
import { addServer } from "../../engine/same-server.ts";
import type { Analysis, AnalysisHooks, AnalysisRequest, Search } from "../../model/analysis.ts";
import type { Package } from "../../model/package.ts";
import { emptyServerMap, hasHandlers, type ServerMap } from "../../model/server-map.ts";
import { loadParser } from "../tree-sitter.ts";
import { commandsOf, type Entry, entryAt, toolModules, undeclaredEntries } from "./entries.ts";
import { python } from "./language.ts";
import { distributionName } from "./loader.ts";
import { Program } from "./program.ts";

const DEPENDENCIES_FOLLOWED = 2;

export async function loadSearch(): Promise<Search> {
  const parser = await loadParser("python");
  return (request, hooks) => searchPackage(request, hooks, parser);
}

function searchPackage(request: AnalysisRequest, hooks: AnalysisHooks, parser: Parser): Analysis {
  const program = new Program(request, parser, hooks);
  const { files, package: pkg } = program;
  const found: ServerMap[] = [];
  const unserved: ServerMap[] = [];
  const working = () => [...found, ...unserved].filter(hasHandlers);
  const reached = new Set<string>();
  const imported = new Set<string>();
  const handedTo: string[] = [];
  let tries = 0;

  const attempt = (entry: Entry): void => {
    if (tries++ >= LIMITS.entries) return;
    const name = files.nameOf(entry.path);
    program.loaded = new Set();
    program.missed = new Map();
    hooks.onProgress?.(`Analysing ${name}`);
    const mapped = mapServer(python(program, entry), name, request.launch, working(), request.script);
    for (const fault of mapped.faults) hooks.onFault?.(fault);
    if (working().length === 0) handedTo.push(...mapped.handedTo);
    const server = withNotes(program, name, mapped.server);
    // A file that a plain command loads may still be a server when it is started by itself.
    for (const path of server && hasHandlers(server) ? program.loaded : [])
      (server?.transports.length ? reached : imported).add(path);
    // Another command may only import the server. The one that serves it is the one to report.
    if (server && hasHandlers(server) && server.transports.length === 0) unserved.push(server);
    else if (server) addServer(found, server);
  };

  try {
    const commands = pkg.entry === undefined ? commandsOf(files, pkg.files) : [entryAt(files, files.pathOf(pkg.entry))];
    for (const entry of commands) attempt(entry);
    for (const entry of pkg.entry === undefined ? undeclaredEntries(files, pkg.files) : []) {
      const isKnown = reached.has(entry.path) || (entry.how === "definition" && imported.has(entry.path));
      if (isKnown || (!entry.sure && found.some(hasHandlers))) continue;
      if (tries < LIMITS.entries) attempt(entry);
      else if (entry.sure) {
        const why = `it seems to start a server, and only ${LIMITS.entries} such files are followed`;
        found[0]?.blindSpots.push({ what: files.nameOf(entry.path), why });
      }
    }
  } finally {
    program.close();
  }
  for (const server of unserved.splice(0)) addServer(found, server);
  const servers = working().length > 0 ? working() : found.slice(0, 1);
  for (const {
    entry,
    blindSpots: [first],
  } of found.filter((server) => !servers.includes(server)))
    if (first) servers[0]?.notChecked.push({ what: `Whether ${entry} starts another server`, why: first.why });
  for (const path of pkg.entry === undefined ? toolModules(files, pkg.files) : [])
    if (!reached.has(path) && !imported.has(path))
      servers[0]?.notChecked.push({
        what: `The tools in ${files.nameOf(path)}`,
        why: "start-up was not seen to import that file",
      });
  const handovers = [...program.wanted, ...(working().length > 0 && !working().some(isGuessed) ? [] : handedTo)];
  return { servers, wantedDependencies: distributionsOf(pkg, handovers, working().length === 0) };
}

const isGuessed = ({ tools }: ServerMap) => tools.some((tool) => tool.confidence !== "high");

/** A module need not be named like its distribution. Where none fits, the dependencies that speak of MCP are tried. */
function distributionsOf(
  { name: own, requirements = {}, dependencies }: Package,
  modules: string[],
  isEmpty: boolean,
): string[] {
  const declared = Object.keys(requirements).filter(
    (name) => name !== distributionName(own) && !/^(mcp|fastmcp(-slim)?|mcp-types)$/.test(name),
  );
  const named = modules.map(distributionName).filter((name) => declared.includes(name));
  const isUnexplained = isEmpty || named.length < modules.length;
  const likely = declared.filter((name) => isUnexplained && name.includes("mcp") && requirements[name]?.range !== null);
  const ranked = [...named, ...likely].sort(
    (left, right) => Number(right.includes("mcp")) - Number(left.includes("mcp")),
  );
  return [...new Set(ranked)].filter((name) => !Object.hasOwn(dependencies, name)).slice(0, DEPENDENCIES_FOLLOWED);
}

function withNotes(program: Program, entry: string, mapped: Omit<ServerMap, "language"> | null): ServerMap | undefined {
  const hidden = [...program.missed.values()].some((miss) => miss.hidesTools);
  if (!mapped && !hidden) return undefined;
  const server = { ...emptyServerMap("Python"), entry, ...mapped };
  for (const { what, why, hidesTools } of program.missed.values())
    (hidesTools ? server.blindSpots : server.notChecked).push({ what, why });
  return server;
}
