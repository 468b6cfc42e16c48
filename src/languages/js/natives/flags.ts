// The flag parsers that take a table of options.
import { callFunction, invokeMethod } from "../../../engine/core/calls.ts";
import { asValue, equal, isNullishCond } from "../../../engine/core/compare.ts";
import { NEVER } from "../../../engine/core/conditions.ts";
import { get, propertiesOf } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { joinItems, mix, toText } from "../../../engine/core/text.ts";
import {
  Host,
  isConstant,
  isList,
  isNullish,
  MISSING,
  type Native,
  type Obj,
  type Value,
} from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { callLater } from "../../../engine/library/callbacks.ts";
import { type Flag, flagValue, positionals } from "../../../engine/library/flags.ts";
import { itself } from "../../table.ts";

export const camelCase = (name: string) => name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());

/** Parsed flags where any name may be asked for. */
class AnyFlag extends Host {
  override get(m: Machine, _self: Obj, key: string): Value | typeof MISSING {
    return /^(then|toJSON|\W)/.test(key)
      ? undefined
      : flagValue(m, { name: key, aliases: [], type: undefined, fallback: undefined });
  }
}

export function parsedFlags(m: Machine, flags: Iterable<Flag>, open: boolean): Obj {
  const parsed = m.object();
  if (open) parsed.rest = m.object(undefined, new AnyFlag());
  for (const flag of flags) {
    const value = flagValue(m, flag);
    // A flag that is not given has no key, so it overrides nothing when the result is spread.
    if (value === undefined) continue;
    for (const name of [flag.name, ...flag.aliases]) parsed.slots.set(name, value).set(camelCase(name), value);
  }
  return parsed;
}

const textsIn = (m: Machine, value: Value): string[] =>
  (isConstant(value) ? [value] : propertiesOf(m, value).map((item) => item.value)).filter(
    (text) => typeof text === "string",
  );

/** A flag from the option object that most parsers take. */
export function flagFrom(m: Machine, name: string, options: Value): Flag {
  const read = (key: string) => get(m, options, key);
  const given = read("type") ?? options;
  const named = String(isConstant(given) ? given : (get(m, given, "name") ?? "")).toLowerCase();
  const type = (["boolean", "number", "string"] as const).find((kind) => named === kind || read(kind) === true);
  const isList = named === "array" || read("array") === true || read("multiple") === true;
  const required = [read("demandOption"), read("required"), read("isRequired")].includes(true);
  return {
    name,
    aliases: ["alias", "short", "shortFlag"].flatMap((key) => textsIn(m, read(key))),
    type: isList ? "list" : type,
    fallback: read("default"),
    required,
  };
}

export const flagsFrom = (m: Machine, table: Value): Flag[] =>
  propertiesOf(m, table).flatMap(({ key, value, when }) =>
    typeof key === "string" && when !== NEVER ? [flagFrom(m, key, value)] : [],
  );

/** `get("PORT").default(80).asInt()` */
class VariableReader extends Host {
  #value: Value;

  constructor(value: Value) {
    super();
    this.#value = value;
  }

  override method(name: string): Native | undefined {
    if (name === "default")
      return (m, { args: [fallback] }) => {
        const text = isList(fallback) ? joinItems(m, fallback.items, ",") : toText(m, fallback);
        return m.object(undefined, new VariableReader(m.choose(isNullishCond(m, this.#value), text, this.#value)));
      };
    if (!name.startsWith("as")) return /^(required|example|convertFromBase64)$/.test(name) ? itself : undefined;
    return (m) => m.each(this.#value, (text) => (isNullish(text) ? undefined : converted(m, text, name)));
  }
}

function converted(m: Machine, text: Value, accessor: string): Value {
  if (accessor.startsWith("asBool")) return asValue(m, m.logic.or(equal(m, text, "true"), equal(m, text, "1")));
  if (accessor === "asArray") return invokeMethod(m, text, "split", { self: text, args: [","] });
  if (/^as(Int|Float|Port)/.test(accessor)) return callFunction(m, m.language.global(m, "Number"), text);
  return /^as(String|Enum|UrlString|EmailString)$/.test(accessor) ? text : mix(m, [text]);
}

export const FLAG_NATIVES: Record<string, LibraryNative> = {
  "variable-reader": (m, { args: [name] }) =>
    typeof name === "string" ? m.object(undefined, new VariableReader(m.settings.variable(m, name))) : MISSING,
  "parse-args": (m, { args: [config] }) =>
    m.object({ values: parsedFlags(m, flagsFrom(m, get(m, config, "options")), false), positionals: positionals(m) }),
  minimist: (m, { args: [, options] }) => {
    const switches = textsIn(m, get(m, options, "boolean"));
    const defaults = propertiesOf(m, get(m, options, "default")).flatMap(({ key }) =>
      typeof key === "string" ? [key] : [],
    );
    const flags = [...new Set([...switches, ...defaults])].map(
      (name): Flag => ({
        name,
        aliases: [],
        type: switches.includes(name) ? "boolean" : undefined,
        fallback: get(m, get(m, options, "default"), name),
      }),
    );
    const parsed = parsedFlags(m, flags, true);
    parsed.slots.set("_", positionals(m));
    return parsed;
  },
  /** cleye: a subcommand's callback runs only if its name is given. */
  subcommand: (m, { args: [options, callback] }) => {
    const parsed = () =>
      m.object({ flags: parsedFlags(m, flagsFrom(m, get(m, options, "flags")), false), _: positionals(m) });
    m.under(m.settings.given(m, String(get(m, options, "name"))), () =>
      callLater(m, callback, { self: undefined, args: [parsed()] }),
    );
    return m.object();
  },
  /** meow and cleye: a table of flags, in whichever argument holds one. */
  "flag-table": (m, { args }) => {
    const table = args.map((value) => get(m, value, "flags")).find((flags) => flags !== undefined);
    const stop = m.native(() => void m.exit());
    return m.object({
      flags: parsedFlags(m, flagsFrom(m, table), table === undefined),
      input: positionals(m),
      _: positionals(m),
      showHelp: stop,
      showVersion: stop,
      unknownFlags: m.object(),
    });
  },
};
