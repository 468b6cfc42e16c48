import { blank, hanging, indented, type Line, padded, span, widthOf, wrapped } from "./text.ts";

const INDENT = 2;
const GAP = 2;
/** A column that must wrap to less than this is no longer a column. */
const NARROWEST = 16;
/** Names are broken last, and only long ones. */
const NAME_COLUMNS = { roomy: 40, tight: 28 };
const EMPTY_CELL = [span("-", "dim")];

/**
 * Where the window is too narrow the column `flexible` wraps, and then the first. Past that, each row
 * becomes a short list of labelled cells.
 */
export function table(headings: string[], rows: Line[][], flexible: number, width: number): Line[] {
  const head = headings.map((heading) => [span(heading, "bold")]);
  const widths = head.map((cell, column) =>
    rows.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? [])), widthOf(cell)),
  );
  const excess = () => widths.reduce((sum, columns) => sum + columns + GAP, INDENT - GAP) - width;
  const shrink = (column: number, least: number) => {
    const columns = widths[column] ?? 0;
    if (excess() > 0 && columns > least) widths[column] = Math.max(least, columns - excess());
  };
  shrink(0, NAME_COLUMNS.roomy);
  shrink(flexible, NARROWEST);
  shrink(0, NAME_COLUMNS.tight);
  if (excess() > 0) return [head[0] ?? [], ...rows.flatMap((row) => record(headings, row, width))];

  // The first heading stands at the margin, as the section's title.
  const titled = widths.with(0, (widths[0] ?? 0) + INDENT);
  return [...tableRow(head, titled, 0), ...rows.flatMap((row) => tableRow(row, widths, INDENT))];
}

function tableRow(row: Line[], widths: number[], indent: number): Line[] {
  const cells = widths.map((columns, column) => ({
    columns,
    lines: wrapped(row[column]?.length ? row[column] : EMPTY_CELL, columns),
  }));
  const height = Math.max(...cells.map((cell) => cell.lines.length));
  return Array.from({ length: height }, (_, index) => [
    blank(indent),
    ...cells.flatMap(({ columns, lines }) => padded(lines[index] ?? [], columns + GAP)),
  ]);
}

function record(headings: string[], [name = [], ...cells]: Line[], width: number): Line[] {
  const details = cells.flatMap((cell, index) => {
    const label = span(`${headings[index + 1]?.toLowerCase()}: `, "dim");
    return cell.length === 0 ? [] : hanging([blank(2 * INDENT), label], cell, width);
  });
  return [...indented(INDENT, name, width), ...details];
}
