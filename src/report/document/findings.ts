import type { Finding } from "../../model/review.ts";
import { isOtherPlace, wholeTrace } from "../../model/trace.ts";
import { isSentence, languageWords, qualifiersOf, referenceWords } from "../wording.ts";
import {
  aside,
  type Block,
  code,
  facts,
  joined,
  listing,
  names,
  paragraph,
  type Section,
  section,
  steps,
  strong,
  table,
} from "./blocks.ts";
import { type Context, stepOf } from "./context.ts";
import { levelBadge } from "./labels.ts";
import { proof } from "./live.ts";

const MOST_TOOLS = 20;
const LISTING_LANGUAGES = new Map([
  ["JavaScript", "js"],
  ["TypeScript", "ts"],
  ["Python", "python"],
  ["Go", "go"],
]);

export function findings(context: Context): Section[] {
  const all = context.review.findings;
  const blocks = [
    ...(all.length > 0
      ? all.flatMap((one, index) => finding(one, index + 1, context))
      : paragraph("None, in what was checked.")),
    ...suppressed(context),
  ];
  return section("Findings in fix order", blocks, { id: context.anchor("findings") });
}

function finding(one: Finding, number: number, context: Context): Section[] {
  const notes = qualifiersOf(one);
  const capability = one.advertised ? "The tool offers this openly: it is a power to grant or refuse, not a flaw." : "";
  const confidence = one.confidence === "high" ? ["high confidence"] : [];
  const flow = wholeTrace(one).filter((step) => !isOtherPlace(step));
  const blocks = [
    ...paragraph(one.message),
    ...facts([
      ["Severity", [one.severity, ...confidence, ...notes].join("; ")],
      ["Impact", joined([one.impact, capability], " ")],
      [one.tools.length > 1 ? "Tools" : "Tool", names(one.tools, MOST_TOOLS)],
      [one.parameters.length > 1 ? "Arguments" : "Argument", names(one.parameters, MOST_TOOLS)],
      ["Location", context.place(one.location)],
      ["Also at", joined(one.trace.filter(isOtherPlace).map(context.place), ", ")],
      ["References", referenceWords(one)],
      ["Rule", [code(one.rule), ", fingerprint ", code(one.fingerprint)]],
    ]),
    ...(one.trace.length > 0
      ? [...paragraph(strong("Evidence")), ...steps(flow.map((step) => stepOf(step, context)))]
      : []),
    ...proof(one),
    ...remedy(one, context),
  ];
  const teaser = joined(
    [
      one.impact,
      one.tools.length > 0 ? ["In ", ...names(one.tools, 3), "."] : "",
      notes.length > 0 ? `(${notes.join("; ")})` : "",
    ],
    " ",
  );
  return section([`${number}. `, one.title, " · ", levelBadge(one.severity)], blocks, {
    id: context.anchor(`finding-${number}`),
    teaser,
  });
}

function remedy({ fix, advertised }: Finding, { review }: Context): Block[] {
  if (!fix.trim()) return [];
  const language = LISTING_LANGUAGES.get(languageWords(review.server.language));
  return [
    ...paragraph(strong(advertised ? "To limit it" : "Fix")),
    ...(isSentence(fix) ? paragraph(fix) : listing(fix, language)),
  ];
}

function suppressed({ review, place }: Context): Section[] {
  const rows = review.suppressed.map(({ title, tools, severity, location, suppression }) => [
    joined([title, names(tools, 3)], ": "),
    levelBadge(severity),
    place(location),
    [suppression.reason, " (", code(suppression.source), ")"],
    suppression.expires ? code(suppression.expires) : "never",
  ]);
  return section("Suppressed findings", [
    ...aside(
      rows.length > 0
        ? "The configuration of this review sets these aside. They do not count towards the verdict."
        : "",
    ),
    ...table(["Finding", "Severity", "Location", "Reason", "Expires"], rows),
  ]);
}
