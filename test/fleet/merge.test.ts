import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { entriesOf, Journal } from "../../src/fleet/journal.ts";
import { jsonPieces } from "../../src/fleet/large-report.ts";
import { readReport } from "../../src/fleet/read-report.ts";
import { ReportSplitter } from "../../src/fleet/split-report.ts";
import type { Review } from "../../src/model/review.ts";
import { renderJson } from "../../src/report/json.ts";
import { command } from "../cli/harness.ts";
import { hostileReport, SEEDED } from "../report/hostile.ts";
import { aReport, aReview, FULL_REVIEW } from "../report/reviews.ts";
import { folderWith, isolateSettings } from "../sources/support.ts";
import { faultsAgainst } from "./schemas.ts";

const shard = (index: number, changes = {}) => ({
  ...aReport([aReview()]),
  shard: { index, count: 2, list: "sha256:a", targets: [{ position: index, reviews: 1, errors: 0 }], ...changes },
});
const WHOLE = renderJson(aReport([FULL_REVIEW, aReview()]));
const merge = (files: object, ...flags: string[]) =>
  command(["merge", ...Object.keys(files), ...flags], { cwd: folderWith(files) });

test("a report written in pieces has the bytes of the ordinary one, and reads back the same", () => {
  const cwd = folderWith();
  expect([...jsonPieces(aReport([]))].join("")).toBe(renderJson(aReport([])));
  const holds = fc.property(hostileReport, (hostile) => {
    const report = { ...hostile, generator: aReport([]).generator };
    const text = [...jsonPieces(report)].join("");
    expect(text).toBe(renderJson(report));
    fs.writeFileSync(path.join(cwd, "r.json"), text);
    const reviews: Review[] = [];
    const head = readReport("r.json", cwd, (review) => reviews.push(review));
    expect({ ...head, reviews }).toEqual(report);
  });
  fc.assert(holds, { ...SEEDED, numRuns: 25 });
});

test("the reviews are cut out wherever the text is split", () => {
  const text = fc.string({ unit: fc.constantFrom(...'"\\{}[]:a') });
  const reviews = fc.array(fc.record({ reviews: fc.array(fc.dictionary(text, text)) }));
  const holds = fc.property(reviews, text, fc.integer({ min: 1, max: 20 }), (reviews, other, size) => {
    const around = { before: [{ reviews: [{ other }] }], reviews, [other]: [{ other }] };
    const splitter = new ReportSplitter();
    const chunks = JSON.stringify(around).match(new RegExp(`.{1,${size}}`, "g")) ?? [];
    expect(chunks.flatMap((chunk) => [...splitter.take(chunk)]).map((it) => JSON.parse(it))).toEqual(reviews);
    expect(JSON.parse(splitter.rest)).toEqual({ ...around, reviews: reviews.map(() => 0) });
  });
  fc.assert(holds, SEEDED);
});

test("a resumed run takes over no failure, nothing old, and nothing that has left the list", async () => {
  isolateSettings();
  const keys = { fleet: "a".repeat(32), settings: "b".repeat(32) };
  const today = { ...aReport([aReview()]), date: new Date().toISOString() };
  const stopped = new Journal(keys);
  stopped.add({ ...today, target: "done" });
  stopped.add({ ...today, target: "unlisted" });
  stopped.add({ ...today, target: "failed", errors: [{ target: "failed", message: "No answer." }] });
  stopped.add({ ...today, target: "old", date: new Date(Date.now() - 7 * 86_400_000).toISOString() });
  stopped.close();
  const resumed = new Journal(keys);
  await resumed.resume(new Set(["done", "failed", "old"]));
  expect([...resumed.parts].map(([target, part]) => [target, ...part.reviews()])).toEqual([["done", aReview()]]);
  resumed.close();
});

test.each([
  ["with a BOM and CRLF", `\uFEFF${WHOLE.replaceAll("\n", "\r\n")}`],
  ["as UTF-16", Buffer.from(`\uFEFF${WHOLE}`, "utf16le")],
  ["on one line", JSON.stringify(JSON.parse(WHOLE))],
])("a report saved %s", async (_how, content) => {
  expect(await merge({ "r.json": content }, "--format", "json")).toMatchObject({ code: 1, stdout: WHOLE });
});

test("ordinary reports follow one another, and the gravest exit code wins", async () => {
  const unsure = aReport([aReview({ verdict: "inconclusive" })]);
  const { code, stdout } = await merge({ "a.json": unsure, "b.json": WHOLE }, "-f", "json");
  expect(JSON.parse(stdout).reviews.map(({ verdict }: Review) => verdict)).toEqual([
    "inconclusive",
    "do-not-run",
    "safe-local",
  ]);
  expect(code).toBe(1);
  expect((await merge({ "a.json": unsure, "b.json": aReport([aReview()]) })).code).toBe(3);
});

test("a missing shard is an error in the report itself", async () => {
  const { code, stdout } = await merge({ "1.json": shard(1) }, "-f", "json");
  expect(JSON.parse(stdout).errors).toEqual([{ target: "shard 2/2", message: expect.stringContaining("not given") }]);
  expect(code).toBe(2);
  expect((await merge({ "1.json": shard(1), "2.json": shard(2) })).code).toBe(0);
});

test.each([
  [shard(1), "are both shard 1/2"],
  [shard(2, { list: "sha256:b" }), "different lists"],
  [shard(2, { count: 3 }), "different numbers of shards"],
  [{ ...shard(2), generator: { name: "mcpassay", version: "9.0.0" } }, "different versions"],
  [shard(2, { targets: [] }), "does not match its reviews"],
  [{ ...shard(2), shard: null }, "does not match its reviews"],
  [{ ...aReport([]), formatVersion: 2 }, "Update mcpassay"],
  [{ ...aReport([]), reviews: undefined }, "not a report"],
  [aReport([{ ...aReview(), verdict: "fine" } as never]), "review 1 in it is damaged"],
  [WHOLE.slice(0, -40), "cut short"],
  [WHOLE + WHOLE, "cut short or damaged"],
  ["", "not a report"],
  ["<html>", "not a report"],
  [[], "not a report"],
])("what cannot be merged is refused, case %#", async (other, words) => {
  const { code, stdout, stderr } = await merge({ "1.json": shard(1), "other.json": other });
  expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
});

test("a merge does not replace one of its reports", async () => {
  expect((await merge({ "1.json": shard(1) }, "-o", "./1.json")).stderr).toContain("would replace");
});

test("a shard and a journal of format 1 stay readable", async () => {
  const cwd = import.meta.dirname;
  const sample = (name: string) => JSON.parse(fs.readFileSync(path.join(cwd, name), "utf8"));
  expect(faultsAgainst("shard", sample("shard-1.json"))).toEqual([]);
  expect(faultsAgainst("shard", aReport([]))).not.toEqual([]);
  expect((await command(["merge", "shard-1.json", "-f", "csv"], { cwd })).stdout).toMatch(/^1,flawed,notes,1.0.0,/m);

  expect(faultsAgainst("journal", sample("journal-1.jsonl"))).toEqual([]);
  const entries = [];
  for await (const { target, reviews } of entriesOf(path.join(cwd, "journal-1.jsonl")))
    entries.push([target, reviews[0]?.verdict]);
  expect(entries).toEqual([["flawed", "do-not-run"]]);
});
