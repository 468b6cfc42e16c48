import type { Finding, Review, Subject } from "../../model/review.ts";
import { coverageWords, languageWords, listed, sdkWords, tally, transportWords, VERDICT_WORDS } from "../wording.ts";
import { blank, indented, type Line, span, widthOf, wrapped } from "./text.ts";
import { VERDICT_COLOURS, type View } from "./view.ts";

const MARK = span("── ", "dim");
const DOT = span(" · ", "dim");

export function subjectWords({ name, version }: Subject): string {
  return version === null ? name : `${name} ${version}`;
}

/** `entry` tells apart the servers of one package. */
export function heading({ subject, server, durationMs }: Review, entry: string | null, { width }: View): Line[] {
  const facts = [
    entry,
    server.language !== "unknown" && languageWords(server.language),
    server.sdk && sdkWords(server.sdk),
    ...new Set(server.transports.map(transportWords)),
    coverageWords(server.tools),
    `${(Math.max(durationMs, 50) / 1000).toFixed(1)} s`,
  ];
  const room = width - widthOf([MARK]);
  const lines = wrapped([span(subjectWords(subject), "bold")], room);
  // A line breaks between facts, and inside one only where it is too long by itself.
  for (const fact of facts.flatMap((words) => (words ? [span(words)] : []))) {
    const last = lines.at(-1) ?? [];
    if (widthOf([...last, DOT, fact]) <= room) last.push(DOT, fact);
    else lines.push(...wrapped([fact], room));
  }
  return lines.map((line, index) => [index === 0 ? MARK : blank(widthOf([MARK])), ...line]);
}

/** Reasons that differ only in their tools become one. */
function condensed({ reasons, findings }: Review): string[] {
  const titles = [...new Set(findings.map(({ title }) => title))];
  const merged = reasons.map((reason) => {
    const isAbout = (title: string, text: string) => text.startsWith(`${title}: `);
    const title = titles.find((it) => isAbout(it, reason));
    if (title === undefined || reasons.filter((other) => isAbout(title, other)).length < 2) return reason;
    const grave = findings.filter((it) => it.title === title && it.confidence !== "low" && isGrave(it));
    return `${title}: ${listed([...new Set(grave.flatMap(({ tools }) => tools))], 4)}.`;
  });
  return [...new Set(merged)];
}

const isGrave = ({ severity }: Finding) => severity === "critical" || severity === "high";

export function verdict(review: Review, { width, verbose }: View): Line[] {
  const reasons = verbose ? review.reasons : condensed(review);
  const words = span(VERDICT_WORDS[review.verdict].toUpperCase(), VERDICT_COLOURS[review.verdict], "bold");
  const counts = span(tally(review.findings));
  const together = [words, blank(3), counts];
  return [
    ...(widthOf(together) <= width ? [together] : [[words], ...indented(2, [counts], width)]),
    ...reasons.flatMap((reason) => indented(2, [span(reason)], width)),
  ];
}
