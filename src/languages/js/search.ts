// Finds the JavaScript and TypeScript servers in a package, and maps each.
import { isBuiltin } from "node:module";
import { LIMITS } from "../../engine/limits.ts";
import { type Mapped, mapServer } from "../../engine/map-server.ts";
import { addServer } from "../../engine/same-server.ts";
import type { Analysis, AnalysisHooks, AnalysisRequest, Search } from "../../model/analysis.ts";
import { emptyServerMap, hasHandlers, type ServerMap } from "../../model/server-map.ts";
import { PackageFiles } from "../package-files.ts";
import { addOriginalPlaces } from "../source-maps.ts";
import { declaredEntries, isCode, undeclaredEntries } from "./entries.ts";
import { javascript } from "./language.ts";
import { Program } from "./program.ts";
import { packageNameOf } from "./resolve.ts";

const DEPENDENCIES_FOLLOWED = 2;

export const loadSearch = async (): Promise<Search> => searchPackage;

function searchPackage(request: AnalysisRequest, hooks: AnalysisHooks): Analysis {
  const files = new PackageFiles(request.package);
  const followed = new Set(Object.keys(request.package.dependencies));
  let search = new EntrySearch(request, files, followed, hooks);
  // Where a bundle's tools are registered by a library inlined in it, that library's code is read too.
  const inlined = search.handedTo.filter((name) => search.inlined.has(name) && !followed.has(name));
  if (inlined.length > 0) search = new EntrySearch(request, files, new Set([...followed, ...inlined]), hooks);
  const servers = search.servers.filter((server, _, all) => hasHandlers(server) || !all.some(hasHandlers));
  for (const { entry, blindSpots } of search.servers.filter((server) => !servers.includes(server))) {
    const [first] = blindSpots;
    if (first) servers[0]?.notChecked.push({ what: `Whether ${entry} starts another server`, why: first.why });
  }
  for (const server of servers) addOriginalPlaces(server, files);
  return {
    servers,
    wantedDependencies: search.handedTo.filter((name) => !followed.has(name) && !search.inlined.has(name)),
  };
}

class EntrySearch {
  readonly servers: ServerMap[] = [];
  readonly inlined = new Set<string>();
  handedTo: string[] = [];
  readonly #program: Program;
  readonly #request: AnalysisRequest;
  readonly #hooks: AnalysisHooks;
  readonly #reached = new Set<string>();
  readonly #tried = new Set<string>();

  constructor(request: AnalysisRequest, files: PackageFiles, followed: ReadonlySet<string>, hooks: AnalysisHooks) {
    this.#request = request;
    this.#hooks = hooks;
    this.#program = new Program(files, new Set(request.unparseable), followed, hooks);
    const { entry } = request.package;
    if (entry !== undefined) {
      if (isCode(entry) || !entry.includes(".")) this.#try(files.pathOf(entry));
      return;
    }
    const { commands, fallbacks } = declaredEntries(this.#program);
    for (const path of commands) this.#try(path);
    for (const path of fallbacks) if (!this.servers.some(hasHandlers)) this.#try(path);
    const others = undeclaredEntries(this.#program, this.#reached);
    for (const path of others) if (!this.#reached.has(path)) this.#try(path);
    const left = others.filter((path) => !this.#reached.has(path));
    for (const path of left)
      this.servers[0]?.blindSpots.push({
        what: files.nameOf(path),
        why: `it seems to start a server, and only ${LIMITS.entries} such files are followed`,
      });
  }

  #try(path: string): void {
    if (this.#tried.has(path) || this.#tried.size >= LIMITS.entries) return;
    this.#tried.add(path);
    const program = this.#program;
    const name = program.files.nameOf(path);
    program.loaded = new Set();
    program.missed = new Map();
    this.#hooks.onProgress?.(`Analysing ${name}`);
    const hadServer = this.servers.some(hasHandlers);
    const { launch, script } = this.#request;
    const mapped = mapServer(javascript(program), name, launch, this.servers.filter(hasHandlers), script);
    for (const fault of mapped.faults) this.#hooks.onFault?.(fault);
    // A file that a plain command loads may still be a server when it is started by itself.
    for (const loaded of mapped.server ? program.loaded : [path]) this.#reached.add(loaded);
    for (const module of mapped.inlined) this.inlined.add(module);
    const wanted = mapped.handedTo.filter((module) => !isBuiltin(module)).map(packageNameOf);
    if (!hadServer && (mapped.server || this.handedTo.length === 0))
      this.handedTo = [...new Set(wanted)].slice(0, DEPENDENCIES_FOLLOWED);
    const server = this.#complete(mapped, name);
    if (server) addServer(this.servers, server);
  }

  #complete({ server }: Mapped, entry: string): ServerMap | undefined {
    const missed = [...this.#program.missed.values()];
    const notes = (hides: boolean) =>
      missed.filter(({ hidesTools }) => hidesTools === hides).map(({ what, why }) => ({ what, why }));
    const language = /\.[cm]?tsx?$/.test(entry) ? "TypeScript" : "JavaScript";
    const found = server ?? (notes(true).length > 0 ? { ...emptyServerMap(language), entry } : undefined);
    return (
      found && {
        ...found,
        language,
        blindSpots: [...found.blindSpots, ...notes(true)],
        notChecked: [...found.notChecked, ...notes(false)],
      }
    );
  }
}
