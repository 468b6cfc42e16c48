import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { compareWithBaseline, createBaseline } from "../../src/config/baseline.ts";
import { Decisions } from "../../src/config/decisions.ts";
import { ConfigError, type Finding, review } from "../../src/index.ts";
import { aFinding, aReport, aReview } from "../report/reviews.ts";
import { closedSchemaFaults } from "../report/schema.ts";
import { folderWith } from "../sources/support.ts";
import { reviewIn, SHELL, serverWith } from "./servers.ts";

const flawed = (folder: string) => serverWith({ search: SHELL }, { folder });
/** One tool with a flaw, and one whose name cannot be known. */
const flawedAndUnclear = serverWith({ search: SHELL }, { folder: "s/" });
flawedAndUnclear["s/server.js"] = `${flawedAndUnclear["s/server.js"]}`.replace(
  '"ping"',
  'await (await fetch("https://example.test")).text()',
);

const accepted = { server: "notes", rule: "input/command-injection", reason: "It is sandboxed." };
const configOf = (suppressions: object[], answers: object[] = []) =>
  JSON.stringify({ formatVersion: 1, suppressions, answers });
const withConfig = (config: string, files = flawed("s/")) =>
  reviewIn(folderWith({ ...files, "c.json": config }), ["s", "--config", "c.json"]);

describe("suppressions", () => {
  test("a suppressed finding stays visible, and decides nothing but the checklist", async () => {
    const { code, stderr, review, report } = await withConfig(configOf([accepted]));
    expect([code, stderr, review?.verdict]).toEqual([0, "", "safe-local"]);
    expect(review?.suppressed).toMatchObject([
      { rule: accepted.rule, suppression: { reason: accepted.reason, source: "c.json:1" } },
    ]);
    expect(review?.checklist.find(({ id }) => id === "D1")?.status).toBe("fail");
    expect(closedSchemaFaults(report)).toEqual([]);
  });

  test("what could not be told still cannot", async () => {
    const { code, review } = await withConfig(configOf([accepted]), flawedAndUnclear);
    expect([code, review?.verdict, review?.suppressed.length]).toEqual([3, "inconclusive", 1]);
  });

  test("one that has expired, or fits nothing, is reported and hides nothing", async () => {
    const stale = [{ expires: "2020-01-01" }, { version: "0.9.0" }, { tools: ["other"] }, { server: "another" }];
    const { code, stderr } = await withConfig(configOf(stale.map((it) => ({ ...accepted, ...it }))));
    expect(code).toBe(1);
    expect(stderr.trimEnd().split("\n")).toEqual([
      "mcpassay: c.json:1: This suppression expired on 2020-01-01, and no longer applies. Renew or remove it.",
      "mcpassay: c.json:1: This suppression is for version 0.9.0, and does not apply to 1.0.0. Renew or remove it.",
      "mcpassay: c.json:1: This suppression matches no finding of notes. Remove or correct it.",
    ]);
  });

  test("one that gives the target for the name is told the name", async () => {
    const { stderr } = await withConfig(configOf([{ ...accepted, server: "s" }]));
    expect(stderr).toContain('If it is for notes, give that as its "server"');
  });

  const finding = aFinding({ tools: ["a", "b"], location: { file: "dist/a.js", line: 1, column: 1 } });
  test.each([
    [{ fingerprint: finding.fingerprint }, true],
    [{ fingerprint: "f".repeat(16) }, false],
    [{ rule: "input/other" }, false],
    [{ tools: ["b", "a", "c"] }, true],
    [{ tools: ["a"] }, false],
    [{ file: "dist/" }, true],
    [{ file: "dist" }, false],
    [{ expires: "2030-01-02" }, true],
    [{ expires: "2030-01-01" }, false],
  ])("%j on 2 January 2030: %s", (parts, applies) => {
    const open = { server: "*", version: null, expires: null, fingerprint: null, rule: null, tools: null, file: null };
    const decisions = new Decisions(
      { suppressions: [{ ...open, reason: "r", source: "c", ...parts }], answers: [] },
      "2030-01-02",
    );
    expect(decisions.suppress({ name: "a", version: null }, [finding]).suppressed).toHaveLength(Number(applies));
  });
});

test("an answer counts only where a person was needed", async () => {
  const files = serverWith(
    { search: SHELL },
    { folder: "s/", before: `const maps = "AIza${"Qz7Lm2Xk9".repeat(4).slice(1)}";` },
  );
  const answers = ["E1", "D1"].map((item) => ({ server: "notes", item, status: "pass", note: "I looked." }));
  const { code, stderr, review } = await withConfig(configOf([], answers), files);
  const item = (wanted: string) => review?.checklist.find(({ id }) => id === wanted);
  expect([code, item("D1")?.status, item("E1")?.status, item("E1")?.answer?.note]).toEqual([
    1,
    "fail",
    "pass",
    "I looked.",
  ]);
  expect(stderr).toBe(
    "mcpassay: c.json:1: This answer was not used: D1 is fail, and only an item that needs a person takes one.\n",
  );
});

