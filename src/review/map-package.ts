import type { Analyser } from "../isolation/analyser.ts";
import type { Launch, NotChecked, Package } from "../model/package.ts";
import { hasHandlers, type ServerMap } from "../model/server-map.ts";
import { SOURCE_LIMITS } from "../model/source-limits.ts";
import type { Clients } from "../sources/clients.ts";
import { contentHash } from "../sources/content-hash.ts";
import { Dependencies } from "../sources/dependencies/dependencies.ts";
import type { Source } from "../sources/source.ts";
import { shown } from "../util/messages.ts";
import { analysisFailed, targetFor } from "./empty-map.ts";

export interface MapContext extends Clients {
  analyser: Pick<Analyser, "analyse">;
  launch: Launch;
  onProgress(step: string): void;
}

export interface MappedPackage {
  source: Source;
  dependencies: Dependencies;
  servers: ServerMap[];
  /** Of the package's content: `sha256:` and 64 hex digits. */
  hash: string;
  /** The dependencies that the analysis wanted and did not get. */
  missing: string[];
  notChecked: NotChecked[];
}

/** Analyses a package, and again for as long as the analysis asks for dependencies that can be had. */
export async function mapPackage(source: Source, context: MapContext): Promise<MappedPackage> {
  const pkg = source.package;
  const dependencies = new Dependencies(source, context);
  const missing = new Map<string, NotChecked>();
  let unparseable: string[] = [];

  const hash = contentHash(pkg);
  const launch = launchOf(source, context.launch);

  async function result(servers: ServerMap[]): Promise<MappedPackage> {
    const crashes = unparseable.map((file) => ({ what: file, why: "the parser crashed on it" }));
    const notChecked = [...pkg.skipped, ...crashes, ...missing.values()];
    return { source, dependencies, servers, hash: await hash, missing: [...missing.keys()], notChecked };
  }

  if (source.known) return result([source.known]);
  let earlier: ServerMap[] = [];
  for (let round = 0; ; round++) {
    context.onProgress(`Analysing ${shown(pkg.name)}`);
    const running = context.analyser.analyse({ package: pkg, launch, unparseable });
    dependencies.lookUpLikelySdks();
    const outcome = await running;
    unparseable = outcome.unparseable;
    if ("failure" in outcome) return result([analysisFailed(pkg, outcome.failure)]);

    const { servers, wantedDependencies } = outcome.analysis;
    // A dependency's code may be harder to follow than the shape of the tools that were handed to it.
    if (!servers.some(hasHandlers) && earlier.some(hasHandlers)) return result(earlier);
    earlier = servers;
    const wanted = [...new Set(wantedDependencies)].filter(
      (it) => !Object.hasOwn(pkg.dependencies, it) && !missing.has(it),
    );
    const allowed = round < SOURCE_LIMITS.dependencyRounds ? SOURCE_LIMITS.dependenciesPerRound : 0;
    const mountedBefore = Object.keys(pkg.dependencies).length;
    // In turn, so that what one declares is known to the next in the same order on every run.
    for (const [index, name] of wanted.entries()) {
      const problem = index < allowed ? await dependencies.mount(name) : pastTheLimit(pkg, name);
      if (problem) missing.set(name, problem);
    }
    if (Object.keys(pkg.dependencies).length === mountedBefore) return result(servers);
  }
}

function pastTheLimit(pkg: Package, name: string): NotChecked {
  return {
    what: `the dependency ${shown(name)}, which may hold tools`,
    why: `It is past the limit on following dependencies. Review ${targetFor(pkg, name)} by itself.`,
  };
}

/** The user's own variables and arguments win over those of a bundle or a `server.json`. */
export function launchOf(source: Source, own: Launch): Launch {
  const args = own.args.length > 0 ? own.args : (source.launch?.args ?? []);
  return { ...own, env: { ...source.launch?.env, ...own.env }, args };
}
