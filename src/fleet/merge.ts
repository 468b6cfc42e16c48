// Makes one report of several. The shards of a list come out as one run of that list would have.

import { ConfigError } from "../model/errors.ts";
import type { Review } from "../model/review.ts";
import { shown } from "../util/messages.ts";
import { joinParts, type LargeReport, type Part, type ShardFacts } from "./large-report.ts";
import { readReport } from "./read-report.ts";
import { Spool } from "./spool.ts";
import type { ReportHead } from "./stored.ts";

interface Read extends ReportHead {
  file: string;
  stored: (() => Review)[];
}

type ReadShard = Read & { shard: ShardFacts };

const MOST_MISSING_NAMED = 20;

/** The report can be read only until `use` is done. */
export async function withMerged<Result>(
  [first, ...others]: [string, ...string[]],
  cwd: string,
  use: (report: LargeReport) => Promise<Result>,
): Promise<Result> {
  const spool = Spool.unnamed();
  const read = (file: string): Read => {
    const stored: Read["stored"] = [];
    return { ...readReport(file, cwd, (review) => stored.push(spool.add(review))), file: shown(file), stored };
  };
  try {
    const head = read(first);
    const reports = [head, ...others.map(read)];
    const shards = reports.filter((report): report is ReadShard => report.shard !== undefined);
    const whole = reports.filter(({ shard }) => !shard).map((it) => partOf(it, it.stored, it.errors));
    return await use(joinParts([...inListOrder(shards), ...whole], head));
  } finally {
    spool.close();
  }
}

function partOf({ date, warnings = [] }: Read, stored: Read["stored"], errors: Read["errors"]): Part {
  return {
    date,
    errors,
    warnings,
    *reviews() {
      for (const read of stored) yield read();
    },
  };
}

function inListOrder(shards: ReadShard[]): Part[] {
  const [first] = shards;
  if (!first) return [];
  const byIndex = new Map<number, ReadShard>();
  for (const report of shards) {
    const problem = mismatch(first, report);
    if (problem) throw new ConfigError(`${first.file} and ${report.file} ${problem}. Merge the shards of one run`);
    const { index, count } = report.shard;
    const twin = byIndex.get(index);
    if (twin) throw new ConfigError(`${twin.file} and ${report.file} are both shard ${index}/${count}. Give one`);
    byIndex.set(index, report);
  }
  const placed = shards.flatMap((report) => {
    const [stored, errors] = [[...report.stored], [...report.errors]];
    return report.shard.targets.map((own) => ({
      position: own.position,
      part: partOf(report, stored.splice(0, own.reviews), errors.splice(0, own.errors)),
    }));
  });
  const parts = placed.sort((a, b) => a.position - b.position).map(({ part }) => part);
  return [...parts, partOf(first, [], missingShards(first.shard.count, byIndex))];
}

function mismatch(one: ReadShard, other: ReadShard): string | null {
  if (one.shard.list !== other.shard.list) return "are shards of different lists";
  if (one.shard.count !== other.shard.count) return "split their list into different numbers of shards";
  return one.generator.version === other.generator.version ? null : "come from different versions of mcpassay";
}

/** As errors, so that no summary and no later merge passes for the whole fleet. */
function missingShards(count: number, present: Map<number, unknown>): Read["errors"] {
  const errors: Read["errors"] = [];
  for (let index = 1; index <= count && errors.length < MOST_MISSING_NAMED; index++) {
    const message = "Its report was not given, so its servers are missing here. Run it, and merge again.";
    if (!present.has(index)) errors.push({ target: `shard ${index}/${count}`, message });
  }
  return errors;
}
