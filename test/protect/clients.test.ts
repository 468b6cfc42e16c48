// Each client's syntax, as people write it: the guard goes in, is seen through, and comes out again.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the clients' own syntax
import fs from "node:fs";
import { expect, test } from "vitest";
import { setupOf } from "../../src/clients/configured.ts";
import { placeOfFile } from "../../src/clients/find.ts";
import { ownExecutable } from "../../src/clients/launch/guard.ts";
import { readClientConfig } from "../../src/clients/read.ts";
import { plainOf } from "../../src/clients/tree.ts";
import { SECRET } from "../clients/support.ts";
import { desk, REMOTE } from "./support.ts";

const CONFIGS = {
  "home/.config/Claude/claude_desktop_config.json": `{"mcpServers":{"notes":{"command":"npx","args":["-y","notes-mcp"],"env":{"TOKEN":"${SECRET}"}}}}`,
  "home/.claude.json": JSON.stringify(
    {
      mcpServers: { far: { type: "http", url: REMOTE, headers: { Authorization: "Bearer ${T}" } } },
      projects: { "/p": { mcpServers: { notes: { type: "stdio", command: "npx", args: ["notes-mcp"], env: {} } } } },
    },
    null,
    2,
  ),
  "work/.vscode/mcp.json": `// one
{
\t"servers": {
\t\t"notes": {
\t\t\t"command": "npx", // two
\t\t\t"args": [
\t\t\t\t/* three */ "-y", // four
\t\t\t\t"notes-mcp@1.0.0",
\t\t\t],
\t\t},
\t\t"far": {
\t\t\t"type": "sse",
\t\t\t"url": "${REMOTE}", // five
\t\t\t"headers": {
\t\t\t\t// six
\t\t\t\t"X-Api-Key": "${SECRET}"
\t\t\t}
\t\t}
\t}
}
`,
  "home/.gemini/settings.json": `{ "mcpServers": { "far": { "httpUrl": "${REMOTE}", "timeout": 5 } } }`,
  "home/.codeium/windsurf/mcp_config.json": `{ "mcpServers": { "far": {\n  "serverUrl": "${REMOTE}" // one\n} } }`,
  "home/.config/zed/settings.json": `{ "context_servers": { "notes": { "command": { "path": "npx", "args": ["notes-mcp"] }, "settings": {} } } }`,
  "home/.cline/mcp.json": `{ "mcpServers": {
    "notes": { "transport": { "type": "stdio", "command": "cmd", "args": ["/c", "npx", "notes-mcp"] } },
    "far": { "transport": { "type": "streamableHttp", "url": "${REMOTE}" }, "autoApprove": [] } } }`,
  "home/.config/opencode/opencode.jsonc": `{ "mcp": {
    "notes": { "type": "local", "command": ["npx", "notes-mcp"] }, // one
    "far": { "type": "remote", "url": "${REMOTE}", "oauth": false, "headers": { "X-Key": "{env:K}" } } } }`,
  "home/.codex/config.toml": `# one
[mcp_servers.notes]
command = 'npx' # two
args = [
  "-y", # three
  "notes-mcp",
]

[mcp_servers.far]
url = "${REMOTE}" # four
bearer_token_env_var = "FAR_TOKEN"
env_http_headers = { "X-Team" = "TEAM" }

[mcp_servers.far.http_headers]
# five
X-Api-Key = "${SECRET}"
`,
  "work/.codex/config.toml": `[mcp_servers]\nfar.url = "${REMOTE}"\nnotes = { command = "npx", args = ["notes-mcp"] }\n`,
  "home/.config/goose/config.yaml": `extensions:
  notes: # one
    cmd: npx # two
    args:
    - -y # three
    - notes-mcp
    type: stdio
  far:
    type: streamable_http
    uri: ${REMOTE}
    envs: {}
    env_keys: [T]
    headers:
      Authorization: Bearer \${T}
    # four
    timeout: 300
`,
  "home/.continue/config.yaml": `mcpServers:
  - command: npx
    name: notes
    args: [notes-mcp] # one
  - url: ${REMOTE}
    name: far
    type: sse
    requestOptions:
      headers:
        X-Key: \${{ secrets.K }}
`,
};

const SAVED = {
  plain: (text) => Buffer.from(text),
  "BOM and CRLF": (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`),
  "UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
};
const CASES = Object.keys(CONFIGS).flatMap((name) => Object.keys(SAVED).map((form) => [name, form]));
const commentsIn = (text: string) => text.match(/\b(one|two|three|four|five|six)\b/g);

test.each(CASES)("%s, saved %s", async (name, form) => {
  const machine = desk({ [name]: "" });
  const file = machine.at(name);
  const original = SAVED[form](CONFIGS[name]);
  fs.writeFileSync(file, original);
  const read = () => readClientConfig(placeOfFile(file, machine), machine);
  const before = await read();

  const { code, said } = await machine.protect(["--yes"]);
  expect([code, said.includes(SECRET)], said).toEqual([0, false]);
  const after = await read();
  expect([after.errors, after.document.encoding]).toEqual([[], before.document.encoding]);
  expect(commentsIn(after.document.text)).toEqual(commentsIn(before.document.text));
  if (form === "BOM and CRLF") expect(after.document.text).toMatch(/^\uFEFF([^\r\n]|\r\n)*$/);
  expect(after.entries).toHaveLength(before.entries.length);
  for (const entry of after.entries) {
    const words = entry.words.map(({ text }) => text);
    const { guarded, runs } = setupOf(entry, after, [], machine).configured;
    expect(words.slice(1, 7)).toEqual([ownExecutable(), "guard", "--lock", machine.lock, "--name", entry.name]);
    expect([guarded, runs, entry.url]).toEqual([
      true,
      entry.name === "far" ? new URL(REMOTE).origin : "notes-mcp",
      null,
    ]);
    expect(words.join()).not.toContain(SECRET);
  }

  const guarded = fs.readFileSync(file);
  expect((await machine.protect(["--yes"])).said).toContain("Already guarded");
  expect(fs.readFileSync(file)).toEqual(guarded);
  await machine.protect(["--undo", "--yes"]);
  expect(fs.readFileSync(file)).toEqual(original);

  // Once the file has been edited, the backup is of no use.
  await machine.protect(["--yes"]);
  fs.appendFileSync(file, Buffer.from(" ", form === "UTF-16" ? "utf16le" : "utf8"));
  expect((await machine.protect(["--undo", "--yes"])).code).toBe(0);
  const { root, text } = (await read()).document;
  expect([plainOf(root), commentsIn(text)]).toEqual([plainOf(before.document.root), commentsIn(before.document.text)]);
  expect(text).toMatch(/ $/);
});

test("a header's value goes into a variable, or stays the name of one", async () => {
  const name = "home/.codex/config.toml";
  const machine = desk({ [name]: CONFIGS[name] });
  await machine.protect(["--yes"]);
  const { far } = (await import("smol-toml")).parse(machine.read(name)).mcp_servers;
  expect({ ...far, command: null, args: far.args.slice(6) }).toEqual({
    command: null,
    args: [
      ...["--header", "Authorization: Bearer ${FAR_TOKEN}", "--header", "X-Team: ${TEAM}"],
      ...["--header-env", "X-Api-Key=MCPASSAY_HEADER_X_API_KEY", REMOTE],
    ],
    env_vars: ["FAR_TOKEN", "TEAM"],
    env: { MCPASSAY_HEADER_X_API_KEY: SECRET },
  });
});
