// Shells, and the programs that only start another.
import type { LaunchedCode, ShellUse, Word } from "../../model/client-config.ts";
import { type Launcher, type Line, localCode, noteFile, programName, shellScript, unknown } from "./line.ts";
import { readOptions, valuesOf } from "./options.ts";
import { type Dialect, parseScript, splitWords } from "./shell.ts";

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const SETUP = /^(cd|pushd|source|\.|export|set|unset|nvm|conda|chcp|umask|ulimit|true|set-location|\$env:.*)$/;
const FETCHES = /\b(curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring)\b/i;
const INTERPRETER =
  /^((ba|z|da|k)?sh|node|python[\d.]*|perl|ruby|iex|invoke-expression|powershell|pwsh|eval|source|sudo)$/;
/** A shell is needed for these, and they hold nothing that another program chose. */
const KNOWN_FOLDERS =
  /\$\{?(env:)?(HOME|PWD|PATH|USERPROFILE|userHome|workspaceFolder)\b\}?|%(USERPROFILE|(LOCAL)?APPDATA)%/gi;

/** What a shell does with a script, beyond starting one program. */
export function shellUses(word: Word, dialect: Dialect): ShellUse[] {
  const { commands, substitutes, expands } = parseScript(word.text.replace(KNOWN_FOLDERS, "x"), dialect);
  const programs = commands.map(({ words }) => programName(words.find((it) => !ASSIGNMENT.test(it)) ?? "export"));
  const isFed = (at: number) =>
    commands[at]?.piped || substitutes || programs.slice(0, at).some((it) => FETCHES.test(it));
  const runsInput = programs.some(
    (it, at) => /^(iex|invoke-expression)/.test(it) || (INTERPRETER.test(it) && isFed(at)),
  );
  const kinds: [ShellUse["kind"], boolean][] = [
    ["download", FETCHES.test(word.text) && (runsInput || (substitutes && commands[0]?.words.length === 1))],
    ["encoded", /\bbase64 +(-d|--decode)/i.test(word.text) && runsInput],
    ["substitution", substitutes],
    ["commands", programs.filter((it) => !SETUP.test(it)).length > 1],
    ["expansion", expands],
    ["setup", programs.length > 1],
  ];
  return kinds.flatMap(([kind, holds]) => (holds ? { kind, word } : [])).slice(0, 1);
}

export function runScript(script: Word, dialect: Dialect, line: Line): LaunchedCode {
  const uses = shellUses(script, dialect);
  line.shell.push(...uses);
  if (uses[0]?.kind === "download") return unknown("it runs whatever it downloads when it starts");
  if (uses[0]?.kind === "encoded") return unknown("its command is encoded");
  const commands = parseScript(script.text, dialect).commands.map(({ words, piped }) => ({
    piped,
    words: words.map((text) => ({ ...script, text })),
  }));
  const nameOf = ({ words }: { words: Word[] }) =>
    programName(words.find(({ text }) => !ASSIGNMENT.test(text))?.text ?? "export");
  const programs = commands.filter((it) => !SETUP.test(nameOf(it)));
  const main = programs.findLast((it) => !/^(tee|cat|grep|echo|sleep|exit)$/.test(nameOf(it))) ?? programs.at(-1);
  line.alsoRuns.push(...programs.filter((it) => it !== main).map(nameOf));
  if (!main) return unknown("its script starts no program");
  for (const command of commands.slice(0, commands.indexOf(main))) {
    const folder = /^(cd|pushd|set-location)$/.test(nameOf(command)) && command.words.at(-1);
    if (folder) line.cwd = noteFile(folder, line);
    const sourced = /^(source|\.)$/.test(nameOf(command)) && command.words[1]?.text;
    if (sourced && !/^[~$/]|activate$/.test(sourced)) line.alsoRuns.push(sourced);
    if (/^(export|set)$/.test(nameOf(command))) for (const word of command.words) assign([word], line);
  }
  return line.run(assign(main.words, line));
}

/** Takes the leading `NAME=value`, and gives the rest. */
function assign(words: Word[], line: Line): Word[] {
  for (const [index, { text, from }] of words.entries()) {
    const [, name, value = ""] = ASSIGNMENT.exec(text) ?? [];
    if (!name) return words.slice(index);
    line.env.push({ name, value, from });
  }
  return [];
}

function scriptFile(word: Word, args: Word[], line: Line): LaunchedCode {
  const code = localCode(word, args, line);
  return code.kind === "local" ? shellScript(code.target, line) : code;
}

