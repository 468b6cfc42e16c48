// Input that a tool saves as a script and then starts. Marks do not pass through files, so the text is kept here.
import { HOLE } from "../../model/evidence.ts";
import { itemsOf } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import { isInput, marksOf } from "../core/marks.ts";
import { concat } from "../core/text.ts";
import { isList, isNullish, type Value } from "../core/values.ts";
import type { Run } from "../server/run.ts";

/** What stands before the script on a command line. An option that is not named may keep it from running. */
const starting = (programs: string) =>
  new RegExp(
    `(^|[\\s/\\\\;&|"'])(${programs})(\\.exe)?["']?( (run|-[uBISOex]+|-NoProfile|-NonInteractive|-ExecutionPolicy \\w+|-File|--vanilla))* ["']?$`,
    "i",
  );
const STARTS_SHELL = starting("(ba|z|da|k)?sh|powershell|pwsh");
const STARTS_CODE = starting(
  "python[\\d.]*|uv|pytest|node|bun|deno|tsx|ts-node|ruby|perl|php|osascript|Rscript|lua|julia|go|manim( -\\S+)*|--python",
);

const saved = new WeakMap<Run, Map<string, Value>>();

/** A description may select all the arguments of a write as one list. */
const piecesOf = (m: Machine, text: Value): Value[] =>
  isList(text) ? itemsOf(m, text).flatMap(({ value }) => piecesOf(m, value)) : isNullish(text) ? [] : [text];

/** Adds a text to what the file at this rendered path holds. */
export function noteSaved(m: Machine, path: string, text: Value): void {
  if (m.run.phase !== "handler" || text === undefined || path.replaceAll(HOLE, "") === "") return;
  const files = saved.get(m.run) ?? new Map<string, Value>();
  const earlier = files.get(path) ?? "";
  saved.set(m.run, files.set(path, m.choose(m.pc, concat(m, [earlier, ...piecesOf(m, text)]), earlier)));
}

/** The saved texts with input in them that this command line runs. */
export function scriptsStartedBy(m: Machine, line: string): { kind: "shell" | "code"; text: Value }[] {
  return [...(saved.get(m.run) ?? [])].flatMap(([path, text]) => {
    const at = line.indexOf(path);
    if (at < 1 || !marksOf(m, text).some(isInput)) return [];
    const before = line.slice(Math.max(0, at - 200), at);
    return STARTS_SHELL.test(before) ? { kind: "shell", text } : STARTS_CODE.test(before) ? { kind: "code", text } : [];
  });
}
