import type { Finding, Review } from "../../model/review.ts";
import { isMinor, listed } from "../wording.ts";
import { type PlaceWords, placesOf } from "./places.ts";
import { blank, clipped, hanging, indented, type Line, padded, span, widthOf, wrapped } from "./text.ts";
import { trace } from "./trace.ts";
import { atMost, SEVERITY_STYLES, type View } from "./view.ts";

/** Far above any real fix, which may quote a name that holds line breaks. */
const MOST_FIX_LINES = 30;

/** One block for each finding that matters; minor ones that follow each other share a block. */
export function findingBlocks(review: Review, view: View): Line[][] {
  const place = placesOf(review);
  const numberColumns = String(review.findings.length).length + 2;
  const blocks: Line[][] = [];
  let minorBlock: Line[] | null = null;
  for (const [index, finding] of review.findings.entries()) {
    const number = padded([span(String(index + 1), "bold")], numberColumns);
    if (view.verbose || !isMinor(finding)) {
      const first = review.findings.findIndex((other) => other.fix === finding.fix && !isMinor(other));
      const sameAs = first >= 0 && first < index && !view.verbose && finding.fix.includes("\n") ? first + 1 : null;
      blocks.push([...inFull(finding, number, place, view), ...remedy(finding, sameAs, widthOf(number), view)]);
      minorBlock = null;
      continue;
    }
    if (minorBlock === null) {
      minorBlock = [];
      blocks.push(minorBlock);
    }
    minorBlock.push(inOneLine(finding, number, view));
  }
  return blocks;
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
  ];
}

/** Code of several lines keeps them, and is shown once: `sameAs` is the number of the finding that has it. */
function remedy({ fix, advertised }: Finding, sameAs: number | null, indent: number, { width }: View): Line[] {
  if (!fix) return [];
  const label = span(advertised ? "To limit it: " : "Fix: ", "green");
  if (sameAs !== null) return indented(indent, [label, span(`as for ${sameAs}.`)], width);
  const lines = fix.split("\n", MOST_FIX_LINES);
  const together = [label, span(fix)];
  if (lines.length === 1 && indent + widthOf(together) <= width) return indented(indent, together, width);
  return [
    ...indented(indent, [label], width),
    ...lines.flatMap((line) =>
      wrapped([span(line)], width - indent - 4).map((part, row) => [blank(indent + (row === 0 ? 2 : 4)), ...part]),
    ),
  ];
}

function inOneLine(finding: Finding, number: Line, { width }: View): Line {
  const lead = [...number, ...padded([span(finding.severity, "dim")], "info  ".length)];
  const rule = [span(finding.rule, "bold"), blank(2)];
  const fullest = [
    [...lead, ...rule, span(finding.message)],
    [
      ...lead,
      ...rule,
      span(finding.tools.length > 0 ? `${finding.title}: ${listed(finding.tools, 2)}` : finding.title),
    ],
    [...lead, ...rule, span(finding.title)],
  ].find((line) => widthOf(line) <= width);
  return fullest ?? clipped([...lead, span(finding.title)], width);
}

function toolWords({ tools, parameters }: Finding, view: View): string {
  const names = listed(tools, atMost(4, view));
  const named = parameters.filter((parameter) => parameter !== "");
  if (named.length === 0) return names;
  return `${names}${tools.length === 1 ? "" : " "}(${listed(named, atMost(3, view))})`;
}

function qualifiers(finding: Finding, view: View): string {
  const notes = [
    finding.confirmed && "confirmed live",
    finding.confidence === "medium" && "medium confidence",
    finding.confidence === "low" && "low confidence, not counted",
    finding.needsNetwork && "over the network only",
    ...(view.verbose ? finding.cwe.map((id) => `CWE-${id}`) : []),
  ].filter(Boolean);
  return notes.length > 0 ? `[${notes.join("; ")}]` : "";
}
