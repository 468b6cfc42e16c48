import { SEVERITIES } from "../../model/review.ts";
import { shown } from "../../report/document/shown.ts";
import type { Compared } from "./changes.ts";
import { countOf } from "./rows.ts";
import type { Summary } from "./summary.ts";

type Cell = string | number | null | undefined;

/** Excel reads a file without one in the system's own encoding. */
const BOM = "\uFEFF";
/**
 * Where a spreadsheet could see a formula start: also after a semicolon or a comma, since one that splits at the other
 * ignores our quotes. Some take the full-width signs too.
 */
const FORMULA = /(?<=^|[;,])(?=[ "]*[=+\-@＝＋－＠])/g;

/** A count is left empty where there was no review. */
const counting = (count: (row: Compared) => number) => (row: Compared) =>
  row.standing === "error" ? null : count(row);

const COLUMNS: Record<string, (row: Compared) => Cell> = {
  target: ({ target }) => target,
  name: ({ name, standing }) => (standing === "error" ? null : name),
  version: ({ version }) => version,
  entry: ({ entry }) => entry,
  verdict: ({ standing }) => standing,
  ...Object.fromEntries(SEVERITIES.toReversed().map((level) => [level, counting((row) => countOf(row, level))])),
  tools: counting(({ tools }) => tools.size),
  tools_complete: counting(({ completeTools }) => completeTools),
  reason: ({ why }) => why,
  change: ({ change }) => change?.kind,
  change_details: ({ change }) => change?.details.join("; "),
  hash: ({ hash }) => hash,
};

/** RFC 4180. A server that is no longer in the fleet comes last, with no rank. */
export function summaryAsCsv({ rows, changes }: Summary): string {
  const removed = changes?.rows.filter(({ change }) => change?.kind === "removed") ?? [];
  const cellsOf = (row: Compared) => Object.values(COLUMNS).map((cell) => cell(row));
  const lines = [
    ["rank", ...Object.keys(COLUMNS)],
    ...rows.map((row, index) => [index + 1, ...cellsOf(row)]),
    ...removed.map((row) => [null, ...cellsOf(row)]),
  ];
  return BOM + lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
}

export function csvCell(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = shown(cell).replace(FORMULA, "'");
  return /[",; ]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
