// What the guard allows: the contents of `mcpassay.policy.jsonc`.
export const POLICY_VERSION = 1;

/**
 * `read`: a path inside `folders.read` or `folders.write`. `write`: a path inside `folders.write`.
 * `subpath`: the server puts it under a folder of its own, so it may not climb out with `..`, and may be absolute only
 * inside `folders`. `url`: an address at one of `hosts`. `url-or-read`, `url-or-write`: either, by what is given.
 */
export const ARGUMENT_KINDS = ["read", "write", "subpath", "url", "url-or-read", "url-or-write"] as const;
export type ArgumentKind = (typeof ARGUMENT_KINDS)[number];

export interface Folders {
  read: string[];
  write: string[];
}

/** Null is no limit. */
export interface Limits {
  callsPerMinute: number | null;
  /** For one start of the guard. */
  callsPerSession: number | null;
  timeoutSeconds: number | null;
  outputBytes: number | null;
  /** A call with the same arguments as one that succeeded this recently is refused. */
  repeatSeconds: number | null;
}

/** Loose enough for an agent at work, and tight enough to stop one in a loop. */
export const DEFAULT_LIMITS: Limits = {
  callsPerMinute: 600,
  callsPerSession: 10_000,
  timeoutSeconds: 300,
  outputBytes: 10_000_000,
  repeatSeconds: null,
};

export interface Reachable {
  /** Where path arguments may lead. */
  folders: Folders;
  /**
   * Where URL arguments may lead: `example.com`, `*.example.com`, `localhost:8080`. `*` is any public host:
   * loopback, private and link-local addresses must be named.
   */
  hosts: string[];
  /** The names of the environment variables that are passed on. A name may end in `*`. */
  variables: string[];
  /** What the server itself needs under `--sandbox`, beside `folders` and `hosts`. No argument may lead there. */
  sandbox: Folders & { hosts: string[] };
}

/** What a review finds that a server needs, with folders as the policy writes them. */
export interface Access extends Reachable {
  tools: { name: string; arguments: Record<string, ArgumentKind>; repeatSeconds: number | null }[];
}

/** One server's policy as it was read: folders are absolute, and every default is filled in. */
export interface ServerPolicy extends Reachable {
  /** `read`: only the tools that the lock shows to only read. */
  needs: "read" | "all";
  /** A tool that is not here is not allowed, unless `*` is: read it with `policyOfTool`. */
  tools: Map<string, ToolPolicy>;
  /** Its calls are counted over all tools. */
  limits: Limits;
}

export interface ToolPolicy {
  allow: boolean;
  /** By the argument's path: `path`, `options.cwd`, `files[].path`, `paths[]`, or `files{}` for an object's keys. */
  arguments: Map<string, ArgumentKind>;
  /** Its own, or else the server's. Its calls are counted for this tool alone, and for the server too. */
  limits: Limits;
}
