import fs from "node:fs";
import { errorCode, fileProblem, shown } from "../messages.ts";
import { splitNpmSpec } from "../npm/spec.ts";
import { localPath } from "./local-path.ts";

const KINDS = "Give a folder, a source file, a .tgz, .tar.gz or .tar archive, or npm:name.";

/** Why no kind of target fits, and what the user may have meant. */
export function explainUnknownTarget(target: string, cwd: string): string {
  // Only the scheme is repeated: the rest of a URL may hold a password.
  const scheme = /^([a-z][a-z0-9+.-]+):/i.exec(target)?.[1];
  try {
    const kind = fs.statSync(localPath(target, cwd)).isFile()
      ? "a kind of file that can be reviewed"
      : "a regular file";
    return `${shown(target)} is not ${kind}. ${KINDS}`;
  } catch (error) {
    if (scheme) return `${shown(scheme)}: targets are not supported. ${KINDS}`;
    if (errorCode(error) !== "ENOENT") return `${shown(target)} cannot be read: ${fileProblem(error)}. Check the path.`;
    const looksLikePackage = splitNpmSpec(target) !== null && !/\.([cm]?[jt]sx?|tgz|gz|tar|json)$/i.test(target);
    const hint = looksLikePackage ? `For the npm package, write npm:${shown(target)}` : "Check the path.";
    return `${shown(target)} does not exist. ${hint}`;
  }
}
