// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the clients' own syntax
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findConfigs } from "../../src/clients/find.ts";
import { configAt } from "../../src/clients/target.ts";
import { configOf, machineWith, SECRET } from "./support.ts";

const USUAL = { command: "npx", args: ["notes"], env: { MODE: "a" } };
const TOML = '[mcp_servers.notes]\ncommand = "npx"\nargs = ["notes"]\n\n[mcp_servers.notes.env]\nMODE = "a"\n';
const YAML =
  "extensions:\n  developer:\n    type: builtin\n  notes:\n    cmd: npx\n    args: [notes]\n    envs:\n      MODE: a\n";
const JSONC =
  '// mine\n{\n  "servers": {\n    "notes": { "command": "npx", "args": ["notes",], "env": { "MODE": "a" }, "x": 1 },\n  },\n}\n';

async function expectNotes(name: string, content: unknown, client: string) {
  const config = await configOf(name, content);
  const found = config.setups.map(({ configured, launch }) => [configured.name, configured.runs, launch.env]);
  expect([config.client.name, config.errors, found]).toEqual([client, [], [["notes", "notes", { MODE: "a" }]]]);
  return config;
}

test.each([
  ["claude_desktop_config.json", { mcpServers: { "//": "a note", notes: USUAL } }, "Claude Desktop"],
  [".claude.json", { projects: { "/a": { mcpServers: { notes: USUAL } }, "/b": {} } }, "Claude Code"],
  [".mcp.json", { notes: USUAL }, "Claude Code"],
  [".cursor/mcp.json", { mcpServers: { notes: { command: "MODE=a npx notes" } } }, "Cursor"],
  [".vscode/mcp.json", JSONC, "VS Code"],
  [".vscode/settings.json", { mcp: { inputs: [], servers: { notes: USUAL } } }, "VS Code"],
  [".copilot/mcp-config.json", { mcpServers: { notes: USUAL } }, "Copilot"],
  ["windsurf/mcp_config.json", { mcpServers: { notes: USUAL } }, "Windsurf"],
  [".codex/config.toml", TOML, "Codex"],
  ["any.toml", 'mcp_servers.notes = { command = "npx", args = ["notes"], env.MODE = "a" }', "Codex"],
  [".gemini/settings.json", { mcp: { allowed: ["notes"] }, mcpServers: { notes: USUAL } }, "Gemini CLI"],
  [
    ".zed/settings.json",
    { context_servers: { own: { settings: {} }, notes: { command: { ...USUAL, command: undefined, path: "npx" } } } },
    "Zed",
  ],
  ["cline_mcp_settings.json", { mcpServers: { notes: { transport: { type: "stdio", ...USUAL } } } }, "Cline"],
  [
    ".continue/mcpServers/a.yaml",
    "base: &b {command: npx}\nmcpServers:\n- name: notes\n  <<: *b\n  args: [notes]\n  env: {MODE: a}\n- uses: a/b\n",
    "Continue",
  ],
  ["goose/config.yaml", YAML, "Goose"],
  [
    "opencode.json",
    { mcp: { notes: { type: "local", command: ["npx", "notes"], environment: USUAL.env } } },
    "OpenCode",
  ],
  [
    "opencode.jsonc",
    { mcp: { servers: { notes: { command: ["npx", "notes"], environment: USUAL.env } } } },
    "OpenCode",
  ],
])("%s is read", async (name, content, client) => {
  await expectNotes(name, content, client);
});

