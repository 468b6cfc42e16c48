// What argparse, click and typer have in common: commands with parameters, of which the settings pick one.
import { callFunction } from "../../../engine/core/calls.ts";
import { ALWAYS, type Cond, not } from "../../../engine/core/conditions.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { externalOf, Host, hostOf, isFunction, isNullish, type Value } from "../../../engine/core/values.ts";
import { type Flag, flagValue, positional, positionals } from "../../../engine/library/flags.ts";
import { Class } from "../runtime/kinds.ts";
import { newPath } from "./pathlib.ts";

export interface Parameter {
  /** The name of the variable that takes it. */
  key: string;
  /** As written, with their dashes. None for a positional one. */
  spellings: string[];
  /** `switch` takes no value; `many` takes any number. */
  kind: "value" | "switch" | "many";
  fallback: Value;
  /** What a switch stands for when it is given. */
  whenGiven?: Value;
  required: boolean;
  env?: string;
  /** Makes the value out of its text: `int`, `Path`. */
  type?: Value;
}

export abstract class Command extends Host {
  name = "";
  readonly parameters: Parameter[] = [];
  readonly subcommands: Command[] = [];
}

export const keyOf = (spelling: string): string => spelling.replace(/^-+/, "").replaceAll("-", "_");

/** The long spelling, where there is one. */
export const mainSpelling = (spellings: string[]): string =>
  spellings.find((text) => text.startsWith("--")) ?? spellings[0] ?? "";

export function converted(m: Machine, value: Value, type: Value): Value {
  return m.each(value, (single) => {
    if (isNullish(single) || typeof single === "boolean" || typeof single === "number") return single ?? null;
    if (externalOf(type)?.module === "pathlib") return hostOf(single, Host) ? single : newPath(m, single);
    const isConversion = isFunction(type) && (hostOf(type, Class)?.name ?? "") !== "bool";
    return isConversion && !hostOf(single, Host) ? callFunction(m, type, single) : single;
  });
}

export function valueOfParameter(m: Machine, parameter: Parameter, position: number): Value {
  const { spellings, kind, fallback, required, env, type } = parameter;
  if (spellings.length === 0) {
    if (kind === "many") return m.list((positionals(m).items ?? []).slice(position));
    return converted(
      m,
      m.each(positional(m, position, required), (word) => word ?? fallback),
      type,
    );
  }
  const [name = "", ...aliases] = [mainSpelling(spellings), ...spellings].map((text) => text.replace(/^-+/, ""));
  const flag: Flag = {
    name,
    aliases,
    type: "string",
    fallback: fallback ?? (required ? undefined : null),
    env,
    required,
  };
  if (kind === "value") return converted(m, flagValue(m, flag), type);
  if (kind === "many") return flagValue(m, { ...flag, type: "list" });
  const given = flagValue(m, { ...flag, type: "boolean", fallback: false });
  return m.each(given, (on) => (on === false ? (fallback ?? null) : (parameter.whenGiven ?? true)));
}

/** `skipped` words of the command line named the subcommands above. */
export function valuesOf(m: Machine, { parameters }: Command, skipped: number): [string, Value, Parameter][] {
  let position = m.settings.launch.args.length > 0 ? skipped : 0;
  return parameters.map((parameter) => [
    parameter.key,
    valueOfParameter(m, parameter, parameter.spellings.length === 0 ? position++ : 0),
    parameter,
  ]);
}

/** For each subcommand the condition that it is the one asked for, and the condition that none is. */
export function choicesOf<Kind extends Command>(m: Machine, subcommands: Kind[]): [[Kind, Cond][], Cond] {
  let none = ALWAYS;
  const choices = subcommands.map((command): [Kind, Cond] => {
    const chosen = m.logic.and(none, m.settings.given(m, command.name));
    none = m.logic.and(none, not(chosen));
    return [command, chosen];
  });
  return [choices, none];
}
