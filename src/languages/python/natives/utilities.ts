// Small members of many libraries, each a line or two.
import { invoke } from "../../../engine/core/calls.ts";
import { asValue, equal, testOpen } from "../../../engine/core/compare.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { concat, mix, toText } from "../../../engine/core/text.ts";
import { type Call, closureOf, MISSING, type Value } from "../../../engine/core/values.ts";
import { platformOf } from "../../../engine/library/host.ts";
import { keyword, selecting } from "../../../engine/library/select.ts";
import { firstArgument, some } from "../../table.ts";
import { callMethod } from "../runtime/attributes.ts";
import { asWritten, isCallers, memberOf, type Natives, raiseUnless } from "./support.ts";

const SYSTEMS: Record<string, string> = { linux: "Linux", darwin: "Darwin", win32: "Windows" };

function substitute(m: Machine, template: Value, call: Call): Value {
  if (typeof template !== "string")
    return mix(m, [template, ...call.args, ...(call.named?.values() ?? [])], undefined, "string");
  const pieces = template.split(/\$\{?([A-Za-z_]\w*)\}?/);
  const filling = (name: string) => keyword(m, call, name) ?? get(m, call.args[0], name) ?? `$${name}`;
  return concat(
    m,
    pieces.map((piece, index) => (index % 2 === 1 ? filling(piece) : piece)),
  );
}

const globAsPattern = (glob: string) =>
  `^${glob
    .replace(/[.+^${}()|\\]/g, "\\$&")
    .replaceAll("*", "[^]*")
    .replaceAll("?", "[^]")
    .replaceAll("[!", "[^")}$`;

export const UTILITY_NATIVES: Natives = {
  /** A decorator, written with or without options, that leaves what the function does as it is. */
  "keep-function": (m, { args: [first] }) => (closureOf(first) ? first : m.native(firstArgument)),
  "as-written": asWritten,
  "add-to-list": (m, { args: [list, value] }) => {
    callMethod(m, list, "append", [value]);
    return MISSING;
  },
  "call-first": (m, { args: [callee, ...args], named }) => invoke(m, callee, { self: undefined, args, named }),
  "same-text": (m, { args }) => asValue(m, equal(m, args[0], args[1])),
  "platform-name": (m) => m.each(platformOf(m), (name) => SYSTEMS[String(name)]),
  "parse-or-raise": (m, call, external) => {
    const { value, matches: pattern = "" } = memberOf(external).tests ?? {};
    const text = selecting(m, call, external)(value);
    if (isCallers(m, text)) raiseUnless(m, matches(m, text, pattern, ""), "ValueError");
    return Object.assign(some(), { external: { ...external, path: `${external.path}()`, members: undefined } });
  },
  "matches-glob": (m, { args: [name, glob] }) =>
    asValue(
      m,
      typeof glob === "string"
        ? matches(m, toText(m, name), globAsPattern(glob), "")
        : testOpen(m, toText(m, name), { kind: "unrecognised", name: "fnmatch" }, () => m.logic.atom()),
    ),
  "string-template": (m, { args: [template] }) => {
    const fill = m.native((_, call) => substitute(m, template, call));
    return m.object({ template, substitute: fill, safe_substitute: fill });
  },
  /** A key of a config file is its fallback until a file says otherwise. */
  configured: (m, call) =>
    call.named?.has("fallback")
      ? m.narrow(m.settings.optional(m, "the file of settings", () => some(), call.named.get("fallback")))
      : some(),
};
