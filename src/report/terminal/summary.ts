import type { Report, Review } from "../../model/review.ts";
import { tally, VERDICT_WORDS } from "../wording.ts";
import { subjectWords } from "./heading.ts";
import { table } from "./table.ts";
import { type Line, span } from "./text.ts";
import { VERDICT_COLOURS, type View } from "./view.ts";

/** The review's entry file, where its target holds other servers too. */
export function tellingEntry({ subject }: Review, report: Report): string | null {
  const siblings = report.reviews.filter((other) => other.subject.target === subject.target);
  return siblings.some((other) => other.subject.entry !== subject.entry) ? subject.entry : null;
}

export function summary(report: Report, { width }: View): Line[] {
  const reviewed = report.reviews.map((review) => [
    [span(subjectWords(review.subject)), span(` ${tellingEntry(review, report) ?? ""}`.trimEnd(), "dim")],
    [span(VERDICT_WORDS[review.verdict], VERDICT_COLOURS[review.verdict])],
    [span(tally(review.findings))],
  ]);
  const unread = report.errors.map(({ target }) => [[span(target)], [span("could not be read", "magenta")], []]);
  return table(["Summary", "Verdict", "Findings"], [...reviewed, ...unread], 2, width);
}
