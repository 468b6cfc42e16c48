// A fleet at a glance: its servers, worst first, and what has changed.

import type { Report } from "../../model/review.ts";
import { counted } from "../../report/wording.ts";
import { type Standing, WORST_FIRST, worstFirst } from "../../report/worst-first.ts";
import type { LargeReport } from "../large-report.ts";
import { CHANGE_KINDS, type Compared, compare } from "./changes.ts";
import type { Earlier } from "./earlier.ts";
import { errorRow, type Row, rowOf } from "./rows.ts";

export interface Summary extends Pick<Report, "generator" | "date"> {
  title: string;
  rows: Compared[];
  /** How many rows have each standing that occurs, worst first. */
  counts: [Standing, number][];
  /** Null where there is no earlier run. */
  changes: { title: string; rows: Compared[] } | null;
  warnings: string[];
  /** A row's name and version, with what else it takes to tell it from the others. */
  labelOf(row: Row): [name: string, ...where: string[]];
}

export function summaryOf(report: LargeReport, earlier: Earlier | null): Summary {
  const { generator, date, shard, errors, warnings = [] } = report;
  const reviewed = Array.from(report.reviews, rowOf);
  const own = worstFirst([...reviewed, ...errors.map(errorRow)], (row) => row);
  const { rows, removed } = earlier ? compare(own, earlier.rows) : { rows: own as Compared[], removed: [] };
  const changed = CHANGE_KINDS.map((kind) => [...rows, ...removed].filter(({ change }) => change?.kind === kind));
  const tally = CHANGE_KINDS.flatMap((kind, index) =>
    changed[index]?.length ? `${changed[index].length} ${kind}` : [],
  );
  const targets = counted(new Set(rows.map(({ target }) => target)).size, "target");
  return {
    generator,
    date,
    title: `${counted(reviewed.length, "server")} from ${targets}${shard ? `, shard ${shard.index}/${shard.count}` : ""}`,
    rows,
    counts: WORST_FIRST.map((standing): [Standing, number] => [
      standing,
      rows.filter((row) => row.standing === standing).length,
    ]).filter(([, count]) => count > 0),
    changes: earlier && {
      title: `Since ${earlier.date.slice(0, 16).replace("T", " ")} UTC: ${tally.join(", ") || "no change"}`,
      rows: changed.flat(),
    },
    warnings: warnings.map(({ source, message }) => `${source}: ${message}`),
    labelOf: labeller(rows),
  };
}

function labeller(rows: Row[]): Summary["labelOf"] {
  const keyOf = ({ target, name }: Row) => JSON.stringify([target, name]);
  const counts = new Map<string, number>();
  for (const row of rows) counts.set(keyOf(row), (counts.get(keyOf(row)) ?? 0) + 1);
  return (row) => {
    const { target, name, version, entry, standing, disabled } = row;
    // Only a registry vouches for a name. Any other package may call itself what it likes.
    const isPlain = standing === "error" || (/^(npm|pypi|go):/i.test(target) && target.includes(name));
    const hasTwin = (counts.get(keyOf(row)) ?? 0) > 1;
    const where = [!isPlain && target, hasTwin && entry, disabled && "disabled"];
    return [version ? `${name} ${version}` : name, ...where.flatMap((it) => it || [])];
  };
}
