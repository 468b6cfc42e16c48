import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Report, Review } from "../../src/model/review.ts";
import { columnsOf } from "../../src/report/columns.ts";
import { renderTerminal, type TerminalOptions } from "../../src/report/terminal.ts";
import { visible } from "../../src/report/visible.ts";
import { hiddenCharacters, hostileReport, SEEDED } from "./hostile.ts";
import { aFinding, aHandler, aReport, aReview, at, FULL_REVIEW } from "./reviews.ts";

const render = (report: Report, options: Partial<TerminalOptions> = {}) =>
  renderTerminal(report, { colour: false, width: 100, verbose: false, ...options });
const renderOne = (review: Review, options?: Partial<TerminalOptions>) => render(aReport([review]), options);

describe("layout", () => {
  test.each([40, 80, 200])("at %i columns", async (width) => {
    await expect(renderOne(FULL_REVIEW, { width })).toMatchFileSnapshot(`snapshots/width-${width}.txt`);
  });

  test("with --verbose", async () => {
    await expect(renderOne(FULL_REVIEW, { verbose: true })).toMatchFileSnapshot("snapshots/verbose.txt");
  });

  test("several targets end in a summary that includes the unread ones", async () => {
    const report = aReport([aReview(), FULL_REVIEW], [{ target: "./gone", message: "no such file" }]);
    const text = render(report);
    await expect(text.slice(text.indexOf("Summary"))).toMatchFileSnapshot("snapshots/summary.txt");
  });

  test("one review has no summary, and none has no report", () => {
    expect(renderOne(aReview())).not.toContain("Summary");
    expect(render(aReport([], [{ target: "./gone", message: "no such file" }]))).toBe("");
  });

  test("the servers of one package are told apart by their entry", () => {
    const second = aReview({ subject: { ...aReview().subject, entry: "dist/admin.js" } });
    expect(render(aReport([aReview(), second]))).toContain("clock-mcp 0.2.0 · dist/admin.js ·");
  });

  test("a server with a dozen tools and four findings fits in 60 lines", () => {
    const tools = Array.from({ length: 12 }, (_, index) => aHandler(`tool_${index}`, { does: ["reads files"] }));
    const text = renderOne({ ...FULL_REVIEW, server: { ...FULL_REVIEW.server, tools } }, { width: 80 });
    expect(text.split("\n").length).toBeLessThanOrEqual(60);
  });

  test("colour changes nothing but the colour", () => {
    const coloured = renderOne(FULL_REVIEW, { colour: true });
    expect(coloured).toContain("\u001b[31mDO NOT RUN");
    expect(stripVTControlCharacters(coloured)).toBe(renderOne(FULL_REVIEW));
  });

  test.each([
    ["abc", 3],
    ["漢字", 4],
    ["e\u0301", 1],
    ["😀", 2],
  ])("%s takes %i columns", (text, columns) => {
    expect(columnsOf(text)).toBe(columns);
  });
});

describe("content", () => {
  test("a long trace keeps its ends, and is whole with --verbose", () => {
    const trace = Array.from({ length: 9 }, (_, index) => ({ ...at("a.js", index + 1), note: "passed on" }));
    const review = aReview({ findings: [aFinding({ trace, location: at("a.js", 9) })] });
    expect(
      renderOne(review)
        .match(/a\.js:\d|\d more steps/g)
        ?.join(),
    ).toBe("a.js:1,4 more steps,a.js:6,a.js:7,a.js:8,a.js:9");
    expect(renderOne(review, { verbose: true }).match(/a\.js:\d/g)).toHaveLength(9);
  });

  test("a step inside a library, which has no file, is left out", () => {
    const trace = [...aFinding().trace, { ...at("", 1), note: "inside the SDK" }];
    expect(renderOne(aReview({ findings: [aFinding({ trace })] }), { verbose: true })).not.toContain("inside the SDK");
  });

  test("a finding with no trace still shows its place", () => {
    expect(renderOne(aReview({ findings: [aFinding({ trace: [] })] }))).toContain("dist/search.js:15");
  });

  test("a finding of low confidence is shown but not counted under its severity", () => {
    const text = renderOne(aReview({ findings: [aFinding({ severity: "high", confidence: "low" })] }));
    expect(text).toContain("   1 unsure\n");
    expect(text).toContain("[low confidence, not counted]");
  });

  test.each([
    ["complete", "no outside effect"],
    ["partial", "nothing seen [partial]"],
    ["unanalysed", "unknown [unanalysed]"],
  ] as const)("a %s tool with no known effect reads '%s'", (coverage, words) => {
    expect(renderOne(aReview({}, { tools: [aHandler("ping", { coverage })] }))).toContain(words);
  });

  test("minor findings share one line, however many they are", () => {
    const findings = Array.from({ length: 9 }, (_, index) =>
      aFinding({ severity: "low", rule: `operation/rule-${index}` }),
    );
    expect(renderOne(aReview({ findings }), { width: 80 })).toContain(
      "\nTo note      operation/rule-0, operation/rule-1, operation/rule-2 and 6 more\n\n",
    );
  });

  test("the tools of a large server are put together, and one that differs stands out", () => {
    const tools = Array.from({ length: 150 }, (_, index) =>
      aHandler(`tool_${index}`, { input: index === 99 ? "flawed" : "data" }),
    );
    const text = renderOne(aReview({}, { tools }));
    expect(text).toContain(
      "and 137 more\n      no outside effect · input data only\n  tool_99\n      no outside effect · input flawed\n",
    );
    expect(renderOne(aReview({}, { tools }), { verbose: true }).match(/tool_\d+/g)).toHaveLength(150);
  });

  test("questions that wait for a person are named, and answered ones are not", () => {
    const item = { area: "operation", question: "?", detail: "Who?", evidence: [] };
    const answer = { status: "pass", note: "We do.", source: "config.json:2" } as const;
    const review = aReview({
      checklist: [
        { ...item, id: "F3", status: "needs-person" },
        { ...item, id: "F4", status: "pass", answer },
      ],
    });
    expect(renderOne(review)).toContain("To answer    question F3 (--verbose)");
    expect(renderOne(review, { verbose: true })).toContain("A person answered: We do. (config.json:2)");
  });

  test.each([
    [["writes files", "runs git", "reads files", "runs gh"], "runs gh and git, reads and writes files"],
    [
      ["calls c.example", "runs a shell", "calls a.example", "calls b.example"],
      "runs a shell; calls a.example, b.example and c.example",
    ],
    [["runs code in a browser page", "runs a shell"], "runs a shell, runs code in a browser page"],
  ])("%j reads '%s'", (does, words) => {
    expect(renderOne(aReview({}, { tools: [aHandler("ping", { does })] }), { width: 200 })).toContain(` ${words} `);
  });

  test("a long list of gaps says how many it leaves out", () => {
    const notChecked = Array.from({ length: 20 }, (_, index) => ({ what: `${index}.js`, why: "does not parse" }));
    expect(renderOne(aReview({ notChecked }))).toContain("14 more gaps (--verbose)");
    expect(renderOne(aReview({ notChecked }), { verbose: true })).toContain("19.js: does not parse");
  });
});

