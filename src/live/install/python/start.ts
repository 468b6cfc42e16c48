// How a Python server is started.
import path from "node:path";
import { normalName } from "../../../sources/python/requirement.ts";
import { readSavedText } from "../../../util/disk.ts";
import { shown } from "../../../util/messages.ts";
import { InstallError, type Job } from "../types.ts";
import type { ConsoleScript } from "./project.ts";

const RUNS =
  /^if +\(?__name__ *== *["']__main__["']|^[\w.]+\.(run|run_app|serve)\(|^(main|cli)\(|^(sys\.exit|raise SystemExit)\(/m;
const MAKES_SERVER = /^(\w+)(?: *:[^=\n]+)? *= *[\w.]*(?:FastMCP|MCPServer)\b/m;

// As a console script does, it leaves the working folder off the path and has its own name in argv.
const PROLOGUE = "import sys; del sys.path[0]; sys.argv.pop(0)";
const CALL = `${PROLOGUE}; import functools, importlib; module, _, calls = sys.argv.pop(1).partition(":"); \
sys.exit(functools.reduce(getattr, calls.split("."), importlib.import_module(module))())`;

export interface PythonStart {
  args: string[];
  /** Where its imports begin, from the package's root. */
  roots: string[];
}

/** `inside` is the package's root in the sandbox. */
export function startOf({ source, entry }: Job, scripts: ConsoleScript[], inside: string): PythonStart {
  const { files, name, root } = source.package;
  const fileOf = ({ module }: ConsoleScript) => {
    const ends = [".py", "/__init__.py"].map((end) => `/${module.replaceAll(".", "/")}${end}`);
    const fits = files.flatMap((file) => ends.flatMap((end) => (`/${file}`.endsWith(end) ? { file, end } : [])));
    const [best] = fits.sort((a, b) => a.file.length - b.file.length);
    return best && { file: best.file, top: `/${best.file}`.slice(1, -best.end.length) };
  };
  const call = (script: ConsoleScript, top = fileOf(script)?.top ?? "") => ({
    args: ["-c", CALL, script.name, `${script.module}:${script.calls}`],
    roots: [top],
  });
  const isNamesake = (script: ConsoleScript) => Number(normalName(script.name) === normalName(name));
  const ranked = scripts.toSorted((a, b) => isNamesake(b) - isNamesake(a));
  const own = ranked.find((script) => !entry || fileOf(script)?.file === entry);
  if (own) return call(own);

  const file = entry ?? files.find((it) => /^(src\/)?(\w+\/__main__|server|main)\.py$/.test(it));
  if (!file) throw new InstallError(`${shown(name)} has no command to start. Name the file that starts the server.`);
  let top = path.posix.dirname(file);
  while (top !== "." && files.includes(`${top}/__init__.py`)) top = path.posix.dirname(top);
  const module = path.posix
    .relative(top, file)
    .replace(/(\/__init__)?\.py$/, "")
    .replaceAll("/", ".");
  const text = readSavedText(root, file) ?? "";
  if (!RUNS.test(text) && !file.endsWith("__main__.py")) {
    if (ranked[0]) return call(ranked[0]);
    // As `mcp run` does.
    const server = MAKES_SERVER.exec(text)?.[1];
    if (server) return call({ name: file, module, calls: `${server}.run` }, top);
  }
  const isModule = top !== path.posix.dirname(file) && !file.endsWith("__init__.py");
  return isModule
    ? { args: ["-m", module], roots: [top, path.posix.dirname(file)].slice(0, /^from \./m.test(text) ? 1 : 2) }
    : { args: [path.posix.join(inside, file)], roots: [] };
}
