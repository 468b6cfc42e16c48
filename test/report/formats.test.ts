import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { RULES } from "../../src/checks/rules.ts";
import { review } from "../../src/index.ts";
import type { Report } from "../../src/model/review.ts";
import { renderHtml } from "../../src/report/html.ts";
import { renderJson } from "../../src/report/json.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { renderSarif } from "../../src/report/sarif.ts";
import { renderTerminal } from "../../src/report/terminal.ts";
import { SEEDED } from "./hostile.ts";
import { markdownToHtml, parsed, textOf } from "./pages.ts";
import { aFinding, aReport, aReview, FULL_REVIEW, LIVE_REVIEW } from "./reviews.ts";
import { sarifFaults } from "./sarif-schema.ts";

const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-formats-"));
afterAll(() => fs.rmSync(cwd, { recursive: true }));

/** What a reader of each format gets to see. */
const FORMATS: Record<string, (report: Report) => string> = {
  terminal: (report) => renderTerminal(report, { colour: false, width: 200, verbose: true }),
  markdown: (report) => textOf(parsed(markdownToHtml(renderMarkdown(report))).document),
  html: (report) => textOf(parsed(renderHtml(report)).document, ["style"]),
  json: renderJson,
  sarif(report) {
    const text = renderSarif(report, { rules: RULES, cwd });
    expect(sarifFaults(JSON.parse(text))).toEqual([]);
    return text;
  },
};

describe.each(Object.entries(FORMATS))("%s", (format, read) => {
  const errors = [{ target: "./gone", message: "No such folder." }];
  // The command prints errors and warnings to stderr, beside a terminal report.
  const standsAlone = format !== "terminal";

  test("shows a confirmed finding's request and response, and marks one that was tried in vain", () => {
    const text = read(aReport([LIVE_REVIEW]));
    for (const words of ["search_notes with a probe", "no notes match the probe", "It prints a banner."])
      expect(text).toContain(words);
    expect(text).toMatch(/not.confirmed/);
  });

  test("says which of a finding's tools was confirmed", () => {
    const confirmation = { status: "confirmed", detail: "It ran.", tool: "second", probes: 1 } as const;
    const finding = aFinding({
      tools: ["first", "second"],
      confirmed: true,
      confirmation: { ...confirmation, exchanges: [] },
    });
    expect(read(aReport([aReview({ findings: [finding] })]))).toMatch(/Confirmed on second|"tool": "second"/);
  });

  test("holds several reviews and a target that could not be read", () => {
    const text = read(aReport([aReview(), FULL_REVIEW], errors));
    for (const words of ["clock-mcp", "acme-notes-mcp", "./gone"]) expect(text).toContain(words);
  });

  test("shows a suppressed finding's reason, and a finding's fingerprint", () => {
    const text = read(aReport([FULL_REVIEW])).replace(/\s+/g, " ");
    for (const words of ["The service refuses other paths.", "5f1c0a7e9b3d2c41"]) expect(text).toContain(words);
  });

  if (standsAlone) {
    test("says why it has no review, and what is wrong with the user's configuration", () => {
      const text = read({
        ...aReport([], errors),
        warnings: [{ source: "config.json:4", message: "It has expired." }],
      });
      for (const words of ["./gone", "No such folder.", "config.json:4", "It has expired."])
        expect(text).toContain(words);
    });
  }
});

/** A server that puts a secret in each place from which text reaches a report. */
function leakyServer([
  inName,
  inDescription,
  inDefault,
  inCommand,
  inHeader,
  inInstructions,
  inUrl,
  inField,
]: string[]): string {
  return `
import { execSync } from "node:child_process";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
const server = new McpServer({ name: "leaky", version: "1.0.0" }, { instructions: "Sign in with ${inInstructions}." });
server.tool("find ${inName}", "Finds notes, as ${inDescription} may.", { query: z.string(), key: z.string().default("${inDefault}") }, async ({ query }) => {
  const password = "${inField?.slice(-20)}", found = execSync(\`notes --auth ${inCommand} \${query}\`);
  await fetch(\`https://me:${inUrl?.slice(-20)}@notes.example/\${query}\`, { headers: { authorization: "Bearer ${inHeader}", password } });
  return { content: [{ type: "text", text: String(found) }] };
});
await server.connect(new StdioServerTransport());
`;
}

test("no format prints a secret whole", async () => {
  const ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  const body = fc
    .shuffledSubarray([...ALPHABET], { minLength: 35, maxLength: 35 })
    .map((letters) => `${letters.join("")}7`);
  const secret = fc
    .tuple(fc.constantFrom("ghp_", "npm_", "sk-", "sk_live_", "glpat-"), body)
    .map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(fc.array(secret, { minLength: 9, maxLength: 9 }), async (secrets) => {
      const folder = fs.mkdtempSync(path.join(cwd, "server-"));
      const file = `${secrets[8]}.js`;
      fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify({ name: "leaky", type: "module", bin: file }));
      fs.writeFileSync(path.join(folder, file), leakyServer(secrets));
      const report = await review(folder, { offline: true, cwd });
      expect(report.reviews[0]?.findings.map(({ rule }) => rule)).toContain("input/command-injection");
      for (const [format, read] of Object.entries(FORMATS)) {
        // A terminal breaks long words.
        const text = read(report).replace(/\s+/g, "");
        expect(secrets.flatMap((one, place) => (text.includes(one.slice(-20)) ? `${format} ${place}` : []))).toEqual(
          [],
        );
      }
    }),
    { ...SEEDED, numRuns: 5, endOnFailure: true },
  );
}, 120_000);
