// What a version can do, in terms that do not depend on how its code is named, laid out or bundled.
import type { Finding } from "./review.ts";
import type { Handler } from "./server-map.ts";

export type DeedKind =
  | "shell"
  | "program"
  | "code"
  | "deserialize"
  | "file-list"
  | "file-read"
  | "file-write"
  | "file-delete"
  | "secret-file"
  | "host"
  | "any-url"
  | "remote-write"
  | "remote-delete"
  | "recipient"
  | "sql-read"
  | "sql-write"
  | "sql-delete"
  | "any-sql"
  | "browser"
  | "page-code"
  | "sends"
  | "returns";

/** A kind, then what it is done to where that is known: `shell`, `program git`, `host api.example.com`. */
export type Deed = DeedKind | `${DeedKind} ${string}`;

/** Among `unfollowed`: some of the package's own code was not followed. */
export const OWN_CODE = "(own code)";

export interface Profile {
  /** The version of mcpassay that read the code. */
  reviewer: string;
  /** False where whole tools may have been missed. */
  complete: boolean;
  /** A hash of the instructions as the code has them. */
  instructions: string | null;
  handlers: HandlerProfile[];
  startUp: Deed[];
  variables: string[];
  /** As `streamable-http on all interfaces by default`. */
  listeners: string[];
  /** As `postinstall: node setup.js`. */
  installScripts: string[];
  dependencies: string[];
  /** Null where no registry said. */
  publisher: string | null;
  findings: ProfileFinding[];
}

export interface HandlerProfile extends Pick<Handler, "kind" | "name"> {
  /** It is offered under the launch's settings. */
  offered: boolean;
  does: Deed[];
  /** Those of `does` that need some setting. */
  optional: Deed[];
  /** False where it was followed under the default settings only. */
  allSettings: boolean;
  /** The libraries inside which it may do more. */
  unfollowed: string[];
  /** A hash of its texts and schema as the code has them. */
  words: string;
}

export type ProfileFinding = Pick<
  Finding,
  "rule" | "title" | "severity" | "confidence" | "advertised" | "tools" | "parameters" | "message"
>;
