// Library members that hand a value on in a way that a description cannot state.
import { callFunction } from "../../../engine/core/calls.ts";
import { truthy } from "../../../engine/core/compare.ts";
import { get, set } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import { mix, render } from "../../../engine/core/text.ts";
import { isFunction, isList, MISSING, Obj, type Value } from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { recordEffects } from "../../../engine/library/effects.ts";
import { instanceOf } from "../../../engine/library/externals.ts";
import { selecting } from "../../../engine/library/select.ts";
import { callUnresolved } from "../../../engine/library/unresolved.ts";
import { arg, maker, option, type Selector } from "../../../libraries/define.ts";
import { some } from "../../table.ts";

/** What is written to the standard input of a shell or an interpreter is run. */
const feeding =
  (inStart: (selector: Selector) => Selector, text: Selector): LibraryNative =>
  (m, call, external) => {
    const select = selecting(m, call, external);
    const program = render(m, select(inStart(arg(0))));
    const words = select(inStart(arg(1)));
    const bare =
      !isList(words) || itemsOf(m, words).every(({ value }) => typeof value === "string" && /^-[a-z]?$/.test(value));
    const effect = /(^|\/)((ba|z|da)?sh|pwsh|powershell)$/.test(program)
      ? "shell"
      : /(^|\/)(node|python[\d.]*|ruby|perl|php|osascript)$/.test(program)
        ? "code"
        : undefined;
    if (effect && bare && select(text) !== undefined) recordEffects(m, { effect, text }, select, call, external);
    return MISSING;
  };

export const PASSING_NATIVES: Record<string, LibraryNative> = {
  "feed-process": feeding(maker, arg(0)),
  "feed-input-option": feeding((selector) => selector, option("input")),
  /** An agent that refuses private addresses as each socket opens, unless it is told to allow them. */
  "filtering-agent": (m, call, external) => {
    const allowed = truthy(m, selecting(m, call, external)(option("allowPrivateIPAddress")));
    const options = m.object({ "%publicOnly": !m.certain(allowed) });
    return instanceOf(m, external, "Agent#", { call: { self: undefined, args: [options] }, by: external });
  },
  /** A worker's code is not followed. */
  "to-worker": (m, call) => {
    const args = call.constructing ? call.args.slice(1) : call.args;
    callUnresolved(m, some(), { self: undefined, args, name: "a worker thread" });
    return MISSING;
  },
  "with-execute": (m, { args: [options, execute] }) => Object.assign(m.object({ execute }), { rest: options }),
  /** `limit(task, ...arguments)` */
  "call-with-rest": (m, { args }) => {
    const index = args.findIndex(isFunction);
    return index === -1 ? MISSING : callFunction(m, args[index], ...args.slice(index + 1));
  },
  /** `set(object, "a.b", value)` */
  "set-at-path": (m, { args: [object, path, value] }) => {
    const keys: Value[] = typeof path === "string" ? path.split(".") : [mix(m, [path], undefined, "string")];
    let holder = object;
    for (const key of keys.slice(0, -1)) {
      if (!(get(m, holder, key) instanceof Obj)) set(m, holder, key, m.object());
      holder = get(m, holder, key);
    }
    set(m, holder, keys.at(-1), value);
    return object;
  },
};
