// A launch line while it is being read, and what each kind of launcher needs to add to it.
import path from "node:path";
import type { Download, LaunchedCode, LaunchLine, Word } from "../../model/client-config.ts";
import { isGitTarget } from "../../sources/git/spec.ts";
import { shown } from "../../util/messages.ts";
import { labelOf, type Machine } from "../machine.ts";
import { hasReference, withFolders } from "../references.ts";

export interface Line extends Omit<LaunchLine, "code"> {
  machine: Machine;
  project: string | null;
  /** The folder that the command starts in. Null where the client chooses. */
  cwd: string | null;
  /** Those that the entry sets. */
  variables: Record<string, string>;
  /** Each goes on to an inner command. */
  run(words: Word[]): LaunchedCode;
  script(script: Word, dialect: "posix" | "windows"): LaunchedCode;
}

/** `words` follow `program`. */
export type Launcher = (words: Word[], line: Line, program: Word) => LaunchedCode;

export const unknown = (why: string): LaunchedCode => ({ kind: "unknown", why });

/** `C:\Program Files\nodejs\NPX.cmd` is `npx`. */
export function programName(text: string): string {
  return path.win32
    .basename(text.trim())
    .replace(/\.(exe|cmd|bat|ps1)$/i, "")
    .toLowerCase();
}

export const isPath = (text: string): boolean => /^([.~/\\%$]|[a-z]:[\\/]|file:)/i.test(text);

export function variableOf({ env, variables }: Line, name: RegExp): string | undefined {
  const own = env.findLast((it) => name.test(it.name))?.value;
  return own ?? Object.entries(variables).find(([key]) => name.test(key))?.[1];
}

/** Null where it cannot be told, and for a network share: only looking at one would sign in to its host. */
export function pathOf(
  text: string,
  { machine, project, cwd }: Pick<Line, "machine" | "project" | "cwd">,
): string | null {
  const filled = withFolders(text.replace(/^file:(\/\/)?/, ""), machine, project);
  if (hasReference(filled) || /^[\\/]{2}|\0/.test(filled)) return null;
  if (path.isAbsolute(filled)) return path.resolve(filled);
  if (path.win32.isAbsolute(filled) || cwd === null) return null;
  return path.resolve(cwd, filled.replaceAll("\\", "/"));
}

/** Notes a file that the line names, and gives its path. */
export function noteFile(word: Word, line: Line): string | null {
  const file = pathOf(word.text, line);
  line.files.push({ word, path: file });
  return file;
}

export function localAt(file: string, { machine }: Line): LaunchedCode & { kind: "local" } {
  return { kind: "local", target: file, name: labelOf(file, machine) };
}

/** It may fetch and start anything, so nothing about the launch can pass. */
export const shellScript = (file: string, { machine }: Line): LaunchedCode =>
  unknown(`${shown(labelOf(file, machine))} is a shell script, which is not read`);

/** A script or a project's folder. */
export function localCode(word: Word, args: Word[], line: Line): LaunchedCode {
  line.args = args;
  if (/^https?:\/\//i.test(word.text)) return fromAddress(word, line);
  const file = noteFile(word, line);
  if (file) return localAt(file, line);
  const isElsewhere = path.win32.isAbsolute(word.text) || hasReference(word.text);
  return unknown(
    `${shown(word.text)} ${isElsewhere ? "is no path on this machine" : "depends on the folder that the client starts in"}`,
  );
}

/** A repository, or any other address. `ref` is the commit, tag or branch that it asks for. */
export function fromAddress(word: Word, line: Line, helper = false): LaunchedCode {
  const { text } = word;
  const isGit = isGitTarget(text);
  const ref = /[#@]([\w./-]+)(#.*)?$/.exec(text.replace(/^.*?(:\/\/[^/]*|:)/, ""))?.[1] ?? "";
  const isExact = isGit ? /^[\da-f]{7,64}$/.test(ref) : /#sha256=/.test(text);
  const isRelease = isGit
    ? /^v?\d+\.\d+/.test(ref)
    : /\d+\.\d+\.\d+[^/]*(\/|\.(tgz|whl|gz|zip)$)/.test(text.replace(/\/\/[^/]*/, ""));
  const pin: Download["pin"] = isExact ? "exact" : isRelease ? "tag" : "none";
  line.downloads.push({ kind: isGit ? "git" : "url", name: text, pin, helper, word });
  if (isGit) return { kind: "package", target: text, name: text };
  return unknown(`it is fetched from ${shown(text)}, which mcpassay does not contact`);
}

const PUBLIC_REGISTRY = /^https:\/\/(registry\.npmjs\.org|registry\.yarnpkg\.com|pypi\.org|proxy\.golang\.org)([/,]|$)/;

/** A package of the same name in the user's registry would be other code, and asking for it would give the name away. */
export function unlessElsewhere(code: LaunchedCode, given: Word[], variable: RegExp, line: Line): LaunchedCode {
  const set = variableOf(line, variable);
  const others = [...given, ...(set ? [{ text: set, from: 0 }] : [])].filter(({ text }) => !PUBLIC_REGISTRY.test(text));
  line.registries.push(...others);
  if (!others[0] || code.kind !== "package") return code;
  return unknown(`${shown(code.name)} comes from ${shown(others[0].text)}, which mcpassay does not contact`);
}
