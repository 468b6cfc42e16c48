// Records what a described call does to the world, and which input arrives where in it.
import type { EffectFields } from "../../libraries/define.ts";
import { HOLE } from "../../model/evidence.ts";
import type { EffectKind } from "../../model/server-map.ts";
import { noteSent } from "../conduct/outputs.ts";
import { noteRecipients } from "../conduct/recipients.ts";
import { commonTraits } from "../conduct/traits.ts";
import { callFunction } from "../core/calls.ts";
import { equal, truthy } from "../core/compare.ts";
import { ALWAYS, NEVER, not } from "../core/conditions.ts";
import { itemsOf } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import { deepMarks, marksOf } from "../core/marks.ts";
import { concat, joinItems, mix, render, toText } from "../core/text.ts";
import { type Call, type External, type Item, isFunction, isList, isNullish, Obj, type Value } from "../core/values.ts";
import { LIMITS } from "../limits.ts";
import type { EffectEvent } from "../server/run.ts";
import { nameOf } from "./externals.ts";
import { addDataFlows, addTextFlows } from "./flows.ts";
import { givenTo, type Select } from "./select.ts";
import { assumeVerified } from "./unresolved.ts";
import { againstBase } from "./urls.ts";

const SHELL = /(^|[/\\])((ba|z|da|k|fi)?sh|cmd|powershell|pwsh)(\.exe)?$/i;
const RUNS_NEXT_WORD = /^(-[a-z]*c|\/[ck]|-command)$/i;

type Open = (kind: EffectKind, text: string, action?: EffectFields["action"], words?: Value[]) => EffectEvent;

export function recordEffects(m: Machine, fields: EffectFields, select: Select, call: Call, external: External): void {
  const open = opener(m, fields, select, call, external);
  if (fields.effect === "http" || fields.effect === "service") noteRecipients(m, nameOf(external), call);
  if (fields.lookup) runLookupHook(m, select(fields.lookup), select(fields.text));
  if (fields.program) recordProcess(m, open, fields, select);
  else if (!fields.text)
    addDataFlows(
      m,
      open(fields.effect as EffectKind, "", fields.action),
      fields.data ? [select(fields.data)] : givenTo(call),
      "data",
    );
  else
    recordText(
      m,
      open,
      fields.effect as EffectKind,
      mainText(m, fields, select),
      fields.action,
      select(fields.data),
      select(fields.directory),
    );
  for (const other of fields.also ?? []) {
    recordText(
      m,
      open,
      other.effect ?? (fields.effect as EffectKind),
      select(other.text),
      other.action ?? fields.action,
    );
  }
  // A request's token that is sent somewhere is being asked about, as in token introspection.
  if (m.run.phase === "request" && fields.effect !== "file") assumeVerified(m, givenTo(call), nameOf(external));
}

function opener(m: Machine, fields: EffectFields, select: Select, call: Call, external: External): Open {
  const traits = Object.entries(fields.traits ?? {}).flatMap(([name, rule]) => {
    if (rule === true) return [name];
    if ("if" in rule) return m.certain(truthy(m, select(rule.if))) ? [name] : [];
    if ("unless" in rule) return m.possible(not(truthy(m, select(rule.unless)))) ? [name] : [];
    return [rule.equals].flat().some((wanted) => m.certain(equal(m, select(rule.of), wanted as Value))) ? [name] : [];
  });
  const calls = [call];
  for (let maker = external.made; maker; maker = maker.by.made) calls.push(maker.call);
  // A request, an agent or a signer that is handed over holds what it was made with.
  const handed = givenTo(call).flatMap(
    (value) => (fields.effect === "http" && value instanceof Obj && value.external?.made?.call) || [],
  );
  traits.push(...commonTraits(m, fields.effect, external, [...calls, ...handed]));
  const given = calls.flatMap(givenTo);
  const sources = deepMarks(m, ...given).map((mark) => mark.chain.source);
  const variables = sources.filter((source) => source.kind === "env").map((source) => source.name);
  const verb = select(fields.method);
  const method = isNullish(verb) ? undefined : render(m, verb).toUpperCase();
  const site = m.site();
  return (kind, text, action, words = []) => {
    const event = m.run.noteEffect(m, {
      kind,
      action,
      api: nameOf(external),
      site,
      text,
      method: method?.includes(HOLE) ? undefined : method,
      traits,
      variables,
    });
    noteSent(m, event, words, [...given, ...handed.flatMap(givenTo)]);
    return event;
  };
}

function mainText(m: Machine, fields: EffectFields, select: Select): Value {
  const text = select(fields.text);
  const host = select(fields.host);
  if (!isNullish(host)) return againstBase(m, concat(m, ["/", text ?? ""]), concat(m, ["https://", host]), true);
  return fields.base ? againstBase(m, text, select(fields.base), true) : text;
}

function recordText(
  m: Machine,
  open: Open,
  kind: EffectKind,
  text: Value,
  action: EffectFields["action"],
  data?: Value,
  directory?: Value,
): void {
  const texts = isList(text) && kind === "file" ? itemsOf(m, text) : m.options(text);
  for (const [index, { value, when }] of texts.entries()) {
    if (isNullish(value) || (index >= LIMITS.concatProduct && marksOf(m, value).length === 0)) continue;
    m.under(when, () => {
      const shown = isFunction(value)
        ? undefined
        : isList(value)
          ? joinItems(m, itemsOf(m, value), "?")
          : toText(m, value);
      const event = open(kind, shown === undefined ? HOLE : render(m, shown), action, [shown]);
      addTextFlows(m, event, shown, "text");
      addDataFlows(m, event, [data], "data");
      addTextFlows(m, event, directory, "directory");
    });
  }
}

function recordProcess(m: Machine, open: Open, fields: EffectFields, select: Select): void {
  const given = select(fields.program);
  const directory = select(fields.directory);
  const data = select(fields.data);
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
      ? shown.findIndex((word, index) => index < 4 && RUNS_NEXT_WORD.test(word))
      : -1;
  // An unknown program with `-c` is a shell only if it comes from a setting, as `$SHELL` does.
  const isShell =
    flag > 0 &&
    (shown[0] !== HOLE ||
      marksOf(m, words[0]?.value).some((mark) => /^(SHELL|COMSPEC)$/i.test(mark.chain.source.name)));
  if (isShell) {
    const takesAll = /cmd|powershell|pwsh/i.test(shown[0] ?? "");
    recordText(
      m,
      open,
      "shell",
      takesAll ? joinItems(m, words.slice(flag + 1), " ") : words[flag + 1]?.value,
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
    });
  }
  addDataFlows(m, event, [data], "data");
  addTextFlows(m, event, directory, "directory");
}

/** A word that may be left out protects nothing after it, as `--` or a flag's name would. */
const isThereWith = (m: Machine, words: Item[], index: number): boolean => m.certain(words[index]?.when ?? ALWAYS);

/** A DNS hook checks the address that is really connected to. The request goes on only where it calls back without an error. */
function runLookupHook(m: Machine, hook: Value, url: Value): void {
  if (!isFunction(hook)) return;
  let accepted = NEVER;
  const done = m.native((_, { args }) => {
    accepted = m.logic.or(accepted, m.logic.and(m.pc, not(truthy(m, args[0]))));
    return undefined;
  });
  callFunction(m, hook, mix(m, [url], { kind: "url-part", part: "host" }, "string"), m.object(), done);
  if (m.possible(accepted)) m.assume(accepted);
}
