import fs from "node:fs";
import { errorCode, fileProblem, shown } from "../../util/messages.ts";
import { splitNpmSpec } from "../npm/spec.ts";
import { localPath } from "./local-path.ts";

const KINDS =
  "Give a folder, a source file, an archive, a server.json, a saved tools/list, a client's config, npm:name, pypi:name, go:module or a git URL.";

/** Why no kind of target fits, and what the user may have meant. */
export function explainUnknownTarget(target: string, cwd: string): string {
  // Only the scheme is repeated: the rest of a URL may hold a password.
  const scheme = /^([a-z][a-z0-9+.-]+):/i.exec(target)?.[1];
  try {
    const kind = fs.statSync(localPath(target, cwd)).isFile()
      ? "a kind of file that can be reviewed"
      : "a regular file";
    const hint = /\.(txt|list)$/i.test(target) ? "For a list of targets, put --from before it." : KINDS;
    return `${shown(target)} is not ${kind}. ${hint}`;
  } catch (error) {
    if (/^https?$/i.test(scheme ?? ""))
      return "An archive is not fetched from a web address. Download it and name the file, or put git+ before a repository.";
    if (scheme) return `${shown(scheme)}: targets are not supported. ${KINDS}`;
    if (errorCode(error) !== "ENOENT") return `${shown(target)} cannot be read: ${fileProblem(error)}. Check the path.`;
    const looksLikePackage =
      splitNpmSpec(target) !== null && !/\.([cm]?[jt]sx?|py|go|tgz|gz|tar|whl|zip|json)$/i.test(target);
    return `${shown(target)} does not exist. ${looksLikePackage ? asPackage(shown(target)) : asModule(shown(target))}`;
  }
}

function asPackage(name: string): string {
  return `For the npm package, write npm:${name}${name.startsWith("@") ? "" : `; for the Python one, pypi:${name}`}`;
}

function asModule(name: string): string {
  if (/^[\w.-]+==/.test(name)) return `For the Python package, write pypi:${name}`;
  const isModule = /^[\w-]+\.(com|org|io|dev|net)\//.test(name);
  return isModule ? `For the Go module, write go:${name}; for the repository, git+https://${name}` : "Check the path.";
}
