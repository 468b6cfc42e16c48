import { areas } from "./areas.ts";
import type { Section } from "./blocks.ts";
import { checklist, notChecked } from "./checklist.ts";
import type { Context } from "./context.ts";
import { findings } from "./findings.ts";
import { inventory, recommendations } from "./inventory.ts";
import { liveRun } from "./live.ts";
import { overview } from "./overview.ts";
import { matrix, walkthrough } from "./tools.ts";

const ORDER = [
  overview,
  areas,
  matrix,
  findings,
  liveRun,
  walkthrough,
  inventory,
  recommendations,
  notChecked,
  checklist,
];

/** All of a written review that follows its verdict. */
export function sectionsOf(context: Context): Section[] {
  return ORDER.flatMap((write) => write(context));
}
