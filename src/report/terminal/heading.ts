import type { Review } from "../../model/review.ts";
import {
  condensedReasons,
  configuredWords,
  coverageWords,
  languageWords,
  sdkWords,
  subjectWords,
  tally,
  transportWords,
  VERDICT_WORDS,
} from "../wording.ts";
import { blank, indented, type Line, span, widthOf, wrapped } from "./text.ts";
import { VERDICT_COLOURS, type View } from "./view.ts";

const MARK = span("── ", "dim");
const DOT = span(" · ", "dim");

/** `entry` tells apart the servers of one package. */
export function heading({ subject, server, durationMs }: Review, entry: string | null, { width }: View): Line[] {
  const { configured } = subject;
  const facts = [
    configured?.runs,
    configured && `${configuredWords(configured)}, ${configured.location.file}:${configured.location.line}`,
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

export function verdict(review: Review, { width, verbose }: View): Line[] {
  const reasons = verbose ? review.reasons : condensedReasons(review);
  const words = span(VERDICT_WORDS[review.verdict].toUpperCase(), VERDICT_COLOURS[review.verdict], "bold");
  const counts = span(tally(review));
  const together = [words, blank(3), counts];
  return [
    ...(widthOf(together) <= width ? [together] : [[words], ...indented(2, [counts], width)]),
    ...reasons.flatMap((reason) => indented(2, [span(reason)], width)),
  ];
}
