// Command lines that data cannot describe: quoted, split, or built from a method's name.
import { ALWAYS } from "../../../engine/core/conditions.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks, isInput, marksOf } from "../../../engine/core/marks.ts";
import { applyStep, concat, joinItems, render, splitText, toText } from "../../../engine/core/text.ts";
import {
  type Call,
  type External,
  type Item,
  isNullish,
  isOpen,
  MISSING,
  Template,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { instanceOf } from "../../../engine/library/externals.ts";
import { isOfType, selecting } from "../../../engine/library/select.ts";
import { arg, everything, named } from "../../../libraries/define.ts";
import { fromOutside, given, lastName, memberOf, type Natives, record } from "./support.ts";

const SHELL = /^(\S*\/)?((ba|z|da)?sh|pwsh|powershell)( -[a-z])*$/;
const INTERPRETER = /^(\S*\/)?(node|python[\d.]*|ruby|perl|php|osascript)( -[a-z]?)*$/;
/** GitPython keeps these keywords for itself. */
const OWN_KEYWORDS = /^(istream|with_\w+|as_process|output_stream|stdout_as_string|kill_after_timeout|env|shell|\*\*)$/;

const exact = (value: Value): Item => ({ value, when: ALWAYS });

function quote(m: Machine, value: Value): Value {
  return m.each(toText(m, value), (text) => {
    if (typeof text === "string") return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
    // The quotes around each hole say the same as one pair around the whole, once no space is left bare.
    const parts = text instanceof Template ? text.parts : [text];
    return concat(
      m,
      parts.map((part) => (typeof part === "string" ? quote(m, part) : applyStep(m, part, { kind: "shell-quote" }))),
    );
  });
}

const wordsOfConstant = (text: string) =>
  (text.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));

function split(m: Machine, value: Value): Value {
  return m.each(toText(m, value), (text) =>
    isOpen(text)
      ? m.list(splitText(m, text, " ", (constant) => constant.split(/\s+/)))
      : m.listOf(wordsOfConstant(String(text))),
  );
}

function start(m: Machine, words: Item[], external: External, call: Call): Value {
  const fields = { effect: "process", program: arg(0), wholeWords: true, directory: named("cwd") } as const;
  record(m, { ...call, args: [m.list(words)] }, external, fields);
  return fromOutside(m);
}

/** A keyword becomes an option: `n=1` is `-n 1`, and `max_count=1` is `--max-count=1`. */
function optionsOf(m: Machine, call: Call): Item[] {
  return [...(call.named ?? [])].flatMap(([key, value]) => {
    if (OWN_KEYWORDS.test(key) || key.startsWith("_") || isNullish(value) || value === false) return [];
    const option = key.length === 1 ? `-${key}` : `--${key.replaceAll("_", "-")}`;
    return [exact(value === true ? option : concat(m, [option, key.length === 1 ? "" : "=", value]))];
  });
}

const wordsOf = (m: Machine, call: Call): Item[] =>
  (call.items ?? call.args.map(exact)).flatMap((item) =>
    isOfType(m, item.value, "list")
      ? itemsOf(m, item.value).map((inner) => ({ ...inner, when: m.logic.and(item.when, inner.when) }))
      : isNullish(item.value)
        ? []
        : [item],
  );

/** What is written to the standard input of a shell or an interpreter is run. Returns whether `started` began one. */
function feed(m: Machine, input: Value, started: Call | undefined, external: External): boolean {
  const command = (started ? wordsOf(m, started) : []).map(({ value }) => render(m, value)).join(" ");
  const effect = SHELL.test(command) ? "shell" : INTERPRETER.test(command) ? "code" : undefined;
  if (effect) record(m, { self: undefined, args: [input] }, external, { effect, text: arg(0) });
  return effect !== undefined;
}

export const PROCESS_NATIVES: Natives = {
  "shell-quote": (m, call) => quote(m, given(m, call, 0, "s")),
  "shell-join": (m, { args }) =>
    joinItems(
      m,
      itemsOf(m, args[0]).map((item) => ({ ...item, value: quote(m, item.value) })),
      " ",
    ),
  "shell-split": (m, call) => split(m, given(m, call, 0, "s")),
  "shell-or-list": (m, call, external) => {
    const member = memberOf(external);
    if (isOfType(m, selecting(m, call, external)(member.program), "list")) return MISSING;
    record(m, call, external, { ...member, effect: "shell", text: member.program, program: undefined });
    return member.returns
      ? instanceOf(m, external, member.returns, { call, by: external })
      : new Unknown(fromOutside(m).marks);
  },
  "split-and-start": (m, call, external) => {
    const more = given(m, call, 1, "args");
    const command = given(m, call, 0, "command");
    start(m, isNullish(more) ? itemsOf(m, split(m, command)) : [exact(command), ...itemsOf(m, more)], external, call);
    return instanceOf(m, external, "Process#", { call, by: external });
  },
  /** The text of `config` is split into options of the program. */
  "run-tesseract": (m, call, external) => {
    const options = itemsOf(m, split(m, given(m, call, 2, "config") ?? ""));
    start(m, [...["tesseract", "image", "output"].map(exact), ...options], external, call);
    return MISSING;
  },
  "git-command": (m, call, external) => {
    const command = lastName(external).replaceAll("_", "-");
    const name = command === "*" ? new Unknown([], "string") : command;
    return start(m, [exact("git"), exact(name), ...optionsOf(m, call), ...wordsOf(m, call)], external, call);
  },
  "named-program": (m, call, external) => {
    const program = external.made ? external.made.call.args[0] : lastName(external);
    return start(m, [exact(program), ...wordsOf(m, call), ...optionsOf(m, call)], external, call);
  },
  "feed-process": (m, call, external) => {
    const input = given(m, call, 0, "input");
    if (deepMarks(m, input).some(isInput) && !feed(m, input, external.made?.call, external))
      record(m, call, external, { effect: "process", data: everything });
    return MISSING;
  },
  "run-with-input": (m, call, external) => {
    const input = call.named?.get("input");
    if (deepMarks(m, input).some(isInput)) feed(m, input, call, external);
    return MISSING;
  },
  /** A program that the server names is taken to be installed. One that the caller names stays the caller's. */
  "find-program": (m, call) => {
    const name = toText(m, given(m, call, 0, "cmd"));
    return marksOf(m, name).some(isInput) ? m.choose(m.logic.atom(), name, null) : name;
  },
};
