import type { Finding, Review } from "../../model/review.ts";
import { isMinor } from "../../model/severity.ts";
import { groupedBy } from "../../util/grouped.ts";
import { shownLines } from "../document/shown.ts";
import { type PlaceWords, placesOf } from "../places.ts";
import { listed, qualifiersOf } from "../wording.ts";
import { firstOf, labelled, roomBesideLabel } from "./facts.ts";
import { proof } from "./live.ts";
import { blank, hanging, indented, type Line, padded, span, widthOf, wrapped } from "./text.ts";
import { trace } from "./trace.ts";
import { atMost, SEVERITY_STYLES, type View } from "./view.ts";

/** Far above any real fix, which may quote a name that holds line breaks. */
const MOST_FIX_LINES = 30;
const DEEPEST_INDENT = 16;
const MOST_SUPPRESSED = 4;

/** One block for each finding that matters. Minor ones share a line, and unsure ones leave out their fix. */
export function findingBlocks(review: Review, view: View): Line[][] {
  const place = placesOf(review);
  const shown = review.findings.filter((finding) => view.verbose || !isMinor(finding));
  const numberColumns = String(shown.length).length + 2;
  const blocks = shown.map((finding, index) => {
    const number = padded([span(String(index + 1), "bold")], numberColumns);
    if (finding.confidence === "low" && !view.verbose) return inFull(finding, number, place, view);
    const first = shown.findIndex((other) => other.fix === finding.fix && other.confidence !== "low");
    const sameAs = first >= 0 && first < index && !view.verbose && finding.fix.includes("\n") ? first + 1 : null;
    return [...inFull(finding, number, place, view), ...remedy(finding, sameAs, widthOf(number), view)];
  });
  const minor = view.verbose ? [] : review.findings.filter(isMinor);
  return [...blocks, [...labelled("To note", [minorWords(minor, view)], view), ...suppressed(review, view)]];
}

/** As many rules as fit in one line. */
function minorWords(findings: Finding[], { width }: View): string {
  const rules = groupedBy(findings, ({ rule }) => rule).map(
    (same) => `${same[0].rule}${same.length > 1 ? ` (${same.length})` : ""}`,
  );
  const forms = rules.map(
    (_rule, left) => `${rules.slice(0, rules.length - left).join(", ")}${left > 0 ? ` and ${left} more` : ""}`,
  );
  return forms.find((words) => words.length <= roomBesideLabel(width)) ?? forms.at(-1) ?? "";
}

/** What the user set aside stays in sight, with the reason. */
function suppressed(review: Review, view: View): Line[] {
  const entries = review.suppressed.map(({ severity, rule, tools, suppression: { reason, expires, source } }) => {
    const where = tools.length > 0 ? ` in ${listed(tools, atMost(2, view))}` : "";
    return `${severity} ${rule}${where}${expires ? `, until ${expires}` : ""}: ${reason}${view.verbose ? ` (${source})` : ""}`;
  });
  return labelled("Suppressed", firstOf(entries, MOST_SUPPRESSED, "more finding", view), view);
}

function inFull(finding: Finding, number: Line, place: PlaceWords, view: View): Line[] {
  const indent = widthOf(number);
  const title = [
    span(finding.severity, ...SEVERITY_STYLES[finding.severity]),
    span(`${finding.advertised ? "capability: " : ""}${finding.rule}`, "bold"),
    span(toolWords(finding, view)),
    span(qualifiers(finding, view), "dim"),
  ].flatMap((part) => (part.text ? [part, blank(2)] : []));
  return [
    ...hanging(number, title, view.width),
    ...indented(indent, [span(finding.message)], view.width),
    ...trace(finding, indent + 2, place, view),
    ...proof(finding, indent, view),
  ];
}

/** Code of several lines keeps them, and is shown once: `sameAs` is the number of the finding that has it. */
function remedy({ fix, advertised }: Finding, sameAs: number | null, indent: number, { width }: View): Line[] {
  if (!fix) return [];
  const label = span(advertised ? "To limit it: " : "Fix: ", "green");
  if (sameAs !== null) return indented(indent, [label, span(`as for ${sameAs}.`)], width);
  const lines = shownLines(fix).slice(0, MOST_FIX_LINES);
  const together = [label, span(fix)];
  if (lines.length === 1 && indent + widthOf(together) <= width) return indented(indent, together, width);
  return [
    ...indented(indent, [label], width),
    ...lines.flatMap((line) => {
      const depth = Math.min(line.length - line.trimStart().length, DEEPEST_INDENT);
      const marker = /(?:^|\s)(\/\/|#|--) /.exec(line)?.[1];
      const parts = wrapped([span(line)], width - indent - depth - (marker ? 7 : 4));
      // A comment that wraps has to stay one, for the code to be pasted.
      const comment = parts.findIndex((part) => part.some(({ text }) => marker && text.split(" ").includes(marker)));
      return parts.map((part, row) => [
        blank(indent + depth + (row === 0 ? 2 : 4)),
        span(comment >= 0 && row > comment ? `${marker} ` : ""),
        ...part,
      ]);
    }),
  ];
}

function toolWords({ tools, parameters }: Finding, view: View): string {
  const names = listed(tools, atMost(4, view));
  const named = parameters.filter((parameter) => parameter !== "");
  if (named.length === 0) return names;
  return `${names}${tools.length === 1 ? "" : " "}(${listed(named, atMost(3, view))})`;
}

function qualifiers(finding: Finding, view: View): string {
  const notes = [
    ...qualifiersOf(finding),
    ...(view.verbose ? [...finding.cwe.map((id) => `CWE-${id}`), `fingerprint ${finding.fingerprint}`] : []),
  ];
  return notes.length > 0 ? `[${notes.join("; ")}]` : "";
}
