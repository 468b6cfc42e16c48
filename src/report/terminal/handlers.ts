import type { HandlerSummary } from "../../model/review.ts";
import { groupedBy } from "../../util/grouped.ts";
import { doesWords } from "../does.ts";
import { INPUT_WORDS, listed } from "../wording.ts";
import { table } from "./table.ts";
import { indented, type Line, type Style, span } from "./text.ts";
import { atMost, type View } from "./view.ts";

const INPUT_STYLES: Record<HandlerSummary["input"], Style[]> = {
  none: ["dim"],
  data: [],
  checked: ["green"],
  free: ["yellow"],
  flawed: ["red"],
  unknown: ["magenta"],
};

const ROOMY_WINDOW = 110;
/** A longer table would scroll the verdict out of sight, so handlers of which the same is true are put together. */
const MOST_ROWS = 20;
const MOST_NAMES = 12;

/** Every tool, resource or prompt: what it claims beside what it does. */
export function handlerTable(title: string, handlers: HandlerSummary[], view: View): Line[] {
  if (handlers.length === 0) return [];
  const described = handlers.map((handler) => ({
    handler,
    cells: [
      handler.claim ? [span(handler.claim)] : [],
      [span(doesWords(handler)), ...marks(handler, view)],
      [span(INPUT_WORDS[handler.input], ...INPUT_STYLES[handler.input])],
    ],
  }));
  if (!view.verbose && handlers.length > MOST_ROWS) {
    const alike = groupedBy(described, ({ cells }) => JSON.stringify(cells));
    const heading = [span(`${title}s`, "bold"), span(", by what they claim and do", "dim")];
    return [
      ...indented(0, heading, view.width),
      ...alike.flatMap((same) =>
        group(
          same[0].cells,
          same.map(({ handler }) => handler),
          view,
        ),
      ),
    ];
  }
  const rows = described.map(({ handler: { name, uri }, cells }) => [
    [span(name), span(uri && uri !== name && (view.verbose || view.width >= ROOMY_WINDOW) ? ` ${uri}` : "", "dim")],
    ...cells,
  ]);
  return table([title, "Claims", "Really does", "Input"], rows, 2, view.width);
}

function group([claim = [], does = [], input = []]: Line[], handlers: HandlerSummary[], { width }: View): Line[] {
  const claims = claim.length > 0 ? [span("claims ", "dim"), ...claim, span(" · ", "dim")] : [];
  const names = listed(
    handlers.map(({ name }) => name),
    MOST_NAMES,
  );
  return [
    ...indented(2, [span(names, "cyan")], width),
    ...indented(6, [...claims, ...does, span(" · input ", "dim"), ...input], width),
  ];
}

/** Whether a resource or a prompt has more to say than its name. */
export function isNotable(handler: HandlerSummary): boolean {
  const { does, coverage, conditional, listed: isListed } = handler;
  return does.length > 0 || coverage !== "complete" || conditional || !isListed;
}

function marks(handler: HandlerSummary, view: View): Line {
  const { conditional, settings, coverage, unresolved } = handler;
  // A phrase, unlike the name of a variable or flag, would wrap over several rows of a narrow table.
  const fits = view.verbose || view.width >= ROOMY_WINDOW || !settings.some((setting) => setting.includes(" "));
  const when = settings.length > 0 && fits ? `: ${listed(settings, atMost(1, view))}` : "";
  const lost = view.verbose && unresolved.length > 0 ? `: ${unresolved.join(", ")}` : "";
  return [
    ...(handler.listed ? [] : [span(" [unlisted]", "red")]),
    ...(conditional ? [span(` [conditional${when}]`, "dim")] : []),
    ...(coverage === "complete" ? [] : [span(` [${coverage}${lost}]`, "magenta")]),
  ];
}
