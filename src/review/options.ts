import type { Examined } from "./examined.ts";

export interface ReviewOptions {
  /** Also reviews every server that the clients on this machine are set up to start. */
  discover?: boolean | undefined;
  /** False: analyses each entry of a client's config anew, and keeps no result. */
  cache?: boolean | undefined;
  /** Use only the cache, and make no request. */
  offline?: boolean | undefined;
  /** The environment variables that the server is started with. */
  env?: Record<string, string> | undefined;
  /** The arguments that the server is started with. */
  args?: string[] | undefined;
  /** Also installs and starts each server in a sandbox, watches it, and tries to confirm the findings. */
  live?: boolean | undefined;
  /** For the install of each package in the sandbox. Ten minutes by default. */
  installTimeLimitSeconds?: number | undefined;
  /** Until a server, started or remote, answers its greeting. Thirty seconds by default. */
  startTimeLimitSeconds?: number | undefined;
  /** The path of a lock, with which the lists of a running server are compared. */
  lock?: string | undefined;
  /** Sent to a target that is a remote server's URL, and to no other origin. */
  headers?: Record<string, string> | undefined;
  /** `read`: you need only to read, so each tool that writes is a finding. */
  needs?: "read" | undefined;
  /** The path of a config, with suppressions and answers. None is looked for. */
  config?: string | undefined;
  /** The path of a baseline. Each finding is then marked `known` or `new`. */
  baseline?: string | undefined;
  /** Runs your Semgrep too, and merges its results. */
  semgrep?: SemgrepOptions | undefined;
  /** A folder of OSV records, which takes the place of the advisory services. */
  advisories?: string | undefined;
  /** Has a small local model read the descriptions too. It is downloaded when it is first used. */
  deep?: boolean | undefined;
  /** That model: `owner/name` on a hub, or a folder that starts with `./` or `/`. Implies `deep`. */
  deepModel?: string | undefined;
  /** The address of a Python package index, in place of your pip or uv settings. */
  pypiIndex?: string | undefined;
  /** Go module proxies, written as for GOPROXY. */
  goProxy?: string | undefined;
  /** What relative paths are relative to. The current folder by default. */
  cwd?: string | undefined;
  onProgress?(step: string): void;
}

/**
 * For mcpassay's own commands.
 * @internal
 */
export interface InnerOptions extends ReviewOptions {
  /** A live server is listed, and no tool is called. */
  listOnly?: boolean;
  /** Variables that are set, to values that are not known. */
  withheld?: string[];
  onJudged?(examined: Examined): void;
}

export interface SemgrepOptions {
  /** Files or folders of rules, or what Semgrep fetches: a registry name such as `p/javascript`, or a URL. */
  rules: string[];
  /** The executable. By default, the `semgrep` on PATH that lies outside the target. */
  program?: string | undefined;
  /** For each package. Ten minutes by default. */
  timeLimitSeconds?: number | undefined;
}

/**
 * The user's own files that a review with these options reads.
 * @internal
 */
export const filesNamedIn = ({ config, baseline, lock, semgrep }: ReviewOptions): (string | undefined)[] => [
  config,
  baseline,
  lock,
  ...(semgrep?.rules ?? []),
];
