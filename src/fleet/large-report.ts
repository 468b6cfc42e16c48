// The ordinary JSON report, with its reviews on disk: thousands of them are more than a string can hold.
import type { Head } from "../model/report-head.ts";
import type { Report, Review } from "../model/review.ts";
import { printableJson } from "../report/json.ts";
import type { Shard } from "./list.ts";

export interface ShardFacts extends Shard {
  /** The hash of the whole list, which all of its shards share. */
  list: string;
  /** For each of this shard's targets: its place in the list, from 1, and how many reviews and errors are its own. */
  targets: { position: number; reviews: number; errors: number }[];
}

export interface LargeReport extends Omit<Report, "reviews"> {
  /** Can be gone through more than once. */
  reviews: Iterable<Review>;
  shard?: ShardFacts;
}

/** Of one target, or of a whole file. */
export interface Part extends Pick<Report, "date" | "errors" | "warnings"> {
  reviews(): Iterable<Review>;
}

/** Its date is that of its oldest part. */
export function joinParts(parts: Part[], head: Head): LargeReport {
  const warnings = new Map(
    parts.flatMap((part) => part.warnings ?? []).map((it) => [`${it.source} ${it.message}`, it]),
  );
  return {
    formatVersion: head.formatVersion,
    generator: head.generator,
    date: parts.map(({ date }) => date).sort()[0] ?? head.date,
    reviews: {
      *[Symbol.iterator]() {
        for (const part of parts) yield* part.reviews();
      },
    },
    errors: parts.flatMap(({ errors }) => errors),
    // Sorted, so that merged shards give the order of one run.
    ...(warnings.size > 0 && { warnings: [...warnings].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, it]) => it) }),
  };
}

/** The bytes of `renderJson`, a review at a time. */
export function* jsonPieces(report: LargeReport): Iterable<string> {
  const [before, after] = printableJson({ ...report, reviews: [] }).split('\n  "reviews": []');
  yield `${before}\n  "reviews": [`;
  let separator = "";
  for (const review of report.reviews) {
    yield separator + `\n${printableJson(review).trimEnd()}`.replaceAll("\n", "\n    ");
    separator = ",";
  }
  yield `${separator && "\n  "}]${after}`;
}
