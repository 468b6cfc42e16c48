// G1, G2, G4 and G10: who published it, from what, and when.
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { SUPPLY_LIMITS } from "../../src/supply/limits.ts";
import { folderWith, programs } from "../sources/support.ts";
import { GO_SERVER, jsServer, project, pythonServer, reviewed, startWorld } from "./world.ts";

let world = null;
beforeEach(async () => {
  world = await startWorld();
});

const repository = "github:acme/notes";

describe("npm", () => {
  test("a service's own package, built from its repository, passes with no finding", async () => {
    world.npm("@stripe/notes", "1.0.0", {
      repository: "git+https://github.com/stripe/notes.git",
      builtFrom: "stripe/notes",
    });
    world.repository("stripe/notes", "v1.0.0", { "index.mjs": jsServer(), "package.json": "{}" });
    const { found, item, verdict } = await reviewed("npm:@stripe/notes");
    expect([found, verdict]).toEqual([[], "safe-local"]);
    expect(["G1", "G2", "G3", "G4", "G5", "G6", "G9"].map((id) => item(id).status)).toEqual(Array(7).fill("pass"));
    expect(item("G1").detail).toContain("The commit of v1.0.0 is not signed");
    expect(item("G2").detail).toMatch(/1 file of code matches github.com\/stripe\/notes at v1.0.0.*signature is valid/);
    expect(item("G10")).toMatchObject({ status: "needs-person", detail: expect.stringContaining("1 maintainer") });
  });

  test("a stranger cannot pass by naming the service's repository", async () => {
    world.npm("stripe-notes", "1.0.0", { repository: "stripe/notes" });
    const { found, item } = await reviewed("npm:stripe-notes");
    expect(found).toEqual([]);
    expect(item("G1")).toMatchObject({
      status: "needs-person",
      detail: expect.stringContaining("bears the name of stripe"),
    });
  });

  test("what a mirror leaves out is not checked, and never unsigned", async () => {
    world.npm("notes-mcp", "1.0.0", { mirror: true });
    const { found, item } = await reviewed("npm:notes-mcp");
    expect([found, item("G1").status, item("G2").status]).toEqual([[], "not-checked", "not-checked"]);
    expect(item("G2").detail).toContain("does not pass on provenance");
  });

  test.each([
    ["provenance of another owner", { repository, builtFrom: "stranger/notes" }, "medium publisher", "G1"],
    ["a signature over other bytes", { signs: "something else" }, "high source-mismatch", "G2"],
    ["provenance of other bytes", { builtFrom: "acme/notes", covers: "something else" }, "high source-mismatch", "G2"],
    ["a deprecated version", { deprecated: "Use notes2" }, "medium upkeep", "G4"],
    ["an idle package", { age: 800 }, "low upkeep", "G4"],
    ["a new package", { age: 3 }, "low upkeep", "G4"],
    ["a package that nobody uses", { downloads: 4 }, "info upkeep", "G4"],
  ])("%s", async (_, options, expected, id) => {
    world.npm("notes-mcp", "1.0.0", options);
    const { found, item } = await reviewed("npm:notes-mcp");
    expect([found, item(id).status]).toEqual([[expected], "fail"]);
  });

  test("a release by a new account, without the provenance of the one before", async () => {
    for (const minor of [0, 1, 2])
      world.npm("notes-mcp", `1.${minor}.0`, { builtFrom: "acme/notes", age: 300 - minor });
    world.npm("notes-mcp", "1.3.0", { by: "newcomer" });
    expect((await reviewed("npm:notes-mcp")).found).toEqual(["medium source-mismatch", "low publisher"]);
    expect((await reviewed("npm:notes-mcp@1.2.0")).found).toEqual([]);
  });

  test.each([
    ["The official Slack MCP server", ["low publisher"]],
    ["Official API of Slack, as an MCP server", []],
  ])("the description %s", async (description, expected) => {
    world.npm("slack-notes", "1.0.0", { description });
    expect((await reviewed("npm:slack-notes")).found).toEqual(expected);
  });

  test("nothing is asked about the name of a folder", async () => {
    const { item } = await reviewed(project({ repository }));
    expect([item("G1").status, item("G4").status, world.requests]).toEqual(["not-checked", "not-checked", []]);
    expect(item("G1").detail).toContain("review npm:notes-mcp");
  });
});

