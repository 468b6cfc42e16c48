import type { HostSummary, Review, VariableSummary } from "../../model/review.ts";
import { counted, listed, openQuestions, scannerWords, withRanges } from "../wording.ts";
import { hanging, indented, type Line, LONGEST_PROSE, padded, span } from "./text.ts";
import { atMost, type View } from "./view.ts";

const LABEL_COLUMNS = "Environment  ".length;
const NARROW_WINDOW = 60;
const MOST_GAPS = 6;

export const roomBesideLabel = (width: number): number => Math.min(width, LONGEST_PROSE) - LABEL_COLUMNS;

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

/** The first entries, and one that counts the rest. */
export function firstOf(entries: string[], count: number, noun: string, view: View): string[] {
  const limit = atMost(count, view);
  if (entries.length <= limit + 1) return entries;
  return [...entries.slice(0, limit), `${counted(entries.length - limit, noun)} (--verbose)`];
}

export function scanners(review: Review, view: View): Line[] {
  return labelled("Scanners", review.scanners.map(scannerWords), view);
}

/** With `--verbose` the checklist gives the questions in full. */
export function questions(review: Review, view: View): Line[] {
  const ids = openQuestions(review).map(({ id }) => id);
  if (ids.length === 0 || view.verbose) return [];
  return labelled("To answer", [`${ids.length > 1 ? "questions" : "question"} ${withRanges(ids)} (--verbose)`], view);
}

export function notChecked(review: Review, view: View): Line[] {
  const gaps = review.notChecked.map(({ what, why }) => (review.reasons.includes(why) ? what : `${what}: ${why}`));
  const open = review.checklist.filter(({ status }) => status === "not-checked").map(({ id }) => id);
  const ids = open.length > 0 ? `checklist items ${withRanges(open)}` : "";
  return labelled("Not checked", [...firstOf(gaps, MOST_GAPS, "more gap", view), ids], view);
}

function variableWords({ name, required, sentTo }: VariableSummary, view: View): string {
  return `${name}${required ? " (required)" : ""}${sentTo.length > 0 ? ` → ${listed(sentTo, atMost(3, view))}` : ""}`;
}

function hostWords({ host, tools }: HostSummary, view: View): string {
  if (tools.length === 0) return `${host} (at start-up)`;
  return `${host} (${tools.length === 1 || view.verbose ? tools.join(", ") : counted(tools.length, "tool")})`;
}
