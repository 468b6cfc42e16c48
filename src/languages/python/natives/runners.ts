// Libraries that run a function of the program for it, or go through its values: pools, schedulers, progress bars.

import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { callWith } from "../../../engine/core/evaluate.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { type Call, type External, isFunction, isNullish, MISSING, type Value } from "../../../engine/core/values.ts";
import { callLater } from "../../../engine/library/callbacks.ts";
import { nothing, some } from "../../table.ts";
import { attribute, hasSpecial } from "../runtime/attributes.ts";
import { spreadKeywords } from "../runtime/functions.ts";
import { mapOver } from "../runtime/iteration.ts";
import { classOf } from "../runtime/kinds.ts";
import { given, lastName, type Natives } from "./support.ts";

const packed = (m: Machine, args: Value, keywords: Value): Call => ({
  ...callWith(undefined, itemsOf(m, args)),
  named: spreadKeywords(m, keywords),
});

/** The result of a pool's `…_async` methods. */
const pending = (m: Machine, name: string, result: Value): Value =>
  name.endsWith("_async") ? m.object({ get: m.native(() => result), wait: m.native(() => null) }) : result;

/** A subclass says what to run with its own `run`. */
function thread(m: Machine, call: Call, external: External): Value | typeof MISSING {
  const { self } = call;
  const isTimer = lastName(external) === "Timer";
  const own = classOf(self) && hasSpecial(m, self, "run") ? attribute(m, self, "run") : undefined;
  const target = own ?? given(m, call, 1, isTimer ? "function" : "target");
  if (target === undefined) return MISSING;
  const first = isTimer ? 2 : 3;
  const inner = () => packed(m, own ? undefined : given(m, call, first, "args"), given(m, call, first + 1, "kwargs"));
  const idle = m.native(nothing);
  const start = m.native(() => void callLater(m, target, inner()));
  const methods = { start, join: idle, cancel: idle, terminate: idle, is_alive: m.native(() => some("boolean")) };
  return m.object(Object.fromEntries(Object.entries(methods).filter(([name]) => !(own && hasSpecial(m, self, name)))));
}

export const RUNNER_NATIVES: Natives = {
  thread,
  "call-first-later": (m, { args: [fn, ...args], named }) => {
    if (m.run.phase === "handler") callLater(m, fn, { self: undefined, args, named });
    return MISSING;
  },
  "enter-event": (m, call) => {
    callLater(m, given(m, call, 2, "action"), packed(m, given(m, call, 3, "argument"), given(m, call, 4, "kwargs")));
    return MISSING;
  },
  "pool-map": (m, call, external) => {
    const [fn, name] = [given(m, call, 0, "func"), lastName(external)];
    const run = (value: Value) =>
      name.startsWith("star") ? invoke(m, fn, packed(m, value, undefined)) : callFunction(m, fn, value);
    return pending(m, name, mapOver(m, itemsOf(m, given(m, call, 1, "iterable")), run));
  },
  "pool-apply": (m, call, external) => {
    const inner = packed(m, given(m, call, 1, "args"), given(m, call, 2, "kwds"));
    return pending(m, lastName(external), invoke(m, given(m, call, 0, "func"), inner));
  },
  "add-job": (m, call) => {
    const fn = given(m, call, 0, "func");
    if (isFunction(fn)) callLater(m, fn, packed(m, given(m, call, 2, "args"), given(m, call, 3, "kwargs")));
    return MISSING;
  },
  "show-progress": (m, call) => {
    const values = given(m, call, 0, "iterable");
    return isNullish(values) ? MISSING : values;
  },
};
