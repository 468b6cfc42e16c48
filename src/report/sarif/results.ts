import type { Result } from "sarif";
import type { Finding, Review, SuppressedFinding } from "../../model/review.ts";
import { isAt, isOtherPlace, wholeTrace } from "../../model/trace.ts";
import { shown } from "../document/shown.ts";
import { confirmationWords } from "../live-wording.ts";
import { listed, qualifiersOf, subjectWords } from "../wording.ts";
import { locationOf, type Root } from "./locations.ts";
import { messageOf } from "./message.ts";
import { GRADES, gradeOf, ruleIdOf } from "./rules.ts";

/** As many as GitHub keeps of one result. */
const MOST_STEPS = 1000;
const MOST_RELATED = 100;

export function resultOf(finding: Finding | SuppressedFinding, review: Review, root: Root): Result {
  const { severity, confidence, advertised, tools, fingerprint, baseline, location, confirmation } = finding;
  const trace = wholeTrace(finding);
  const flow = trace.filter((step) => !isOtherPlace(step)).slice(-MOST_STEPS);
  const original = trace.findLast((step) => isAt(step, location))?.source;
  const related = [
    ...(original ? [{ ...original, note: "the same place in the original source" }] : []),
    ...trace.filter(isOtherPlace),
  ];
  const grade = [severity, ...(advertised ? ["offered openly"] : []), ...qualifiersOf(finding)].join("; ");
  const exchanges = finding.confirmed ? (confirmation?.exchanges ?? []) : [];
  const proof = exchanges.flatMap(({ request, response }) => [`Request: ${request}`, `Response: ${response}`]);
  return {
    ruleId: ruleIdOf(finding),
    level: GRADES[gradeOf(finding)].level,
    message: messageOf(
      finding.message,
      tools.length > 1 ? `Tools: ${listed(tools, 10)}.` : "",
      `Severity: ${grade}.`,
      confirmation ? `${confirmationWords(confirmation, tools)}: ${confirmation.detail}` : "",
      ...proof,
    ),
    locations: [locationOf(location, root)],
    ...(flow.length > 1 && {
      codeFlows: [
        { threadFlows: [{ locations: flow.map((step) => ({ location: locationOf(step, root, step.note) })) }] },
      ],
    }),
    ...(related.length > 0 && {
      relatedLocations: related
        .slice(0, MOST_RELATED)
        .map((step, index) => ({ id: index + 1, ...locationOf(step, root, step.note) })),
    }),
    // GitHub reads only the first. Its own hash of the line would merge all findings in a minified file.
    partialFingerprints: { primaryLocationLineHash: `${shown(fingerprint)}:1`, "mcpassay/v1": shown(fingerprint) },
    ...(baseline && { baselineState: baseline === "new" ? "new" : "unchanged" }),
    suppressions: "suppression" in finding ? [suppressionOf(finding)] : [],
    properties: {
      server: shown(subjectWords(review.subject)),
      severity,
      confidence,
      advertised,
      tools: tools.map(shown),
      fix: finding.fix,
      ...(confirmation && { confirmation }),
    },
  };
}

function suppressionOf({ suppression: { reason, expires } }: SuppressedFinding) {
  return { kind: "external", status: "accepted", justification: shown(reason), properties: { expires } } as const;
}