describe.each([
  [".vscode/mcp.json", JSONC, "VS Code"],
  [".codex/config.toml", TOML, "Codex"],
  ["goose/config.yaml", YAML, "Goose"],
])("%s", (name, text, client) => {
  const windows = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  test.each([
    ["a BOM and CRLF", Buffer.from(windows)],
    ["UTF-16", Buffer.from(windows, "utf16le")],
    ["big-endian UTF-16", Buffer.from(windows, "utf16le").swap16()],
    ["a fence", Buffer.from(`\`\`\`\n${text}\`\`\`\n`)],
  ])("reads the same with %s, and its offsets hold", async (_, bytes) => {
    const { entries, document } = await expectNotes(name, bytes, client);
    const { start, end } = entries[0].words[1].node;
    expect(document.text.slice(start, end)).toMatch(/^"?notes"?$/);
    const lines = document.text.split("\n");
    expect(lines[document.locate(start).line - 1]).toContain("args");
  });

  test("may be empty", async () => {
    expect(await configOf(name, "")).toMatchObject({ entries: [], errors: [] });
  });

  test("never throws, however it is damaged", async () => {
    const damage = fc.tuple(fc.nat(text.length), fc.nat(6), fc.string({ maxLength: 3 }));
    await fc.assert(
      fc.asyncProperty(damage, async ([at, length, put]) => {
        const { errors } = await configOf(name, text.slice(0, at) + put + text.slice(at + length));
        for (const error of errors) expect(error).toMatch(/^\S+:\d+: /);
      }),
      { seed: 3, numRuns: 60 },
    );
  });
});

test.each([
  [
    ".mcp.json",
    '{"mcpServers": {\n"a": {"command": "a"},\n"b": {"args": []},\n"c": {"command": "c"}}}',
    ":3: the server b has neither",
  ],
  [
    ".mcp.json",
    '{"mcpServers": {\n"a": {"command": "a"},\n"b": {"command": "b", "args": "x"},\n"c": {"command": "c"}}}',
    ":3: the server b must give its args as a list",
  ],
  [
    ".mcp.json",
    '{"mcpServers": {\n"a": {"command": "a"}\n"c": {"command": "c"}}}',
    ":3: this is not JSON: a comma is missing",
  ],
  [
    ".codex/config.toml",
    `[mcp_servers.a]\ncommand = "a"\n[mcp_servers.b]\ncommand = ${SECRET}\n[mcp_servers.c]\ncommand = "c"\n`,
    ":4: this is not TOML",
  ],
  [
    ".codex/config.toml",
    '[mcp_servers.a]\ncommand = "a"\n[mcp_servers.b]\nargs = ["b"\n[mcp_servers.c]\ncommand = "c"\n',
    ":5: this is not TOML",
  ],
  [
    "goose/config.yaml",
    "extensions:\n  a:\n    cmd: a\n  b:\n    args: a: b\n  c:\n    cmd: c\n",
    ":5: this is not YAML",
  ],
])("a mistake in %s gives its line, and hides no other entry: %#", async (name, text, message) => {
  const { entries, errors } = await configOf(name, text);
  expect([entries.map((entry) => entry.name), errors]).toEqual([["a", "c"], [expect.stringContaining(name + message)]]);
  expect(errors.join()).not.toContain(SECRET);
});

test.each([
  [".mcp.json", "[".repeat(100_000)],
  [
    "goose/config.yaml",
    Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)
      .with(0, "a1: &a1 [x]")
      .join("\n"),
  ],
])("%s that stands for too much is refused", async (name, text) => {
  await expect(configOf(name, text)).rejects.toThrow("too much");
});

test.each([
  ["C:\\Program Files (x86)\\Acme & Co\\a.exe", false],
  ["/Applications/My App.app/Contents/MacOS/mcp", false],
  ["/usr/bin/node server.js", true],
  ["C:\\a.exe & b.exe", true],
])("%s is a whole command line: %s", async (command, wholeLine) => {
  expect((await configOf(".mcp.json", { mcpServers: { a: { command } } })).entries).toMatchObject([{ wholeLine }]);
});

test("only a client that can disable an entry is taken at its word", async () => {
  const content = { mcpServers: { a: { command: "a", disabled: true } } };
  expect((await configOf("cline_mcp_settings.json", content)).entries[0].disabled).toBe(true);
  expect((await configOf(".mcp.json", content)).entries[0].disabled).toBe(false);
});

test.each([
  ["servers.json", { mcpServers: {} }, true],
  ["empty.toml", "", true],
  ["tools.json", { tools: [{ name: "a" }], mcpServers: {} }, false],
  ["package.json", { name: "a", mcpServers: { a: USUAL } }, false],
  ["openapi.json", { servers: [{ url: "https://example.com" }] }, false],
])("%s is a config: %#", async (name, content, isConfig) => {
  const machine = machineWith({ [name]: content });
  expect((await configAt(path.join(machine.root, name), machine)) !== null).toBe(isConfig);
});

