import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import type { Log, Run } from "sarif";
import { afterAll, describe, expect, test } from "vitest";
import { RULES } from "../../src/checks/rules.ts";
import type { Finding, Report, Review } from "../../src/model/review.ts";
import { renderSarif } from "../../src/report/sarif.ts";
import { hiddenCharacters, hostileReport, SEEDED } from "./hostile.ts";
import { markdownToHtml } from "./pages.ts";
import { aFinding, aReport, aReview, at, FULL_REVIEW } from "./reviews.ts";
import { sarifFaults } from "./sarif-schema.ts";

const checkout = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-sarif-"));
fs.mkdirSync(path.join(checkout, ".git"));
afterAll(() => fs.rmSync(checkout, { recursive: true }));

/** Every log that a test looks at has passed the official schema. */
function runOf(report: Report, folder = ""): Run {
  const log: Log = JSON.parse(renderSarif(report, { rules: RULES, cwd: path.join(checkout, folder) }));
  expect(sarifFaults(log)).toEqual([]);
  expect(log.runs).toHaveLength(1);
  return log.runs[0] as Run;
}
const runWith = (...findings: Finding[]) => runOf(aReport([aReview({ findings })]));
const reviewAt = (folder: string | null, file = "src/a.js"): Review =>
  aReview({ subject: { ...aReview().subject, path: folder }, findings: [aFinding({ location: at(file, 3) })] });

test("the schema check can fail", () => {
  expect(sarifFaults({ version: "2.1.0", runs: [{ tool: {} }] })).not.toEqual([]);
});

test("a result has its rule, place, flow and fingerprint", () => {
  const run = runWith(aFinding());
  const [result] = run.results ?? [];
  expect(result).toMatchObject({
    ruleId: "input/command-injection",
    level: "error",
    message: { text: expect.stringMatching(/^`query` reaches a shell.* Severity: critical\.$/) },
    locations: [
      { physicalLocation: { artifactLocation: { uri: "dist/search.js" }, region: { startLine: 15, startColumn: 3 } } },
    ],
    partialFingerprints: { primaryLocationLineHash: "5f1c0a7e9b3d2c41:1" },
  });
  const flow = result?.codeFlows?.[0]?.threadFlows[0]?.locations.map(
    ({ location }) => `${location?.physicalLocation?.region?.startLine} ${location?.message?.text}`,
  );
  expect(flow).toEqual(["88 the argument", "14 joined into a command", "15 run by a shell"]);
});

test("other places and the original source are related locations, not steps", () => {
  const trace = [
    { ...at("a.js", 1), note: "read" },
    { ...at("a.js", 2), note: "run", source: at("a.ts", 9) },
    { ...at("b.js", 7), note: "also here" },
  ];
  const [result] = runWith(aFinding({ trace, location: at("a.js", 2) })).results ?? [];
  expect(result?.codeFlows?.[0]?.threadFlows[0]?.locations).toHaveLength(2);
  expect(result?.relatedLocations?.map((one) => one.physicalLocation?.artifactLocation?.uri)).toEqual(["a.ts", "b.js"]);
});

test("every rule has what GitHub requires, within its limits", () => {
  const findings = RULES.map(({ id, cwe, guide }) => aFinding({ rule: id, cwe, owasp: guide.owasp }));
  const run = runWith(
    ...findings,
    aFinding({ rule: "semgrep/own", cwe: Array.from({ length: 30 }, (_, index) => index + 1) }),
  );
  const rules = run.tool.driver.rules ?? [];
  expect(rules).toHaveLength(RULES.length + 1);
  expect(run.results?.map(({ ruleIndex }) => rules[ruleIndex ?? -1]?.id)).toEqual(
    run.results?.map(({ ruleId }) => ruleId),
  );
  for (const { shortDescription, fullDescription, help, properties } of rules) {
    for (const text of [shortDescription?.text, fullDescription?.text]) expect(text).toMatch(/^.{10,1000}$/);
    expect(help?.text).toMatch(/\w/);
    expect(properties?.tags?.[0]).toBe("security");
    expect(properties?.tags?.length).toBeLessThanOrEqual(10);
  }
  const shell = rules.find(({ id }) => id === "input/command-injection");
  expect(shell?.properties?.tags).toContain("external/cwe/cwe-078");
  expect(shell?.help?.markdown).toContain("## Before");
});

