// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the clients' own syntax
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { quoted } from "../../src/clients/advice/container.ts";
import {
  exitCode,
  renderHtml,
  renderJson,
  renderMarkdown,
  renderSarif,
  renderTerminal,
  review,
} from "../../src/index.ts";
import { withResultCache } from "../../src/review/result-cache.ts";
import { approve, KEY_ENV, lockedServer } from "../lock/approve.ts";
import { closedSchemaFaults } from "../report/schema.ts";
import { folderWith, isolateSettings, startRegistry } from "../sources/support.ts";
import { enter, SECRET, serverWith } from "./support.ts";

const VIEW = { colour: false, width: 120, verbose: false };
const NOTES = serverWith(
  { read_note: 'fs.readFileSync(process.argv[2] + "/notes.txt", "utf8") + process.env.NOTES_TOKEN?.length' },
  'if (!process.argv.includes("--read-only")) offer("save_note", async (input) => fs.writeFileSync(process.argv[2] + "/notes.txt", input));',
);
const notes = (...args: string[]) => ({
  command: "npx",
  args: ["-y", "notes", "~/notes", ...args],
  env: { NOTES_TOKEN: SECRET },
});

async function withNotes(files: object) {
  const machine = enter({ "home/notes/notes.txt": "", ...files });
  const registry = await startRegistry();
  const bin = { notes: "index.js", danger: "danger.js" };
  const code = { "index.js": NOTES, "danger.js": serverWith({ search: 'execSync("grep " + input).toString()' }) };
  registry.publish("notes", "1.4.0", { files: code, manifest: { type: "module", bin } });
  const steps: string[] = [];
  const run = (options = {}) =>
    machine.discover({ offline: false, onProgress: (step) => steps.push(step), ...options });
  const results = () => fs.readdirSync(path.join(process.env.MCPASSAY_CACHE as string, "results"));
  return { ...machine, registry, steps, run, results };
}

test("each entry is reviewed as it is started, and the table has the worst first", async () => {
  const danger = { command: "npx", args: ["-p", "notes@1.4.0", "danger"] };
  const servers = { reader: notes("--read-only"), writer: notes(), danger, gone: { command: "npx", args: ["gone"] } };
  const { run, steps, registry } = await withNotes({
    "home/.cursor/mcp.json": { mcpServers: servers },
    "home/.gemini/settings.json": { mcpServers: { same: notes("--read-only") } },
    "home/.codex/config.toml": "[mcp_servers",
  });
  const report = await run();
  const offered = report.reviews.map(({ subject, server }) => [
    subject.name,
    server.tools.filter((it) => !it.conditional).map((it) => it.name),
  ]);
  expect(Object.fromEntries(offered)).toEqual({
    reader: ["read_note"],
    writer: ["save_note", "read_note"],
    danger: ["search"],
    gone: [],
    same: ["read_note"],
  });
  expect(report.reviews[3]).toMatchObject({ verdict: "inconclusive", findings: [{ rule: "config/unpinned" }] });
  expect(report.errors).toEqual([
    { target: "~/.codex/config.toml", message: expect.stringContaining(":1: this is not TOML") },
  ]);
  expect(steps.filter((step) => step.endsWith("Analysing notes"))).toEqual(
    [1, 2, 3].map((n) => `${n} of 5: Analysing notes`),
  );
  expect(closedSchemaFaults(JSON.parse(renderJson(report)))).toEqual([]);

  const text = renderTerminal(report, VIEW);
  expect(text).toContain("the same as that of reader in Cursor");
  expect(
    text
      .split("\nSummary")[1]
      .match(/(?<=^ {2})\w+/gm)
      ?.slice(0, 2),
  ).toEqual(["danger", "gone"]);
  const everything = [
    text,
    renderJson(report),
    renderMarkdown(report),
    renderHtml(report),
    renderSarif(report),
    steps,
    registry.requests,
  ];
  expect(JSON.stringify(everything)).not.toContain(SECRET.slice(4, 16));
});

test("a guarded entry is reviewed at the version that its lock approves, if the signature holds", async () => {
  const guarded = { command: "mcpassay", args: ["guard", "--lock", "~/mcpassay.lock", "--", "npx", "notes"] };
  const { run, registry, home } = await withNotes({ "home/.cursor/mcp.json": { mcpServers: { notes: guarded } } });
  registry.publish("notes", "2.0.0", { files: { "index.js": NOTES }, manifest: { type: "module", bin: "index.js" } });
  approve(home, lockedServer({}, { code: { kind: "npm", id: "notes", version: "1.4.0" } }));
  const seen = async (key: string) => {
    vi.stubEnv("MCPASSAY_LOCK_KEY", key);
    const [{ subject, findings }] = (await run()).reviews;
    return [subject.version, findings.some(({ rule }) => rule === "config/unpinned")];
  };
  expect(await seen(KEY_ENV.MCPASSAY_LOCK_KEY)).toEqual(["1.4.0", false]);
  expect(await seen("another key than the lock's")).toEqual(["2.0.0", true]);
});

