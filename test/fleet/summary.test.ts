import fc from "fast-check";
import { expect, test } from "vitest";
import { csvCell, summaryAsCsv } from "../../src/fleet/summary/csv.ts";
import { summaryAsHtml, summaryAsMarkdown } from "../../src/fleet/summary/document.ts";
import { errorRow, rowOf } from "../../src/fleet/summary/rows.ts";
import { summaryOf } from "../../src/fleet/summary/summary.ts";
import { summaryForTerminal } from "../../src/fleet/summary/terminal.ts";
import type { Report, Review } from "../../src/model/review.ts";
import { columnsOf } from "../../src/report/columns.ts";
import { hiddenCharacters, hostileReport, hostileText, SEEDED } from "../report/hostile.ts";
import { markdownToHtml, parsed } from "../report/pages.ts";
import { aFinding, aHandler, aReport, aReview } from "../report/reviews.ts";

function server(name: string, changes: Partial<Review> = {}, version = "1.0.0", tools = [aHandler("a")]): Review {
  const subject = { ...aReview().subject, name, version, target: `npm:${name}@${version}`, hash: version };
  return aReview({ subject, ...changes }, { tools });
}

const FLAWED = { verdict: "do-not-run", findings: [aFinding()] } satisfies Partial<Review>;
const UNREAD = [{ target: "npm:x@1.0.0", message: "Not found." }];

const since = (before: Report, now: Report) =>
  summaryOf(now, { date: before.date, rows: [...before.reviews.map(rowOf), ...before.errors.map(errorRow)] });

test("servers are ranked by verdict and then by findings, and one that was not read comes before a pass", () => {
  const medium = { findings: [aFinding({ severity: "medium" })] };
  const unsure = { findings: [aFinding({ confidence: "low" })] };
  const two = { ...FLAWED, findings: [aFinding(), aFinding({ severity: "high" })] };
  const reviews = [server("a", unsure), server("b", medium), server("c", FLAWED), server("d", two), server("e")];
  const { rows } = summaryOf(aReport(reviews, UNREAD), null);
  expect(rows.map(({ name }) => name)).toEqual(["d", "c", "npm:x@1.0.0", "b", "a", "e"]);
});

test.each<[string, Report, Report, string[]]>([
  ["nothing", aReport([server("x")]), aReport([server("x")]), []],
  ["another server", aReport([server("x")]), aReport([server("y")]), ["new", "removed"]],
  ["a new version", aReport([server("@s/x")]), aReport([server("@s/x", {}, "2.0.0")]), ["changed: version was 1.0.0"]],
  [
    "a version beside the old one",
    aReport([server("x")]),
    aReport([server("x", FLAWED, "2.0.0"), server("x")]),
    ["new"],
  ],
  [
    "a flaw",
    aReport([server("x")]),
    aReport([server("x", FLAWED)]),
    ["worse: was: safe for local stdio use; new: critical input/command-injection"],
  ],
  [
    "a fix",
    aReport([server("x", FLAWED)]),
    aReport([server("x")]),
    ["better: was: do not run; no longer found: critical input/command-injection"],
  ],
  [
    "a flaw that can no longer be seen",
    aReport([server("x", FLAWED)]),
    aReport([server("x", { verdict: "inconclusive" })]),
    ["changed: was: do not run; no longer found: critical input/command-injection"],
  ],
  [
    "other tools",
    aReport([server("x", {}, "1", [aHandler("a"), aHandler("b")])]),
    aReport([server("x", {}, "1", [aHandler("a", { description: "Other." }), aHandler("c")])]),
    ["changed: tools added: c; tools redefined: a; tools removed: b"],
  ],
  ["a pass that is gone", aReport([server("x")]), aReport([], UNREAD), ["worse: was: safe for local stdio use"]],
  ["a flawed one that is gone", aReport([server("x", FLAWED)]), aReport([], UNREAD), ["changed: was: do not run"]],
  ["the same error", aReport([], UNREAD), aReport([], UNREAD), []],
])("what changed: %s", (_what, before, now, expected) => {
  const told = since(before, now).changes?.rows.map(({ change }) =>
    [change?.kind, change?.details.join("; ")].filter(Boolean).join(": "),
  );
  expect(told).toEqual(expected);
});

test("the terminal shows the worst, the changes and the counts", () => {
  const many = Array.from({ length: 20 }, (_, index) => server(`quiet-${index}`));
  const summary = since(aReport([...many, server("y")]), aReport([...many, server("y", FLAWED, "1.1.0")], UNREAD));
  expect(summaryForTerminal(summary, { colour: false, width: 100, verbose: false })).toMatchSnapshot();
  expect(summaryForTerminal(summary, { colour: false, width: 100, verbose: true })).toContain("quiet-19");
});

test.each([
  ["=1+1", "'=1+1"],
  ["@scope/name", "'@scope/name"],
  ["  -2", `"'  -2"`],
  ["\t=1", "\\t=1"],
  ["a;=1", `"a;'=1"`],
  ['say "a", b', '"say ""a"", b"'],
  ["npm:@scope/name", "npm:@scope/name"],
])("the cell %j is written as %j", (cell, written) => {
  expect(csvCell(cell)).toBe(written);
});

test("no spreadsheet finds a formula in a cell, at whichever sign it splits", () => {
  const text = fc.array(fc.oneof(fc.constantFrom(...'=+-@＝,;"\t\r '), hostileText)).map((all) => all.join(""));
  const isInert = (cell: string) =>
    csvCell(cell)
      .split(/[,;\t\r\n]/)
      .every((it) => !/^["\s]*[=+\-@＝]/.test(it));
  fc.assert(fc.property(text, isInert), SEEDED);
});

test("reviewed text stays text in every summary", () => {
  const tagsOf = (html: string) => new Set(parsed(html).elements.map(({ tagName }) => tagName));
  const holds = fc.property(hostileReport, hostileReport, (before, now) => {
    const summary = since(before, now);
    const terminal = summaryForTerminal(summary, { colour: false, width: 80, verbose: true });
    const [html, markdown, csv] = [summaryAsHtml(summary), summaryAsMarkdown(summary), summaryAsCsv(summary).slice(1)];
    expect(hiddenCharacters(terminal + html + markdown + csv.replaceAll("\r\n", "\n"))).toEqual([]);
    expect(terminal.split("\n").filter((line) => columnsOf(line) > 80)).toEqual([]);
    expect(parsed(html).faults.filter((fault) => !fault.startsWith("noncharacter"))).toEqual([]);
    for (const tags of [tagsOf(html), tagsOf(markdownToHtml(markdown))])
      expect(["script", "img", "a", "i"].filter((tag) => tags.has(tag))).toEqual([]);
    const commas = csv
      .trimEnd()
      .split("\r\n")
      .map((line) => line.replace(/"[^"]*"/g, "").split(",").length);
    expect(new Set(commas).size).toBe(1);
  });
  fc.assert(holds, { ...SEEDED, numRuns: 30 });
});
