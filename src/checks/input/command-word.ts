import { HOLE } from "../../model/evidence.ts";
import { type Interpreter, interpreterOf } from "../judges/command-line.ts";
import { type Judge, waysOf } from "../judges/judgement.ts";
import type { Danger } from "../judges/probing.ts";
import type { Language } from "../judges/programs.ts";
import { lexerFor, shellJudge } from "../judges/shell.ts";
import type { Arrival } from "./arrival.ts";

/** A value's place among the words that a program receives, with or without a shell in between. */
export interface CommandWord {
  /** The program and the arguments before it. */
  earlier: string[];
  /** The text before it in the same word. */
  prefix: string;
  /** The words that a value becomes, the first with its prefix. */
  wordsOf(value: string): string[];
  /** The value is cut into several words. */
  splits: boolean;
}

export function commandWordOf({ effect, flow }: Arrival): CommandWord | null {
  if (effect.kind === "shell" && flow.role === "text") {
    const lex = lexerFor(effect);
    const { words, quote } = lex(flow.before);
    if (quote === "heredoc" || /^[<>]$/.test(words[0] ?? "")) return null;
    const earlier = words.slice(0, -1);
    return {
      earlier,
      prefix: words.at(-1) ?? "",
      splits: false,
      wordsOf: (value) => lex(flow.before + value).words.slice(earlier.length),
    };
  }
  if (effect.kind !== "process" || (flow.role !== "argument" && flow.role !== "program")) return null;
  const splits = flow.steps.some(
    (step, index) =>
      step.kind === "split" && /^( |\\s|\[ |\[\\s)/.test(step.separator) && flow.steps[index + 1]?.kind !== "first",
  );
  // Where a whole command line is split, the text before the value holds the earlier words.
  const own = splits ? flow.before.split(/\s+/) : [flow.before];
  const prefix = own.pop() ?? "";
  const given = flow.role === "program" ? [] : (flow.earlierWords ?? [HOLE]);
  const earlier = own.length && (given[0] === own[0] || given[0] === HOLE) ? own : [...given, ...own];
  return { earlier, prefix, splits, wordsOf: (value) => [prefix + value] };
}

/** Where the value is inside a word that the program runs as code: `node -e`, `ssh host …`. */
export function interpreted(
  arrival: Arrival,
  language: Language,
): { interpreter: Interpreter; word: CommandWord } | null {
  const word = commandWordOf(arrival);
  const interpreter = word && interpreterOf(word.earlier);
  return word && interpreter?.language === language ? { interpreter, word } : null;
}

/** The danger to the inner language, once an outer shell has taken off its own quoting. */
export function insideWord(word: CommandWord, dangerOf: (before: string) => Danger): Danger {
  const { probes, isLive } = dangerOf(word.prefix);
  return {
    probes,
    isLive: (pieces) => isLive(pieces.map((value) => word.wordsOf(value).join(" ").slice(word.prefix.length))),
  };
}

/** Where the outer shell can be broken already, what lies behind it adds nothing. */
export function breaksOuterShell(arrival: Arrival): boolean {
  if (arrival.effect.kind !== "shell") return false;
  const judge = outerShellJudge(arrival);
  return waysOf(arrival.flow.cases).some((facts) => judge(facts).kind !== "effective");
}

export function outerShellJudge({ effect, flow }: Arrival): Judge {
  const upToNextWord = `${flow.before}${HOLE} `;
  const callerWritesNextWord = effect.flows.some(({ role, before }) => role === "text" && before === upToNextWord);
  return shellJudge(flow.before, flow.steps, lexerFor(effect), callerWritesNextWord);
}