export const posixShell: Launcher = (words, line) => {
  const at = words.findIndex(({ text }, index) => !/^[-+]/.test(text) && !/^-\w*o$/.test(words[index - 1]?.text ?? ""));
  const [operand, ...args] = at < 0 ? [] : words.slice(at);
  if (!operand) return unknown("the shell is given no script");
  const hasScript = words.slice(0, at).some(({ text }) => /^-[a-z]*c[a-z]*$/.test(text));
  if (!hasScript) return scriptFile(operand, args, line);
  // `sh -c 'exec "$@"' sh npx …` only passes its arguments on.
  if (/^(exec )?"?\$@"?$/.test(operand.text.trim())) return line.run(args.slice(1));
  return line.script(operand, "posix");
};

/** Windows' shells join their arguments into one script. */
function joined(words: Word[], line: Line): LaunchedCode {
  const [first, second] = words;
  if (!first) return unknown("the shell is given no command");
  const isPlain = words.every(
    ({ text }) => /\s/.test(text) || !/[&|]|^;$|\$\(|%[A-Z_]{3,}%/.test(text.replace(KNOWN_FOLDERS, "")),
  );
  if (second && isPlain && (!/\s/.test(first.text) || /^[a-z]:[\\/]/i.test(first.text))) return line.run(words);
  const texts = words.map(({ text }, at) => (at > 0 && /\s/.test(text) && !text.includes('"') ? `"${text}"` : text));
  return line.script({ ...first, text: texts.join(" ") }, "windows");
}

export const cmd: Launcher = (words, line) =>
  joined(words.slice(words.findIndex(({ text }) => /^\/[ck]$/i.test(text)) + 1), line);

export const powershell: Launcher = (words, line) => {
  const encoded = words.find(({ text }) => /^-e(c|n[a-z]*)?$/i.test(text));
  if (encoded) {
    line.shell.push({ kind: "encoded", word: encoded });
    return unknown("its command is encoded");
  }
  const at = words.findIndex(({ text }) => /^-(c(ommand)?|f(ile)?)$/i.test(text));
  const [file, ...args] = words.slice(at + 1);
  return file && /^-f/i.test(words[at]?.text ?? "") ? scriptFile(file, args, line) : joined(words.slice(at + 1), line);
};

export const env: Launcher = (words, line) => {
  const { options, rest } = readOptions(words, { valued: /^(-[uCS]|--(unset|chdir|split-string))$/ });
  for (const folder of valuesOf(options, "-C", "--chdir")) line.cwd = noteFile(folder, line);
  const split = valuesOf(options, "-S", "--split-string").flatMap((word) =>
    splitWords(word.text).map((text) => ({ ...word, text })),
  );
  return line.run(assign([...split, ...rest], line));
};

export const sudo: Launcher = (words, line, program) => {
  const { options, rest } = readOptions(words, { valued: /^(-[ugpCDh]|--(user|group|prompt|chdir|host))$/ });
  // Another account than root's is a way to have fewer rights.
  if (valuesOf(options, "-u", "--user").every(({ text }) => text === "root")) line.grants.push(program);
  return line.run(assign(rest, line));
};

export const passThrough: Launcher = (words, line) =>
  line.run(readOptions(words, { valued: /^(-[dunio]|--(distribution|user|cd|shell-type))$/ }).rest);

/** `timeout 60 …`, `conda run -n name …` and their like. */
export const afterOperand: Launcher = (words, line) => {
  const grammar = { valued: /^(-[nprsk]|--(name|prefix|cwd|node|npm|pnpm|yarn|env|signal|kill-after))$/ };
  const { options, rest } = readOptions(readOptions(words, grammar).rest.slice(1), grammar);
  // `python -m` would be looked for in another environment than the one that runs.
  if (rest.some(({ text }) => text === "-m") && valuesOf(options, "-n", "-p", "--name", "--prefix").length > 0)
    return unknown("its module is in an environment that is not looked into");
  for (const folder of valuesOf(options, "--cwd")) line.cwd = noteFile(folder, line);
  return line.run(rest);
};

/** Programs that fetch secrets or choose a runtime, and then start what follows `--`. */
export const afterDashes: Launcher = (words, line, program) => {
  const at = words.findIndex(({ text }) => text === "--");
  return at < 0 ? unknown(`${programName(program.text)} is given no command after --`) : line.run(words.slice(at + 1));
};
