/** The code under review, on disk and never run. Plain data, so that it can cross to another process. */
export interface Package {
  name: string;
  version: string | null;
  ecosystem: "npm" | "pypi" | "go" | "unknown";
  /** Absolute real path. Every file in a report is relative to it. */
  root: string;
  /** Regular files under `root`: relative, with `/`, sorted. Leaves out `.git` and installed dependencies. */
  files: string[];
  /** Set when the target was one file: the only place to start from. */
  entry?: string;
  /** Other packages whose code the analysis may enter, by name. */
  dependencies: Record<string, MountedPackage>;
  /** What could not be listed or read: links that leave the package, files over the limit. */
  skipped: NotChecked[];
}

export interface MountedPackage {
  version: string | null;
  root: string;
  files: string[];
  /** Stands before its files in a report, with no trailing slash: `node_modules/name`, or `../core` in a monorepo. */
  prefix: string;
}

/** How the user starts the server. */
export interface Launch {
  env: Record<string, string>;
  args: string[];
}

export interface NotChecked {
  what: string;
  why: string;
}
