// kong's commands. Its flags are filled in with those of the other libraries that go by struct tags.

import { callFunction } from "../../../engine/core/calls.ts";
import { ALWAYS } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { externalOf, hostOf, Unknown, type Value } from "../../../engine/core/values.ts";
import { signatureOf } from "../runtime/assertions.ts";
import type { Members } from "../runtime/foreign.ts";
import { hasMethod, memberOf } from "../runtime/methods.ts";
import { Struct } from "../runtime/structs.ts";
import { fieldsOf, pointee, type Type, tagValue } from "../types.ts";
import { chooseNamed } from "./commands.ts";
import { background, isContext } from "./contexts.ts";

const NESTING = 4;

export const words = (name: string, separator: string): string =>
  name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, separator);

/** Calls `use` with the command that is named and those above it, and with their names. */
function selected(m: Machine, line: Value[], names: string[], use: (line: Value[], names: string[]) => Value): Value {
  const children = (names.length < NESTING ? fieldsOf(hostOf(line[0], Struct)?.type ?? { kind: "any" }) : [])
    .filter(({ tag }) => tagValue(tag, "cmd") !== undefined)
    .map(({ name, tag }) => ({
      name: tagValue(tag, "name") ?? words(name, "-").toLowerCase(),
      value: get(m, line[0], name),
      when: ALWAYS,
      isUsual: tagValue(tag, "default") !== undefined,
    }));
  const enter = ({ name, value }: { name: string; value: Value }) =>
    selected(m, [value, ...line], [...names, name], use);
  const usual = children.find(({ isUsual }) => isUsual);
  return chooseNamed(m, children, enter, () => (usual ? enter(usual) : use(line, names)));
}

/** `Run` is given whichever of the bound values its parameters' types ask for. */
function argumentFor(m: Machine, declared: Type, bound: Value[], parser: Value): Value {
  const type = pointee(declared);
  if (type.kind === "foreign" && type.name === "Context")
    return type.module === "context" ? (bound.find((value) => isContext(m, value)) ?? background(m)) : parser;
  const isOfType = (value: Value) => {
    const own = hostOf(value, Struct)?.type;
    return type.kind === "named" && own?.kind === "named" && own.declared === type.declared;
  };
  return bound.find((value) => m.options(value).some((option) => isOfType(option.value))) ?? new Unknown();
}

export const boundBy = (options: Value[]): Value[] =>
  options.flatMap((option) => {
    const made = externalOf(option)?.made;
    return made && /^Bind(?:To)?$/.test(made.by.path) ? made.call.args : [];
  });

export const KONG_MEMBERS: Members = {
  "Context#.Command": (m, _, { self }) => selected(m, [get(m, self, "%target")], [], (__, names) => names.join(" ")),
  "Context#.Run": (m, args, { self }) =>
    selected(m, [get(m, self, "%target")], [], (line) => {
      const command = line.find((one) => hasMethod(one, "Run"));
      if (!command) return null;
      const run = memberOf(m, command, "Run");
      const bound = [...args, ...line, ...itemsOf(m, get(m, self, "%bound")).map(({ value }) => value)];
      return callFunction(
        m,
        run,
        ...(signatureOf(m, run)?.params ?? []).map((type) => argumentFor(m, type, bound, self)),
      );
    }),
};
