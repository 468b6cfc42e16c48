// The reviewed code's regular expressions. They are run only where their worst case is small.
import { boundedRegex, groupsOf } from "../../model/patterns.ts";
import { asCond, testOpen } from "./compare.ts";
import type { Cond } from "./conditions.ts";
import type { Machine } from "./machine.ts";
import { derive } from "./text.ts";
import type { Template, Unknown, Value } from "./values.ts";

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

export interface Capture {
  name: string | null;
  value: Value;
}

export const byName = (groups: Capture[]): Record<string, Value> =>
  Object.fromEntries(groups.flatMap(({ name, value }) => (name === null ? [] : [[name, value]])));

/** The whole match in a text that is not constant, then each group. Undefined where the pattern cannot be read. */
export function captures(m: Machine, text: Unknown | Template, source: string, flags: string): Capture[] | undefined {
  return groupsOf(source, flags)?.map(({ name, pattern }, index) => {
    const step = { kind: "part", pattern: `^(?:${pattern})$`, flags: flags.replace(/[^isuv]/g, "") } as const;
    return {
      name,
      value: derive(
        m,
        text,
        `group ${index} of ${source}`,
        index === 0 && /\(\?<?[=!]|\\[1-9]/.test(source) ? { kind: "part" } : step,
        "string",
      ),
    };
  });
}
