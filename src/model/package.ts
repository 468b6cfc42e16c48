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
  /** Of a Python or Go project: its libraries, by normalised PyPI name or by module path. */
  requirements?: Record<string, Requirement>;
  /** What could not be listed or read: links that leave the package, files over the limit. */
  skipped: NotChecked[];
}

/** Where the analysed program believes that it is installed. */
export const PACKAGE_ROOT = "/(package)";

/** What is known of a library's version without asking a registry. */
export interface Requirement {
  /** What the project asks for, "" for any version. Null where it does not ask a registry for the library itself. */
  range: string | null;
  version: string | null;
  versionFrom: "installed" | "lockfile" | "range" | "unknown";
  /** The lowest release that is too new for `range`. */
  below: string | null;
}

type Declaring = Pick<Package, "requirements">;

export function requirementOf({ requirements = {} }: Declaring, name: string): Requirement | undefined {
  return Object.hasOwn(requirements, name) ? requirements[name] : undefined;
}

/** Whether a library is at least at a release. With no version known, an install takes the newest that is allowed. */
export function reachesVersion(pkg: Declaring, name: string, release: string): boolean {
  const { version, below } = requirementOf(pkg, name) ?? {};
  if (version) return compareReleases(version, release) >= 0;
  return !below || compareReleases(below, release) > 0;
}

function compareReleases(left: string, right: string): number {
  const [a = [], b = []] = [left, right].map((it) => /\d+(\.\d+)*/.exec(it)?.[0].split(".").map(Number));
  const differences = Array.from({ length: Math.max(a.length, b.length) }, (_, i) => (a[i] ?? 0) - (b[i] ?? 0));
  return differences.find(Boolean) ?? 0;
}

export interface MountedPackage {
  version: string | null;
  root: string;
  files: string[];
  /**
   * Stands before its files in a report, with no trailing slash: `node_modules/name`, `site-packages`,
   * `vendor/example.com/module`, or `../core` in a monorepo.
   */
  prefix: string;
}

/** How the user starts the server. */
export interface Launch {
  env: Record<string, string>;
  args: string[];
  /** Variables that are set, to values that are secret or not known. */
  withheld?: string[];
}

export interface NotChecked {
  what: string;
  why: string;
}
