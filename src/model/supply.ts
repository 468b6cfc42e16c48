// Where a package comes from, and what comes with it. These are facts; `checks/supply/` judges them.
import type { Disclosure } from "./conduct.ts";
import type { Location } from "./evidence.ts";
import type { Package } from "./package.ts";
import type { Severity } from "./review.ts";
import type { Effect } from "./server-map.ts";

/** Stands for a fact that could not be had. It gives the reason, as a sentence. */
export interface Unknown {
  unknown: string;
}

export const isUnknown = (fact: unknown): fact is Unknown =>
  typeof fact === "object" && fact !== null && "unknown" in fact;

export interface Supply extends Pick<Package, "name" | "version" | "ecosystem"> {
  /** What the manifest says that it is for. */
  description: string;
  /** Its manifest, or else its first file. A registry's facts are reported there. */
  anchor: Location;
  /** False for a lone script, a saved list of tools or an image: nothing says what it depends on. */
  hasManifest: boolean;
  /** It came packed, and not as a checkout. */
  published: boolean;
  /** Its name and version are a registry's, and not only its own claim. */
  fromRegistry: boolean;
  /** The day of the review, as `YYYY-MM-DD`. */
  today: string;
  /** The repository that it names as its own. */
  repository: Repository | null;
  /** The name in the `server.json` that led to it, and the name that the package itself accepts. */
  listing: { name: string; accepted: string | null } | null;
  release: Release | Unknown;
  comparison: Comparison | Unknown;
  image: { name: string; signature: ImageSignature } | null;
  declared: Dependency[];
  tree: Tree;
  /** Of each direct dependency that comes from a registry. */
  upkeep: (Upkeep | Unknown)[];
  advisories: Advisories;
  installScripts: InstallScript[];
  unreadable: UnreadableFile[];
  /** Some of its files were not searched for those. */
  filesLeftOut: boolean;
}

export interface Repository {
  host: string;
  /** `owner/name`. */
  path: string;
  /** Where the package lies in it, if it says so. */
  folder: string | null;
}

/** What a registry says of the reviewed version. Null is a fact that it left out. Days are `YYYY-MM-DD`. */
export interface Release {
  registry: string;
  publisher: string | null;
  /** It is the first release by that account, after several by others. */
  publisherIsNew: boolean;
  maintainers: string[] | null;
  /** Why neither is known, where a service of its own tells them and failed. */
  accountsUnknown?: string;
  firstReleased: string | null;
  released: string | null;
  lastReleased: string | null;
  withdrawn: { how: "deprecated" | "yanked" | "retracted" | "archived" | "quarantined"; reason: string } | null;
  weeklyDownloads: number | Unknown;
  /** The commit that it says it was made from. */
  commit: string | null;
  /** The registry's own, over the name, version and hash. */
  signature: "valid" | "invalid" | Unknown;
  /** `dropped`: it has none, and the release before it had. */
  provenance: Provenance | "none" | "dropped" | Unknown;
}

/** Where a release was built, as its registry attests. */
export interface Provenance {
  repository: Repository | null;
  commit: string | null;
  /** The statement is about the very file that was downloaded. */
  coversDownload: boolean;
}

/** The package's code against its repository at that version. */
export interface Comparison {
  repository: Repository;
  /** The tag, or the commit cut short. */
  ref: string;
  /** The commit carries a signature. Whose it is, is not checked. */
  signed: boolean;
  same: number;
  /** Each at its first line that differs. */
  changed: Location[];
  /** Code that the repository lacks, and that no build seems to make. */
  added: string[];
  /** Build output, which only a build could compare. */
  built: string[];
  /** The install hooks that the repository's manifest lacks or words otherwise. */
  addedHooks: string[];
}

export type ImageSignature = { signer: string | null; issuer: string | null } | "none" | Unknown;

/** A dependency as a manifest asks for it. */
export interface Dependency {
  name: string;
  /** A range, or an address with no login in it. */
  wanted: string;
  from: "registry" | "git" | "url" | "folder" | "index";
  /** `exact`: one version, commit or hash. `open`: no upper bound. */
  pin: "exact" | "range" | "open";
  location: Location;
}

export interface Tree {
  /** The lockfile that an install would obey. */
  lockfile: string | null;
  /** The direct dependencies that the lockfile does not fix. Null where it could not be read. */
  unlocked?: string[] | null;
  /** What is installed with it, development tools apart. */
  packages: TreePackage[];
  /** Why the list may lack some, one sentence each. */
  gaps: string[];
}

export interface TreePackage {
  name: string;
  version: string;
  /** The direct dependencies that bring it, itself first if it is one. Empty where the lockfile does not say. */
  through: string[];
  /** Whether it runs code when it is installed. Null where that is not known. */
  installs: boolean | null;
  /** Where the lockfile fetches it from, with no login in it. */
  address: string | null;
}

export interface Upkeep {
  name: string;
  /** There has been no release since. */
  lastReleased: string | null;
  deprecated: string | null;
}

export interface Advisories {
  found: Advisory[];
  /** The services or folders that answered. */
  sources: string[];
  /** How many packages were looked for. */
  checked: number;
  /** The reviewed package was one of them. */
  withItself?: boolean;
  /** What kept some from being looked for, one sentence each. */
  gaps: string[];
}

export interface Advisory {
  id: string;
  aliases: string[];
  summary: string;
  severity: Severity | null;
  /** The package is malware, and not merely flawed. */
  malicious: boolean;
  name: string;
  version: string;
  fixedIn: string | null;
}

export interface InstallScript {
  /** Null for the reviewed package's own. */
  owner: Pick<TreePackage, "name" | "version" | "through"> | null;
  /** `postinstall`, `setup.py`, the name of a `.pth` file. */
  hook: string;
  command: string;
  location: Location;
  effects: Effect[];
  disclosures: Disclosure[];
  /** What of it could not be followed. */
  unread: string[];
}

export interface UnreadableFile {
  /** `encoded`: it decodes a text of its own, and runs that. */
  kind: "obfuscated" | "encoded" | "bytecode" | "program" | "library";
  /** To follow "is": "a Linux program". */
  what: string;
  location: Location;
}

const PUBLIC_REGISTRIES =
  /^https?:\/\/(registry\.(npmjs\.(org|com)|yarnpkg\.com|npmmirror\.com|npm\.taobao\.org)|pypi\.(org|python\.org|tuna\.tsinghua\.edu\.cn)|mirrors\.(aliyun|tencent|cloud\.tencent|huaweicloud)\.com|proxy\.golang\.org|goproxy\.(io|cn))(\/|$)/;

/** npm's, PyPI's and Go's own, and the mirrors of them that are open to all. */
export const isPublicRegistry = (address: string): boolean => PUBLIC_REGISTRIES.test(address);

/** Whether a lockfile's address is a repository's, so that the version beside it is no registry's. */
export const isRepositoryAddress = (address: string): boolean =>
  /^(git|ssh)|\.git([#/?]|$)|^https?:\/\/(codeload\.)?(github|gitlab)\.com\/(?!api\/)/.test(address);
