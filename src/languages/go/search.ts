// Finds the Go servers in a package, and maps each.
import { posix } from "node:path";
import type { Parser } from "web-tree-sitter";
import { LIMITS } from "../../engine/limits.ts";
import { mapServer } from "../../engine/map-server.ts";
import { addServer } from "../../engine/same-server.ts";
import type { Analysis, AnalysisHooks, AnalysisRequest, Search } from "../../model/analysis.ts";
import { emptyServerMap, hasHandlers, type ServerMap } from "../../model/server-map.ts";
import { PackageFiles } from "../package-files.ts";
import { loadParser } from "../tree-sitter.ts";
import { findEntries } from "./entries.ts";
import { go } from "./language.ts";
import { isStandard } from "./modules.ts";
import { Program } from "./program.ts";

const DEPENDENCIES_FOLLOWED = 2;

export async function loadSearch(): Promise<Search> {
  const parser = await loadParser("go");
  return (request, hooks) => searchPackage(request, hooks, parser);
}

function searchPackage(request: AnalysisRequest, hooks: AnalysisHooks, parser: Parser): Analysis {
  const pkg = request.package;
  const files = new PackageFiles(pkg);
  const program = new Program(files, parser, new Set(request.unparseable), hooks);
  const servers: ServerMap[] = [];
  const wanted = new Set<string>();
  const entries = findEntries(program, pkg);
  for (const { path, main, isFallback } of entries.slice(0, LIMITS.entries)) {
    if (isFallback && servers.some(hasHandlers)) break;
    const [entry, language] = [files.nameOf(path), go(program, main, pkg)];
    hooks.onProgress?.(`Analysing ${entry}`);
    const mapped = mapServer(language, entry, request.launch, servers.filter(hasHandlers));
    for (const fault of mapped.faults) hooks.onFault?.(fault);
    for (const module of [...language.wanted, ...mapped.handedTo.filter((name) => /mcp/i.test(name))])
      if (!isStandard(module)) wanted.add(language.packageOf(module));
    const missed = program.closureOf(main).flatMap((one) => [...one.missed.values()]);
    for (const [call, { source, at }] of language.unseenRegistrations)
      missed.push({
        what: `The tools added at ${source.file}:${source.locate(at).line}`,
        why: `the code of ${call} was not read`,
        hidesTools: true,
      });
    const notes = (hides: boolean) =>
      missed.filter(({ hidesTools }) => hidesTools === hides).map(({ what, why }) => ({ what, why }));
    const found = mapped.server ?? (notes(true).length > 0 ? { ...emptyServerMap("Go"), entry } : undefined);
    if (!found) continue;
    addServer(servers, {
      ...found,
      language: "Go",
      blindSpots: [...found.blindSpots, ...notes(true)],
      notChecked: [...found.notChecked, ...notes(false)],
    });
  }
  const kept = servers.filter((server) => hasHandlers(server) || !servers.some(hasHandlers));
  for (const { path, isFallback } of entries.slice(LIMITS.entries)) {
    const why = `it seems to start a server, and only ${LIMITS.entries} such programs are followed`;
    if (!isFallback) kept[0]?.blindSpots.push({ what: posix.dirname(files.nameOf(path)), why });
  }
  return {
    servers: kept,
    wantedDependencies: [...wanted].filter((name) => !files.mounts.has(name)).slice(0, DEPENDENCIES_FOLLOWED),
  };
}
