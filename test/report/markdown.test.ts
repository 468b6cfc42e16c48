import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { ChecklistAnswer, ChecklistStatus, Report, Review } from "../../src/model/review.ts";
import { code, list, listing, paragraph, section, steps, table } from "../../src/report/document/blocks.ts";
import { writeMarkdown } from "../../src/report/markdown/write.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { visible } from "../../src/report/visible.ts";
import { hiddenCharacters, hostileReport, hostileText, SEEDED } from "./hostile.ts";
import { markdownToHtml, parsed, textOf } from "./pages.ts";
import { aFinding, aHandler, aReport, aReview, at, FULL_REVIEW } from "./reviews.ts";

const read = (report: Report) => parsed(markdownToHtml(renderMarkdown(report)));
const readOne = (review: Review) => read(aReport([review]));

test("a full review", async () => {
  await expect(renderMarkdown(aReport([FULL_REVIEW]))).toMatchFileSnapshot("snapshots/review.md");
});

test("its parts come in the order of a written review", () => {
  expect(readOne(FULL_REVIEW).texts(/^h[12]$/)).toEqual([
    "Security review: acme-notes-mcp 1.4.0",
    "Server overview",
    "Results by area",
    "Tool risk matrix",
    "Findings in fix order",
    "One tool, end to end",
    "Tools, credentials and hosts",
    "Recommended configuration",
    "What was not checked",
    "Appendix: the checklist",
  ]);
});

test("it is dated, names its scope and says that it is no certification", () => {
  const text = textOf(readOne(FULL_REVIEW).document);
  for (const words of ["2026-01-01", "mcpassay 0.1.0", "sha256:3fa93fa9", "not a certification"])
    expect(text).toContain(words);
});

describe("an area's verdict", () => {
  const item = (status: ChecklistStatus, index: number): ChecklistAnswer => ({
    id: `D${index + 1}`,
    area: "input",
    question: "?",
    status,
    detail: "Why.",
    evidence: [at("a.js", 1)],
  });

  test.each<[ChecklistStatus[], Partial<Review["findings"][number]> | null, string]>([
    [["pass", "not-applicable"], null, "pass"],
    [["not-applicable"], null, "not applicable"],
    [["pass", "not-checked"], null, "partly checked"],
    [["not-checked"], null, "not checked"],
    [["pass", "needs-person"], null, "needs a person"],
    [["fail", "needs-person", "not-checked"], null, "fail"],
    [["pass"], { severity: "high" }, "fail"],
    [["pass"], { severity: "high", confidence: "low" }, "needs a person"],
    [["pass"], { severity: "medium", advertised: true }, "needs a person"],
    [["pass"], { severity: "low" }, "pass"],
    [["fail"], { severity: "low", location: at("a.js", 1) }, "fail (minor)"],
    [["fail"], { severity: "low", location: at("b.js", 1) }, "fail"],
  ])("from %j and the finding %j is '%s'", (statuses, finding, verdict) => {
    const review = aReview({ checklist: statuses.map(item), findings: finding ? [aFinding(finding)] : [] });
    expect(readOne(review).rows.find(([area]) => area === "Input")?.[1]).toBe(verdict);
  });
});

test("the tools of a large server share rows, and each is named", () => {
  const tools = Array.from({ length: 150 }, (_, index) =>
    aHandler(`tool${index}`, { risk: index === 99 ? "high" : "low" }),
  );
  const rows = readOne(aReview({}, { tools })).rows.slice(1);
  expect(rows.map((row) => [row[0]?.split(", ").length, row.at(-1)])).toEqual([
    [1, "high"],
    [149, "low"],
  ]);
});

test("other places with the same cause are no steps of the evidence", () => {
  const finding = aFinding({ trace: [...aFinding().trace, { ...at("b.js", 7), note: "also here, in other" }] });
  const items = readOne(aReview({ findings: [finding] })).texts(/^li$/);
  expect(items.filter((item) => item.includes("b.js:7"))).toEqual(["Also at: b.js:7"]);
});

test("a doubt is told also where a graver verdict wins", () => {
  expect(readOne({ ...FULL_REVIEW, doubts: ["Start-up was cut short."] }).texts(/^li$/)).toContain(
    "Start-up was cut short.",
  );
});

test("no credential is 'none' only where all of the code was followed", () => {
  expect(readOne(aReview()).texts(/^p$/)).toContain("No credential was found.");
  for (const review of [
    aReview({ doubts: ["No code."] }),
    aReview({}, { tools: [aHandler("a", { coverage: "partial" })] }),
  ]) {
    expect(readOne(review).texts(/^p$/)).toContain(
      "No credential was seen, but not all of the server's code was followed.",
    );
  }
});

describe("hostile text", () => {
  const OWN_ELEMENTS = /^(html|head|body|h[1-3]|p|ul|ol|li|strong|code|pre|table|thead|tbody|tr|th|td)$/;
  /** What GitHub turns into a link, a mention, an emoji or a formula after it has parsed the Markdown. */
  const ACTED_ON = /@\w|#\d|\bGH-\d|:smile:|\$|:\/\/|www\.|\b5f1c0a7e\b/i;

  test("makes no element, link or mention, in any part of a report", () => {
    fc.assert(
      fc.property(hostileReport, (report) => {
        const markdown = renderMarkdown(report);
        const page = parsed(markdownToHtml(markdown));
        expect(hiddenCharacters(markdown)).toEqual([]);
        expect(
          page.nodes
            .map(({ nodeName }) => nodeName)
            .filter((name) => !/^#(document|text)$/.test(name) && !OWN_ELEMENTS.test(name)),
        ).toEqual([]);
        expect(textOf(page.document, ["code"])).not.toMatch(ACTED_ON);
        expect(page.texts(/^h2$/).filter((title) => title === "What was not checked")).toHaveLength(
          report.reviews.length,
        );
        expect(page.texts(/^strong$/).filter((words) => words.startsWith("Verdict"))).toHaveLength(
          report.reviews.length,
        );
      }),
      { ...SEEDED, numRuns: 25 },
    );
  }, 60_000);

  test("changes no block's shape, and is read back as it was written", () => {
    const shapeOf = (text: string) => {
      const blocks = [
        ...paragraph([text, " end"]),
        ...table(["a", "b", "c"], [[code(`(${text})`), [text, code(text), text], "last"]]),
        ...list([[text, " end"]]),
        ...listing(`${text}\nend`),
        ...steps([{ place: code("a.js"), note: text, code: text }]),
      ];
      const page = parsed(markdownToHtml(writeMarkdown(section(["Title ", text], blocks))));
      return { page, tags: page.elements.map(({ tagName }) => tagName).filter((tag) => tag !== "code") };
    };
    const plain = shapeOf("plain").tags;
    fc.assert(
      fc.property(hostileText, (text) => {
        const { page, tags } = shapeOf(text);
        expect(tags).toEqual(plain);
        expect(page.rows[1]?.[2]).toBe("last");
        expect(textOf(page.document, ["code"])).not.toMatch(ACTED_ON);
        const unescaped = (cell = "") => cell.replaceAll("\\u{7C}", "|").replaceAll("\\u{60}", "`");
        expect(unescaped(page.rows[1]?.[0])).toBe(`(${visible(text)})`);
      }),
      { ...SEEDED, numRuns: 600 },
    );
  }, 60_000);
});
