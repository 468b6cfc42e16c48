// The run that a summary is compared with.
import type { Report } from "../../model/review.ts";
import { readReport } from "../read-report.ts";
import { errorRow, type Row, rowOf } from "./rows.ts";

export interface Earlier {
  date: string;
  rows: Row[];
}

export function readEarlier(file: string, cwd: string): Earlier {
  const rows: Row[] = [];
  const { date, errors } = readReport(file, cwd, (review) => rows.push(rowOf(review)));
  return { date, rows: [...rows, ...errors.map(errorRow)] };
}

/** Null where there is no report. */
export async function earlierOf(reports: AsyncIterable<Report>): Promise<Earlier | null> {
  let earlier: Earlier | null = null;
  for await (const { date, reviews, errors } of reports) {
    earlier ??= { date, rows: [] };
    earlier.rows.push(...reviews.map(rowOf), ...errors.map(errorRow));
  }
  return earlier;
}
