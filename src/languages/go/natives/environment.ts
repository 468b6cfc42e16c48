// The environment variables of `os`.
import { EACH_VARIABLE } from "../../../engine/conduct/contents.ts";
import { asValue, isNullishCond } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import { get, set } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { concat, mix } from "../../../engine/core/text.ts";
import { Host, Unknown, type Value } from "../../../engine/core/values.ts";
import { lose } from "../runtime/buffers.ts";
import { tuple } from "../runtime/errors.ts";
import type { Members } from "../runtime/foreign.ts";

const FAMILY = 24;

/** Some servers let a variable override each of hundreds of texts. The first few of such a family stand for the rest. */
export function namedVariable(m: Machine, name: string): Value {
  const families = m.singleton(namedVariable, () => new Map<string, Set<string>>());
  const start = /^(?:[^_]+_){3}/.exec(name)?.[0] ?? name;
  const family = families.get(start) ?? new Set();
  if (family.size < FAMILY) families.set(start, family.add(name));
  const isGiven = Object.hasOwn(m.settings.launch.env, name) || m.settings.supplied.has(name);
  return family.has(name) || isGiven ? m.settings.variable(m, name) : undefined;
}

const variable = (m: Machine, name: Value): Value =>
  m.each(name, (one) =>
    typeof one === "string"
      ? m.each(get(m, written(m), one), (own) => own ?? namedVariable(m, one))
      : anyVariable(m, one),
  );

const anyVariable = (m: Machine, name: Value) =>
  m.run.phase === "handler"
    ? new Unknown([...m.settings.value("env", "(any)").marks], "string")
    : m.settings.optional(m, "(any)", () => mix(m, [name], undefined, "string"), undefined);

const orEmpty = (m: Machine, value: Value) => m.each(value, (one) => one ?? "");

class Environment extends Host {
  override readonly isEnvironment = true;
}

/** What the program itself has set. */
const written = (m: Machine) => m.singleton(written, () => m.loading(() => m.object()));

export const ENVIRONMENT_MEMBERS: Members = {
  Setenv: (m, [name, value]) => {
    m.each(name, (one) =>
      typeof one === "string"
        ? void set(m, written(m), one, value)
        : void lose(m, "os.Setenv with a name that is not known", one, value),
    );
    return null;
  },
  Getenv: (m, [name]) => orEmpty(m, variable(m, name)),
  LookupEnv: (m, [name]) => {
    const value = variable(m, name);
    return tuple(m, orEmpty(m, value), asValue(m, not(isNullishCond(m, value))));
  },
  ExpandEnv: (m, [text]) =>
    typeof text === "string"
      ? concat(
          m,
          text.split(/\$\{?(\w+)\}?/).map((part, at) => (at % 2 ? orEmpty(m, variable(m, part)) : part)),
        )
      : text,
  Environ: (m) => {
    const entry = new Unknown(m.settings.value("env", "(any)").marks, "string");
    entry.by = EACH_VARIABLE;
    const isGiven = m.run.phase === "handler" || m.settings.mode === "unknown";
    return Object.assign(m.list(isGiven ? [{ value: entry, when: m.logic.atom(), many: true }] : []), {
      host: new Environment(),
    });
  },
};
