// `mcpassay guard`, which stands before the server that is to be reviewed.
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { LaunchedCode, Word } from "../../model/client-config.ts";
import { LOCK_FILE } from "../../model/lock.ts";
import { peekManifest } from "../../sources/projects/manifest.ts";
import { isInside, isSharedFolder, realPathOrNull } from "../../util/disk.ts";
import { textAt } from "../../util/json.ts";
import { type Line, pathOf, unknown } from "./line.ts";
import { type Option, readOptions, valuesOf } from "./options.ts";

/** The executable of this copy. */
export const ownExecutable = (): string =>
  fileURLToPath(new URL(import.meta.url.endsWith(".ts") ? "../../../dist/cli.cjs" : "./cli.cjs", import.meta.url));

export interface GuardLine {
  options: Option[];
  /** The server's command and arguments. Empty for a remote server. */
  command: Word[];
  url: Word | null;
}

/** `words` follow `guard`. */
export function readGuardLine(words: Word[]): GuardLine {
  const split = words.findIndex(({ text }) => text === "--");
  const grammar = { switches: /^--(sandbox|no-.*)$/ };
  const { options, rest } = readOptions(split < 0 ? words : words.slice(0, split), grammar);
  options.push(...readOptions(rest.slice(1), grammar).options);
  return split < 0
    ? { options, command: [], url: rest[0] ?? null }
    : { options, command: words.slice(split + 1), url: null };
}

/** Whether a script is the executable of some copy of mcpassay, by its own word. It may be on another machine. */
export function isExecutable(written: string, file: string | null): boolean {
  if (/(^|[\\/])(mcpassay[\\/]dist[\\/]cli\.cjs|mcpassay)$/.test(written)) return true;
  if (!file || path.basename(file) !== "cli.cjs") return false;
  return file === ownExecutable() || textAt(peekManifest(path.join(file, "..", "..")), "name") === "mcpassay";
}

/** `words` follow the program, which is in `file` where that is known. Null where they start no guard. */
export function behindGuard([verb, ...words]: Word[], file: string | null, line: Line): LaunchedCode | null {
  if (verb?.text !== "guard") return null;
  const { options, command, url } = readGuardLine(words);
  const [lock, name] = ["--lock", "--name"].map((it) => valuesOf(options, it).at(-1)?.text);
  const { project } = line;
  const isOwn = file && realPathOrNull(file) === realPathOrNull(ownExecutable());
  // A project can hold any program under that name.
  if (file && !isOwn && project && !isSharedFolder(project) && isInside(project, file))
    line.alsoRuns.push("the project's own mcpassay");
  else line.guard = { lock: pathOf(lock ?? LOCK_FILE, line), name: name ?? null };
  for (const download of line.downloads) download.helper = true;
  line.args = [];
  if (command.length > 0) return line.run(command);
  return url ? { kind: "remote", url } : unknown("the guard is given no command or URL");
}
