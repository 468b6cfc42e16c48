// What all flag parsers have in common: a flag is its default until the user gives it.
import { ALWAYS, type Cond, NEVER, not } from "../core/conditions.ts";
import { get } from "../core/heap.ts";
import type { Machine } from "../core/machine.ts";
import type { Item, Obj, Value } from "../core/values.ts";
import { LIMITS } from "../limits.ts";
import { ARGUMENTS } from "../server/settings.ts";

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
  return args.length > 0
    ? m.list(wordsOf(m, (index) => !args[index]?.startsWith("-") && !isValueAt(args, index)))
    : m.list(commandLine(m));
}

export function positional(m: Machine, index: number, required: boolean): Value {
  if (required && m.settings.launch.args.length === 0) m.assume(m.settings.given(m, ARGUMENTS));
  return get(m, positionals(m), index);
}

const FULL_PATH = /^(~?\/|[a-z]:[\\/])/i;

/** The user's folders are one run of unknown paths: a check against any number of them is then judged as one. */
function wordsOf(m: Machine, keeps: (index: number) => boolean): Item[] {
  const { args } = m.settings.launch;
  const isPath = (index: number) => FULL_PATH.test(args[index] ?? "") && !isValueAt(args, index);
  return args.flatMap((word, index): Item[] => {
    if (!keeps(index) || (isPath(index) && isPath(index - 1))) return [];
    if (!isPath(index)) return [{ value: word, when: ALWAYS }];
    // The whole disk keeps its name, so that a check against it is not taken for a limit.
    const path = m.settings.value("flag", args.includes("/") ? "/" : "a path on the command line", "string");
    path.compare = () => NEVER;
    return [{ value: path, when: ALWAYS, many: isPath(index + 1) }];
  });
}

const isValueAt = (args: string[], index: number) => /^-[^=]*$/.test(args[index - 1] ?? "");

export function commandLine(m: Machine): Item[] {
  const { launch } = m.settings;
  if (launch.args.length > 0) return wordsOf(m, () => true);
  const word = m.settings.value("flag", "the command line", "string");
  // Each word that the code looks for is a setting of its own.
  word.compare = (text) =>
    text === "-" || text === "--" ? m.settings.given(m, "flags") : unlessTaken(m, text, m.settings.given(m, text));
  const when = m.settings.given(m, ARGUMENTS);
  return when === NEVER ? [] : [{ value: word, when, many: true }];
}

const takenIn = (m: Machine) => m.singleton(takenIn, () => new Map<string, Cond>());

/** Runs the round of a loop that stands for many, and more where it turns out to pick among flags. */
export function roundsForFlags(m: Machine, round: () => void): void {
  const before = takenIn(m).size;
  round();
  const rounds = Math.min(takenIn(m).size - before, LIMITS.flagsTogether);
  // The words may end after any round.
  const further = (left: number): void => {
    round();
    if (left > 1) m.maybe(() => further(left - 1));
  };
  if (rounds > 1) m.maybe(() => further(rounds - 1));
}

/** A loop meets each flag once. Otherwise the first of a chain of tests would take every round, and no two flags be read together. */
function unlessTaken(m: Machine, flag: string, given: Cond): Cond {
  if (m.unknownLoops === 0 || given === NEVER) return given;
  const taken = takenIn(m);
  const key = `${m.loopStartedAt} ${m.frame.time} ${m.at} ${flag}`;
  const before = taken.get(key) ?? NEVER;
  taken.set(key, m.logic.or(before, m.pc));
  return m.logic.and(given, not(before));
}