describe("finding configs", () => {
  const EVERYWHERE = {
    "home/.claude.json": "Claude Code user",
    "home/.cursor/mcp.json": "Cursor user",
    "home/.copilot/mcp-config.json": "Copilot user",
    "home/.codeium/windsurf/mcp_config.json": "Windsurf user",
    "home/.codex/config.toml": "Codex user",
    "home/.gemini/settings.json": "Gemini CLI user",
    "home/.cline/data/settings/cline_mcp_settings.json": "Cline user",
    "home/.continue/config.yaml": "Continue user",
    "home/.config/opencode/opencode.jsonc": "OpenCode user",
    "work/.mcp.json": "Claude Code project",
    "work/.vscode/mcp.json": "VS Code project",
    "work/.continue/mcpServers/a.yaml": "Continue project",
  };
  const inApp = (app: string) => ({
    [`home/${app}/Claude/claude_desktop_config.json`]: "Claude Desktop user",
    [`home/${app}/Code/User/profiles/a1/mcp.json`]: "VS Code user",
  });
  const UNIX = { "home/.config/zed/settings.json": "Zed user", "home/.config/goose/config.yaml": "Goose user" };

  test.each([
    ["linux", { ...inApp(".config"), ...UNIX, "system/etc/gemini-cli/settings.json": "Gemini CLI system" }],
    [
      "darwin",
      {
        ...inApp("Library/Application Support"),
        ...UNIX,
        "system/Library/Application Support/opencode/opencode.json": "OpenCode system",
      },
    ],
    [
      "win32",
      {
        ...inApp("AppData/Roaming"),
        "home/AppData/Roaming/Zed/settings.json": "Zed user",
        "home/AppData/Roaming/Block/goose/config/config.yaml": "Goose user",
        "system/Program Files/ClaudeCode/managed-mcp.json": "Claude Code system",
      },
    ],
  ] as const)("on %s", (platform, own) => {
    const files = { ...EVERYWHERE, ...own };
    const machine = machineWith({ ...files, ".mcp.json": "", "work/.continue/mcpServers/README.md": "" }, platform);
    const found = findConfigs(machine).map(({ file, client, scope }) => [
      path.relative(machine.root, file),
      `${client?.name} ${scope}`,
    ]);
    expect(Object.fromEntries(found)).toEqual(files);
  });

  test("goes up to the top of the repository, and takes the home folder's for the user's", () => {
    const machine = machineWith({
      "work/.git/HEAD": "",
      "work/.mcp.json": "",
      "work/src/a": "",
      "home/.cursor/mcp.json": "",
    });
    const scopes = (cwd: string) => findConfigs({ ...machine, cwd }).map(({ scope }) => scope);
    expect([scopes(path.join(machine.cwd, "src")), scopes(machine.home)]).toEqual([["project", "user"], ["user"]]);
  });
});

