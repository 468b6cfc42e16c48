import type { Report } from "../../model/review.ts";
import { subjectWords, tally, tellingEntry, VERDICT_WORDS } from "../wording.ts";
import { table } from "./table.ts";
import { type Line, span } from "./text.ts";
import { VERDICT_COLOURS, type View } from "./view.ts";

export function summary(report: Report, { width }: View): Line[] {
  const reviewed = report.reviews.map((review) => [
    [span(subjectWords(review.subject)), span(` ${tellingEntry(review, report) ?? ""}`.trimEnd(), "dim")],
    [span(VERDICT_WORDS[review.verdict], VERDICT_COLOURS[review.verdict])],
    [span(tally(review))],
  ]);
  const unread = report.errors.map(({ target }) => [[span(target)], [span("could not be read", "magenta")], []]);
  return table(["Summary", "Verdict", "Findings"], [...reviewed, ...unread], 2, width);
}
