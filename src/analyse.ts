// From a package's files to the maps of the servers in it.
import { LIMITS } from "./engine/limits.ts";
import { type Mapped, mapServer } from "./engine/map-server.ts";
import { declaredEntries, isCode, undeclaredEntries } from "./languages/js/entries.ts";
import { javascript } from "./languages/js/language.ts";
import { Program } from "./languages/js/program.ts";
import { packageNameOf } from "./languages/js/resolve.ts";
import { PackageFiles } from "./languages/package-files.ts";
import { addOriginalPlaces } from "./languages/source-maps.ts";
import type { Analysis, AnalysisHooks, AnalysisRequest } from "./model/analysis.ts";
import type { ServerMap } from "./model/server-map.ts";

const DEPENDENCIES_FOLLOWED = 2;

/** Maps every server in a package, in this process. */
export function analyse(request: AnalysisRequest, hooks: AnalysisHooks = {}): Analysis {
  const files = new PackageFiles(request.package);
  const followed = new Set(Object.keys(request.package.dependencies));
  let search = new Search(request, files, followed, hooks);
  // Where a bundle's tools are registered by a library inlined in it, that library's code is read too.
  const inlined = search.handedTo.filter((name) => search.inlined.has(name) && !followed.has(name));
  if (inlined.length > 0) search = new Search(request, files, new Set([...followed, ...inlined]), hooks);
  const servers = search.servers.filter((server, _, all) => hasHandlers(server) || !all.some(hasHandlers));
  for (const server of servers) addOriginalPlaces(server, files);
  return {
    servers,
    wantedDependencies: search.handedTo.filter((name) => !followed.has(name) && !search.inlined.has(name)),
  };
}

const hasHandlers = (server: ServerMap) => server.tools.length + server.resources.length + server.prompts.length > 0;
const placesOf = (server: ServerMap) =>
  server.tools.map(({ name, location }) => `${name} ${location.file}:${location.line}`);

class Search {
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
    const mapped = mapServer(javascript(program), name, this.#request.launch);
    for (const fault of mapped.faults) this.#hooks.onFault?.(fault);
    const hadServer = this.servers.some(hasHandlers);
    // A file that a plain command loads may still be a server when it is started by itself.
    for (const loaded of mapped.server ? program.loaded : [path]) this.#reached.add(loaded);
    for (const module of mapped.inlined) this.inlined.add(module);
    const wanted = mapped.handedTo.map(packageNameOf);
    if (!hadServer && (mapped.server || this.handedTo.length === 0))
      this.handedTo = [...new Set(wanted)].slice(0, DEPENDENCIES_FOLLOWED);
    const server = this.#complete(mapped, name);
    if (server) this.#add(server);
  }

  #complete({ server }: Mapped, entry: string): ServerMap | undefined {
    const missed = [...this.#program.missed.values()];
    const notes = (hides: boolean) =>
      missed.filter(({ hidesTools }) => hidesTools === hides).map(({ what, why }) => ({ what, why }));
    const language = /\.[cm]?tsx?$/.test(entry) ? "TypeScript" : "JavaScript";
    const found = server ?? (notes(true).length > 0 ? { ...NO_SERVER, entry } : undefined);
    return (
      found && {
        ...found,
        language,
        blindSpots: [...found.blindSpots, ...notes(true)],
        notChecked: [...found.notChecked, ...notes(false)],
      }
    );
  }

  /** Several entry points often start the same tools, each over its own transport. */
  #add(server: ServerMap): void {
    const places = placesOf(server);
    const same = this.servers.find(
      (other) => places.length > 0 && places.every((place) => placesOf(other).includes(place)),
    );
    const isCopy = this.servers.some(
      (other) =>
        places.length > 0 &&
        other.tools.length === places.length &&
        other.name === server.name &&
        other.tools.every(({ name }) => server.tools.some((tool) => tool.name === name)) &&
        other.transports.length >= server.transports.length &&
        sameFindingsLikely(other, server),
    );
    if (!same) {
      if (!isCopy) this.servers.push(server);
      return;
    }
    for (const transport of server.transports) {
      const known = same.transports.some(
        ({ kind, location }) =>
          kind === transport.kind &&
          (kind === "stdio" ||
            (location.file === transport.location.file && location.line === transport.location.line)),
      );
      if (!known)
        same.transports.push({
          ...transport,
          conditional: true,
          settings: [`the entry point ${server.entry}`, ...transport.settings],
        });
    }
  }
}

/** A second build of one source does the same things with the same arguments. */
function sameFindingsLikely(left: ServerMap, right: ServerMap): boolean {
  const doings = ({ tools }: ServerMap) =>
    new Set(
      tools.flatMap(({ name, effects }) =>
        effects.flatMap(({ kind, flows }) => [
          `${name} ${kind}`,
          ...flows.map((flow) => `${name} ${kind} ${flow.parameter}`),
        ]),
      ),
    );
  const known = doings(left);
  return [...doings(right)].every((doing) => known.has(doing));
}

const NO_SERVER: Omit<ServerMap, "language" | "entry"> = {
  name: null,
  sdk: null,
  instructions: null,
  tools: [],
  resources: [],
  prompts: [],
  transports: [],
  environment: [],
  startupEffects: [],
  blindSpots: [],
  notChecked: [],
};
