import { expect, test } from "vitest";
import { reviewSource } from "../engine/support.ts";

const PRELUDE = `
  import { exec, execSync } from "node:child_process";
  import { EventEmitter } from "node:events";
  import { readdirSync } from "node:fs";
  import { setTimeout as sleep } from "node:timers/promises";
  import { callbackify } from "node:util";
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
  import axios from "axios";
  import { ESLint } from "eslint";
  import { chromium } from "playwright";
  import { z } from "zod";
  import { $ } from "zx";
  import { Writable, PassThrough } from "node:stream";
  import _ from "lodash";
  import pLimit from "p-limit";
  import { execa } from "execa";
  const run = (text) => execSync("echo " + text);
  const server = new McpServer({ name: "idioms", version: "1.0.0" });`;

function rulesBroken(body: string): string[] {
  const review = reviewSource(`${PRELUDE}
    server.tool("act", "Does a thing", { word: z.string() }, async ({ word }) => { ${body}; return { content: [] }; });
    await server.connect(new StdioServerTransport());`);
  expect(review.server.tools.map((tool) => tool.coverage)).toEqual(["complete"]);
  return review.findings.map((finding) => finding.rule).filter((rule) => rule.startsWith("input/"));
}

test.each([
  "await Promise.resolve(word).then(execSync)",
  "Array.from([word], execSync)",
  "setTimeout(exec, 1, word)",
  'new EventEmitter().on("go", exec).emit("go", word)',
  "await Promise.try(run, word)",
  "run(await sleep(1, word))",
  "callbackify(async (text) => run(text))(word, () => {})",
  "word.replace(/{(.*)}/g, (_, inner) => run(inner))",
  "run(process.cwd().replace(/{\\w+}/g, () => word))",
  'new EventEmitter().on("go", run).emit(word.slice(1), word)',
  'const bus = new EventTarget(); bus.addEventListener("go", (event) => run(event.detail)); bus.dispatchEvent(new CustomEvent("go", { detail: word }))',
  "z.string().check(({ value }) => run(value)).parse(word)",
  "z.custom(run).parse(word)",
  'run("a".padEnd(40, word))',
  'run(["a"].with(0, word)[0])',
  'run(["a"].toSpliced(0, 1, word)[0])',
  'for (const one of new Set(["a"]).union(new Set([word]))) run(one)',
  "new Proxy(() => {}, { apply: (_, __, [text]) => run(text) })(word)",
  "new Proxy({}, { set: (_, __, text) => run(text) }).key = word",
  "_.flow([_.trim, (text) => run(text)])(word)",
  "_.partial((_, text) => run(text), 1)(word)",
  'const held = {}; _.set(held, "a.b", word); run(held.a.b)',
  "new Writable({ write: (chunk, _, done) => done(run(chunk)) }).write(word)",
  "new (class extends Writable { _write(chunk) { run(chunk); } })().end(word)",
  'const pipe = new PassThrough(); pipe.on("data", run); pipe.write(word)',
  "run(await new Response(word).text())",
  'execSync("sh", { input: word })',
  "await pLimit(1)(run, word)",
])("input reaches a shell through %s", (body) => {
  expect(rulesBroken(body)).toContain("input/command-injection");
});

test.each([
  ["await new (Object.getPrototypeOf(async () => {}).constructor)(word)()", "input/code-injection"],
  ['process.chdir(word); readdirSync(".")', "input/path-traversal"],
  ["await new ESLint().lintFiles([word])", "input/path-traversal"],
  ['const api = axios.create(); api.defaults.baseURL = word; await api.get("/status")', "input/ssrf"],
  ['(await (await chromium.launch()).newContext()).on("page", (page) => page.goto(word))', "input/ssrf"],
  [
    '(await (await chromium.launch()).newPage()).on("filechooser", (one) => one.setFiles(word))',
    "input/path-traversal",
  ],
])("%s breaks %s", (body, rule) => {
  expect(rulesBroken(body)).toContain(rule);
});

test("a counting loop checks every word of a list whose length is not known", () => {
  const body = (check: string) => `
    const words = [];
    for (const flag of ["-a", "-b", "-c"]) if (word.includes(flag)) words.push(flag);
    words.push(word);
    for (let i = 0; i < words.length; i++) if (${check}) throw new Error("Refused");
    execSync("echo " + words.join(" "))`;
  expect(rulesBroken(body("!/^[\\w-]+$/.test(words[i])"))).not.toContain("input/command-injection");
  expect(rulesBroken(body("words[i].includes(';')"))).toContain("input/command-injection");
});

test("a new page is found among those that a listener collected", () => {
  const body = `
    const context = await (await chromium.launch()).newContext();
    const tabs = [];
    context.on("page", (page) => tabs.push({ page, open: (url) => page.goto(url) }));
    const page = await context.newPage();
    await tabs.find((tab) => tab.page === page).open(word)`;
  expect(rulesBroken(body)).toContain("input/ssrf");
});

test("a function that escapes each metacharacter still counts as escaping", () => {
  expect(
    rulesBroken(`execSync('echo "' + word.replace(/["$\`\\\\]/g, (found) => "\\\\" + found) + '"')`),
  ).not.toContain("input/command-injection");
});

test.each([
  ["$`bash -c <word>`", ["input/command-injection"]],
  ["$`<word> status`", ["input/command-injection"]],
  ['$({ cwd: "/srv" })`git log <word>`', ["input/argument-injection"]],
  ["$`git log -- <word>`", []],
  ["execa({ shell: true })`git log -- <word>`", ["input/command-injection"]],
])("the words of %s are told apart", (command, rules) => {
  expect(rulesBroken(`await ${command.replace("<word>", `$\{word}`)}`)).toEqual(rules);
});
