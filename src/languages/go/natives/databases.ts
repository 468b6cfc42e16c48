// What the way that a database was opened says about the statements that are sent to it.
import { truthy } from "../../../engine/core/compare.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isInput, markOf, marksOf } from "../../../engine/core/marks.ts";
import { render } from "../../../engine/core/text.ts";
import { type External, MISSING, Unknown } from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { recordEffects } from "../../../engine/library/effects.ts";
import { instanceOf } from "../../../engine/library/externals.ts";
import { selecting } from "../../../engine/library/select.ts";
import { arg, type EffectFields } from "../../../libraries/define.ts";
import { describe } from "../../../libraries/lookup.ts";
import { memberName } from "../runtime/foreign.ts";
import { fillPointers } from "./dependencies.ts";
import { record } from "./effects.ts";

const READ_ONLY =
  /\bmode=ro\b|\b(?:query_only|immutable|readonly|transaction_read_only)(?:=|%3D|\()(?:1|on|true)|access_mode=read_only/i;

/** The driver's name and the address. */
function openedWith(m: Machine, external: External): string {
  let first = external.made;
  while (first?.by.made) first = first.by.made;
  return first?.call.args.map((value) => render(m, value)).join(" ") ?? "";
}

export const statement: LibraryNative = (m, call, external) => {
  const member = describe(external.library, external.path) ?? {};
  const [opened, name] = [openedWith(m, external), memberName(external)];
  // MySQL's driver sends one statement unless the address allows more, and SQLite's run several only in `Exec`.
  const sendsOne =
    (/^mysql /.test(opened) && !/multiStatements=true/.test(opened)) ||
    (/^sqlite3 /.test(opened) && !name.includes("Exec"));
  const traits: EffectFields["traits"] = {
    ...(sendsOne ? {} : member.traits),
    ...(READ_ONLY.test(opened) && { "read-only-connection": true }),
  };
  recordEffects(m, { ...member, traits }, selecting(m, call, external), call, external);
  if (/^(?:Get|Select)/.test(name)) fillPointers(m, call.args, new Unknown([markOf(m.registry.response)]));
  return instanceOf(m, external, member.returns ?? "Rows#", { call, by: external });
};

export const transaction: LibraryNative = (m, { args: [, options] }, external) => {
  const isReadOnly = m.certain(truthy(m, get(m, options, "ReadOnly"))) || get(m, options, "AccessMode") === "read only";
  if (isReadOnly) record(m, { effect: "sql", text: arg(0) }, external, ["BEGIN READ ONLY"]);
  return MISSING;
};

/** For some drivers the name of a database is the path of a file. */
export const opensDatabase: LibraryNative = (m, { args: [driver, name] }, external) => {
  if (typeof driver === "string" && /sqlite|duckdb/.test(driver) && marksOf(m, name).some(isInput))
    record(m, { effect: "file", action: "read", text: arg(0) }, external, [name]);
  return MISSING;
};
