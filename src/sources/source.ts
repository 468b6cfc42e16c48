import path from "node:path";
import type { Launch, Package } from "../model/package.ts";
import { emptyServerMap, type ServerMap } from "../model/server-map.ts";
import type { Clients } from "./clients.ts";
import type { Manifest } from "./projects/manifest.ts";

export interface SourceContext extends Clients {
  cwd: string;
  onProgress(step: string): void;
}

/** One kind of target. Each is a file in targets/, listed in open.ts. */
export interface TargetKind {
  accepts(target: string, context: SourceContext): boolean;
  /** Throws `TargetError` where the target cannot be read. */
  open(target: string, context: SourceContext): Promise<OpenedTarget>;
}

export interface OpenedTarget {
  /** The package that the target names. */
  main: Source;
  /** The other projects, where `main` is a repository's root. Each is read when it is called, and may throw. */
  members: (() => Source)[];
}

/** A package, with what is needed to find its dependencies. */
export interface Source {
  package: Package;
  manifest: Manifest;
  /** It came in an archive, so of its lockfiles npm would honour only a shrinkwrap. */
  published: boolean;
  /** The highest folder that belongs to the target; null where the folders above it are the user's own. */
  ceiling: string | null;
  /** The folder of its lockfile: the monorepo's root, or its own. */
  projectRoot: string;
  /** All that can be known of the server, where there is no code to analyse. */
  known?: ServerMap;
  /** Its name and version are a registry's. Any other package's are only its own claim. */
  fromRegistry?: boolean;
  /** How a bundle or a `server.json` starts it. The user's own variables and arguments win. */
  launch?: Launch;
  /** It is unpacked with its dependencies inside, and never installed. */
  isBundle?: boolean;
  /** The name in the `server.json` that led to it. */
  listedAs?: string;
  /** The container image that it stands for. */
  image?: string;
}

/** A real file that is a target by itself, with nothing around it. */
export function loneFile(file: string): Source {
  const root = path.dirname(file);
  const name = path.basename(file);
  const pkg: Package = {
    name,
    version: null,
    ecosystem: "unknown",
    root,
    files: [name],
    dependencies: {},
    skipped: [],
  };
  return { package: pkg, manifest: {}, published: false, ceiling: root, projectRoot: root };
}

/** The map of a server whose code cannot be had. `why` names the way out too. */
export function unseenServer(why: string): ServerMap {
  return { ...emptyServerMap("unknown"), blindSpots: [{ what: "the whole server", why }] };
}
