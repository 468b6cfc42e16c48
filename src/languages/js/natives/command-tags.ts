// Commands written as tagged templates, as in zx and execa. Spaces in the text part the words; a value never does.
import { ALWAYS } from "../../../engine/core/conditions.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { markOf } from "../../../engine/core/marks.ts";
import { concat } from "../../../engine/core/text.ts";
import { type External, type Item, isList, MISSING, Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { recordEffects } from "../../../engine/library/effects.ts";
import { isOfType, selecting } from "../../../engine/library/select.ts";
import { arg, type EffectFields } from "../../../libraries/define.ts";

const PROCESS: EffectFields = { effect: "process", program: arg(0), args: arg(1), directory: arg(2, "cwd") };

function wordsOf(m: Machine, strings: Value, values: Value[]): Item[] {
  const words: Item[] = [];
  let parts: Value[] = [];
  const endWord = (): void => {
    if (parts.length > 0) words.push({ value: concat(m, parts), when: ALWAYS });
    parts = [];
  };
  for (const [index, { value: text }] of itemsOf(m, strings).entries()) {
    for (const piece of String(text).split(/(\s+)/)) {
      if (piece.trim() !== "") parts.push(piece);
      else if (piece !== "") endWord();
    }
    if (index >= values.length) break;
    const value = values[index];
    if (isOfType(m, value, "list")) {
      endWord();
      words.push(...itemsOf(m, value));
    } else parts.push(value);
  }
  endWord();
  return words;
}

function runTag(
  m: Machine,
  args: Value[],
  external: External,
  options: Value,
  shellIf: EffectFields["shellIf"],
): Value | typeof MISSING {
  const [strings, ...values] = args;
  if (isList(strings)) {
    const [program, ...rest] = wordsOf(m, strings, values);
    const call = { self: undefined, args: [program?.value, m.list(rest), options] };
    recordEffects(m, { ...PROCESS, shellIf }, selecting(m, call, external), call, external);
    m.mayThrow();
    return new Unknown([markOf(m.registry.response)]);
  }
  // Given only options, it makes a tag that uses them.
  if (!(strings instanceof Obj) || strings.host || values.length > 0) return MISSING;
  return m.native((_, later): Value => {
    const result = runTag(m, later.args, external, strings, shellIf);
    if (result !== MISSING) return result;
    const [program, given] = later.args;
    return runTag(m, [m.listOf(["", " ", ""]), program, given ?? m.listOf([])], external, strings, shellIf) as Value;
  });
}

export const COMMAND_TAG_NATIVES: Record<string, LibraryNative> = {
  "command-tag": (m, { args }, external) => runTag(m, args, external, undefined, arg(2, "shell")),
  /** The `shell` option only picks the shell, for which each value is still quoted. */
  "quoting-command-tag": (m, { args }, external) => runTag(m, args, external, undefined, undefined),
};