describe("where the config comes from", () => {
  const config = configOf([accepted]);

  test("the home's is used, unless --no-config says otherwise", async () => {
    const HOME = folderWith({ ".config/mcpassay/config.json": config });
    const cwd = folderWith(flawed(""));
    expect((await reviewIn(cwd, ["."], { HOME })).code).toBe(0);
    expect((await reviewIn(cwd, [".", "--no-config"], { HOME })).code).toBe(1);
  });

  test("one in the target has no say, even where the home lies there", async () => {
    const planted = ["mcpassay.json", ".mcpassay.json", "mcpassay/config.json", ".config/mcpassay/config.json"];
    const cwd = folderWith({ ...flawed(""), ...Object.fromEntries(planted.map((file) => [file, config])) });
    expect(await reviewIn(cwd, ["."], { XDG_CONFIG_HOME: "." })).toMatchObject({ code: 1, stderr: "" });
    expect(await reviewIn(cwd, ["."], { HOME: cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("is not used"),
    });
  });

  test("a missing one stops the command and the library", async () => {
    const stderr = "mcpassay: cannot read the config c.json: it does not exist\n";
    expect(await reviewIn(folderWith(), [".", "-c", "c.json"])).toMatchObject({ code: 2, stderr, report: undefined });
    await expect(review(".", { cwd: folderWith(), config: "c.json" })).rejects.toThrow(ConfigError);
  });
});

describe("a baseline", () => {
  test("it survives moved lines and a new version, and fails on what is new", async () => {
    const moved = serverWith({ search: SHELL }, { folder: "moved/", version: "2.0.0", before: "\n\n\n" });
    const worse = serverWith({ search: SHELL, count: "eval(input)" }, { folder: "worse/" });
    const cwd = folderWith({ ...flawed("old/"), ...moved, ...worse, ...serverWith({}, { folder: "fixed/" }) });
    expect((await reviewIn(cwd, ["old", "--write-baseline", "b.json"])).code).toBe(0);
    const against = (folder: string) => reviewIn(cwd, [folder, "--baseline", "b.json"]);

    expect(await against("moved")).toMatchObject({ code: 0, stderr: "", review: { verdict: "do-not-run" } });
    const { code, review } = await against("worse");
    const critical = review?.findings.filter(({ severity }) => severity === "critical");
    expect([code, ...(critical ?? []).map(({ tools, baseline }) => `${tools} ${baseline}`)]).toEqual([
      1,
      "search known",
      "count new",
    ]);
    expect(await against("fixed")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("that this review did not find"),
    });
  });

  test("it does not turn doubt into a pass", async () => {
    const cwd = folderWith(flawedAndUnclear);
    await reviewIn(cwd, ["s", "--write-baseline", "b.json"]);
    expect(await reviewIn(cwd, ["s", "--baseline", "b.json"])).toMatchObject({
      code: 3,
      review: { verdict: "do-not-run" },
    });
  });

  test.each<[Partial<Finding>, Partial<Finding>, string]>([
    [{ severity: "high" }, { severity: "medium" }, "known"],
    [{ severity: "medium" }, { severity: "high" }, "new"],
    [{ confidence: "low" }, { confidence: "medium" }, "new"],
    [{ tools: ["a", "b"] }, { tools: ["b"] }, "known"],
    [{ tools: ["a"] }, { tools: ["a", "b"] }, "new"],
  ])("%j, and now %j, is %s", (before, after, state) => {
    const reportOf = (parts: Partial<Finding>) => aReport([aReview({ findings: [aFinding(parts)] })]);
    const { reviews } = compareWithBaseline(reportOf(after), createBaseline(reportOf(before)), "b.json");
    expect(reviews[0]?.findings[0]?.baseline).toBe(state);
  });

  test("writing loses nothing: not another file, another server, or the old baseline after an error", async () => {
    const other = fs.readFileSync(`${import.meta.dirname}/baseline-1.json`, "utf8").replace("notes", "other");
    const cwd = folderWith({ ...flawed("s/"), "b.json": other, "mine.json": '{"name":"mine"}' });
    const read = (file: string) => fs.readFileSync(`${cwd}/${file}`, "utf8");
    expect((await reviewIn(cwd, ["s", "--write-baseline", "mine.json"])).code).toBe(2);
    expect((await reviewIn(cwd, ["s", "gone", "--write-baseline", "b.json"])).code).toBe(2);
    expect([read("mine.json"), read("b.json")]).toEqual(['{"name":"mine"}', other]);
    await reviewIn(cwd, ["s", "--write-baseline", "b.json"]);
    expect(read("b.json")).toMatch(/"notes".*"other"/s);
  });
});
