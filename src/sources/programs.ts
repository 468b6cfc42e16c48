// The user's own pip, uv, go and git. A reviewed folder must have no say in which program runs, or in its settings.
import { execFile } from "node:child_process";
import path from "node:path";
import { statOrNull } from "../util/disk.ts";

const PATIENCE_MS = 15_000;

/** From the PATH, apart from a project's own folders: npx adds `node_modules/.bin`, and activation an environment. */
export function findProgram(name: string, env = process.env): string | undefined {
  return (env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !folder.split(/[\\/]/).includes("node_modules"))
    .filter((folder) => !statOrNull(path.join(folder, "..", "pyvenv.cfg")))
    .map((folder) => path.join(folder, process.platform === "win32" ? `${name}.exe` : name))
    .find((file) => statOrNull(file)?.isFile());
}

/** The environment for such a program, with a PATH that its own helpers can be trusted to. */
export function environmentWith(settings: Record<string, string>): NodeJS.ProcessEnv {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((it) => !it.includes("node_modules"));
  return { ...process.env, PATH: folders.filter((it) => path.isAbsolute(it)).join(path.delimiter), ...settings };
}

/** What a program prints when it is run far from any project. Null where it is missing or fails. */
export function ask(name: string, args: string[], settings: Record<string, string>, signal: AbortSignal) {
  const program = path.isAbsolute(name) ? name : findProgram(name);
  if (!program) return Promise.resolve(null);
  const options = { cwd: path.parse(program).root, env: environmentWith(settings), timeout: PATIENCE_MS, signal };
  return new Promise<string | null>((resolve) => {
    execFile(program, args, options, (error, stdout) => resolve(error ? null : stdout));
  });
}
