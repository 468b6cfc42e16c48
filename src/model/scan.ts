import type { Location } from "./evidence.ts";
import type { NotChecked } from "./package.ts";

/** What one pass over a package's files saw, whether or not they ever run. */
export interface Scan {
  secrets: ShippedSecret[];
  texts: ShippedText[];
  /** Dockerfiles and Compose files. */
  containers: { file: string; text: string }[];
  /** The files that were searched for secrets. */
  searched: string[];
  /** A text file was not searched to its end. */
  cutShort?: boolean;
  /** What a limit kept out of the pass. */
  skipped: NotChecked[];
}

export interface ShippedSecret {
  /** What it is, to follow "is": "a GitHub token". */
  kind: string;
  /** The secret as it is written, and decoded. They are here so that a review can be cleared of them. */
  values: string[];
  /** The variable or field that holds it. */
  name: string | null;
  encoding: "base64" | "hex" | "escapes" | "pieces" | null;
  /**
   * `issuer`: the form of one service's tokens. `form`: a private key, a password in a URL or a signed token, which
   * anyone can make. `name`: a random value under the name of a credential. `hint`: it may be a stand-in.
   * `public`: a kind of key that is often given to every user of a program.
   */
  knownBy: "issuer" | "form" | "name" | "hint" | "public";
  /** What the file is for. */
  role: FileRole;
  location: Location;
}

/** `sample`: a test, an example or a template. `untracked`: a settings file of a checkout that Git does not hold. */
export type FileRole = "code" | "settings" | "untracked" | "document" | "sample";

/** Text that a model may read although no tool returns it. */
export interface ShippedText {
  /** `readme`: any document. `agent`: a file that assistants load by themselves, such as SKILL.md, AGENTS.md or .cursorrules. */
  kind: "readme" | "agent" | "comment";
  /** Where the text starts. It keeps its line breaks, so that a line in it can be counted from here. */
  location: Location;
  text: string;
}

export function emptyScan(): Scan {
  return { secrets: [], texts: [], containers: [], searched: [], skipped: [] };
}
