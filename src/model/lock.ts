// What was approved: the contents of `mcpassay.lock`.
import type { ListName } from "./live.ts";
import type { Access } from "./policy.ts";
import type { Profile } from "./profile.ts";
import type { Capability, CredentialSummary, Verdict } from "./review.ts";
import type { Coverage, Json } from "./server-map.ts";

export const LOCK_VERSION = 1;
export const LOCK_FILE = "mcpassay.lock";

export interface Lock {
  formatVersion: typeof LOCK_VERSION;
  /** By name. Each is signed by itself, so that two branches can be merged. */
  servers: SignedServer[];
}

export interface SignedServer extends LockedServer {
  /** `key` tells keys apart and gives none away. */
  signature: { algorithm: "hmac-sha256"; key: string; value: string };
}

export interface LockedServer {
  /** Its key in the policy, and what `--name` and `kill` take. */
  name: string;
  code: LockedCode;
  launch: LockedLaunch;
  verdict: Verdict;
  definitions: Definitions;
  /** The parts of `definitions` that hold only what the code settles. The guard fills each in on first use. */
  unpinned: Part[];
  tools: LockedTool[];
  credentials: Pick<CredentialSummary, "name" | "source" | "service" | "revoke">[];
  /** What the review found that it needs. The default policy is made from this. */
  access: Access;
  profile: Profile;
}

/** How it was started. */
export interface LockedLaunch {
  /** With secrets masked. */
  args: string[];
  /** The names of all that were given. */
  variables: string[];
  /** The values that are plainly no secret: switches, numbers, modes, folders and bare addresses. */
  settings?: Record<string, string>;
}

export interface LockedCode {
  /** `command`: a launch line that leads to no code that could be named. */
  kind: "npm" | "pypi" | "go" | "git" | "local" | "image" | "remote" | "command";
  /** The package's name, the repository, image or URL, the launch line, or a path from the lock's folder. */
  id: string;
  /** The name in its manifest. */
  package: string | null;
  version: string | null;
  /** As in a report's `subject`. */
  hash: string | null;
  entry: string | null;
}

/** A tool, prompt, resource or resource template as it goes over the wire. */
export type Definition = { [field: string]: Json };

export type Part = ListName | "instructions";

export type Definitions = Record<ListName, Definition[]> & { instructions: string | null };

export interface LockedTool {
  name: string;
  /** With `read-only` only where the code was seen to do no more. */
  capabilities: Capability[];
  coverage: Coverage;
}
