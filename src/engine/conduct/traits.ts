// The traits of an effect that its options and its callers show, whichever library makes it.
import type { FunctionDef } from "../../ir/ir.ts";
import type { Site } from "../../ir/source-file.ts";
import { TIMEOUT_OPTION, TIMES_OUT } from "../../libraries/conduct.ts";
import type { EffectKind } from "../../model/server-map.ts";
import type { Frame, Machine } from "../core/machine.ts";
import { type Call, type External, isNullish, Obj, type Slot } from "../core/values.ts";

const CALLERS_ASKED = 4;
const RETRY_LOOP = /\b(for|while)\b[^\n{]{0,60}(attempt|retr(y|ies)|tries)/i;
const LONGEST_FUNCTION = 3_000;
const OWNER_ONLY = new Set<Slot>([0o600, 0o400, 0o700]);

function optionsIn({ args, named }: Call): [string, Slot][] {
  const fields = (value: Slot): [string, Slot][] => (value instanceof Obj && !value.callable ? [...value.slots] : []);
  return [...(named ?? []), ...args.flatMap(fields)];
}

const isRetryLoop = (def: FunctionDef, { source, at }: Site) =>
  /^(?!.*(auth|token)).*(retry|retries|backoff)/i.test(def.name) ||
  (source === def.source && at - def.at < LONGEST_FUNCTION && RETRY_LOOP.test(source.text.slice(def.at, at)));

function isRetried(m: Machine): boolean {
  let site = m.site();
  let frame: Frame | null = m.frame;
  for (let depth = 0; frame?.def && depth < CALLERS_ASKED; depth++, frame = frame.caller) {
    if (isRetryLoop(frame.def, site)) return true;
    site = frame.calledAt;
  }
  return false;
}

/** `calls` are the call itself and those that made its receiver. */
export function commonTraits(m: Machine, kind: EffectKind | undefined, external: External, calls: Call[]): string[] {
  if (kind === "file") {
    const modes = calls.flatMap((call) => [...call.args, ...optionsIn(call).map(([, value]) => value)]);
    return modes.some((mode) => OWNER_ONLY.has(mode)) ? ["owner-only"] : [];
  }
  if (kind !== "http" && kind !== "shell" && kind !== "process") return [];
  const options = calls.flatMap(optionsIn);
  const timesOut =
    TIMES_OUT.test(external.module) || options.some(([key, value]) => TIMEOUT_OPTION.test(key) && !isNullish(value));
  const headers = options.flatMap(([key, value]) =>
    key === "headers" && value instanceof Obj
      ? [...value.slots.keys(), ...(value.entries ?? []).map((entry) => entry.key)]
      : [],
  );
  const repeats =
    kind === "http" && isRetried(m) && !headers.some((name) => typeof name === "string" && /idempoten/i.test(name));
  return [...(timesOut ? ["timeout"] : []), ...(repeats ? ["retried"] : [])];
}
