import type { Report } from "../../model/review.ts";
import { configuredWords, subjectWords, tally, tellingEntry, VERDICT_WORDS } from "../wording.ts";
import { inSummaryOrder } from "../worst-first.ts";
import { table } from "./table.ts";
import { type Line, span } from "./text.ts";
import { VERDICT_COLOURS, type View } from "./view.ts";

export function summary(report: Report, { width }: View): Line[] {
  const hasClients = report.reviews.some(({ subject }) => subject.configured);
  const client = (words: string) => (hasClients ? [words ? [span(words)] : []] : []);
  const reviewed = inSummaryOrder(report.reviews).map((review) => [
    [span(subjectWords(review.subject)), span(` ${tellingEntry(review, report) ?? ""}`.trimEnd(), "dim")],
    ...client(review.subject.configured ? configuredWords(review.subject.configured) : ""),
    [span(VERDICT_WORDS[review.verdict], VERDICT_COLOURS[review.verdict])],
    [span(tally(review))],
  ]);
  const unread = report.errors.map(({ target }) => [
    [span(target)],
    ...client(""),
    [span("could not be read", "magenta")],
    [],
  ]);
  const headings = ["Summary", ...(hasClients ? ["Client"] : []), "Verdict", "Findings"];
  return table(headings, [...reviewed, ...unread], headings.length - 1, width);
}