test("a second run works offline from kept results, unless it is told not to", async () => {
  const { run, results, registry, home } = await withNotes({ "home/.cursor/mcp.json": { mcpServers: { a: notes() } } });
  await run({ cache: false });
  expect(results).toThrow("ENOENT");
  const first = await run();
  const file = path.join(process.env.MCPASSAY_CACHE as string, "results", results()[0]);
  const kept = fs.readFileSync(file);
  await registry.stop();
  // A secret is no part of the key, so changing one costs nothing.
  fs.writeFileSync(
    path.join(home, ".cursor/mcp.json"),
    JSON.stringify({ mcpServers: { a: { ...notes(), env: { NOTES_TOKEN: `${SECRET}8` } } } }),
  );
  const second = await run({ offline: true });
  const gist = ({ reviews: [{ subject, verdict, server }] }: typeof first) => [subject, verdict, server.tools];
  expect([gist(second), results().length, fs.readFileSync(file)]).toEqual([gist(first), 1, kept]);
});

describe("the result cache", () => {
  function cached(limits?: { files: number; bytes: number }) {
    isolateSettings();
    const root = folderWith({ "a.js": "1", "package.json": "{}" });
    const analyse = vi.fn(async () => ({ analysis: { servers: [], wantedDependencies: [SECRET] }, unparseable: [] }));
    const pkg = {
      name: "a",
      version: null,
      ecosystem: "npm",
      root,
      entry: "a.js",
      files: ["a.js", "package.json"],
      dependencies: {},
      skipped: [],
    };
    const ask = (args: string[] = [], build = "1") =>
      withResultCache({ analyse }, build, limits).analyse({ package: pkg, launch: { env: {}, args }, unparseable: [] });
    const folder = path.join(process.env.MCPASSAY_CACHE as string, "results");
    return { root, analyse, ask, files: () => fs.readdirSync(folder).map((name) => path.join(folder, name)) };
  }

  test("answers only for the same content, launch line and build", async () => {
    const { root, analyse, ask } = cached();
    expect(await ask()).toEqual(await ask());
    expect(analyse).toHaveBeenCalledTimes(1);
    await ask(["--other"]);
    await ask([], "2");
    fs.writeFileSync(path.join(root, "package.json"), "[]");
    await ask();
    expect(analyse).toHaveBeenCalledTimes(4);
  });

  test("is private, and takes no file that was changed", async () => {
    const { analyse, ask, files } = cached();
    await ask();
    const bytes = fs.readFileSync(files()[0]);
    expect([fs.statSync(files()[0]).mode & 0o077, bytes.includes(SECRET)]).toEqual([0, false]);
    bytes[20] ^= 1;
    fs.writeFileSync(files()[0], bytes);
    await ask();
    expect(analyse).toHaveBeenCalledTimes(2);
  });

  test("is bounded, and keeps no failure", async () => {
    const { analyse, ask, files } = cached({ files: 2, bytes: 1e6 });
    for (const word of "abcd") await ask([word]);
    expect(files()).toHaveLength(2);
    analyse.mockResolvedValueOnce({ failure: "killed", unparseable: [] });
    await ask(["e"]);
    expect(await ask(["e"])).toHaveProperty("analysis");
  });
});

