import type { TraceStep } from "../../model/evidence.ts";
import type { Finding } from "../../model/review.ts";
import { isAt, wholeTrace } from "../../model/trace.ts";
import type { PlaceWords } from "../places.ts";
import { counted } from "../wording.ts";
import { blank, clipped, indented, type Line, padded, span, widthOf, wrapped } from "./text.ts";
import type { View } from "./view.ts";

const FIRST_STEPS = 1;
const LAST_STEPS = 4;
/** With less room than this beside its place, code goes on the next line. */
const LEAST_CODE_COLUMNS = 44;

export function trace(finding: Finding, indent: number, place: PlaceWords, view: View): Line[] {
  const { steps, skipped } = shownSteps(finding, view.verbose);
  const rows = steps.map((step) => ({ step, where: placeLine(step, place) }));
  const placeColumns = rows.reduce((widest, { where }) => Math.max(widest, widthOf(where)), 0) + 2;
  const room = view.width - indent - placeColumns;

  return rows.flatMap(({ step, where }, index) => {
    const lines =
      room >= LEAST_CODE_COLUMNS
        ? detail(step, room, view.verbose).map((line, row) => [
            blank(indent),
            ...padded(row === 0 ? where : [], placeColumns),
            ...line,
          ])
        : [
            ...indented(indent, where, view.width),
            ...detail(step, view.width - indent - 2, view.verbose)
              .filter((line) => widthOf(line) > 0)
              .map((line) => [blank(indent + 2), ...line]),
          ];
    if (skipped === 0 || index !== FIRST_STEPS - 1) return lines;
    return [...lines, ...indented(indent, [span(`… ${counted(skipped, "more step")} (--verbose)`, "dim")], view.width)];
  });
}

function shownSteps(finding: Finding, verbose: boolean) {
  const all = wholeTrace(finding);
  if (verbose) return { steps: all, skipped: 0 };
  // A capability needs no proof, and a doubt has none: each gets only its place.
  if (finding.advertised || finding.confidence === "low")
    return { steps: all.filter((step) => isAt(step, finding.location)).slice(-1), skipped: 0 };
  const skipped = all.length - FIRST_STEPS - LAST_STEPS;
  return skipped > 1 ? { steps: all.toSpliced(FIRST_STEPS, skipped), skipped } : { steps: all, skipped: 0 };
}

function placeLine(step: TraceStep, place: PlaceWords): Line {
  const shipped = span(place(step), "cyan");
  return step.source ? [shipped, span(` (${step.source.file}:${step.source.line})`, "dim")] : [shipped];
}

/** The code, with the note where there is room for both. */
function detail({ code, note }: TraceStep, room: number, verbose: boolean): Line[] {
  if (!code?.trim()) return wrapped([span(note, "dim")], room);
  const shown = [span(code.trim())];
  const both = note ? [...shown, span(`  ← ${note}`, "dim")] : shown;
  if (verbose) return wrapped(both, room);
  return [widthOf(both) <= room ? both : clipped(shown, room)];
}