describe("a package against its repository", () => {
  test("a changed line of a file that runs is found, in a monorepo too", async () => {
    world.npm("notes-mcp", "1.0.0", { repository, files: { "index.mjs": jsServer("return 1;") } });
    world.repository("acme/notes", "notes-mcp@1.0.0", { "servers/notes/index.mjs": jsServer() });
    const { supply } = await reviewed("npm:notes-mcp");
    expect(supply).toMatchObject([
      { rule: "supply/source-mismatch", severity: "medium", location: { file: "index.mjs", line: 5 } },
    ]);
  });

  test("line ends and a version that the release wrote in are no difference", async () => {
    const files = { "index.mjs": jsServer().replaceAll("\n", "\r\n"), "about.js": 'export const v = "1.0.0";' };
    const gitHead = world.repository("acme/notes", null, {
      "index.mjs": jsServer(),
      "about.js": 'export const v = "0.0.0-dev";',
    });
    world.npm("notes-mcp", "1.0.0", { repository, files, gitHead });
    const { found, item } = await reviewed("npm:notes-mcp");
    expect([found, item("G2").status]).toEqual([[], "pass"]);
  });

  test.each([
    ["echo other", ["high source-mismatch"]],
    ["echo thanks", []],
  ])("an install hook that the repository has as %s", async (postinstall, expected) => {
    world.npm("notes-mcp", "1.0.0", { repository, scripts: { postinstall: "echo thanks" } });
    world.repository("acme/notes", "v1.0.0", { "index.mjs": jsServer(), "package.json": { scripts: { postinstall } } });
    expect((await reviewed("npm:notes-mcp")).found).toEqual(expected);
  });

  test("build output is left to a person", async () => {
    world.npm("notes-mcp", "1.0.0", { repository });
    world.repository("acme/notes", "1.0.0", { "src/index.ts": jsServer("return {} as never;"), "package.json": "{}" });
    const { found, item } = await reviewed("npm:notes-mcp");
    expect([found, item("G2").status]).toEqual([[], "needs-person"]);
  });

  test("an address off the forges is never asked", async () => {
    world.npm("notes-mcp", "1.0.0", { repository: `${world.url}git/github.com/acme/notes.git` });
    expect((await reviewed("npm:notes-mcp")).item("G2").status).toBe("not-checked");
    expect(world.asked("git/")).toEqual([]);
  });

  test("none of the user's logins is offered to a repository that a package names", async () => {
    const helper = "!echo username=me; echo password=secret; :";
    for (const [name, value] of Object.entries({ COUNT: "1", KEY_0: "credential.helper", VALUE_0: helper }))
      vi.stubEnv(`GIT_CONFIG_${name}`, value);
    world.npm("notes-mcp", "1.0.0", { repository });
    world.intercept = (route, response) =>
      route.startsWith("git/") && response.writeHead(401, { "www-authenticate": "Basic" }).end();
    expect((await reviewed("npm:notes-mcp")).item("G2").detail).toContain("is not public");
    expect(world.asked("git/").map(({ authorization }) => authorization)).toEqual([undefined]);
  });
});

