import type { Word } from "../../model/client-config.ts";

export interface Option {
  /** With its dashes. */
  name: string;
  /** For a switch, the word itself with the text "true". */
  value: Word;
}

/** Which options take a value: those that are listed, or all but those. */
export type Grammar = { valued: RegExp } | { switches: RegExp };

/** Reads options up to the first operand. `-it` is two switches, and `-p80` an option with its value. */
export function readOptions(words: Word[], grammar: Grammar): { options: Option[]; rest: Word[] } {
  const takesValue = (name: string) => ("valued" in grammar ? grammar.valued.test(name) : !grammar.switches.test(name));
  const options: Option[] = [];
  let at = 0;
  for (let word = words[at]; word && /^-./.test(word.text); word = words[at]) {
    at++;
    if (word.text === "--") break;
    const [written = "", attached] = word.text.split(/=(.*)/s);
    const names = written.startsWith("--") ? [written] : [...written.slice(1)].map((letter) => `-${letter}`);
    for (const [index, name] of names.entries()) {
      const isLast = index === names.length - 1;
      if (!isLast && takesValue(name)) {
        options.push({ name, value: { ...word, text: word.text.slice(index + 2) } });
        break;
      }
      const next = words[at];
      const usesNext = isLast && attached === undefined && takesValue(name) && next && !/^-./.test(next.text);
      options.push({ name, value: usesNext ? next : { ...word, text: (isLast ? attached : undefined) ?? "true" } });
      if (usesNext) at++;
    }
  }
  return { options, rest: words.slice(at) };
}

export function valuesOf(options: Option[], ...names: string[]): Word[] {
  return options.filter(({ name }) => names.includes(name)).map(({ value }) => value);
}
