// Which code a hook's command line starts.
import path from "node:path";

/** A file of the package, a snippet in the line itself, another of its scripts, or a program that is not read. */
export type Part =
  | { kind: "file"; file: string }
  | { kind: "snippet"; language: "js" | "py"; code: string }
  | { kind: "script"; name: string }
  | { kind: "program"; words: string[] };

const TOKEN = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\;&|()])+|[;&|()\n]/g;
const RUNS_JS = /^(node|nodejs|bun|tsx|ts-node|deno)$/;
const RUNS_PYTHON = /^python[\d.]*$/;
const RUNS_SHELL = /^(sh|bash|zsh|dash|source|\.)$/;
const PREFIXES = /^(\w+=.*|env|cross-env|exec|if|then|else|do|!|\{)$/s;

/** The simple commands of a line, as words. Enough to find what is started: expansions stay as they are. */
export function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  const withoutRedirects = line.slice(0, 65_536).replace(/\d?>&\d|\d?>>? *\/dev\/null/g, "");
  for (const token of withoutRedirects.match(TOKEN) ?? []) {
    if (/^[;&|()\n]$/.test(token)) commands.push([]);
    else commands.at(-1)?.push(unquoted(token));
  }
  const programAt = (words: string[]) => words.findIndex((it) => !PREFIXES.test(it));
  return commands.map((words) => words.slice(Math.max(0, programAt(words)))).filter((words) => words.length > 0);
}

const unquoted = (token: string) =>
  token.replace(
    /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/g,
    (_, double, single, one) => double?.replace(/\\(["\\$`])/g, "$1") ?? single ?? one,
  );

export function partsOf(line: string, files: readonly string[]): Part[] {
  const fileAt = (word: string) =>
    ["", ".js", ".cjs", ".mjs", "/index.js"]
      .map((end) => path.posix.normalize(word + end))
      .find((it) => files.includes(it));
  return commandsIn(line).flatMap((words): Part[] => {
    const [program = "", ...args] = words;
    const isScript = /^(npm|yarn|pnpm|bun)$/.test(program) && /^run(-script)?$/.test(args[0] ?? "");
    if (isScript) return [{ kind: "script", name: args.slice(1).find((it) => !it.startsWith("-")) ?? "" }];
    const language = RUNS_JS.test(program) ? "js" : RUNS_PYTHON.test(program) ? "py" : null;
    const code = args[args.findIndex((it) => /^(-e|--eval|-p|-c)$/.test(it)) + 1 || -1];
    if (language && code !== undefined) return [{ kind: "snippet", language, code }];
    const named = language || RUNS_SHELL.test(program) ? args : program.includes("/") ? [program] : [];
    const started = named.flatMap((word): Part[] => {
      const file = word.startsWith("-") ? undefined : fileAt(word);
      return file && !/\.(json|md|txt|ya?ml)$/.test(file) ? [{ kind: "file", file }] : [];
    });
    return started.length > 0 ? started : [{ kind: "program", words }];
  });
}
