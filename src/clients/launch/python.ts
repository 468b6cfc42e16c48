// uv, pipx and Python itself.
import path from "node:path";
import type { LaunchedCode, Word } from "../../model/client-config.ts";
import { isVersion, parseRequirement, pinnedIn } from "../../sources/python/requirement.ts";
import { statOrNull } from "../../util/disk.ts";
import { shown } from "../../util/messages.ts";
import { withDefaults } from "../references.ts";
import { bridged } from "./bridges.ts";
import { moduleFile, onPath, projectCommand, sitesOf } from "./installed.ts";
import {
  fromAddress,
  isPath,
  type Launcher,
  type Line,
  localAt,
  localCode,
  noteFile,
  pathOf,
  programName,
  unknown,
  unlessElsewhere,
  variableOf,
} from "./line.ts";
import { type Option, readOptions, valuesOf } from "./options.ts";

const UV = {
  valued:
    /^-[wcbifPCp]$|^--(from|with(-editable|-requirements)?|(build-)?constraints?|overrides?|env-file|python(-platform|-preference)?|torch-backend|(default-)?index|(extra-)?index-url|find-links|(index|fork)-strategy|keyring-provider|[\w-]*package|(no-|only-|upgrade-)?group|(no-)?extra|resolution|prerelease|exclude-newer|link-mode|config-(setting|settings|file)|cache-dir|color|allow-insecure-host|directory|project)$/,
};
const PIPX = { valued: /^-i$|^--(spec|python|python-args|index-url|pip-args|backend|with)$/ };
const INDEX_OPTIONS = ["-i", "--index", "--index-url", "--default-index", "--extra-index-url", "-f", "--find-links"];
const INDEX_VARIABLE = /^(UV|PIP)_(DEFAULT_|EXTRA_)?INDEX(_URL)?$/;
const RUNS_A_FILE = /^(python[\d.]*|fastmcp|mcp)$/;

function pypiCode(word: Word, line: Line, helper: boolean): LaunchedCode {
  const text = withDefaults(word.text)
    .replace(/^[\w.-]+(\[[^\]]*\])?\s*@\s*(?=[a-z+]+:)/i, "")
    .trim();
  if (isPath(text)) return localCode({ ...word, text: text.replace(/\[[^\]]*\]$/, "") }, line.args, line);
  if (/^[a-z+]+:\/\//i.test(text)) return fromAddress({ ...word, text }, line, helper);
  const [, head = text, tail] = /^([^@]*)@([^@]*)$/.exec(text) ?? [];
  const { name, range } = parseRequirement(tail && tail !== "latest" ? `${head}==${tail}` : head) ?? {};
  if (!name || typeof range !== "string") return unknown(`${shown(text)} does not name a package`);
  const pin = isVersion(pinnedIn(range) ?? "") ? "exact" : "none";
  line.downloads.push({ kind: "pypi", name, pin, helper, word });
  return { kind: "package", target: `pypi:${name}${range}`, name };
}

/** `--with a,b` is two packages, and `--with "a>1,<2"` one. */
function addedPackages(options: Option[], line: Line): LaunchedCode[] {
  const args = line.args;
  const added = valuesOf(options, "-w", "--with")
    .flatMap((word) => word.text.split(/,(?=\s*[a-z])(?![^[]*\])/i).map((text) => ({ ...word, text })))
    .map((word) => pypiCode(word, line, true));
  line.args = args;
  return added;
}

