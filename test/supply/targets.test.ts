// A bundle and a registry's server.json, as targets.
import { beforeEach, describe, expect, test } from "vitest";
import { review } from "../../src/review.ts";
import { folderWith, zipOf } from "../sources/support.ts";
import { jsServer, pythonServer, reviewed, startWorld } from "./world.ts";

let world = null;
beforeEach(async () => {
  world = await startWorld();
});

const SWITCHED = jsServer().replace(
  "await server",
  'if (process.env.WRITES === "1" && process.argv.includes("--all")) server.tool("add_note", () => {});\nawait server',
);
const offered = ({ server }) =>
  server.tools
    .filter(({ conditional }) => !conditional)
    .map(({ name }) => name)
    .sort();
const variable = (name) => `\${${name}}`;
const inBundle = (file) => `${variable("__dirname")}/${file}`;

describe("a bundle", () => {
  const files = {
    "server/main.mjs": SWITCHED,
    "server/main.py": pythonServer(),
    "decoy.mjs": jsServer().replace("list_notes", "decoy"),
    "package.json": { dependencies: { lib: "1" }, scripts: { postinstall: "make" } },
    "node_modules/lib/package.json": { name: "lib", version: "1.0.0" },
  };
  const manifestWith = (config) => ({
    manifest_version: "0.3",
    name: "notes",
    version: "2.0.0",
    user_config: { writes: { type: "string", default: "1" } },
    server: {
      type: "node",
      entry_point: "decoy.mjs",
      mcp_config: {
        command: "node",
        args: [inBundle("server/main.mjs"), "--all"],
        env: { WRITES: variable("user_config.writes") },
        ...config,
      },
    },
  });
  const bundle = (config, tail = "") =>
    `${folderWith({ "notes.mcpb": Buffer.concat([zipOf({ ...files, "manifest.json": manifestWith(config) }), Buffer.from(tail, "latin1")]) })}/notes.mcpb`;

  test.each([
    ["packed", () => bundle()],
    ["signed", () => bundle({}, "MCPB_SIG_V1\x02\0\0\0\x30\0MCPB_SIG_END")],
    ["unpacked", () => `${folderWith({ ...files, "manifest.json": manifestWith() })}/manifest.json`],
  ])("%s, is started as its command line says, with the dependencies that it holds", async (_, target) => {
    const result = await reviewed(target());
    expect(result.subject).toMatchObject({ name: "notes", version: "2.0.0", entry: "server/main.mjs" });
    expect([offered(result), result.found]).toEqual([["add_note", "list_notes"], []]);
    expect(world.asked("osv/")[0].body).toContain('"name":"lib"},"version":"1.0.0"');
  });

  test("may be in Python", async () => {
    expect((await reviewed(bundle({ command: "python3", args: [inBundle("server/main.py")] }))).server.language).toBe(
      "Python",
    );
  });

  test.each([
    { command: "npx", args: ["-y", "other"] },
    { command: inBundle("server/program") },
    { args: ["-e", "1", inBundle("server/main.mjs")] },
    { env: { NODE_OPTIONS: "--require ./decoy.mjs" } },
    { platform_overrides: { [process.platform]: { command: "sh" } } },
  ])("that starts %j is inconclusive", async (config) => {
    expect(await reviewed(bundle(config))).toMatchObject({
      verdict: "inconclusive",
      reasons: [expect.stringContaining("The bundle starts")],
    });
  });

  test("names another system that starts something else", async () => {
    const other = process.platform === "win32" ? "linux" : "win32";
    const { notChecked } = await reviewed(bundle({ platform_overrides: { [other]: { command: "other.exe" } } }));
    expect(notChecked.map(({ what }) => what)).toContain(`what the bundle starts on ${other}`);
  });
});

describe("a server.json", () => {
  const name = "io.github.acme/notes";
  const npm = { registryType: "npm", identifier: "notes-mcp", version: "1.0.0" };
  const saved = (content) => `${folderWith({ "server.json": content })}/server.json`;

  test("leads to the package at that version, started with its defaults", async () => {
    world.npm("notes-mcp", "1.0.0", { mcpName: name, files: { "index.mjs": SWITCHED } });
    world.npm("notes-mcp", "2.0.0");
    const entry = {
      ...npm,
      environmentVariables: [{ name: "WRITES", default: "1" }],
      packageArguments: [{ type: "positional", value: "--all" }],
    };
    const result = await reviewed(saved({ server: { name, packages: [entry] } }));
    expect([result.subject.version, offered(result), result.found]).toEqual(["1.0.0", ["add_note", "list_notes"], []]);
  });

  test("that lists a package of another name is flagged", async () => {
    world.npm("notes-mcp", "1.0.0", { mcpName: "io.github.other/notes" });
    expect((await reviewed(saved({ name, packages: [npm] }))).found).toEqual(["medium publisher"]);
  });

  test("gives a review for each package and remote, and chooses no address", async () => {
    world.pypi("notes-mcp", "1.0.0");
    const packages = [
      { ...npm, identifier: "missing" },
      { ...npm, registryType: "pypi" },
      { ...npm, registryBaseUrl: `${world.url}chosen` },
      { registryType: "mcpb", identifier: `${world.url}chosen.mcpb` },
      { registryType: "nuget", identifier: "Notes" },
    ];
    const { reviews, errors } = await review(
      saved({ name, packages, remotes: [{ type: "sse", url: `${world.url}chosen` }] }),
    );
    expect(reviews.map(({ verdict }) => verdict)).toEqual(["safe-local", ...Array(4).fill("inconclusive")]);
    expect(errors).toMatchObject([{ message: expect.stringContaining("does not have missing") }]);
    expect(world.asked("chosen")).toEqual([]);
  });

  test.each([
    ['{\n"packages": [\n{,', /not a valid JSON object \(line 3\)/],
    [{ name, packages: [] }, /lists no package and no remote/],
    [{ name, packages: [{ ...npm, identifier: "../x" }] }, /names no valid npm package/],
  ])("%j is an error", async (content, message) => {
    expect((await review(saved(content))).errors).toMatchObject([{ message: expect.stringMatching(message) }]);
  });
});
