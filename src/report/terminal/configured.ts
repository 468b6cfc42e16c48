// The reviews of servers that a client is set up to start.
import type { Report, Review } from "../../model/review.ts";
import { shownLines } from "../document/shown.ts";
import { configuredWords } from "../wording.ts";
import { blank, indented, type Line, span } from "./text.ts";
import type { View } from "./view.ts";

const MOST_SNIPPET_LINES = 80;

const isOfEntry = ({ rule }: { rule: string }) => rule.startsWith("config/");
const codeOf = ({ subject, findings, server }: Review) =>
  JSON.stringify([
    subject.hash,
    findings.filter((it) => !isOfEntry(it)).map(({ message, location, baseline }) => [message, location, baseline]),
    server.tools.map(({ name, conditional }) => [name, conditional]),
  ]);

/** An earlier review that says the same of the same code. */
export function twinOf(review: Review, { reviews }: Report): Review | undefined {
  const { configured, hash } = review.subject;
  if (!configured || hash === null) return undefined;
  const earlier = reviews.slice(0, reviews.indexOf(review));
  return earlier.find((other) => other.subject.hash === hash && codeOf(other) === codeOf(review));
}

export const withoutCodeFindings = (review: Review): Review => ({
  ...review,
  findings: review.findings.filter(isOfEntry),
});

export function twinWords({ subject }: Review): string {
  return `the same as that of ${subject.name}${subject.configured ? ` in ${configuredWords(subject.configured)}` : ""}, above`;
}

/** Snippets are not wrapped, so that they can be pasted. */
export function advice({ subject, recommendations }: Review, { width }: View): Line[][] {
  return (subject.configured ? recommendations : []).map(({ title, why, snippet }) => [
    ...indented(0, [span("To paste: ", "green"), span(title, "bold")], width),
    ...indented(2, [span(why)], width),
    ...shownLines(snippet)
      .slice(0, MOST_SNIPPET_LINES)
      .map((line) => [blank(4), span(line)]),
  ]);
}
