import fs from "node:fs";
import path from "node:path";
import { ConfigError } from "../model/errors.ts";
import { FORMAT_VERSION, type Review } from "../model/review.ts";
import { parseOrNull } from "../util/json.ts";
import { errorCode, fileProblem, shown } from "../util/messages.ts";
import { ReportSplitter } from "./split-report.ts";
import { addsUp, isHead, isReview, type ReportHead } from "./stored.ts";

const CHUNK_BYTES = 1024 * 1024;

/** Reads a JSON report of any size. Each review goes to `onReview`, and the rest is returned. */
export function readReport(file: string, cwd: string, onReview: (review: Review) => void): ReportHead {
  const refuse = (problem: string) => new ConfigError(`cannot read the report ${shown(file)}: ${problem}`);
  const splitter = new ReportSplitter();
  const unreadable = (damage: string) => {
    const version = /"formatVersion"\s*:\s*(\d+)/.exec(splitter.rest)?.[1];
    if (Number(version) > FORMAT_VERSION) return refuse("a later mcpassay wrote it. Update mcpassay");
    const isOurs = version !== undefined && splitter.rest.includes('"reviews"');
    return refuse(isOurs ? `${damage}. Make it again` : "it is not a report of mcpassay. Make one with --format json");
  };
  let count = 0;
  try {
    for (const text of textsOf(path.resolve(cwd, file))) {
      for (const piece of splitter.take(text)) {
        const review = parseOrNull(piece);
        count++;
        if (!isReview(review)) throw unreadable(`review ${count} in it is damaged`);
        onReview(review);
      }
    }
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    throw refuse(errorCode(error) === "EISDIR" ? "it is a folder. Name the files in it" : fileProblem(error));
  }
  const { reviews, ...head } = (parseOrNull(splitter.rest) ?? {}) as { reviews?: unknown };
  if (!isHead(head) || !Array.isArray(reviews) || reviews.length !== count)
    throw unreadable("it is cut short or damaged");
  if (head.shard !== undefined && !addsUp(head.shard, count, head.errors.length))
    throw unreadable("its shard does not match its reviews");
  return head;
}

/** Windows PowerShell's `>` saves UTF-16. */
function* textsOf(file: string): Iterable<string> {
  const descriptor = fs.openSync(file, "r");
  try {
    const chunk = Buffer.alloc(CHUNK_BYTES);
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    for (let length = fs.readSync(descriptor, chunk); length > 0; length = fs.readSync(descriptor, chunk)) {
      decoder ??= new TextDecoder(chunk[0] === 0xff && chunk[1] === 0xfe ? "utf-16le" : "utf-8");
      yield decoder.decode(chunk.subarray(0, length), { stream: true });
    }
  } finally {
    fs.closeSync(descriptor);
  }
}
