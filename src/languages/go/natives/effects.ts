import { sourceOfAnswer } from "../../../engine/conduct/outputs.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { markOf } from "../../../engine/core/marks.ts";
import { type External, Unknown, type Value, type ValueType } from "../../../engine/core/values.ts";
import { recordEffects } from "../../../engine/library/effects.ts";
import { selecting } from "../../../engine/library/select.ts";
import type { Site } from "../../../ir/source-file.ts";
import type { EffectFields } from "../../../libraries/define.ts";

/** Records an effect whose parts were gathered over several calls. It is shown at `site`, where its text was given. */
export function record(
  m: Machine,
  fields: EffectFields,
  external: External,
  args: Value[],
  site: Site = m.site(),
): void {
  const [call, { source, at }] = [{ self: undefined, args }, m];
  Object.assign(m, site);
  recordEffects(m, fields, selecting(m, call, external), call, external);
  Object.assign(m, { source, at });
}

/** What the latest effect gives back. */
export const answer = (m: Machine, type?: ValueType): Unknown =>
  Object.assign(new Unknown([markOf(sourceOfAnswer(m))], type), type && { known: "present" });
