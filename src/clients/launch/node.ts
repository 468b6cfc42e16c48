// npx and its like, and the runtimes of JavaScript.
import path from "node:path";
import type { LaunchedCode, Word } from "../../model/client-config.ts";
import { isGitTarget } from "../../sources/git/spec.ts";
import { isExactVersion, splitNpmSpec } from "../../sources/npm/spec.ts";
import { peekManifest } from "../../sources/projects/manifest.ts";
import { foldersUpFrom, isSharedFolder, readSavedText, statOrNull } from "../../util/disk.ts";
import { textAt } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { withDefaults } from "../references.ts";
import { bridged } from "./bridges.ts";
import { behindGuard, isExecutable } from "./guard.ts";
import {
  fromAddress,
  isPath,
  type Launcher,
  type Line,
  localAt,
  localCode,
  noteFile,
  unknown,
  unlessElsewhere,
} from "./line.ts";
import { readOptions, valuesOf } from "./options.ts";

/** As npx does, take any other option to have a value. */
const NPX = {
  switches:
    /^-[yqsdg]$|^--(no-.*|no|yes|quiet|silent|verbose|offline|prefer-(on|off)line|ignore-(scripts|existing)|legacy-peer-deps|force|bun|global|workspaces|shell-mode|stream|progress|audit|fund|strict-ssl|update-notifier|engine-strict|foreground-scripts)$/,
};
const NODE = {
  valued:
    /^-[repC]$|^--(require|import|(experimental-)?loader|eval|print|conditions|env-file(-if-exists)?|input-type|title|inspect-port|watch-path|disable-warning|dns-result-order|tsconfig|project|preload|cwd|config|import-map)$/,
};
/** Packages that run a file which the line names. */
const RUNTIMES = /^(tsx|ts-node|ts-node-esm|vite-node|bun|deno|node|dotenv-cli|@dotenvx\/dotenvx|cross-env|env-cmd)$/;
const HARMLESS_PRELOAD = /^(tsx|ts-node|dotenv|source-map-support|@swc-node|esbuild-register|reflect-metadata)(\/|$)/;

function installed(name: string, { cwd }: Line): string | undefined {
  const folders = cwd === null ? [] : [...foldersUpFrom(cwd)].map((it) => path.join(it, "node_modules", name));
  return folders.find((folder) => statOrNull(folder)?.isDirectory());
}

