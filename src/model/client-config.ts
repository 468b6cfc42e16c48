// A server as a client is set up to start it.
import type { Location } from "./evidence.ts";
import type { ServerMap } from "./server-map.ts";

/** `project`: it lies in a project, and whoever wrote the project wrote it. */
export type ConfigScope = "user" | "project" | "system";

/** In a report: the entry of a client's config that a review is of. */
export interface ConfiguredAs {
  /** The client's name, such as "Claude Desktop". */
  client: string;
  scope: ConfigScope;
  /** `file` is relative to the working folder, starts with `~/`, or is absolute. Each `config/` finding names its file so. */
  location: Location;
  /** The package, file, image or host that the entry leads to. Null where that could not be told. */
  runs: string | null;
  disabled: boolean;
  /** It is started through `mcpassay guard`. The review is of the server behind the guard. */
  guarded?: true;
}

/** A word of a launch line. `from` counts the words as they were given, the command first: a shell's script is one. */
export interface Word {
  text: string;
  from: number;
}

/** What a launcher downloads when the server starts. */
export interface Download {
  kind: "npm" | "pypi" | "go" | "git" | "url" | "image";
  name: string;
  /** `exact`: a version, commit or digest. `tag`: a release's tag, which its owner can move. */
  pin: "exact" | "tag" | "none";
  /** It is fetched beside the server, or to run it. */
  helper: boolean;
  word: Word;
}

/** The code that a launch line would run. */
export type LaunchedCode =
  /** `target` is as `review` takes it. `command` is the package's executable, and `module` what `python -m` names. */
  | { kind: "package" | "local"; target: string; name: string; command?: string; module?: string }
  | { kind: "image"; name: string }
  | { kind: "remote"; url: Word }
  | { kind: "unknown"; why: string };

export interface ShellUse {
  /**
   * `download`: it runs what it has just fetched. `encoded`: the command is hidden. `inline`: the code is in the line itself.
   * `commands`: other programs run too. `setup`: only `cd`, `source` or `export` come first.
   */
  kind: "download" | "encoded" | "inline" | "substitution" | "commands" | "expansion" | "setup";
  word: Word;
}

export interface Container {
  /** The options of `docker run` by their long names, without dashes. A switch has the value "true". */
  options: { name: string; value: Word }[];
  mounts: { source: Word; readOnly: boolean }[];
}

export interface LaunchLine {
  code: LaunchedCode;
  /** What the server itself is given. */
  args: Word[];
  /** Variables that the line sets. `value` is null for one that is only passed on. */
  env: { name: string; value: string | null; from: number }[];
  downloads: Download[];
  shell: ShellUse[];
  /** The programs and scripts that it names by a path. `path` is null where the folder that it starts in is not known. */
  files: { word: Word; path: string | null }[];
  /** Words that lift a limit: `sudo`, Deno's `--allow-all`. */
  grants: Word[];
  /** Other registries that it fetches from. */
  registries: Word[];
  /** Code that runs beside the server's, and is not reviewed. */
  alsoRuns: string[];
  container: Container | null;
  /** `mcpassay guard` stands before the server. `lock` is absolute, and null where that cannot be told. */
  guard?: { lock: string | null; name: string | null };
}

export interface ConfigValue {
  /** A variable's, header's or field's name. Empty for a word of the launch line. */
  name: string;
  text: string;
  location: Location;
}

/** A setting under which the client does not ask. */
export interface Approval {
  /** Null for every tool. A name may hold `*`. */
  tools: string[] | null;
  /** As it is written, such as `trust: true`. */
  setting: string;
  /** `sandboxed`: the client confines the server in return. `default`: nobody wrote it. `start`: it covers starting, not calls. */
  kind: "calls" | "sandboxed" | "default" | "start";
  location: Location;
}

/** Where a secret stands. Its value is not here. */
export interface PlainSecret {
  name: string;
  place: "variable" | "header" | "argument" | "url" | "field";
  /** Only its look suggests that it is one. */
  guessed: boolean;
  location: Location;
}

/** All that the `config/` rules know of one entry. Every text in it is masked. */
export interface Configured extends ConfiguredAs {
  name: string;
  /** The command and its arguments. `Word.from` counts these. */
  words: ConfigValue[];
  /** Null for an entry that only names a URL. */
  line: LaunchLine | null;
  url: ConfigValue | null;
  env: ConfigValue[];
  /** Commands that the client runs to make headers. */
  helpers: (ConfigValue & { shell: ShellUse[] })[];
  /** Settings that turn off the checking of certificates. */
  unverified: ConfigValue[];
  approvals: Approval[];
  /** The client's own filter of tools. `only` is null where it has none. */
  filter: { only: string[] | null; except: string[] };
  secrets: PlainSecret[];
  exposure: { committed: boolean; readableByOthers: boolean };
  /** Files of the launch line that another user can replace, each with the file or folder that allows it. */
  replaceable: { word: Word; through: string }[];
  /** The variables of which the code shows no sign. Null where it may read variables that it does not name. */
  unmentioned: string[] | null;
  /** The version that was reviewed. */
  version: string | null;
  /** The other servers that the client offers to the same model. `server` is null where its code could not be had. */
  peers: Peer[];
}

export interface Peer extends Pick<Configured, "name" | "runs" | "scope" | "location" | "filter"> {
  server: ServerMap | null;
}
