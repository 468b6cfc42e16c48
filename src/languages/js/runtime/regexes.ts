import { asValue } from "../../../engine/core/compare.ts";
import type { Cond } from "../../../engine/core/conditions.ts";
import { get, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { byName, type Capture, captures, matches, regexFor } from "../../../engine/core/patterns.ts";
import { derive, mix, toText } from "../../../engine/core/text.ts";
import {
  filled,
  Host,
  hostOf,
  isConstant,
  MISSING,
  type Native,
  Obj,
  Template,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { fromJson } from "../../../engine/library/json.ts";
import { some, table } from "../../table.ts";

export class Regex extends Host {
  readonly source: string;
  readonly flags: string;

  constructor(source: string, flags: string) {
    super();
    this.source = source;
    this.flags = flags;
  }

  override get(_m: Machine, _self: Obj, key: string): Value | typeof MISSING {
    return key === "source" || key === "flags" ? this[key] : key === "global" ? this.flags.includes("g") : MISSING;
  }

  override method(name: string): Native | undefined {
    return METHODS.get(name);
  }

  /** The condition that it matches, wherever the last match ended. */
  test(m: Machine, subject: Value): Cond {
    return matches(m, toText(m, subject), this.source, this.flags.replace(/[gy]/g, ""));
  }
}

export const makeRegex = (m: Machine, source: string, flags: string): Obj =>
  m.object(undefined, new Regex(source, flags));

export const regexConstructor: Native = (m, { args: [pattern, flags] }) => {
  const source = hostOf(pattern, Regex)?.source ?? pattern;
  if (typeof source === "string" && isConstant(flags))
    return makeRegex(m, source, String(flags ?? hostOf(pattern, Regex)?.flags ?? ""));
  const unknown = filled();
  const test: Native = (_, { args }) =>
    mix(m, args, { kind: "unknown-call", name: "a computed regular expression" }, "boolean");
  const exec: Native = (_, { args }) => mix(m, args, { kind: "part" });
  return m.object({ test: m.native(test), exec: m.native(exec), source: unknown });
};

export function fromMatch(m: Machine, match: RegExpMatchArray | null): Value {
  if (!match) return null;
  const list = m.listOf(match);
  list.slots.set("index", match.index);
  list.slots.set("groups", fromJson(m, match.groups && { ...match.groups }));
  return list;
}

function withGroups(m: Machine, groups: Capture[]): Obj {
  const list = m.listOf(groups.map(({ value }) => value));
  list.slots.set("index", some("number"));
  list.slots.set("groups", m.object(byName(groups)));
  return list;
}

/** The result of matching a text that is not constant: null, or pieces of it. */
export function matchOpen(m: Machine, regex: Regex, text: Unknown | Template): Value {
  const groups = regex.flags.includes("g") ? undefined : captures(m, text, regex.source, regex.flags);
  const pieces = groups ? withGroups(m, groups) : derive(m, text, `match ${regex.source}`, { kind: "part" }, "list");
  return m.narrow(m.choose(regex.test(m, text), pieces, null));
}

const METHODS = table({
  test: (m, { self, args }) => asValue(m, (hostOf(self, Regex) as Regex).test(m, args[0])),
  exec: (m, { self, args }) =>
    m.each(toText(m, args[0]), (text) => {
      const regex = hostOf(self, Regex) as Regex;
      if (text instanceof Unknown || text instanceof Template) {
        // Each call of a global pattern goes further, so one result says nothing of the next.
        return regex.flags.includes("g") && m.unknownLoops > 0
          ? mix(m, [text], { kind: "part" })
          : matchOpen(m, regex, text);
      }
      const real = regexFor(m, regex.source, regex.flags, String(text));
      const from = get(m, self, "lastIndex") ?? 0;
      if (!real || typeof from !== "number") return new Unknown();
      real.lastIndex = from;
      const match = real.exec(String(text));
      if (real.global && self instanceof Obj) store(m, self, "lastIndex", real.lastIndex);
      return fromMatch(m, match);
    }),
});