describe("secrets", () => {
  const setupWith = async (entry: object) =>
    (await configOf(".mcp.json", { mcpServers: { a: { command: "a", ...entry } } })).setups[0];

  test.each([
    { env: { API_KEY: SECRET } },
    { env: { API_KEY_STAGING: SECRET } },
    { env: { TOKEN: `\${TOKEN:-${SECRET}}` } },
    { env: { DATABASE_URL: `postgres://app:${SECRET}@localhost/app` } },
    { env: { CONNECTION: `Server=db;Password=${SECRET};` } },
    { env: { HEADERS: JSON.stringify({ Authorization: `Bearer ${SECRET}` }) } },
    { headers: { Authorization: `Bearer ${SECRET}` } },
    { headers: { "X-Api-Key": SECRET } },
    { url: `https://example.com/mcp?a=1&api_key=${SECRET}` },
    { url: `https://me:${SECRET}/x@example.com/mcp` },
    { args: ["--header", "Authorization: Bearer ${T}"], env: { T: SECRET } },
    { oauth: { clientSecret: SECRET } },
    { args: ["--token", SECRET] },
    { args: [`--api-key=${SECRET}`] },
    { args: ["--header", `Authorization:Bearer ${SECRET}`] },
    { args: ["--config", JSON.stringify({ apiKey: SECRET })] },
    { command: "docker", args: ["run", `--env=DB_PASSWORD=${SECRET}`, "notes"] },
    { command: "sh", args: ["-c", `TOKEN='${SECRET}' npx notes`] },
    { command: `npx --token ${SECRET} notes` },
  ])("one is found in %j, and taken out", async (entry) => {
    const { configured, launch } = await setupWith(entry);
    expect(configured.secrets).toHaveLength(1);
    expect(JSON.stringify([configured, launch])).not.toContain(SECRET.slice(4, 16));
  });

  test.each([
    ...[
      "${TOKEN}",
      "${env:TOKEN}",
      "${input:key}",
      "$TOKEN",
      "%TOKEN%",
      "{env:TOKEN}",
      "{file:~/key}",
      "${{ secrets.A }}",
      "${A:-}",
    ],
    ...[
      "op://vault/item/key",
      "",
      "<YOUR_TOKEN>",
      "your-api-key-here",
      "YOUR_API_KEY",
      "ghp_xxxxxxxx",
      "ntn_****",
      "PATH_TO_CREDENTIALS",
      "/run/secrets/token",
    ],
  ])("%j is none", async (value) => {
    const entry = {
      env: { API_TOKEN: value },
      headers: { Authorization: `Bearer ${value}` },
      args: ["--token", value],
    };
    expect((await setupWith(entry)).configured.secrets).toEqual([]);
  });

  test.each([
    {
      env: {
        MAX_TOKENS: "4096",
        TOKEN_URL: "https://example.com/token",
        AUTH: "none",
        PROJECT_KEY: "OPS",
        PWD: "/srv",
      },
    },
    { args: ["postgres://app:${env:PASSWORD}@db/app", "postgres://app@db:5432/app", "https://example.com:8443/a@b"] },
    { command: "docker", args: ["run", "-e", "GITHUB_TOKEN", `acme/token@sha256:${"a1".repeat(32)}`] },
    { bearer_token_env_var: "NOTES_TOKEN", env_http_headers: { "X-Api-Key": "NOTES_KEY" } },
  ])("%j holds none", async (entry) => {
    expect((await setupWith(entry)).configured.secrets).toEqual([]);
  });

  test("a value that only might be one is no finding, and is not shown either", async () => {
    const { configured } = await setupWith({
      command: "npx",
      args: ["notes2-server-mcp", SECRET],
      env: { ACME: SECRET },
    });
    expect([configured.secrets, configured.runs]).toEqual([[], "notes2-server-mcp"]);
    expect(JSON.stringify(configured)).not.toContain(SECRET);
  });

  test.each([
    { command: "sh", args: ["-c", `API_KEY=${SECRET} npx notes`] },
    { command: `API_KEY=${SECRET} npx notes` },
  ])("one that opens a script does not hide the server after it: %j", async (notes) => {
    const [{ configured }] = (await configOf("mcp.json", { mcpServers: { notes } })).setups;
    expect([configured.runs, configured.secrets.length, JSON.stringify(configured).includes(SECRET)]).toEqual([
      "notes",
      1,
      false,
    ]);
  });

  test("any password is taken out of a variable, a flag and a script", async () => {
    await fc.assert(
      fc.asyncProperty(fc.stringMatching(/^[!#&()*+,.:;=?@^_|~a-z-]{0,8}$/), async (middle) => {
        const password = `Qx7${middle}w9Zr`;
        const entry = { command: "sh", args: ["-c", `a --password '${password}'`], env: { PASSWORD: password } };
        const { configured, launch } = await setupWith(entry);
        expect(JSON.stringify([configured.words, configured.line, configured.env, launch])).not.toMatch(/Qx7|w9Zr/);
      }),
      { seed: 4, numRuns: 60 },
    );
  });
});
