// An executable, or a script in a language that is not analysed.
import path from "node:path";
import { SYSTEM_PATH } from "../../sandbox/system.ts";
import { binaryKind } from "../../sources/binaries.ts";
import { languageOf } from "../../sources/code-files.ts";
import { interpreterLine } from "../../sources/interpreter-line.ts";
import { findProgram } from "../../sources/programs.ts";
import { statOrNull } from "../../util/disk.ts";
import { shown } from "../../util/messages.ts";
import { APP, copyStage } from "./app.ts";
import { keep, keyOf } from "./cache.ts";
import { installationOf } from "./installation.ts";
import { hashOf, stageOf } from "./stage.ts";
import { type Installation, InstallError, type Job } from "./types.ts";

/** By language, or by kind of compiled code. */
const INTERPRETERS: Record<string, string> = {
  Shell: "bash",
  Ruby: "ruby",
  PHP: "php",
  Perl: "perl",
  Lua: "lua",
  R: "Rscript",
  Julia: "julia",
  Elixir: "elixir",
  Erlang: "escript",
  Dart: "dart",
  Swift: "swift",
  Java: "java",
  PowerShell: "pwsh -File",
  "compiled Java": "java -jar",
  "compiled Python": "python3",
  WebAssembly: "wasmtime",
};

export async function installProgram(job: Job): Promise<Installation> {
  const { name, root, files } = job.source.package;
  const [file] = files;
  if (!file || file !== name || files.length > 1) throw cannotStart(name);
  const [program, ...flags] = interpreterOf(path.join(root, file));
  const runtime = program === undefined ? undefined : findInterpreter(program, name);
  const stage = stageOf({ ...job, entry: file });
  const inside = path.posix.join(APP, file);
  const start = runtime ? { command: runtime, args: [...flags, inside] } : { command: inside, args: [] };
  const kept = await keep(keyOf("program", hashOf(stage), start), job, async (draft) => {
    copyStage(stage, draft);
    return { ...start, env: {}, steps: [], notes: [] };
  });
  return installationOf(job, stage, kept, { runtimes: runtime ? [runtime] : [] });
}

const cannotStart = (name: string) =>
  new InstallError(`${shown(name)} holds nothing that can be started as it is. Build it, and name the executable.`);

/** With its flags. Empty for a program that runs by itself. */
function interpreterOf(file: string): string[] {
  const name = path.basename(file);
  const kind = binaryKind(file);
  if (kind === "a Linux program") return [];
  if (kind?.endsWith("program")) throw new InstallError(`${shown(name)} is ${kind}. Name its build for Linux.`);
  const words = interpreterLine(file) ?? INTERPRETERS[kind ?? languageOf(file) ?? ""]?.split(" ");
  if (words) return words;
  throw cannotStart(name);
}

/** A script must not choose which of the user's own programs goes in, as one may hold a secret. */
function findInterpreter(program: string, script: string): string {
  const name = path.basename(program);
  const isUsual = Object.values(INTERPRETERS).some((line) => line.split(" ")[0] === name);
  const places = [...SYSTEM_PATH.map((folder) => `${folder}/${name}`), isUsual && findProgram(name)];
  const found = places.find((file) => file && statOrNull(file)?.isFile());
  if (found) return found;
  const where = isUsual ? "on the PATH" : "in /usr/bin or /usr/local/bin";
  throw new InstallError(`${shown(script)} needs ${shown(name)}, which is not ${where}. Install it and try again.`);
}
