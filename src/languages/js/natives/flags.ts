// What all flag parsers have in common: a flag is its default until the user gives it.
import { NEVER } from "../../../engine/core/conditions.ts";
import { get, propertiesOf } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { Host, isConstant, type MISSING, type Obj, type Value } from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { callLater } from "../../../engine/library/callbacks.ts";
import { ARGUMENTS } from "../../../engine/server/settings.ts";
import { commandLine } from "../runtime/process.ts";

export interface Flag {
  /** Without dashes. */
  name: string;
  aliases: string[];
  type: "string" | "boolean" | "number" | "list" | undefined;
  fallback: Value;
  /** The variable that stands in where the flag is not given. */
  env?: string;
  required?: boolean;
  /** Giving it turns the value off, as `--no-cache` does. */
  negated?: boolean;
}

export const camelCase = (name: string) => name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
const kebabCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const spelled = (name: string) => (name.length === 1 ? `-${name}` : `--${kebabCase(name)}`);

function fromLaunchLine(m: Machine, { name, aliases, type, negated }: Flag): Value {
  const words = m.settings.launch.args;
  const spellings = [name, ...aliases].flatMap((one) => [spelled(negated ? `no-${one}` : one), `--${one}`]);
  const index = words.findLastIndex((word) => spellings.includes(word.split("=")[0] ?? ""));
  if (index === -1) return undefined;
  const [word = "", next] = words.slice(index);
  const text = word.includes("=")
    ? word.slice(word.indexOf("=") + 1)
    : type === "boolean" || next?.startsWith("-")
      ? undefined
      : next;
  if (text === undefined || type === "boolean") return !negated && text !== "false";
  return type === "number" ? Number(text) : type === "list" ? m.listOf([text]) : text;
}

export function flagValue(m: Machine, flag: Flag): Value {
  const launched = fromLaunchLine(m, flag);
  if (launched !== undefined) return launched;
  const setting = spelled(flag.negated ? `no-${flag.name}` : flag.name);
  const fromEnv = flag.env === undefined ? undefined : m.settings.variable(m, flag.env);
  if (flag.required && flag.fallback === undefined && fromEnv === undefined) m.assume(m.settings.given(m, setting));
  // A switch that is on by default is given to turn it off.
  const given = () =>
    flag.type === "boolean" ? !flag.negated && flag.fallback !== true : m.settings.value("flag", setting, flag.type);
  return m.narrow(
    m.settings.optional(
      m,
      setting,
      given,
      m.each(fromEnv, (value) => value ?? flag.fallback),
    ),
  );
}

/** The words that are not flags. */
export function positionals(m: Machine): Obj {
  const { args } = m.settings.launch;
  const isValue = (index: number) => args[index - 1]?.startsWith("-") && !args[index - 1]?.includes("=");
  return args.length > 0
    ? m.listOf(args.filter((word, index) => !word.startsWith("-") && !isValue(index)))
    : m.list(commandLine(m));
}

export function positional(m: Machine, index: number, required: boolean): Value {
  if (required && m.settings.launch.args.length === 0) m.assume(m.settings.given(m, ARGUMENTS));
  return get(m, positionals(m), index);
}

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

export const FLAG_NATIVES: Record<string, LibraryNative> = {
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
