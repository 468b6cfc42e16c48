import type { HandlerSummary, Report, Review } from "../model/review.ts";
import { checklist } from "./terminal/checklist.ts";
import { advice, twinOf, twinWords, withoutCodeFindings } from "./terminal/configured.ts";
import { labelled, notChecked, questions, reach, scanners } from "./terminal/facts.ts";
import { findingBlocks } from "./terminal/findings.ts";
import { handlerTable, isNotable } from "./terminal/handlers.ts";
import { heading, verdict } from "./terminal/heading.ts";
import { liveFacts } from "./terminal/live.ts";
import { summary } from "./terminal/summary.ts";
import { type Line, paint } from "./terminal/text.ts";
import { LEAST_WIDTH, type View } from "./terminal/view.ts";
import { listed, tellingEntry } from "./wording.ts";

const MOST_ENTRIES_IN_FULL = 3;

export interface TerminalOptions extends View {
  colour: boolean;
}

/** The report for a person. Targets that could not be read appear only in the summary: their errors go to stderr. */
export function renderTerminal(report: Report, { colour, width, verbose }: TerminalOptions): string {
  const view = { width: Math.max(LEAST_WIDTH, width), verbose };
  const blocks = report.reviews.flatMap((review) => reviewBlocks(review, report, view));
  if (report.reviews.length > 0 && report.reviews.length + report.errors.length > 1) blocks.push(summary(report, view));
  return blocks
    .filter((block) => block.length > 0)
    .map((block) => paint(block, colour))
    .join("\n");
}

function reviewBlocks(review: Review, report: Report, view: View): Line[][] {
  const opening = [heading(review, tellingEntry(review, report), view), verdict(review, view)];
  const twin = twinOf(review, report);
  if (twin && !view.verbose) {
    const own = findingBlocks(withoutCodeFindings(review), view);
    return [...opening, ...own, labelled("Its code", [twinWords(twin)], view), ...advice(review, view)];
  }
  // Among a client's many servers, what matters is what is wrong and what to do.
  if (review.subject.configured && report.reviews.length > MOST_ENTRIES_IN_FULL && !view.verbose) {
    const facts = [...liveFacts(review, view), ...scanners(review, view), ...notChecked(review, view)];
    return [...opening, ...findingBlocks(review, view), facts, ...advice(review, view)];
  }
  const { tools, resources, prompts } = review.server;
  // Most resources and prompts only return text, which is worth a name and not a row.
  const inTable = (handlers: HandlerSummary[]) => (view.verbose || handlers.some(isNotable) ? handlers : []);
  const names = (handlers: HandlerSummary[]) => (inTable(handlers).length > 0 ? [] : handlers.map(({ name }) => name));
  return [
    ...opening,
    ...findingBlocks(review, view),
    handlerTable("Tool", tools, view),
    handlerTable("Resource", inTable(resources), view),
    handlerTable("Prompt", inTable(prompts), view),
    [
      ...labelled("Resources", [listed(names(resources), 10)], view),
      ...labelled("Prompts", [listed(names(prompts), 10)], view),
      ...reach(review, view),
      ...liveFacts(review, view),
      ...scanners(review, view),
      ...questions(review, view),
      ...notChecked(review, view),
    ],
    ...advice(review, view),
    view.verbose ? checklist(review, view) : [],
  ];
}
