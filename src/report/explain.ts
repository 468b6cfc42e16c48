import type { RuleInfo } from "../model/rule.ts";
import { type Block, inlinesOf, type Text } from "./document/blocks.ts";
import { shownLines } from "./document/shown.ts";
import { byId, guideOf } from "./rules/guide.ts";
import { labelled } from "./terminal/facts.ts";
import { table } from "./terminal/table.ts";
import { blank, hanging, indented, type Line, paint, span } from "./terminal/text.ts";
import { LEAST_WIDTH } from "./terminal/view.ts";

export interface ExplainOptions {
  colour: boolean;
  width: number;
}

/** One rule's page, for a terminal. */
export function renderExplanation(rule: RuleInfo, options: ExplainOptions): string {
  const width = Math.max(LEAST_WIDTH, options.width);
  const title = indented(0, [span(rule.id, "bold"), span(`  ${rule.title}`)], width);
  return paint([...title, ...guideOf(rule).flatMap((block) => [[], ...linesOf(block, 0, width)])], options.colour);
}

export function renderRuleList(rules: RuleInfo[], options: ExplainOptions): string {
  const width = Math.max(LEAST_WIDTH, options.width);
  const rows = byId(rules).map(({ id, title }) => [[span(id)], [span(title)]]);
  const hint = indented(0, [span("`mcpassay explain <rule>` says why one matters and how to fix it.", "dim")], width);
  return paint([...table(["Rule", "Finds"], rows, 1, width), [], ...hint], options.colour);
}

/** An item of the checklist that no rule answers. */
export function renderQuestion(id: string, question: string, options: ExplainOptions): string {
  const width = Math.max(LEAST_WIDTH, options.width);
  const hint =
    "No rule raises a finding for it. A review with --verbose gives its answer, or what a person has to settle.";
  const lines = [
    ...indented(0, [span(id, "bold"), span(`  ${question}`)], width),
    [],
    ...indented(0, [span(hint)], width),
  ];
  return paint(lines, options.colour);
}

const plain = (text: Text) =>
  inlinesOf(text)
    .map((inline) => (typeof inline === "string" ? inline : inline.text))
    .join("");

function linesOf(block: Block, indent: number, width: number): Line[] {
  switch (block.kind) {
    case "section":
      return [
        [span(plain(block.title), "bold")],
        ...block.blocks.flatMap((inner) => linesOf(inner, indent + 2, width)),
      ];
    case "facts":
      return block.rows.flatMap(([label, value]) => labelled(label, [plain(value)], { width, verbose: true }));
    case "list":
      return block.items.flatMap((item) => hanging([blank(indent), span("- ")], [span(plain(item))], width));
    // Code is left whole, so that it can be copied.
    case "listing":
      return shownLines(block.code).map((line) => [blank(indent), span(line, "cyan")]);
    case "paragraph":
      return indented(indent, [span(plain(block.text))], width);
    default:
      throw new Error(`A rule's guide cannot hold a block of kind ${block.kind}.`);
  }
}
