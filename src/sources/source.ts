import type { Package } from "../model/package.ts";
import type { Manifest } from "./manifest.ts";
import type { NpmClient } from "./npm/client.ts";

export interface SourceContext {
  cwd: string;
  npm: NpmClient;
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
  /** The workspace packages, where `main` is a monorepo's root. Each is read when it is called, and may throw. */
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
}
