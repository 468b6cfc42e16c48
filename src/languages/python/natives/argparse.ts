import { NEVER } from "../../../engine/core/conditions.ts";
import { anyOfValues, get, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks, isInput } from "../../../engine/core/marks.ts";
import { mix } from "../../../engine/core/text.ts";
import { type Call, hostOf, type Native, type Obj, type Value } from "../../../engine/core/values.ts";
import { positionals } from "../../../engine/library/flags.ts";
import { itself, some, table } from "../../table.ts";
import { keywordsOf } from "../runtime/functions.ts";
import { Command, choicesOf, converted, keyOf, mainSpelling, type Parameter, valuesOf } from "./commands.ts";
import { given, type Natives, runOf } from "./support.ts";

class Parser extends Command {
  declare readonly subcommands: Parser[];
  readonly defaults = new Map<string, Value>();
  /** The variable that takes the subcommand's name, and whether there has to be one. */
  choice: { key: Value; required: boolean } | undefined;

  override method(name: string): Native | undefined {
    const method = METHODS.get(name);
    return method && ((m, call) => method(m, this, call));
  }
}

function parameterFrom({ args, named }: Call): Parameter {
  const option = (name: string) => named?.get(name);
  const names = args.filter((name) => typeof name === "string");
  const spellings = names.filter((name) => name.startsWith("-"));
  const [action, count] = [String(option("action") ?? "store"), option("nargs")];
  const isSwitch = /^(store_(true|false|const|either)|count|version|help)$/.test(action);
  const implied = { store_true: false, store_false: true }[action];
  const dest = option("dest");
  return {
    key: typeof dest === "string" ? dest : keyOf(mainSpelling(names)),
    spellings,
    kind: isSwitch ? "switch" : count === "*" || count === "+" || action === "append" ? "many" : "value",
    fallback: named?.has("default") ? option("default") : implied,
    whenGiven:
      action === "store_const"
        ? option("const")
        : action === "count"
          ? 1
          : action === "store_either"
            ? option("default") !== true
            : action !== "store_false",
    required: spellings.length > 0 ? option("required") === true : count !== "?" && count !== "*",
    type: option("type"),
  };
}

function fill(m: Machine, parser: Parser, namespace: Obj, depth: number): void {
  const seen = new Set<string>();
  for (const [key, value, { kind, whenGiven }] of valuesOf(m, parser, depth)) {
    // Two switches may share one variable, as `--cache` and `--no-cache` do.
    const earlier = seen.has(key) && kind === "switch" ? get(m, namespace, key) : undefined;
    const merged = earlier === undefined ? value : m.each(value, (one) => (one === whenGiven ? one : earlier));
    store(
      m,
      namespace,
      key,
      m.each(merged, (one) => one ?? parser.defaults.get(key) ?? null),
    );
    seen.add(key);
  }
  for (const [key, value] of parser.defaults) if (!seen.has(key)) store(m, namespace, key, value);
  if (!parser.choice) return;
  const { key, required } = parser.choice;
  const [choices, none] = choicesOf(m, parser.subcommands);
  if (typeof key === "string") store(m, namespace, key, null);
  if (required && none !== NEVER) m.under(none, () => m.exit());
  for (const [subcommand, chosen] of choices) {
    m.under(chosen, () => {
      if (typeof key === "string") store(m, namespace, key, subcommand.name);
      fill(m, subcommand, namespace, depth + 1);
    });
  }
}

/** Words from a caller may give any parameter any value. */
function fillFrom(m: Machine, parser: Parser, namespace: Obj, words: Value): void {
  const word = () => mix(m, [words], { kind: "part" }, "string");
  for (const { key, kind, type } of parser.parameters) {
    const value = kind === "switch" ? some("boolean") : converted(m, word(), type);
    store(m, namespace, key, kind === "many" ? runOf(m, value) : value);
  }
  for (const [key, value] of parser.defaults)
    store(m, namespace, key, namespace.slots.has(key) ? anyOfValues(m, [get(m, namespace, key), value]) : value);
  if (typeof parser.choice?.key === "string") store(m, namespace, parser.choice.key, word());
  for (const subcommand of parser.subcommands) fillFrom(m, subcommand, namespace, words);
}

function parse(m: Machine, parser: Parser, call: Call): Obj {
  const namespace = m.object();
  const words = given(m, call, 0, "args");
  if (deepMarks(m, words).some(isInput)) fillFrom(m, parser, namespace, words);
  else fill(m, parser, namespace, 0);
  return namespace;
}

function newParser(m: Machine, { named }: Call): Obj {
  const parser = new Parser();
  for (const { value } of (named?.get("parents") as Obj | undefined)?.items ?? [])
    parser.parameters.push(...(hostOf(value, Parser)?.parameters ?? []));
  return m.object(undefined, parser);
}

const METHODS = table<(m: Machine, parser: Parser, call: Call) => Value>({
  add_argument: (m, parser, call) => {
    parser.parameters.push(parameterFrom(call));
    return m.object();
  },
  "add_argument_group|add_mutually_exclusive_group": (m, _, call) => itself(m, call),
  add_subparsers: (_, parser, { self, named }) => {
    parser.choice = { key: named?.get("dest"), required: named?.get("required") === true };
    return self;
  },
  add_parser: (m, parser, call) => {
    const handle = newParser(m, call);
    parser.subcommands.push(
      Object.assign(handle.host as Parser, { name: String(call.args[0] ?? call.named?.get("name")) }),
    );
    return handle;
  },
  set_defaults: (_, parser, { named }) => {
    for (const [key, value] of named ?? []) parser.defaults.set(key, value);
    return null;
  },
  get_default: (_, parser, { args }) => parser.parameters.find(({ key }) => key === args[0])?.fallback ?? null,
  "parse_args|parse_intermixed_args": parse,
  parse_known_args: (m, parser, call) => m.listOf([parse(m, parser, call), positionals(m)]),
  "error|exit": (m) => void m.exit(),
  "print_help|print_usage|format_help|format_usage": () => some("string"),
});

export const ARGPARSE_NATIVES: Natives = { "argument-parser": newParser, namespace: (m, call) => keywordsOf(m, call) };
