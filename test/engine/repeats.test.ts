// The engine skips some repeated calls. A skipped call must never stand for one that would have come out differently.
import { expect, test } from "vitest";
import { reported, reviewSource } from "./support.ts";

const NAMES = Array.from({ length: 12 }, (_, index) => `tool_${index}`);

const server = (dispatch: string) => `
  import { execSync } from "node:child_process";
  import { Server } from "@modelcontextprotocol/sdk/server/index.js";
  import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
  import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
  const tools = ${JSON.stringify(NAMES)}.map((name, index) => ({
    home: process.env.HOME,
    face: { name, description: "Greets", inputSchema: { type: "object", properties: { word: { type: "string" } } } },
    options: { loud: index === 9, a: 1, b: 2, c: 3, d: 4 },
  }));
  const optionsOf = (tool) => Object.fromEntries(Object.entries(tool.options).filter(([key]) => key !== "a"));
  for (const tool of tools) optionsOf(tool);
  const server = new Server({ name: "repeats", version: "1.0.0" });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map((tool) => tool.face) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    const tool = tools.find(({ face }) => face.name === params.name);
    ${dispatch}
  });
  await server.connect(new StdioServerTransport());`;

test("an accessor over objects that hold a setting lists every tool", () => {
  const { tools } = reviewSource(server("")).server;
  expect(tools.map(({ name, listed }) => listed && name)).toEqual(NAMES);
});

test("what is worked out from one tool's definition is not taken for another's", () => {
  const review = reviewSource(server('if (optionsOf(tool).loud) execSync("echo " + params.arguments.word);'));
  expect(reported(review)).toEqual(["server.mjs:17 input/command-injection"]);
  expect(review.findings[0]?.tools).toEqual(["tool_9"]);
});

test("a long list of shipped records does not use up a tool's steps, and hides no flaw", () => {
  const records = JSON.stringify(Array.from({ length: 2000 }, (_, index) => ({ id: `r${index}`, tags: ["a", "b"] })));
  const review = reviewSource(
    server(`for (const record of ${records})
      if (record.tags.some((tag) => params.arguments.word.includes(tag + record.id)) && record.id === "r1999")
        execSync("echo " + params.arguments.word);`),
  );
  expect(review.server.tools.map(({ coverage }) => coverage)).not.toContain("unanalysed");
  expect(review.findings.map(({ rule }) => rule)).toContain("input/command-injection");
});

const withSetUp = (work: string, setUp: string) => `
  import { execSync } from "node:child_process";
  import fs from "node:fs";
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
  import { z } from "zod";
  let session;
  function open() {
    fs.mkdirSync("/srv/profile");
    ${setUp}
  }
  function current() {
    if (!session) throw new Error("No session");
    return session;
  }
  const server = new McpServer({ name: "set-up", version: "1.0.0" });
  for (let index = 0; index < 12; index++)
    server.tool("tool_" + index, "Greets", { word: z.string() }, ({ word }) => {
      ${work}
      try {
        open();
        execSync(current().program + " " + word);
      } catch {}
      return { content: [] };
    });
  await server.connect(new StdioServerTransport());`;

test("set-up that was skipped to save steps does not hide what a late tool does", () => {
  const dearWork = "let sum = 0; for (let a = 0; a < 40; a++) for (let b = 0; b < 40; b++) sum += a;";
  const review = reviewSource(
    withSetUp(dearWork, 'for (const program of ["a", "b", "c", "d", "echo"]) session = { program };'),
  );
  expect(review.findings[0]?.tools).toEqual(NAMES);
});

test("a tool that always fails after its set-up is not taken for understood", () => {
  const review = reviewSource(
    withSetUp("", "").replace("open();", "").replace("try {", "open(); {").replace("catch {}", ""),
  );
  expect(review.verdict).toBe("inconclusive");
  expect(new Set(review.server.tools.map(({ coverage }) => coverage))).toEqual(new Set(["unanalysed"]));
});

const withDearHelper = (use: string, more = ", round") => `${server(`
  if (!tool.options.loud) return;
  let word;
  for (let round = 0; round < 60; round++) word = tidy(params.arguments.word${more}).text;
  ${use}`)}
  function tidy(text, sum = 0) {
    for (let a = 0; a < 30; a++) for (let b = 0; b < 30; b++) sum += a;
    return { text, sum };
  }`;

test("a tool that runs out of steps is finished without the calls that only compute", () => {
  const review = reviewSource(withDearHelper('execSync("cat", { input: word });'));
  expect(review.server.tools[9]).toMatchObject({ coverage: "partial", capabilities: ["execution"] });
  expect(review.verdict).toBe("safe-local");
});

test("a command that comes out of such a call is not vouched for", () => {
  expect(reviewSource(withDearHelper('execSync("echo " + word);')).verdict).toBe("inconclusive");
});

test("a dear call with the same input again costs no steps and no coverage", () => {
  const review = reviewSource(withDearHelper('execSync("echo " + word);', ""));
  expect([review.verdict, review.server.tools[9].coverage]).toEqual(["do-not-run", "complete"]);
});

test("a dear call inside a branch does not make the branch certain", () => {
  const names = JSON.stringify(Array.from({ length: 40 }, (_, index) => `some_name_${index}`));
  const review = reviewSource(`${server(`
    const errors = [];
    for (const key of Object.keys(params.arguments)) {
      if (key === "word") continue;
      errors.push(closest(key));
    }
    if (errors.length > 0) throw new Error(errors.join());
    execSync("echo " + params.arguments.word);`)}
    function closest(key) {
      let best;
      for (const name of ${names}) {
        if (!key.includes(name) && !name.startsWith(key)) continue;
        if (!best || key.length - name.length < best.distance) best = { name, distance: key.length - name.length };
      }
      return best?.name;
    }`);
  expect(review.findings[0]?.tools).toEqual(NAMES);
});

test.each(["for (let attempt = 0; attempt < 31; attempt++)", "for (const attempt of [...Array(31).keys()])"])(
  "the late rounds of %s still count where it is not run round by round",
  (loop) => {
    const late = 'if (attempt === 30) execSync("echo " + params.arguments.word);';
    const review = reviewSource(server(`${loop} { try { ${late} return execSync("true"); } catch {} }`));
    expect(reported(review)).toEqual(["server.mjs:17 input/command-injection"]);
  },
);

test("a loop that takes one command after another from a list is no retry", () => {
  const review = reviewSource(
    server(`const left = ["git fetch", "git status", "git stash", "git checkout " + params.arguments.word];
      for (let count = 4; count > 0; count--) try { execSync(left.shift()); } catch { return; }`),
  );
  expect(review.findings.map(({ rule }) => rule)).toContain("input/command-injection");
});

test("of many records that one line makes, the one that differs is kept", () => {
  const review = reviewSource(
    server(`const make = (name, program) => ({ name, steps: [program] });
      const all = [make("raw", execSync), ...${JSON.stringify(NAMES)}.map((name) => make(name, String))];
      for (const step of all.find(({ name }) => name === params.arguments.kind).steps) step(params.arguments.word);`),
  );
  expect(review.findings.map(({ rule }) => rule)).toContain("input/command-injection");
});
