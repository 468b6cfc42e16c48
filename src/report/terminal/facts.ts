import type { HostSummary, Review, VariableSummary } from "../../model/review.ts";
import { counted, listed } from "../wording.ts";
import { hanging, indented, type Line, padded, span } from "./text.ts";
import { atMost, type View } from "./view.ts";

const LABEL_COLUMNS = "Environment  ".length;
const NARROW_WINDOW = 60;
const MOST_GAPS = 6;

/** A label at the margin with its entries beside it, or below it in a narrow window. */
export function labelled(label: string, entries: string[], { width }: View): Line[] {
  const title = [span(label, "bold")];
  const texts = entries.filter((entry) => entry !== "").map((entry) => [span(entry)]);
  if (texts.length === 0) return [];
  if (width < NARROW_WINDOW) return [title, ...texts.flatMap((text) => indented(2, text, width))];
  return texts.flatMap((text, index) => hanging(padded(index === 0 ? title : [], LABEL_COLUMNS), text, width));
}

/** What the server takes from its environment, and whom it calls. */
export function reach({ server: { environment, hosts } }: Review, view: View): Line[] {
  const variables = (credential: boolean) =>
    environment.filter((variable) => variable.credential === credential).map((one) => variableWords(one, view));
  const called = hosts.map((host) => hostWords(host, view));
  return [
    ...labelled("Credentials", [variables(true).join("; ")], view),
    ...labelled("Environment", [listed(variables(false), atMost(10, view))], view),
    ...labelled("Hosts", view.verbose ? called : [listed(called, 10)], view),
  ];
}

export function notChecked(review: Review, view: View): Line[] {
  const gaps = review.notChecked.map(({ what, why }) => (review.reasons.includes(why) ? what : `${what}: ${why}`));
  const limit = atMost(MOST_GAPS, view);
  const more = `${counted(gaps.length - limit, "more gap")} (--verbose)`;
  const open = review.checklist.filter(({ status }) => status === "not-checked").map(({ id }) => id);
  const ids = open.length > 0 ? `checklist items ${withRanges(open)}` : "";
  return labelled("Not checked", [...(gaps.length > limit + 1 ? [...gaps.slice(0, limit), more] : gaps), ids], view);
}

function variableWords({ name, required, sentTo }: VariableSummary, view: View): string {
  return `${name}${required ? " (required)" : ""}${sentTo.length > 0 ? ` → ${listed(sentTo, atMost(3, view))}` : ""}`;
}

function hostWords({ host, tools }: HostSummary, view: View): string {
  if (tools.length === 0) return `${host} (at start-up)`;
  return `${host} (${tools.length === 1 || view.verbose ? tools.join(", ") : counted(tools.length, "tool")})`;
}

/** `A4, A5, A6, B3` becomes `A4–A6, B3`. */
function withRanges(ids: string[]): string {
  const runs: string[][] = [];
  for (const id of ids) {
    const run = runs.at(-1);
    const next = run?.at(-1)?.replace(/\d+$/, (number) => String(Number(number) + 1));
    if (run && id === next) run.push(id);
    else runs.push([id]);
  }
  return runs.map((run) => (run.length > 2 ? `${run[0]}–${run.at(-1)}` : run.join(", "))).join(", ");
}
