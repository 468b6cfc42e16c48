import type { HandlerSummary } from "../../model/review.ts";
import { doesWords, INPUT_WORDS, listed } from "../wording.ts";
import { table } from "./table.ts";
import { type Line, type Style, span } from "./text.ts";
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

/** Every tool, resource or prompt: what it claims beside what it does. */
export function handlerTable(title: string, handlers: HandlerSummary[], view: View): Line[] {
  if (handlers.length === 0) return [];
  const rows = handlers.map((handler) => [
    [span(handler.name), span(handler.uri && handler.uri !== handler.name ? ` ${handler.uri}` : "", "dim")],
    handler.claim ? [span(handler.claim)] : [],
    [span(doesWords(handler)), ...marks(handler, view)],
    [span(INPUT_WORDS[handler.input], ...INPUT_STYLES[handler.input])],
  ]);
  return table([title, "Claims", "Really does", "Input"], rows, 2, view.width);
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
