// The reviewed code's regular expressions. They are run only where their worst case is small.
import { boundedRegex } from "../../model/patterns.ts";
import { asCond, testOpen } from "./compare.ts";
import type { Cond } from "./conditions.ts";
import type { Machine } from "./machine.ts";
import type { Value } from "./values.ts";

export function regexFor(m: Machine, source: string, flags: string, subject: string): RegExp | null {
  m.tick(1 + (subject.length >> 6));
  const regex = boundedRegex(source, flags, subject.length);
  if (regex) regex.lastIndex = 0;
  return regex;
}

export function matches(m: Machine, subject: Value, pattern: string, flags: string): Cond {
  return testOpen(m, subject, { kind: "matches", pattern, flags }, (constant) => {
    const regex = regexFor(m, pattern, flags, String(constant));
    return regex ? asCond(regex.test(String(constant))) : m.logic.atom();
  });
}