/** Runs a command that a package brings: `source` is the package, where it is not named as the command is. */
function toolRun(options: Option[], rest: Word[], source: Word | undefined, line: Line): LaunchedCode {
  const [command, ...args] = rest;
  if (!command) return unknown("the launch line names no package");
  for (const folder of valuesOf(options, "--directory")) line.cwd = noteFile(folder, line);
  line.args = args[0]?.text === "--" ? args.slice(1) : args;
  addedPackages(options, line);
  const name = command.text.replace(/[[@=<>~].*/, "");
  if (!source && /^python[\d.]*$/.test(name)) return python(args, line, command);
  const runsFile =
    RUNS_A_FILE.test(name) && args[0]?.text !== "-m" && args.some(({ text }) => /\.py(:\w+)?$/.test(text));
  const found = pypiCode(source ?? command, line, runsFile);
  const code = unlessElsewhere(found, valuesOf(options, ...INDEX_OPTIONS), INDEX_VARIABLE, line);
  if (runsFile) return line.run([{ ...command, text: name }, ...args]);
  if (code.kind !== "package" && code.kind !== "local") return code;
  if (!name.startsWith("python") || args[0]?.text !== "-m")
    return bridged(name, args, line) ?? (isPath(name) || name.includes(":") ? code : { ...code, command: name });
  line.args = args.slice(2);
  return { ...code, module: args[1]?.text ?? "" };
}

export const uvx: Launcher = (words, line) => {
  const { options, rest } = readOptions(words, UV);
  return toolRun(options, rest, valuesOf(options, "--from").at(-1), line);
};

export const pipx: Launcher = (words, line) => {
  const [verb, ...others] = readOptions(words, PIPX).rest;
  if (verb?.text !== "run") return unknown("only `pipx run` starts a server");
  const { options, rest } = readOptions(others, PIPX);
  const [app, ...args] = rest;
  if (app?.text.endsWith(".py")) return localCode(app, args, line);
  return toolRun(options, rest, valuesOf(options, "--spec").at(-1), line);
};

export const uv: Launcher = (words, line, program) => {
  const { options: first, rest: verbs } = readOptions(words, UV);
  const [verb, next] = verbs.map(({ text }) => text);
  if (verb === "tool" && (next === "run" || next === "uvx"))
    return uvx(
      words.filter((word) => !verbs.slice(0, 2).includes(word)),
      line,
      program,
    );
  if (verb !== "run") return unknown("only `uv run` and `uv tool run` start a server");
  const { options: second, rest } = readOptions(verbs.slice(1), UV);
  const options = [...first, ...second];
  for (const folder of valuesOf(options, "--directory")) line.cwd = noteFile(folder, line);
  const [named] = valuesOf(options, "--project");
  const project = named ? noteFile(named, line) : line.cwd;
  const added = addedPackages(options, line).map((code) =>
    unlessElsewhere(code, valuesOf(options, ...INDEX_OPTIONS), INDEX_VARIABLE, line),
  );
  const isModule = valuesOf(options, "-m", "--module").length > 0;
  const code = inProject(
    isModule ? [{ ...program, text: "python" }, { ...program, text: "-m" }, ...rest] : rest,
    project,
    line,
  );
  if (code.kind !== "unknown") return code;

  // `uv run --with some-server some-server` has no project.
  const module = rest[isModule ? 0 : 2]?.text ?? "";
  const names = [rest[0]?.text, module.split(".")[0]?.replaceAll("_", "-")];
  const server = added.find((it) => it.kind === "package" && !RUNS_A_FILE.test(it.name) && names.includes(it.name));
  if (server?.kind !== "package") return code;
  for (const download of line.downloads) download.helper &&= download.name !== server.name;
  return server.name === names[0] ? { ...server, command: server.name } : { ...server, module };
};

/** Poetry, PDM, Pipenv and Hatch. */
export const projectRunner: Launcher = (words, line) => {
  const { options, rest } = readOptions(words, { valued: /^(-[CP]|--(directory|project))$/ });
  for (const folder of valuesOf(options, "-C", "-P", "--directory", "--project")) line.cwd = noteFile(folder, line);
  return rest[0]?.text === "run" ? inProject(rest.slice(1), line.cwd, line) : unknown("it does not run a command");
};

function inProject([command, ...args]: Word[], project: string | null, line: Line): LaunchedCode {
  if (!command) return unknown("the launch line names no command");
  if (/\.pyw?$/.test(command.text)) return localCode(command, args, line);
  const environment = project && path.join(project, ".venv");
  if (/^python[\d.]*$/.test(programName(command.text))) return interpret(args, line, environment, project);
  if (RUNS_A_FILE.test(command.text)) return line.run([command, ...args]);
  line.args = args;
  if (!project) return unknown(`${shown(command.text)} depends on the folder that the client starts in`);
  if (projectCommand(project, command.text)) return { ...localAt(project, line), command: command.text };
  const script = path.join(project, ".venv", "bin", command.text);
  return line.run([statOrNull(script) ? { ...command, text: script } : command, ...args]);
}

export const python: Launcher = (words, line, program) => {
  const executable = /[\\/]/.test(program.text) ? pathOf(program.text, line) : onPath(program.text, line);
  return interpret(words, line, executable && path.dirname(path.dirname(executable)), line.cwd);
};

function interpret(words: Word[], line: Line, environment: string | null, project: string | null): LaunchedCode {
  // What follows the module is the module's, options too.
  const firstOperand = words.findIndex(
    ({ text }, at) => !text.startsWith("-") && !/^-[WX]$/.test(words[at - 1]?.text ?? ""),
  );
  const mode = /^-[a-zA-Z]*([mc])$/.exec(words[firstOperand - 1]?.text ?? "")?.[1];
  const [operand, ...args] = firstOperand < 0 ? [] : words.slice(firstOperand);
  if (!operand) return unknown("the launch line names no script");
  if (!mode) return localCode(operand, args, line);
  if (mode === "c") {
    line.shell.push({ kind: "inline", word: operand });
    return unknown("its code is written in the launch line");
  }
  if (/^(uv|pipx|fastmcp|mcp|mcp_proxy)$/.test(operand.text))
    return line.run([{ ...operand, text: operand.text.replace("_", "-") }, ...args]);
  line.args = args;
  const extra = (variableOf(line, /^PYTHONPATH$/) ?? "").split(path.delimiter).filter(Boolean);
  const folders = [line.cwd, ...extra.map((it) => pathOf(it, line)), project, project && path.join(project, "src")];
  const file = moduleFile(operand.text, [...folders, ...sitesOf(environment, line.machine)]);
  // A package of the same name in a registry may be anyone's.
  return file
    ? localAt(file, line)
    : unknown(`the module ${shown(operand.text)} was not found where Python would look`);
}

/** `fastmcp run server.py:app` and `mcp run server.py`. */
export const sdkRunner: Launcher = (words, line) => {
  const url = words.find(({ text }) => /^https?:\/\//.test(text));
  const file = words.find(({ text }) => /\.py(:\w+)?$/.test(text));
  const args = words.slice(words.findIndex(({ text }) => text === "--") + 1 || words.length);
  if (file) return localCode({ ...file, text: file.text.replace(/(?<=\.py):\w+$/, "") }, args, line);
  return url ? { kind: "remote", url } : unknown("the launch line names no script");
};