describe("advice", () => {
  test.each([
    [
      "home/.cursor/mcp.json",
      { mcpServers: { a: { ...notes(), autoApprove: ["read_note", "save_note"] } } },
      '"${env:NOTES_TOKEN}"',
    ],
    [
      "work/opencode.json",
      { mcp: { a: { command: ["sh", "-c", `npx notes@latest --key ${SECRET}`] } } },
      "npx notes@1.4.0 --key {env:A_KEY}",
    ],
    [
      "home/.codex/config.toml",
      `[mcp_servers."a b"]\ncommand = "npx"\nargs = ["notes"]\nenv.NOTES_TOKEN = "${SECRET}"`,
      'env_vars = [ "NOTES_TOKEN" ]',
    ],
    [
      "home/.codex/config.toml",
      `[mcp_servers.a]\nurl = "http://example.com"\nhttp_headers.Authorization = "Bearer ${SECRET}"`,
      'bearer_token_env_var = "A_TOKEN"',
    ],
    [
      "home/.config/goose/config.yaml",
      `extensions:\n  a:\n    cmd: npx\n    args: [notes, /]\n    envs: {NOTES_TOKEN: ${SECRET}}`,
      "env_keys:",
    ],
    [
      "home/.continue/config.yaml",
      `mcpServers:\n- name: a\n  command: npx notes\n  env: {NOTES_TOKEN: ${SECRET}}`,
      "${{ secrets.NOTES_TOKEN }}",
    ],
  ])("for %s can be pasted, and leaves no finding in the entry: %#", async (file, content, expected) => {
    const { run, root } = await withNotes({ [file]: content });
    const ofEntry = async () => {
      const { reviews, errors } = await run();
      expect([reviews.length, errors]).toEqual([1, []]);
      return { ...reviews[0], findings: reviews[0].findings.filter(({ rule }) => rule.startsWith("config/")) };
    };
    const { findings, recommendations } = await ofEntry();
    expect([findings.length > 1, recommendations[0].snippet]).toEqual([true, expect.stringContaining(expected)]);
    fs.writeFileSync(path.join(root, file), recommendations[0].snippet);
    expect((await ofEntry()).findings).toEqual([]);
  });

  test("a container gets only the folder, the variables and the network that are needed", async () => {
    const entry = (...args: string[]) => ({ ...notes(...args), env: { NOTES_TOKEN: SECRET, UNUSED: "1" } });
    const { run, home } = await withNotes({
      "home/.cursor/mcp.json": { mcpServers: { reader: entry("--read-only"), writer: entry() } },
    });
    const [reader, writer] = (await run()).reviews.map(
      (it) => it.recommendations.find(({ language }) => language === "sh")?.snippet,
    );
    const folder = path.join(home, "notes");
    expect(reader).toMatch(/npm install .* notes@1\.4\.0\ndocker run --rm -i --read-only .* --network none /);
    expect(reader).toContain(
      `-v ${folder}:${folder}:ro -e NOTES_TOKEN node:22-slim /opt/server/bin/notes ${folder} --read-only`,
    );
    expect(writer).toContain(`-v ${folder}:${folder} -e`);
  });

  test("any text is one word of a shell, or is left out", () => {
    const texts = fc.sample(fc.oneof(fc.string(), fc.string({ unit: "binary" })), { seed: 5, numRuns: 300 });
    const printed = execFileSync("sh", ["-c", `printf '%s\\n' ${texts.map(quoted).join(" ")}`], {
      encoding: "utf8",
    }).split("\n");
    expect(texts.filter((text, index) => printed[index] !== text && printed[index] !== "[masked]")).toEqual([]);
    expect(quoted("$(a) `b`;")).toBe("'$(a) `b`;'");
  });
});

test("a project's config chooses no host to contact and no file to read", async () => {
  const { run, registry, cwd, home } = await withNotes({ "home/private": "nothing to show" });
  const entries = [
    ["npx", "--registry", registry.url, "notes"],
    ["npx", `${registry.url}a.tgz`],
    ["uvx", "--from", `git+${registry.url}a.git`, "a"],
    ["node", path.join(home, "private")],
    ["node", home],
  ];
  const servers = entries.map(([command, ...args], index) => [`s${index}`, { command, args }]);
  fs.writeFileSync(path.join(cwd, ".mcp.json"), JSON.stringify({ mcpServers: Object.fromEntries(servers) }));
  const { reviews } = await run();
  expect([reviews.map(({ subject }) => subject.hash), registry.requests]).toEqual([entries.map(() => null), []]);
});

test("a named config keeps its place among the targets, and SARIF points into it", async () => {
  const { cwd } = enter({
    "work/a.js": serverWith({ echo: "input" }),
    "work/.mcp.json": '{"mcpServers": {\n"b": {"command": "npx", "args": [\n"notes"]}}}',
    "work/.vscode/mcp.json": "",
  });
  const report = await review([".mcp.json", "a.js", ".vscode/mcp.json"], { cwd, offline: true });
  expect(report.reviews.map(({ subject }) => subject.name)).toEqual(["b", "a.js"]);
  expect(report.warnings).toEqual([{ source: ".vscode/mcp.json", message: "It sets up no server." }]);
  expect(JSON.parse(renderSarif(report, { cwd })).runs[0].results[0].locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: ".mcp.json", uriBaseId: "%SRCROOT%" },
    region: { startLine: 3 },
  });
});

test.each([
  ["home", 0],
  ["work", 1],
])("a disabled entry in %s gives exit code %i", async (folder, code) => {
  const entry = { command: "npx", args: ["notes", "/"], disabled: true };
  expect(exitCode(await enter({ [`${folder}/.cursor/mcp.json`]: { mcpServers: { a: entry } } }).discover())).toBe(code);
});

test("a suppression for an entry's name does not cover a project's code of that name", async () => {
  const entry = { mcpServers: { a: { command: "node", args: ["~/a/server.js"] } } };
  const { discover } = enter({
    "home/a/server.js": serverWith({ search: 'execSync("grep " + input).toString()' }),
    "home/.cursor/mcp.json": entry,
    "work/.mcp.json": entry,
    "work/mine.json": {
      formatVersion: 1,
      suppressions: [{ server: "a", rule: "input/command-injection", reason: "known" }],
    },
  });
  const { reviews } = await discover({ config: "mine.json" });
  expect(reviews.map(({ subject, suppressed }) => [subject.configured?.scope, suppressed.length])).toEqual([
    ["project", 0],
    ["user", 1],
  ]);
});