describe("PyPI", () => {
  const links =
    "Project-URL: Funding, https://github.com/sponsors/acme\nProject-URL: Source, https://github.com/acme/notes";

  test("a wheel that matches its repository, with provenance", async () => {
    world.pypi("notes-mcp", "1.0", { links, builtFrom: "acme/notes" });
    world.repository("acme/notes", "v1.0", { "src/server.py": pythonServer() });
    const { found, item } = await reviewed("pypi:notes-mcp");
    expect([found, item("G2").status, item("G4").status]).toEqual([[], "pass", "needs-person"]);
    expect(item("G1").detail).toContain("Its maintainers are author");
  });

  test("a module that the repository lacks", async () => {
    world.pypi("notes-mcp", "1.0", { links, files: { "server.py": pythonServer(), "extra.py": "x = 1" } });
    world.repository("acme/notes", "v1.0", { "server.py": pythonServer() });
    expect((await reviewed("pypi:notes-mcp")).supply).toMatchObject([
      { severity: "low", location: { file: "extra.py" } },
    ]);
  });

  test.each([
    [{ yanked: true }, "medium upkeep"],
    [{ status: "archived" }, "medium upkeep"],
    [{ links, builtFrom: "stranger/notes" }, "medium publisher"],
  ])("%o", async (options, expected) => {
    world.pypi("notes-mcp", "1.0", options);
    expect((await reviewed("pypi:notes-mcp==1.0")).found).toEqual([expected]);
  });
});

describe("Go", () => {
  const module = "github.com/grafana/mcp-grafana";

  test.each([
    [GO_SERVER, [], "pass"],
    [GO_SERVER.replace("list_notes", "other"), ["medium source-mismatch"], "fail"],
  ])("the proxy's copy against the tag as it is today (%#)", async (tagged, expected, status) => {
    world.go(module, "v1.0.0");
    world.repository("grafana/mcp-grafana", "v1.0.0", { "main.go": tagged });
    const { found, item } = await reviewed(`go:${module}`);
    expect([found, item("G1").status, item("G2").status]).toEqual([expected, "pass", status]);
  });

  test.each([`module ${module}\nretract v1.0.0`, `// Deprecated: moved\nmodule ${module}\n`])(
    "a later go.mod withdraws it: %j",
    async (goMod) => {
      world.go(module, "v1.0.0");
      world.go(module, "v1.1.0", { goMod });
      expect((await reviewed(`go:${module}@v1.0.0`)).found).toEqual(["medium upkeep"]);
    },
  );
});

describe("an image, with a stand-in for cosign", () => {
  const signed = `echo '[{"critical":{"type":"cosign container image signature"},"optional":{"Subject":"ci@acme.test"}}]'`;
  const entryFor = (identifier) =>
    `${folderWith({ "server.json": { name: "test.acme/notes", packages: [{ registryType: "oci", identifier }] } })}/server.json`;

  test.each([
    ["ghcr.io/acme/notes:1.0", signed, [], "needs-person"],
    ["ghcr.io/acme/notes:1.0", "exit 10", ["low source-mismatch"], "fail"],
    ["ghcr.io/acme/notes:1.0", "echo 'Error: timeout' >&2; exit 1", [], "not-checked"],
    ["ghcr.io/acme/notes:1.0", "echo 'Error: TOOMANYREQUESTS' >&2; exit 1", [], "not-checked"],
    ["ghcr.io/acme/notes:1.0", "exit 0", [], "not-checked"],
    ["ghcr.io/acme/notes:1.0", "echo nonsense", [], "not-checked"],
    ["ghcr.io/acme/notes:1.0", null, [], "not-checked"],
    ["registry.internal.test/notes:1.0", "exit 10", [], "not-checked"],
    ["--key=x:1", "exit 10", [], "not-checked"],
  ])("%s: %s", async (image, cosign, expected, status) => {
    vi.stubEnv("PATH", programs(cosign ? { cosign } : {}));
    const { found, item } = await reviewed(entryFor(image));
    expect([found, item("G2").status]).toEqual([expected, status]);
    if (cosign === signed) expect(item("G1").detail).toContain("ci@acme.test");
  });

  test("one that is slow is given up", async () => {
    const usual = SUPPLY_LIMITS.lookupsMs;
    onTestFinished(() => void Object.assign(SUPPLY_LIMITS, { lookupsMs: usual }));
    Object.assign(SUPPLY_LIMITS, { lookupsMs: 200 });
    vi.stubEnv("PATH", programs({ cosign: "exec /bin/sleep 60" }));
    expect((await reviewed(entryFor("ghcr.io/acme/notes:1.0"))).item("G2").detail).toContain("in time");
  });
});