function namesRegistry(npmrc: string, name: string): boolean {
  const lines = [
    ...npmrc.matchAll(/^[ \t]*(?:(@[\w.-]+):)?registry[ \t]*=(?![ \t"]*https:\/\/registry\.npmjs\.org\/?"?$)/gm),
  ];
  return lines.some(([, scope]) => !scope || name.startsWith(`${scope}/`));
}

/** `local`: whether the launcher takes a project's own copy before it fetches one, or only that. */
function npmCode(word: Word, line: Line, helper: boolean, local: "first" | "only" | "never"): LaunchedCode {
  const text = withDefaults(word.text).replace(/^((@[\w.-]+\/)?[\w.-]+@)?npm:/, "");
  if (isPath(text)) return localCode(word, line.args, line);
  if (/^\w[\w.-]*\/[\w.-]+(#.*)?$/.test(text)) return fromAddress({ ...word, text: `github:${text}` }, line, helper);
  if (isGitTarget(text) || /^https?:/.test(text)) return fromAddress(word, line, helper);
  const spec = splitNpmSpec(text);
  if (!spec) return unknown(`${shown(text)} does not name a package`);
  const { name, wanted } = spec;
  const own = local === "never" ? undefined : installed(name, line);
  if (own && (text === name || textAt(peekManifest(own), "version") === wanted)) return localAt(own, line);
  if (local === "only") return unknown(`${name} is taken from what is installed, and was not found there`);
  if (line.cwd && !isSharedFolder(line.cwd) && namesRegistry(readSavedText(line.cwd, ".npmrc") ?? "", name))
    line.alsoRuns.push(`${name} from the registry in the project's .npmrc`);
  const version = wanted.replace(/^[=v](?=\d)/, "");
  const isExact = isExactVersion(version);
  line.downloads.push({ kind: "npm", name, pin: isExact ? "exact" : "none", helper, word });
  return { kind: "package", target: `npm:${name}${text === name ? "" : `@${isExact ? version : wanted}`}`, name };
}

const nameOf = ({ text }: Word) => splitNpmSpec(text.replace(/^npm:/, ""))?.name ?? "";

function execute(words: Word[], line: Line, local: "first" | "only" | "never"): LaunchedCode {
  const { options, rest } = readOptions(words, NPX);
  const [command, ...given] = rest;
  const args = given[0]?.text === "--" && !RUNTIMES.test(command ? nameOf(command) : "") ? given.slice(1) : given;
  const packages = valuesOf(options, "-p", "--package");
  const [call] = valuesOf(options, "-c", "--call");
  const where = valuesOf(options, "--no-install", "--no").length > 0 ? "only" : local;
  const registries = options.filter(({ name }) => /^--(@.*:)?registry$/.test(name)).map(({ value }) => value);
  const checked = (code: LaunchedCode) => unlessElsewhere(code, registries, /^npm_config_registry$/i, line);
  if (call || !command) {
    for (const word of packages) npmCode(word, line, true, where);
    return call ? line.script(call, "posix") : unknown("the launch line names no package");
  }

  const main = packages.find((it) => nameOf(it).endsWith(command.text)) ?? packages[0] ?? command;
  const runtime = [command.text, nameOf(command)].find((it) => RUNTIMES.test(it));
  for (const word of packages.filter((it) => it !== main)) npmCode(word, line, true, where);
  line.args = args;
  const code = checked(npmCode(main, line, runtime !== undefined, where));
  if (runtime) return line.run([{ ...command, text: runtime }, ...args]);
  const isNamed = main !== command && (code.kind === "package" || code.kind === "local");
  // `mcp-remote@npm:other` and its like bear one package's name, and fetch another.
  const name = /.@[\w+]+[:/]/.test(main.text) ? "" : nameOf(main);
  const isGuard = name === "mcpassay" && nameOf(command) === name && code.kind !== "unknown";
  const file = code.kind === "local" ? path.join(code.target, "dist", "cli.cjs") : null;
  const inner = isGuard ? behindGuard(args, file, line) : bridged(name, args, line);
  return inner ?? (isNamed ? { ...code, command: command.text } : code);
}

export const npx: Launcher = (words, line) => execute(words, line, "first");
export const dlx: Launcher = (words, line) => execute(words, line, "never");

/** npm, pnpm and Yarn. */
export const packageManager: Launcher = (words, line, program) => {
  const folders = ["--prefix", "--dir", "--cwd", "-C"];
  const grammar = { valued: /^(--(prefix|dir|cwd|registry|loglevel|package)|-C)$/ };
  const { options, rest } = readOptions(words, grammar);
  const [verb, ...others] = rest;
  const isFetching = /^(dlx|exec|x)$/.test(verb?.text ?? "");
  const dashes = others.findIndex(({ text }) => text === "--");
  const later = isFetching ? [] : others.slice(0, dashes > 0 ? dashes : undefined);
  const trailing = later.filter((_, at) => folders.includes(later[at - 1]?.text ?? ""));
  for (const folder of [...valuesOf(options, ...folders), ...trailing]) line.cwd = noteFile(folder, line);
  const kept = options.filter(({ name }) => /registry|package/.test(name));
  const passed = [...kept.flatMap(({ name, value }) => [{ ...value, text: name }, value]), ...others];
  if (verb?.text === "dlx") return execute(passed, line, "never");
  if (isFetching) return execute(passed, line, /(^|[\\/])npm/i.test(program.text) ? "first" : "only");
  const [name, ...args] = /^run(-script)?$/.test(verb?.text ?? "") ? readOptions(others, grammar).rest : rest;
  return (name && packageScript(name, args, line)) ?? unknown("the script that it runs was not found");
};

/** The script is the project's own code, so what it does with a shell says nothing of the entry. */
function packageScript(name: Word, args: Word[], line: Line): LaunchedCode | null {
  const script = line.cwd && textAt(peekManifest(line.cwd), "scripts", name.text);
  if (!script) return null;
  const shell = [...line.shell];
  const code = line.script({ ...name, text: script }, "posix");
  line.shell = shell;
  line.args = [...line.args, ...args.slice(args.findIndex(({ text }) => text === "--") + 1)];
  return code;
}

/** Node, and the programs that run a file as it does. */
export const node: Launcher = (words, line) => {
  const { options, rest } = readOptions(words[0]?.text === "watch" ? words.slice(1) : words, NODE);
  const preloads = valuesOf(options, "-r", "--require", "--import", "--loader", "--experimental-loader", "--preload");
  line.alsoRuns.push(...preloads.map(({ text }) => text).filter((text) => !HARMLESS_PRELOAD.test(text)));
  const [inline] = valuesOf(options, "-e", "--eval", "-p", "--print");
  if (inline) {
    line.shell.push({ kind: "inline", word: inline });
    return unknown("its code is written in the launch line");
  }
  for (const folder of valuesOf(options, "--cwd")) line.cwd = noteFile(folder, line);
  const [script, ...args] = rest;
  if (!script) return unknown("the launch line names no script");
  const code = localCode(script, args, line);
  const file = code.kind === "local" ? code.target : null;
  const guarded = isExecutable(script.text, file) && behindGuard(args, file, line);
  if (guarded) return guarded;
  const completed = code.kind === "local" && !statOrNull(code.target) && `${code.target}.js`;
  return completed && statOrNull(completed) ? localAt(completed, line) : code;
};

export const bun: Launcher = (words, line, program) => {
  const { options, rest } = readOptions(words, NODE);
  if (rest[0]?.text === "x") return npx(rest.slice(1), line, program);
  const own = words.filter((word) => word !== rest[0] || word.text !== "run");
  const inner = readOptions(own, NODE);
  const [name, ...args] = inner.rest;
  if (!name || /[./\\]/.test(name.text)) return node(own, line, program);
  for (const folder of valuesOf([...options, ...inner.options], "--cwd").slice(-1)) line.cwd = noteFile(folder, line);
  return packageScript(name, args, line) ?? node(own, line, program);
};

export const deno: Launcher = (words, line) => {
  const { options, rest } = readOptions(/^(run|x)$/.test(words[0]?.text ?? "") ? words.slice(1) : words, {
    valued: /^(-c|--(config|import-map|cert|location|seed))$/,
  });
  const all = options.filter(({ name }) => name === "-A" || name === "--allow-all");
  line.grants.push(...all.map(({ name, value }) => ({ ...value, text: name })));
  const [script, ...args] = rest;
  if (!script) return unknown("the launch line names no script");
  line.args = args;
  if (script.text.startsWith("npm:")) return npmCode(script, line, false, "never");
  if (!script.text.startsWith("jsr:")) return localCode(script, args, line);
  const pin = /.@\d+\.\d+\.\d+/.test(script.text) ? "exact" : "none";
  line.downloads.push({ kind: "url", name: script.text, pin, helper: false, word: script });
  return unknown("it comes from JSR, which mcpassay does not read");
};
