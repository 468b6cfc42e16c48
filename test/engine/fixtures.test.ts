import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { HandlerSummary } from "../../src/model/review.ts";
import { FIXTURES, fixtures, marked, reported, reviewFolder, reviewSource, seriousFindings } from "./support.ts";

describe("each fixture gets the review that it asks for", () => {
  test.each(fixtures)("$language $name", ({ root, expected }) => {
    const review = reviewFolder(root);
    const names = (keep: (tool: HandlerSummary) => boolean) =>
      review.server.tools
        .filter(keep)
        .map(({ name }) => name)
        .sort();
    expect({
      findings: reported(review),
      verdict: review.verdict,
      tools: names(({ listed, conditional }) => listed && !conditional),
      conditional: names(({ listed, conditional }) => listed && conditional),
      unlisted: names(({ listed }) => !listed),
    }).toEqual({
      findings: marked(root),
      verdict: expected.verdict,
      tools: expected.tools.toSorted(),
      conditional: expected.conditional?.toSorted() ?? [],
      unlisted: expected.unlisted?.toSorted() ?? [],
    });
    for (const what of expected.notChecked ?? []) expect(review.notChecked.map((gap) => gap.what)).toContain(what);
  });
});

test("a flaw through shared state names the tool that stores and the tool that uses", () => {
  const findings = seriousFindings(reviewFolder(join(FIXTURES, "shared-state")));
  expect(findings.map(({ tools }) => tools.toSorted())).toEqual([["greet", "set_defaults"]]);
});

test("a conditional tool names the setting that turns it on", () => {
  const { tools } = reviewFolder(join(FIXTURES, "conditional-tools")).server;
  const settings = tools.filter((tool) => tool.conditional).map((tool) => [tool.name, tool.settings]);
  expect(Object.fromEntries(settings)).toEqual({
    by_variable: ["NOTES_EXTRAS"],
    by_flag: ["--extras"],
    disabled: ["NOTES_PREVIEW"],
  });
});

test("a tool that spends its budget costs the other tools nothing", () => {
  const { tools } = reviewFolder(join(FIXTURES, "budget-spent")).server;
  expect(Object.fromEntries(tools.map(({ name, coverage }) => [name, coverage]))).toEqual({
    slow: "unanalysed",
    quick: "complete",
  });
});

describe("a flaw beyond the bounds of the analysis never passes as safe", () => {
  const serverWith = (startUp: string, handler: string) => `
    import { execSync } from "node:child_process";
    import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
    import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
    import { z } from "zod";
    const server = new McpServer({ name: "bounds", version: "1.0.0" });
    const flaw = (word) => execSync("echo " + word);
    server.tool("greet", "Greets", { word: z.string() }, ({ word }) => { ${handler} });
    ${startUp}
    await server.connect(new StdioServerTransport());`;
  const lateTool = `server.tool("late", "Greets", { word: z.string() }, ({ word }) => flaw(word));`;

  test("the same server with no flaw is safe", () => {
    expect(reviewSource(serverWith("", "return word;")).verdict).toBe("safe-local");
  });

  test.each([
    ["late in an endless loop", "", "for (let round = 0; ; round++) if (round === 1e6) flaw(word);"],
    ["late in a long loop", "", "for (let round = 0; round < 1e6; round++) if (round === 999_999) flaw(word);"],
    ["late in a loop of unknown length", "", "for (let at = 0; at < word.length; at++) if (at === 50) flaw(word);"],
    ["after a long loop", "", "let round = 0; while (round < 1e6) round++; if (round === 1e6) flaw(word);"],
    ["at the bottom of deep recursion", "", "const dig = (left) => (left ? dig(left - 1) : flaw(word)); dig(500);"],
    ["after an endless loop at start-up", `for (let round = 0; ; round++) if (round === 1e6) break; ${lateTool}`, ""],
  ])("%s", (_, startUp, handler) => {
    expect(reviewSource(serverWith(startUp, handler)).verdict).not.toBe("safe-local");
  });
});
