// Libraries that run a function of the program for it, or go through its values: pools, schedulers, progress bars.
import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { callWith } from "../../../engine/core/evaluate.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { type Call, isFunction, isNullish, MISSING, type Value } from "../../../engine/core/values.ts";
import { callLater } from "../../../engine/library/callbacks.ts";
import { spreadKeywords } from "../runtime/functions.ts";
import { mapOver } from "../runtime/iteration.ts";
import { given, lastName, type Natives } from "./support.ts";

const packed = (m: Machine, args: Value, keywords: Value): Call => ({
  ...callWith(undefined, itemsOf(m, args)),
  named: spreadKeywords(m, keywords),
});

/** The result of a pool's `…_async` methods. */
const pending = (m: Machine, name: string, result: Value): Value =>
  name.endsWith("_async") ? m.object({ get: m.native(() => result), wait: m.native(() => null) }) : result;

export const RUNNER_NATIVES: Natives = {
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
