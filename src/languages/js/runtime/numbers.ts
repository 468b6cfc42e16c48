// Number, Math and the functions that parse and test numbers.
import { asCond, asValue, testOpen } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { derive, mix } from "../../../engine/core/text.ts";
import { isConstant, isOpen, type Native, type Obj } from "../../../engine/core/values.ts";
import { some, table } from "../../table.ts";
import { builtinClass } from "./prototypes.ts";

/** The host's own function where all is known, else a number that says nothing of the text it came from. */
export function numeric(real: (...args: never[]) => unknown, type: "number" | "boolean" = "number"): Native {
  const apply: Native = (m, { args }) => {
    const [first, ...others] = args;
    return m.each(first, (single) => {
      if (isConstant(single) && others.every(isConstant))
        return Reflect.apply(real, undefined, args.length > 0 ? [single, ...others] : []);
      // Parsing stops at the first character that is no digit, so a test of its result says nothing of the rest.
      const read =
        isOpen(single) && real.name.startsWith("parse")
          ? derive(m, single, "digits", { kind: "part" }, "string")
          : single;
      return isOpen(read) && others.every(isConstant)
        ? derive(m, read, `${real.name} ${others}`, { kind: "inert" }, type)
        : mix(m, args, { kind: "inert" }, type);
    });
  };
  return apply;
}

export const numberTest =
  (real: (value: never) => boolean, holdsOfNumbers: boolean): Native =>
  (m, { args }) => {
    const isNumber = testOpen(m, args[0], { kind: "is-number" }, (value) =>
      asCond(real(value as never) === holdsOfNumbers),
    );
    return asValue(m, holdsOfNumbers ? isNumber : not(isNumber));
  };

export function math(m: Machine): Obj {
  const object = m.object({ PI: Math.PI, E: Math.E, random: m.native(() => some("number")) });
  for (const name of Object.getOwnPropertyNames(Math)) {
    const real: unknown = Reflect.get(Math, name);
    if (typeof real === "function" && name !== "random")
      object.slots.set(name, m.native(numeric(real as () => number)));
  }
  return object;
}

export function numberClass(m: Machine): Obj {
  const statics = table({
    parseInt: numeric(Number.parseInt),
    parseFloat: numeric(Number.parseFloat),
    isNaN: numberTest(Number.isNaN, false),
    isInteger: numberTest(Number.isInteger, true),
    isSafeInteger: numberTest(Number.isSafeInteger, true),
    isFinite: numberTest(Number.isFinite, true),
  });
  const type = builtinClass(numeric(Number), statics)(m, "Number");
  for (const name of [
    "MAX_SAFE_INTEGER",
    "MIN_SAFE_INTEGER",
    "MAX_VALUE",
    "POSITIVE_INFINITY",
    "NEGATIVE_INFINITY",
    "EPSILON",
  ] as const)
    type.slots.set(name, Number[name]);
  return type;
}
