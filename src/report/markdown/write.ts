import { type Block, inlinesOf, type Step, strong, type Text } from "../document/blocks.ts";
import { shownLines } from "../document/shown.ts";
import { fencing, inlineMarkdown, leadingMarkdown } from "./inline.ts";

/** `level` is that of the first headings. */
export function writeMarkdown(blocks: Block[], level = 1): string {
  return blocks.map((block) => blockMarkdown(block, level)).join("\n");
}

function blockMarkdown(block: Block, level: number): string {
  switch (block.kind) {
    case "section":
      return `${"#".repeat(level)} ${inlineMarkdown(block.title)}\n\n${writeMarkdown(block.blocks, level + 1)}`;
    case "paragraph":
    case "aside":
      return `${leadingMarkdown(block.text)}\n`;
    case "facts":
      return block.rows.map(([label, value]) => item([strong(`${label}:`), " ", ...inlinesOf(value)])).join("");
    case "list":
      return block.items.map(item).join("");
    case "table":
      return [row(block.headings), `|${" --- |".repeat(block.headings.length)}\n`, ...block.rows.map(row)].join("");
    case "steps":
      return block.steps.map(step).join("");
    case "listing":
      return fenced(shownLines(block.code).join("\n"), block.language);
  }
}

function item(text: Text): string {
  return `- ${leadingMarkdown(text)}\n`;
}

function row(cells: Text[]): string {
  return `| ${cells.map((cell) => inlineMarkdown(cell, true) || "–").join(" | ")} |\n`;
}

function step({ place, note, code }: Step, index: number): string {
  const quoted = code ? [note ? ": " : " ", { kind: "code" as const, text: code }] : [];
  return `${index + 1}. ${leadingMarkdown([...inlinesOf(place), note ? " – " : code ? " –" : "", note, ...quoted])}\n`;
}

function fenced(code: string, language: string): string {
  const { body, fence } = fencing(code, 3);
  // Some languages make GitHub draw a diagram or offer a commit.
  const label = /^(js|ts|python|go|json|jsonc|yaml|toml|sh|dockerfile)$/.test(language) ? language : "text";
  return `${fence}${label}\n${body}\n${fence}\n`;
}
