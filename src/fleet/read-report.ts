import fs from "node:fs";
import path from "node:path";
import { JSONParser } from "@streamparser/json";
import { ConfigError } from "../config/error.ts";
import { FORMAT_VERSION, type Report, type Review } from "../model/review.ts";
import { fileProblem, shown } from "../sources/messages.ts";
import type { ShardFacts } from "./large-report.ts";
import { isReview } from "./summary/rows.ts";

export type ReportHead = Omit<Report, "reviews"> & { shard?: ShardFacts };

const HEAD = ["formatVersion", "generator", "date", "errors", "warnings", "shard"];
const CHUNK_BYTES = 1024 * 1024;

/** Reads a JSON report of any size. Each review goes to `onReview`, and the rest is returned. */
export function readReport(file: string, cwd: string, onReview: (review: Review) => void): ReportHead {
  const refuse = (problem: string) => new ConfigError(`cannot read the report ${shown(file)}: ${problem}`);
  const notOurs = () => refuse("it is not a report of mcpassay. Make one with --format json");
  const head: Record<string, unknown> = {};
  let reviews = 0;
  const parser = new JSONParser({ paths: ["$.reviews.*", ...HEAD.map((key) => `$.${key}`)], keepStack: false });
  parser.onValue = ({ key, value, stack }) => {
    if (stack.length === 1) head[String(key)] = value;
    else if (isReview(value)) onReview(value);
    else throw refuse(`review ${reviews + 1} in it is damaged. Make it again`);
    if (stack.length > 1) reviews++;
    if (Number(head.formatVersion) > FORMAT_VERSION) throw refuse("a later mcpassay wrote it. Update mcpassay");
  };
  try {
    for (const text of textsOf(path.resolve(cwd, file))) parser.write(text);
    if (!parser.isEnded) parser.end();
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    if (error instanceof Error && "syscall" in error)
      throw refuse("code" in error && error.code === "EISDIR" ? "it is a folder. Name the files in it" : fileProblem(error));
    throw "generator" in head ? refuse("it is cut short or damaged. Make it again") : notOurs();
  }
  if (!isHead(head)) throw notOurs();
  if (head.shard !== undefined && !addsUp(head.shard, reviews, head.errors.length))
    throw refuse("its shard does not match its reviews. Make it again");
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

const allHave = (items: unknown, type: string, ...keys: string[]) =>
  Array.isArray(items) && items.every((item) => keys.every((key) => typeof item?.[key] === type));

export function isHead(value: object): value is ReportHead {
  const { formatVersion, generator, date, errors, warnings = [] } = value as Partial<ReportHead>;
  return (
    formatVersion === FORMAT_VERSION &&
    allHave([generator], "string", "name", "version") &&
    typeof date === "string" &&
    allHave(errors, "string", "target", "message") &&
    allHave(warnings, "string", "source", "message")
  );
}

function addsUp(shard: ShardFacts, reviews: number, errors: number): boolean {
  const total = (key: "reviews" | "errors") => shard.targets.reduce((sum, target) => sum + target[key], 0);
  return (
    allHave([shard], "number", "index", "count") &&
    allHave(shard.targets, "number", "position", "reviews", "errors") &&
    shard.index >= 1 &&
    shard.index <= shard.count &&
    total("reviews") === reviews &&
    total("errors") === errors
  );
}
