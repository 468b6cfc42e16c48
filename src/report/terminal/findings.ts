import type { Finding, Review } from "../../model/review.ts";
import { isMinor, listed } from "../wording.ts";
import { type PlaceWords, placesOf } from "./places.ts";
import { blank, clipped, hanging, indented, type Line, padded, span, widthOf } from "./text.ts";
import { trace } from "./trace.ts";
import { atMost, SEVERITY_STYLES, type View } from "./view.ts";

/** One block for each finding that matters; minor ones that follow each other share a block. */
export function findingBlocks(review: Review, view: View): Line[][] {
  const place = placesOf(review);
  const numberColumns = String(review.findings.length).length + 2;
  const blocks: Line[][] = [];
  let minorBlock: Line[] | null = null;
  for (const [index, finding] of review.findings.entries()) {
    const number = padded([span(String(index + 1), "bold")], numberColumns);
    if (view.verbose || !isMinor(finding)) {
      blocks.push(inFull(finding, number, place, view));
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
  const remedy = [span(finding.advertised ? "To limit it: " : "Fix: ", "green"), span(finding.fix)];
  return [
    ...hanging(number, title, view.width),
    ...indented(indent, [span(finding.message)], view.width),
    ...trace(finding, indent + 2, place, view),
    ...(finding.fix ? indented(indent, remedy, view.width) : []),
  ];
}

function inOneLine(finding: Finding, number: Line, { width }: View): Line {
  const lead = [...number, ...padded([span(finding.severity, "dim")], "info  ".length)];
  const rule = [span(finding.rule, "bold"), blank(2)];
  const fullest = [
    [...lead, ...rule, span(finding.message)],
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
