// The server's settings: environment variables, flags, and facts about the machine that it finds at start-up.
import type { Site } from "../../ir/source-file.ts";
import type { Launch } from "../../model/package.ts";
import { ALWAYS, type Cond, NEVER, not } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import { markOf, Source } from "../core/marks.ts";
import { filled, type Unknown, type Value, type ValueType } from "../core/values.ts";
import { LIMITS } from "../limits.ts";

/** Set on every machine, to something. */
const AMBIENT = /^(HOME|PATH|USER|LOGNAME|PWD|SHELL|LANG)$/;
const FILE_SETTING = /^the file |config|settings/i;
/** A variable or a flag is a smaller step from the defaults than a whole file. */
const costOf = (settings: string[], usual: ReadonlySet<string>) =>
  settings.reduce((sum, name) => sum + (usual.has(name) ? 0.5 : FILE_SETTING.test(name) ? 4 : 1), 0);
export const isWord = (name: string) =>
  /^[a-z][\w:-]*$/.test(name) && name !== ARGUMENTS && name !== "flags" && name !== "macOS";
/** The setting that stands for any words on the command line. */
export const ARGUMENTS = "arguments";

/** That there are words on the command line goes without saying, once one is named. */
export const telling = (settings: string[]): string[] =>
  settings.length > 1 ? settings.filter((name) => name !== ARGUMENTS) : settings;

export class Settings {
  /** `defaults`: all that is not supplied is unset. `unknown`: each setting may be there or not. */
  readonly mode: "defaults" | "unknown";
  /** In the `unknown` mode: no config file is given, since one that may say anything was too much to follow. */
  withoutFiles = false;
  /** In the `defaults` mode: set while each field that turns on a read-only mode is on, and given their names. */
  modesTurnedOn: Set<string> | undefined = undefined;
  /** The budget of a start-up with these settings: for loading modules, and again for the callbacks after that. */
  steps: number = LIMITS.startupSteps;
  readonly launch: Launch;
  /** What start-up was found to demand. These are set, to values that are not known. */
  readonly supplied: ReadonlySet<string>;
  /** In the `unknown` mode: what the start-up under the defaults was given. Of two ways to sign in, that is the nearer. */
  usual: ReadonlySet<string> = new Set();
  readonly variables = new Map<string, Site>();
  readonly atoms = new Map<string, Cond>();
  /** The optional settings that the code has asked for. If there are none, it can only run one way. */
  readonly asked = new Set<string>();
  readonly #values = new Map<string, Value>();

  constructor(mode: Settings["mode"], launch: Launch, supplied: ReadonlySet<string> = new Set()) {
    this.mode = mode;
    this.launch = launch;
    this.supplied = supplied;
  }

  /** The condition that the user has given this setting. */
  given(m: Machine, name: string): Cond {
    if (this.supplied.has(name) || this.launch.args.includes(name) || this.launch.withheld?.includes(name))
      return ALWAYS;
    this.asked.add(name);
    m.run.asked.add(name);
    if (this.mode === "defaults" || (this.withoutFiles && FILE_SETTING.test(name))) return NEVER;
    if (isWord(name) && [...this.supplied].some(isWord)) return NEVER;
    return this.atomFor(m, name);
  }

  atomFor(m: Machine, name: string): Cond {
    const atom = this.atoms.get(name) ?? m.logic.atom({ setting: name });
    this.atoms.set(name, atom);
    return atom;
  }

  asksForFile(): boolean {
    return [...this.atoms.keys()].some((name) => FILE_SETTING.test(name));
  }

  variable(m: Machine, name: string): Value {
    if (!this.variables.has(name)) this.variables.set(name, m.site());
    if (Object.hasOwn(this.launch.env, name)) return this.launch.env[name];
    const value = () => this.value("env", name, "string");
    return AMBIENT.test(name) ? value() : m.narrow(this.optional(m, name, value, undefined));
  }

  /** `value` if the user gives the setting, else `fallback`. */
  optional(m: Machine, name: string, value: () => Value, fallback: Value): Value {
    const given = this.given(m, name);
    return given === NEVER ? fallback : m.choose(given, value(), fallback);
  }

  /** What the user gave for a setting. */
  value(kind: "env" | "flag", name: string, type?: ValueType): Unknown {
    const key = `${kind} ${name}`;
    if (!this.#values.has(key)) this.#values.set(key, filled([markOf(new Source(kind, name))], type));
    return this.#values.get(key) as Unknown;
  }

  /** The fewest settings under which `cond` can hold, and the condition that exactly those are given. */
  nearestDefault(m: Machine, cond: Cond): { settings: string[]; only: Cond } {
    if (this.atoms.size === 0) return { settings: [], only: ALWAYS };
    const best = new Map<Cond, string[] | null>([
      [ALWAYS, []],
      [NEVER, null],
    ]);
    const cheapest = (node: Cond): string[] | null => {
      if (best.has(node)) return best.get(node) ?? null;
      const { meaning, ifFalse, ifTrue } = m.logic.split(node);
      const without = cheapest(ifFalse);
      const rest = without?.length === 0 ? null : cheapest(ifTrue);
      const withIt = rest && meaning?.setting ? [...rest, meaning.setting] : rest;
      const found =
        without && (!withIt || costOf(without, this.usual) <= costOf(withIt, this.usual)) ? without : withIt;
      best.set(node, found);
      return found;
    };
    const settings = cheapest(cond) ?? [];
    let only = ALWAYS;
    for (const [name, atom] of this.atoms) only = m.logic.and(only, settings.includes(name) ? atom : not(atom));
    return { settings, only };
  }
}
