import { TargetError } from "../../model/errors.ts";
import type { Observation } from "../../model/observation.ts";
import type { NotChecked } from "../../model/package.ts";
import type { Mount } from "../../sandbox/types.ts";
import type { Clients } from "../../sources/clients.ts";
import type { Source } from "../../sources/source.ts";

/** Nothing can be started. The message is one line that names the cause and the way out. */
export class InstallError extends TargetError {
  /** What had run by then. A script may do harm, and leave nothing to start. */
  readonly steps: InstallStep[];

  constructor(message: string, steps: InstallStep[] = []) {
    super(message);
    this.steps = steps;
  }
}

export interface InstallRequest {
  source: Source;
  /** The file at which the static review found the server. Null for whatever the manifest starts. */
  entry: string | null;
  clients: Clients;
  /** For downloads, scripts and builds together. */
  limitMs?: number | undefined;
  onProgress?(step: string): void;
}

/** A request while it is served. */
export interface Job extends Required<InstallRequest> {
  limitMs: number;
  /** When the time is up, as `Date.now()` gives it. */
  deadline: number;
  /** Fires then, or when the run ends. */
  signal: AbortSignal;
}

/** Something that ran in the sandbox to install the server. */
export interface InstallStep {
  package: string;
  /** `script`: runs on the machine of whoever installs the package. `build`: makes the code that a checkout lacks. */
  kind: "script" | "build";
  command: string;
  /** How it failed, with its last words. */
  failure: string | null;
  observations: Observation[];
}

/** Paths are those inside the sandbox. */
export interface Start {
  command: string;
  /** The server's own arguments go after these. */
  args: string[];
  env: Record<string, string>;
}

/** What an install came to. It is kept beside the files, so a cached run reports the same. */
export interface Outcome extends Start {
  steps: InstallStep[];
  notes: NotChecked[];
}

export interface Installation extends Outcome {
  /** None of them lets the server change the cache. */
  mounts: Mount[];
  runtimes: string[];
  /** The package's root, inside. */
  folder: string;
  /** Null where any folder will do, as for a package from a registry. */
  cwd: string | null;
  cached: boolean;
}