test.each<[Partial<Finding>[], string, string[]]>([
  [[{ severity: "critical" }], "9.5", ["error"]],
  [[{ severity: "low" }, { severity: "high" }], "8.0", ["note", "error"]],
  [[{ severity: "medium" }], "5.5", ["warning"]],
  [[{ severity: "high", confidence: "low" }], "5.5", ["warning"]],
  [[{ severity: "low" }], "2.0", ["note"]],
])("findings %j give their rule the security-severity %s", (changes, score, levels) => {
  const run = runWith(...changes.map((change, index) => aFinding({ ...change, fingerprint: String(index) })));
  expect(run.tool.driver.rules?.[0]?.properties?.["security-severity"]).toBe(score);
  expect(run.results?.map(({ level }) => level)).toEqual(levels);
});

test("suppressions and the baseline are carried, and a suppressed finding does not raise its rule", () => {
  const suppression = { reason: "A test tool.", expires: "2026-06-30", source: "config.json:4" };
  const findings = [
    aFinding({ severity: "medium", baseline: "new", fingerprint: "a" }),
    aFinding({ severity: "low", baseline: "known", fingerprint: "b" }),
  ];
  const run = runOf(aReport([aReview({ findings, suppressed: [{ ...aFinding(), suppression }] })]));
  expect(run.results?.map(({ baselineState }) => baselineState)).toEqual(["new", "unchanged", undefined]);
  expect(run.results?.map(({ suppressions }) => suppressions)).toMatchObject([
    [],
    [],
    [{ kind: "external", justification: "A test tool." }],
  ]);
  expect(run.tool.driver.rules?.[0]?.properties?.["security-severity"]).toBe("5.5");
});

describe("paths", () => {
  test.each([
    ["", ".", "src/a.js", "src/a.js", "%SRCROOT%"],
    ["", "", "src/a.js", "src/a.js", "%SRCROOT%"],
    ["", "servers/notes", "src/a.js", "servers/notes/src/a.js", "%SRCROOT%"],
    ["servers/notes", ".", "src/a.js", "servers/notes/src/a.js", "%SRCROOT%"],
    ["servers/notes", "../mail", "../core/a.js", "servers/core/a.js", "%SRCROOT%"],
    ["", "my server", "a#b:c.js", "my%20server/a%23b%3Ac.js", "%SRCROOT%"],
    ["", "../elsewhere", "src/a.js", "src/a.js", "PACKAGE1"],
    ["", "D:/elsewhere", "src/a.js", "src/a.js", "PACKAGE1"],
    ["servers", null, "src/a.js", "src/a.js", "PACKAGE1"],
  ])("from %j, the package %j and its file %j give %j under %s", (folder, root, file, uri, uriBaseId) => {
    const run = runOf(aReport([reviewAt(root, file)]), folder);
    expect(run.results?.[0]?.locations?.[0]?.physicalLocation?.artifactLocation).toEqual({ uri, uriBaseId });
    expect(Object.keys(run.originalUriBaseIds ?? {})).toEqual([uriBaseId]);
  });

  test("30 reviews share one run, and a flaw that two servers share is one result", () => {
    const reviews = Array.from({ length: 30 }, (_, index) => reviewAt(`servers/${Math.max(1, index)}`));
    expect(runOf(aReport(reviews)).results).toHaveLength(29);
  });
});

test("a review that could not tell, and a target that could not be read, do not look clean", () => {
  const unsure = aReview({ verdict: "inconclusive", reasons: ["No tool was found."] });
  expect(runOf(aReport([unsure], [{ target: "./gone", message: "No such folder." }])).invocations).toMatchObject([
    {
      executionSuccessful: false,
      toolExecutionNotifications: [
        { level: "error", message: { text: "./gone could not be read: No such folder." } },
        { level: "warning", message: { text: "clock-mcp 0.2.0: could not tell. No tool was found." } },
      ],
    },
  ]);
  expect(runOf(aReport([FULL_REVIEW])).invocations?.[0]?.executionSuccessful).toBe(true);
});

test("hostile text makes no link, placeholder or absolute URI, and the log stays valid", () => {
  fc.assert(
    fc.property(hostileReport, (report) => {
      const text = renderSarif(report, { rules: RULES, cwd: checkout });
      const found = { text: [] as string[], uri: [] as string[] };
      const log = JSON.parse(text, (key, value) => {
        if (key === "text" || key === "uri") found[key].push(value);
        return value;
      });
      expect(sarifFaults(log)).toEqual([]);
      expect(hiddenCharacters(text + found.text.join(""))).toEqual([]);
      expect(found.uri.filter((uri) => !/^[\w.%!~*'()-][\w.%!~*'()/-]*$/.test(uri))).toEqual([]);
      expect(found.text.filter((message) => /\]\(|[{}]/.test(message.replace(/\{\{|\}\}/g, "_")))).toEqual([]);
      expect(markdownToHtml([...new Set(found.text)].join("\n\n"))).not.toMatch(/<(?!\/?(p|code)>)/);
    }),
    { ...SEEDED, numRuns: 40 },
  );
}, 60_000);
