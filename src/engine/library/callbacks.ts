// Functions that the reviewed code hands to a library, to be called later or not at all.
import { invoke } from "../core/calls.ts";
import { catching } from "../core/execute.ts";
import type { Frame, Machine } from "../core/machine.ts";
import { type Call, closureOf, isFunction, type Value } from "../core/values.ts";
import { givenTo } from "./select.ts";

/** At start-up, what happens only on the way out or after a fault says nothing about the running server. */
const ENDINGS = /^(SIG[A-Z\d]+|(before)?exit|close|end|error|abort|disconnect|uncaught|unhandled|timeout|warning)/i;

export function offerCallbacks(m: Machine, call: Call, args: Value[]): void {
  const [event] = call.args;
  if (/^(remove|off$|clear|unsubscribe)/.test(call.name ?? "")) return;
  if (
    m.run.phase !== "handler" &&
    typeof event === "string" &&
    ENDINGS.test(event) &&
    !(m.run.phase === "request" && event === "end")
  )
    return;
  for (const callback of givenTo(call)) if (isFunction(callback)) callLater(m, callback, { self: call.self, args });
}

/** In a handler it may run at once. At start-up it waits until the main program is done, as it really would. */
export function callLater(m: Machine, callback: Value, call: Call): void {
  if (m.run.phase === "startup") m.registry.defer(m, () => runApart(m, callback, call));
  else if (!isRunning(m, callback)) m.maybe(() => runApart(m, callback, call));
}

function isRunning(m: Machine, callback: Value): boolean {
  const def = closureOf(callback)?.def;
  for (let frame: Frame | null = m.frame; def && frame; frame = frame.caller) if (frame.def === def) return true;
  return false;
}

/** Whatever a callback throws or however it exits, the code that set it up carries on. */
export function runApart(m: Machine, callback: Value, call: Call): Value {
  const { pc, escapes } = m;
  let result: Value;
  catching(m, false, () => {
    result = invoke(m, callback, call);
  });
  m.pc = pc;
  m.escapes = escapes;
  return result;
}
