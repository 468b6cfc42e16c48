// From a command and its arguments to the code that would run. It reads files, and starts nothing.
import type { LaunchedCode, LaunchLine, Word } from "../../model/client-config.ts";
import { isInside, isSharedFolder, readStart, statOrNull } from "../../util/disk.ts";
import { shown } from "../../util/messages.ts";
import type { Machine } from "../machine.ts";
import { bridged } from "./bridges.ts";
import { docker } from "./docker.ts";
import { go } from "./go.ts";
import { behindGuard } from "./guard.ts";
import { behindShim, isScript, onPath } from "./installed.ts";
import {
  type Launcher,
  type Line,
  localAt,
  localCode,
  noteFile,
  pathOf,
  programName,
  shellScript,
  unknown,
  variableOf,
} from "./line.ts";
import { bun, deno, dlx, node, npx, packageManager } from "./node.ts";
import { pipx, projectRunner, python, sdkRunner, uv, uvx } from "./python.ts";
import { dialectOf, splitWords } from "./shell.ts";
import {
  afterDashes,
  afterOperand,
  cmd,
  env,
  passThrough,
  posixShell,
  powershell,
  runScript,
  sudo,
} from "./wrappers.ts";

const LAUNCHERS: [RegExp, Launcher][] = [
  [/^(npx|bunx)$/, npx],
  [/^(pnpx|pnx)$/, dlx],
  [/^(npm|pnpm|yarn)$/, packageManager],
  [/^(node|nodejs|tsx|ts-node|ts-node-esm|vite-node)$/, node],
  [/^bun$/, bun],
  [/^deno$/, deno],
  [/^uvx$/, uvx],
  [/^uv$/, uv],
  [/^pipx$/, pipx],
  [/^(poetry|pdm|pipenv|hatch)$/, projectRunner],
  [/^(python[\d.]*w?|py)$/, python],
  [/^(fastmcp|mcp)$/, sdkRunner],
  [/^go$/, go],
  [/^(docker|podman|nerdctl|finch)$/, docker],
  [/^((ba|z|da|k|a)?sh|fish)$/, posixShell],
  [/^cmd$/, cmd],
  [/^(powershell|pwsh)$/, powershell],
  [/^(env|cross-env)$/, env],
  [/^(sudo|doas)$/, sudo],
  [/^(exec|command|nohup|nice|call|wsl|stdbuf|setsid|caffeinate|&)$/, passThrough],
  [/^(g?timeout|volta|(micro)?mamba|conda|asdf|pyenv)$/, afterOperand],
  [/^(op|doppler|infisical|dotenvx?|dotenv-cli|env-cmd|mise|fnm|aws-vault)$/, afterDashes],
];
const FETCHING = /^(npx|bunx|pnpx|uvx|pipx)( |$)/;
const MOST_WRAPPERS = 16;
const PRELOADS = /^(LD_PRELOAD|DYLD_INSERT_LIBRARIES|BASH_ENV)$/;

export interface LaunchSetting {
  machine: Machine;
  /** What `${workspaceFolder}` stands for, and where the command starts unless `cwd` says otherwise. */
  project?: string | null;
  cwd?: string | null;
  env?: Record<string, string>;
  /** The first word is a whole command line. */
  wholeLine?: boolean;
}

/** `words` are the command and its arguments. Where `code` has a `target`, `openTarget` opens it. */
export function resolveLaunch(words: string[], setting: LaunchSetting): LaunchLine {
  const { machine, project = null, env: variables = {} } = setting;
  let depth = 0;
  const line: Line = {
    machine,
    project,
    variables,
    cwd: project,
    args: [],
    env: [],
    downloads: [],
    shell: [],
    files: [],
    grants: [],
    registries: [],
    alsoRuns: [],
    container: null,
    run: (inner) => (depth++ < MOST_WRAPPERS ? start(inner, line) : unknown("its commands are nested too deeply")),
    script: (script, dialect) => runScript(script, dialect, line),
  };
  if (setting.cwd) line.cwd = pathOf(setting.cwd, line);
  const given = words.map((text, from) => ({ text, from }));
  const code = setting.wholeLine ? startWholeLine(given, line) : line.run(given);

  const preload = variableOf(line, PRELOADS);
  const options = /(?:^|\s)(?:-r|--require|--import|--loader)[ =](\S+)/.exec(variableOf(line, /^NODE_OPTIONS$/) ?? "");
  const alsoRuns = [...line.alsoRuns, preload, options?.[1]].flatMap((it) => it || []);
  const { args, downloads, shell, files, grants, registries, container, guard } = line;
  return {
    code,
    args,
    env: line.env,
    downloads,
    shell,
    files,
    grants,
    registries,
    alsoRuns,
    container,
    ...(guard && { guard }),
  };
}

/** Any `args` go after the line's last word. */
function startWholeLine([script, ...args]: Word[], line: Line): LaunchedCode {
  if (!script) return line.run([]);
  const { run } = line;
  line.run = (words) => {
    line.run = run;
    return run([...words, ...args]);
  };
  const code = line.script(script, dialectOf(script.text));
  // The client fills references in, whether or not a shell follows.
  line.shell = line.shell.filter(({ kind, word }) => kind !== "expansion" || word !== script);
  return code;
}

function start([program, ...args]: Word[], line: Line): LaunchedCode {
  if (!program) return unknown("the launch line names no program");
  const name = programName(program.text);
  const hasPath = /[\\/]/.test(program.text) && !program.text.startsWith("@");
  const launcher = LAUNCHERS.find(([names]) => names.test(name))?.[1];
  if (launcher) {
    const file = hasPath ? noteFile(program, line) : variableOf(line, /^PATH$/i) && onPath(program.text, line);
    // A project can hold any program under the name of a launcher.
    if (
      file &&
      line.project &&
      !isSharedFolder(line.project) &&
      isInside(line.project, file) &&
      !/node_modules|venv/.test(file) &&
      statOrNull(file)
    )
      line.alsoRuns.push(program.text);
    // People also write all the arguments as one.
    const [first, ...others] = args;
    const split =
      first && /^-[\w-]+ +\S/.test(first.text) && splitWords(first.text).map((text) => ({ ...first, text }));
    return launcher(split ? [...split, ...others] : args, line, program);
  }
  const relayed =
    name === "mcpassay"
      ? behindGuard(args, hasPath ? noteFile(program, line) : onPath(program.text, line), line)
      : bridged(name, args, line);
  if (relayed) return relayed;
  line.args = args;
  const found = hasPath ? localCode(program, args, line) : null;
  if (found && found.kind !== "local") return found;
  const file = found?.target ?? onPath(program.text, line);
  if (!file) return unknown(`${shown(program.text)} was not found on the PATH`);
  if (!found) line.files.push({ word: { ...program, text: file }, path: file });
  const script = behindShim(file, line.machine);
  if (isScript(script)) return localAt(script, line);
  const inner = args.find(({ text }) => FETCHING.test(text));
  if (inner) return unknown(`${shown(name)} may start ${shown(inner.text)}, in a way that is not followed`);
  const isForShell =
    /\.(sh|cmd|bat|ps1)$/i.test(file) || (statOrNull(file)?.isFile() && /^#!.*sh\b/.test(readStart(file).toString()));
  return isForShell ? shellScript(file, line) : localAt(file, line);
}
