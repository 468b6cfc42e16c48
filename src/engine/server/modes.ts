// A read-only mode is often a field of a config file, and a file that may say anything is too much to follow.
// So a tool that asks for such a field is tried once more under the defaults, with just that field turned on.
import type { Machine } from "../core/machine.ts";
import type { Value } from "../core/values.ts";

const READ_ONLY = /^(is_?)?read_?only(_?mode)?$/i;

/** What reading a field that is unset or false gives. */
export function modeField(m: Machine, key: string, value: undefined | false): Value {
  if (m.run.phase !== "handler" || m.settings.mode !== "defaults" || !READ_ONLY.test(key)) return value;
  m.run.asksForMode = true;
  return m.settings.modesTurnedOn?.add(`the field ${key}`) ? true : value;
}
