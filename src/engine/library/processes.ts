// Records the start of a program: its words, the shell that they may go through, and its environment.
import type { EffectFields } from "../../libraries/define.ts";
import { useOfNextWord } from "../../libraries/operands.ts";
import { HOLE } from "../../model/evidence.ts";
import { truthy } from "../core/compare.ts";
import { ALWAYS } from "../core/conditions.ts";
import { propertiesOf } from "../core/heap.ts";
import { itemsOf } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import { deepMarks, isInput, marksOf } from "../core/marks.ts";
import { concat, joinItems, render, toText } from "../core/text.ts";
import { type Item, isList, isNullish, type Value } from "../core/values.ts";
import { addDataFlows, addTextFlows } from "./flows.ts";
import type { Select } from "./select.ts";
import { type Open, recordScripts, recordText, withTrait } from "./texts.ts";

const SHELL = /(^|[/\\])((ba|z|da|k|fi)?sh|cmd|powershell|pwsh)(\.exe)?$/i;
const SHELL_OPTIONS = 8;
const RUNS_NEXT_WORD = /^(-[a-z]*c|\/[ck]|-command)$/i;

/** Variables that make a program load code, or start another. */
const LOADS_CODE =
  /^(NODE_OPTIONS|LD_(PRELOAD|AUDIT)|DYLD_INSERT_LIBRARIES|BASH_ENV|PERL5OPT|RUBYOPT|GIT_(SSH|SSH_COMMAND|EXTERNAL_DIFF))$/;

/** What a program is given beside its words. */
export const dataOf = (m: Machine, { data, environment }: EffectFields, select: Select): Value =>
  environment ? m.listOf([select(data), select(environment)]) : select(data);

export function recordProcess(m: Machine, open: Open, fields: EffectFields, select: Select): void {
  const given = select(fields.program);
  const directory = select(fields.directory);
  const data = dataOf(m, fields, select);
  const record = (words: Item[]): undefined => {
    const throughShell = () => void recordText(m, open, "shell", joinItems(m, words, " "), undefined, data, directory);
    m.branch(truthy(m, select(fields.shellIf)), throughShell, () => recordWords(m, open, words, data, directory));
  };
  m.each(given, (program) =>
    m.each(select(fields.args), (args) => {
      if (isNullish(program)) return undefined;
      return record([
        ...(isList(program)
          ? itemsOf(m, program).flatMap((item) => (fields.wholeWords ? [item] : wordsIn(item)))
          : [{ value: program, when: ALWAYS }]),
        ...wordsOf(m, args),
      ]);
    }),
  );
}

/** The text of a command tag, such as `git log `, is several words. */
function wordsIn(item: Item): Item[] {
  return typeof item.value === "string"
    ? item.value
        .split(" ")
        .filter(Boolean)
        .map((value) => ({ ...item, value }))
    : [item];
}

function wordsOf(m: Machine, args: Value): Item[] {
  if (isNullish(args)) return [];
  const items = typeof args === "string" ? [{ value: args, when: ALWAYS }] : itemsOf(m, args);
  return items.flatMap((item) => (isList(item.value) ? wordsOf(m, item.value) : isNullish(item.value) ? [] : [item]));
}

function recordWords(m: Machine, open: Open, words: Item[], data: Value, directory: Value): undefined {
  const shown = words.map((word) => render(m, word.value));
  const flag =
    SHELL.test(shown[0] ?? "") || shown[0] === HOLE
      ? shown.findIndex((word, index) => index < SHELL_OPTIONS && RUNS_NEXT_WORD.test(word))
      : -1;
  // An unknown program with `-c` is a shell only if it comes from a setting, as `$SHELL` does.
  const isShell =
    flag > 0 &&
    (shown[0] !== HOLE ||
      marksOf(m, words[0]?.value).some((mark) => /^(SHELL|COMSPEC)$/i.test(mark.chain.source.name)));
  if (isShell) {
    const name = /(cmd|powershell|pwsh)(\.exe)?$/i.exec(shown[0] ?? "")?.[1]?.toLowerCase();
    recordText(
      m,
      withTrait(open, name === "pwsh" ? "powershell" : name),
      "shell",
      name ? joinItems(m, words.slice(flag + 1), " ") : words[flag + 1]?.value,
      undefined,
      data,
      directory,
    );
    return;
  }
  if (
    m.run.phase === "startup" &&
    m.language.runOwnFile(
      m,
      words.map((word) => word.value),
    )
  )
    return;
  const event = open(
    "process",
    shown.join(" "),
    undefined,
    words.map((word) => word.value),
  );
  for (const [index, word] of words.entries()) {
    m.under(word.when, () => {
      const earlier = shown.filter(
        (_, before) => before < index && (words[before]?.when === word.when || isThereWith(m, words, before)),
      );
      addTextFlows(
        m,
        event,
        toText(m, word.value),
        index === 0 ? "program" : "argument",
        index === 0 ? undefined : earlier,
      );
      recordUse(m, open, earlier, word.value);
    });
  }
  addDataFlows(m, event, [data], "data");
  addTextFlows(m, event, directory, "directory");
  recordScripts(m, open, event.text);
}

/** A word that may be left out protects nothing after it, as `--` or a flag's name would. */
const isThereWith = (m: Machine, words: Item[], index: number): boolean => m.certain(words[index]?.when ?? ALWAYS);

/** A file, URL or statement that the caller gives a well-known program. */
function recordUse(m: Machine, open: Open, earlier: string[], word: Value): void {
  const use = marksOf(m, word).some(isInput) && !render(m, word).startsWith("-") ? useOfNextWord(earlier) : undefined;
  if (use) recordText(m, open, use.effect, word, use.action);
}

/** A caller who names a variable can name one that loads code. */
export function recordEnvironment(m: Machine, open: Open, environment: Value): void {
  if (!deepMarks(m, environment).some(isInput)) return;
  for (const { key, value, when } of propertiesOf(m, environment)) {
    const text = typeof key === "string" && LOADS_CODE.test(key) ? concat(m, [key, "=", value]) : key;
    if (marksOf(m, text).some(isInput))
      m.under(when, () => recordText(m, withTrait(open, "environment"), "code", text, undefined));
  }
}