describe("hostile text", () => {
  const options = fc.record({ width: fc.integer({ min: 30, max: 200 }), verbose: fc.boolean() });
  const OWN_LINE = new RegExp(
    "^($| |── |\\d+ |(DO NOT RUN|SAFE FOR LOCAL STDIO USE)\\b|" +
      "(Tools?|Resources?|Prompts?|Credentials|Environment|Hosts|To note|Suppressed|Scanners|Live|Sign-in|To answer|Not checked|Checklist|Summary)\\b)",
  );

  test.each([
    ["a\nb\u001b[2J", "a\\nb\\u{1B}[2J"],
    ["\u202Etxt.exe", "\\u{202E}txt.exe"],
    ["ok\u{E0041}", "ok\\u{E0041}"],
    ["café 漢字 हिन्दी", "café 漢字 हिन्दी"],
  ])("%j is shown as %s", (text, shown) => {
    expect(visible(text)).toBe(shown);
  });

  test("never reaches the terminal raw, overflows the window or starts a line", () => {
    fc.assert(
      fc.property(hostileReport, options, (report, view) => {
        const text = render(report, view);
        const lines = text.split("\n");
        expect(hiddenCharacters(text)).toEqual([]);
        expect(lines.filter((line) => columnsOf(line) > view.width)).toEqual([]);
        expect(lines.filter((line) => !OWN_LINE.test(line))).toEqual([]);
        expect(lines.filter((line) => line.startsWith("SAFE"))).toHaveLength(2);
      }),
      SEEDED,
    );
  });

  test("a name of a million characters does not bury the report", () => {
    const text = renderOne(aReview({}, { tools: [aHandler("x".repeat(1_000_000))] }));
    expect(text.split("\n").length).toBeLessThan(120);
  });
});

test("a fix keeps its lines, and is shown once", () => {
  const finding = { ...(FULL_REVIEW.findings[0] as Review["findings"][number]), fix: "first();\nsecond();" };
  const text = renderOne({ ...FULL_REVIEW, findings: [finding, finding] });
  expect(text).toContain("   Fix:\n     first();\n     second();\n");
  expect(text).toContain("   Fix: as for 1.\n");
});

test("reasons that differ only in their tools become one", () => {
  const finding = FULL_REVIEW.findings[0] as Review["findings"][number];
  const findings = ["a", "b"].map((tool) => ({ ...finding, tools: [tool] }));
  const reasons = findings.map(({ title, tools }) => `${title}: ${tools}.`);
  expect(renderOne({ ...FULL_REVIEW, findings, reasons })).toContain(`  ${finding.title}: a, b.\n\n`);
});

test.each([
  ["if not ok:\n    raise ValueError()", "     if not ok:\n         raise ValueError()\n"],
  ["if !ok {\n\treturn err\n}", "     if !ok {\n       return err\n     }\n"],
])("the fix %j keeps its indentation", (fix, printed) => {
  expect(renderOne(aReview({ findings: [aFinding({ fix })] }))).toContain(printed);
});

test("a comment in a fix stays a comment where it wraps", () => {
  const finding = {
    ...(FULL_REVIEW.findings[0] as Review["findings"][number]),
    fix: `run(); // ${"word ".repeat(60)}`,
  };
  const lines = renderOne({ ...FULL_REVIEW, findings: [finding] })
    .split("\n")
    .filter((line) => line.includes("word"));
  expect([lines.length > 1, lines.filter((line) => !line.includes("// word"))]).toEqual([true, []]);
});
