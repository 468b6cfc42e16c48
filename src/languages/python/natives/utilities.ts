// Small members of many libraries, each a line or two.
import { invoke } from "../../../engine/core/calls.ts";
import { asValue, equal, testOpen } from "../../../engine/core/compare.ts";
import { get, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { concat, mix, toText } from "../../../engine/core/text.ts";
import { type Call, closureOf, type External, MISSING, Obj, type Value } from "../../../engine/core/values.ts";
import { platformOf } from "../../../engine/library/host.ts";
import { keyword, selecting } from "../../../engine/library/select.ts";
import { arg } from "../../../libraries/define.ts";
import { firstArgument, some } from "../../table.ts";
import { callMethod } from "../runtime/attributes.ts";
import { asWritten, given, isCallers, lastName, memberOf, type Natives, raiseUnless, record } from "./support.ts";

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

const resultOf = (call: Call, by: External): External => ({
  ...by,
  path: `${by.path}()`,
  made: { call, by },
  members: undefined,
});

const SETTINGS = "%settings";

/** Any value of a config parser, with the marks of the texts that it was fed. */
function keptSettings(m: Machine, { self }: Call): Value {
  const fed = self instanceof Obj && self.slots.has(SETTINGS) ? [get(m, self, SETTINGS)] : [];
  return Object.assign(some(), { marks: mix(m, fed).marks });
}

export const UTILITY_NATIVES: Natives = {
  /** A decorator, written with or without options, that leaves what the function does as it is. */
  "keep-function": (m, { args: [first] }) => (closureOf(first) ? first : m.native(firstArgument)),
  /** A model is code where the program trusts the code that comes with it. */
  "load-model": (m, call, external) => {
    const name = call.named?.get("model") ?? call.args[0] ?? call.named?.get("pretrained_model_name_or_path");
    if (call.named?.get("trust_remote_code") === true && isCallers(m, name))
      record(m, { ...call, args: [name] }, external, { effect: "code", text: arg(0) });
    return MISSING;
  },
  /** The effect is no news while the program alone picks the first argument: its log, its own key file. */
  "if-callers": (m, call, external) =>
    isCallers(m, call.args[0]) ? MISSING : Object.assign(some(), { external: resultOf(call, external) }),
  /** The claims of a caller's token are the caller's own, unless a key vouches for them. */
  "decode-token": (m, call) => {
    const isChecked = given(m, call, 1, "key") !== undefined;
    return m.run.phase === "handler" && !isChecked ? mix(m, [call.args[0]], { kind: "decode" }) : MISSING;
  },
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
  configured: (m, call, external) => {
    const kept = lastName(external) === "get" ? keptSettings(m, call) : some();
    return call.named?.has("fallback") && !isCallers(m, kept)
      ? m.narrow(m.settings.optional(m, "the file of settings", () => some(), call.named.get("fallback")))
      : kept;
  },
  "keep-settings": (m, call) => {
    if (call.self instanceof Obj) store(m, call.self, SETTINGS, mix(m, [keptSettings(m, call), call.args.at(-1)]));
    return null;
  },
  "kept-section": keptSettings,
};
