import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import {
  exitCode,
  type Review,
  renderHtml,
  renderJson,
  renderMarkdown,
  renderSarif,
  renderTerminal,
  review,
} from "../../src/index.ts";
import { SHELL, serverWith } from "../config/servers.ts";
import { folderWith } from "../sources/support.ts";
import { base64, githubToken, noise } from "./invented.ts";

const token = githubToken();

async function reviewOf(root: string): Promise<Review> {
  const { reviews, errors } = await review(root, { offline: true });
  expect(errors).toEqual([]);
  return reviews[0] as Review;
}

const secretsIn = ({ findings }: Review) =>
  findings
    .filter(({ rule }) => rule === "secret/hardcoded")
    .map(({ severity, location }) => `${severity} ${location.file}:${location.line}`);
const statusOfE1 = ({ checklist }: Review) => checklist.find(({ id }) => id === "E1")?.status;

test("a secret in pieces, one of which spells a severity, leaves the findings their weight", async () => {
  const pieces = [token.slice(0, 16), "critical", token.slice(24)].map((piece) => `"${piece}"`).join(" + ");
  const root = folderWith({ ...serverWith({ search: SHELL }), "keys.js": `export const key = ${pieces};` });
  const report = await review(root, { offline: true });
  const severities = Object.fromEntries(report.reviews[0]?.findings.map((it) => [it.rule, it.severity]) ?? []);
  expect(severities).toMatchObject({ "input/command-injection": "critical", "secret/hardcoded": "high" });
  expect(exitCode(report, "critical")).toBe(1);
});

test("a file of settings in big-endian UTF-16 is searched too", async () => {
  const root = folderWith(serverWith({}));
  fs.writeFileSync(path.join(root, "settings.ini"), Buffer.from(`\uFEFFtoken = ${token}\n`, "utf16le").swap16());
  expect(secretsIn(await reviewOf(root))).toEqual(["high settings.ini:1"]);
});

// covers: secret/hardcoded js,python,go
describe.each([
  [
    "server.js",
    (value: string) => ({ "package.json": '{"name":"a"}', "server.js": `\nconst apiToken = "${value}";` }),
    "process.env.API_TOKEN",
  ],
  ["server.py", (value: string) => ({ "server.py": `import os\nAPI_TOKEN = "${value}"` }), 'os.environ["API_TOKEN"]'],
  [
    "main.go",
    (value: string) => ({
      "go.mod": "module example.test/a\n",
      "main.go": `package main\nconst apiToken = "${value}"\nfunc main() {}`,
    }),
    'os.Getenv("API_TOKEN")',
  ],
])("%s", (file, filesWith, read) => {
  test("a token is high", async () => {
    const result = await reviewOf(folderWith(filesWith(token)));
    expect([secretsIn(result), result.verdict, statusOfE1(result)]).toEqual([[`high ${file}:2`], "restrict", "fail"]);
    expect(result.findings[0]?.fix).toContain(read);
  });

  test("a placeholder is quiet", async () => {
    const result = await reviewOf(folderWith(filesWith("ghp_your_token_here")));
    expect([secretsIn(result), statusOfE1(result)]).toEqual([[], "pass"]);
  });
});

test("a shipped .env is high whatever the ignore files say; examples are quiet", async () => {
  const line = (seed: string) => `ACME_API_KEY=${noise(32, seed)}\n`;
  const ignores = { ".gitignore": ".env", ".secretlintignore": "*", ".npmignore": ".env" };
  const examples = {
    ".env.example": line("b"),
    "README.md": line("c"),
    "test/keys.yaml": line("d"),
    "openapi.yaml": line("e"),
    "client.js": `/**\n * connect({ apiKey: "${noise(32, "f")}" })\n */`,
  };
  const result = await reviewOf(folderWith({ ...serverWith({}), ...ignores, ...examples, ".env": line("a") }));
  expect(secretsIn(result)).toEqual(["high .env:1"]);
});

test("a checkout's .env is high only once Git holds it", async () => {
  const root = folderWith({ ...serverWith({}), ".env": `A=${token}` });
  const git = (...args: string[]) => execFileSync("git", args, { cwd: root, stdio: "ignore" });
  git("init");
  git("add", "package.json");
  expect(secretsIn(await reviewOf(root))).toEqual(["low .env:1"]);
  git("add", "--force", ".env");
  expect(secretsIn(await reviewOf(root))).toEqual(["high .env:1"]);
});

test("a file that runs is no example, whatever it is called", async () => {
  const code = `${serverWith({})["server.js"]}\nconst apiKey = "${noise(32)}";`;
  const files = {
    "package.json": '{"name":"a","type":"module","bin":"examples/server.js"}',
    "examples/server.js": code,
  };
  expect(secretsIn(await reviewOf(folderWith(files)))).toEqual([expect.stringMatching(/^high examples/)]);
});

test("what was found, and what the user passed, is printed in no format", async () => {
  const [plain, own] = [noise(32, "plain"), noise(24, "own")];
  const files = serverWith({
    [`run_${plain}`]: `exec("curl -u ${plain} ${base64(token)} " + process.env.ACME_TOKEN + input); exec("${own} " + input)`,
  });
  const root = folderWith({ ...files, ".env": `ACME_API_KEY=${plain}` });
  const report = await review(root, { offline: true, env: { ACME_TOKEN: own } });
  const terminal = renderTerminal(report, { colour: false, width: 400, verbose: true });
  expect(terminal).toContain("curl -u [masked] [masked]");
  for (const text of [terminal, renderJson(report), renderMarkdown(report), renderHtml(report), renderSarif(report)]) {
    for (const secret of [plain, own, token, base64(token)]) expect(text).not.toContain(secret.slice(4, 18));
  }
});
