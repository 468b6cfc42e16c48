import { table } from "../../report/terminal/table.ts";
import { hanging, indented, type Line, paint, type Style, span } from "../../report/terminal/text.ts";
import { atMost, LEAST_WIDTH, VERDICT_COLOURS, type View } from "../../report/terminal/view.ts";
import type { TerminalOptions } from "../../report/terminal.ts";
import type { Standing } from "../../report/worst-first.ts";
import type { Change, Compared } from "./changes.ts";
import { STANDING_WORDS } from "./rows.ts";
import type { Summary } from "./summary.ts";

const MOST_ROWS = 20;
const LONGEST_PLACE = 40;
const COLOURS: Record<Standing, Style> = { ...VERDICT_COLOURS, error: "magenta" };
const CHANGE_COLOURS: Record<Change["kind"], Style> = {
  worse: "red",
  new: "cyan",
  changed: "yellow",
  better: "green",
  removed: "dim",
};

/** The counts come last, where a terminal leaves them in sight. */
export function summaryForTerminal(summary: Summary, { colour, width, verbose }: TerminalOptions): string {
  const view = { width: Math.max(LEAST_WIDTH, width), verbose };
  return [ranking(summary, view), changes(summary, view), counts(summary, view)]
    .filter((block) => block.length > 0)
    .map((block) => paint(block, colour))
    .join("\n");
}

function ranking(summary: Summary, view: View): Line[] {
  const row = (it: Compared) => [label(summary, it), verdict(it), it.tally ? [span(it.tally)] : []];
  return someRows(["Worst first", "Verdict", "Findings"], summary.rows, row, view);
}

function changes(summary: Summary, view: View): Line[] {
  if (!summary.changes) return [];
  const row = ({ change, ...it }: Compared) => [
    label(summary, it),
    verdict(it),
    change
      ? [span(change.kind, CHANGE_COLOURS[change.kind]), span(change.details.map((words) => `; ${words}`).join(""))]
      : [],
  ];
  return someRows(["Changed", "Verdict", "Change"], summary.changes.rows, row, view);
}

function counts({ title, counts, changes }: Summary, { width }: View): Line[] {
  const digits = Math.max(0, ...counts.map(([, count]) => String(count).length));
  return [
    ...indented(0, [span(title, "bold")], width),
    ...counts.flatMap(([standing, count]) =>
      hanging(
        [span(`${String(count).padStart(digits + 2)}  `)],
        [span(STANDING_WORDS[standing], COLOURS[standing])],
        width,
      ),
    ),
    ...(changes ? indented(0, [span(changes.title, "bold")], width) : []),
  ];
}

function someRows(headings: string[], rows: Compared[], cells: (row: Compared) => Line[], view: View): Line[] {
  if (rows.length === 0) return [];
  const shown = rows.slice(0, atMost(MOST_ROWS, view));
  const more = span(`and ${rows.length - shown.length} more: use --verbose, or --format html or csv`, "dim");
  return [
    ...table(headings, shown.map(cells), headings.length - 1, view.width),
    ...(shown.length < rows.length ? indented(2, [more], view.width) : []),
  ];
}

function label({ labelOf }: Summary, row: Compared): Line {
  const [name, ...where] = labelOf(row);
  // The end of a path says the most.
  const ends = where.map((it) => (it.length > LONGEST_PLACE ? `…${it.slice(1 - LONGEST_PLACE)}` : it));
  return [span(name), ...ends.map((it) => span(` ${it}`, "dim"))];
}

const verdict = ({ standing }: Compared): Line => [span(STANDING_WORDS[standing], COLOURS[standing])];
