// A service that fails makes its item not-checked, with the reason. It never makes a pass, a finding or an error.
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { SUPPLY_LIMITS } from "../../src/supply/limits.ts";
import { folderWith, listen } from "../sources/support.ts";
import { GO_SERVER, project, pythonServer, reviewed, startWorld } from "./world.ts";

let world = null;
beforeEach(async () => {
  world = await startWorld();
});

const FAILURES = {
  down: [(response) => response.destroy(), /could not be reached/],
  broken: [(response) => response.writeHead(503).end(), /503/],
  slow: [() => true, /in time|too slow/],
  "rate-limited": [(response) => response.writeHead(429, { "retry-after": "120" }).end(), /429/],
  empty: [(response) => response.end(), /could not be read|did not answer as|has no tag|is not public/],
  malformed: [
    (response) => response.end('{"results": 7, "versions": ['),
    /could not be read|did not answer as|has no tag|is not public/,
  ],
};

function npmPackage(options) {
  world.npm("notes-mcp", "1.0.0", options);
  return "npm:notes-mcp";
}

function pythonProject() {
  world.pypi("lib", "1.0");
  return folderWith({ "requirements.txt": "lib", "server.py": pythonServer() });
}

/** The start of its routes, the item that rests on it, and a target that needs it. */
const SERVICES = {
  OSV: ["osv/", "G6", pythonProject],
  "npm's advisories": ["npm/-/npm/v1/security", "G6", () => vi.stubEnv("MCPASSAY_OSV_URL", "off") && npmPackage()],
  "npm's metadata": ["npm/lib", "G6", () => project({ dependencies: { lib: "1" } })],
  "npm's attestations": ["npm/-/npm/v1/attestations", "G2", () => npmPackage({ builtFrom: "acme/notes" })],
  "npm's downloads": ["counts/", "G4", npmPackage],
  "a Python index": ["simple/", "G6", pythonProject],
  "PyPI's JSON API": ["pypi/notes-mcp", "G1", () => world.pypi("notes-mcp", "1.0") ?? "pypi:notes-mcp"],
  "PyPI's attestations": [
    "integrity/",
    "G2",
    () => world.pypi("notes-mcp", "1.0", { builtFrom: "acme/notes" }) ?? "pypi:notes-mcp",
  ],
  "a Go proxy": [
    "go/",
    "G7",
    () => folderWith({ "go.mod": "module example.test/notes\nrequire example.test/lib v1.0.0", "main.go": GO_SERVER }),
  ],
  "a forge": ["git/", "G2", () => npmPackage({ repository: "acme/notes" })],
};

function impatiently() {
  const usual = { ...SUPPLY_LIMITS };
  Object.assign(SUPPLY_LIMITS, { answerMs: 1_500, repositoryMs: 1_500 });
  onTestFinished(() => void Object.assign(SUPPLY_LIMITS, usual));
}

describe.each(Object.entries(SERVICES))("%s", (_, [start, id, targetOf]) => {
  test.each(Object.entries(FAILURES))("%s", async (failure, [fail, reason]) => {
    if (failure === "slow") impatiently();
    world.intercept = (route, response) => route.startsWith(start) && fail(response);
    const { item, found, verdict } = await reviewed(targetOf());
    expect([item(id).status, found, verdict]).toEqual(["not-checked", [], "safe-local"]);
    expect(item(id).detail).toMatch(reason);
    expect(world.asked(start).length).toBeLessThanOrEqual(failure === "rate-limited" ? 1 : 3);
  });
});

test.each(Object.entries(FAILURES))(
  "a signature is not called invalid when the list of keys is %s",
  async (failure, [fail]) => {
    if (failure === "slow") impatiently();
    world.intercept = (route, response) => route.endsWith("/keys") && fail(response);
    const { found, item } = await reviewed(npmPackage({ builtFrom: "acme/notes" }));
    expect(found).toEqual([]);
    expect(item("G2").detail).not.toContain("signature");
  },
);

test("a service that nothing listens for is named", async () => {
  const { url, stop } = await listen(() => {});
  await stop();
  vi.stubEnv("MCPASSAY_OSV_URL", url);
  expect((await reviewed(pythonProject())).item("G6").detail).toMatch(
    /OSV at 127.0.0.1:\d+ could not be reached \(ECONNREFUSED\)/,
  );
});

test("a short Retry-After is waited for", async () => {
  world.intercept = (route, response) =>
    world.asked("osv/").length === 1 &&
    route.startsWith("osv/") &&
    response.writeHead(429, { "retry-after": "1" }).end();
  expect((await reviewed(pythonProject())).item("G6").status).toBe("pass");
});

test("a service that is down is left alone for a while, and then asked again", async () => {
  const target = pythonProject();
  world.intercept = (route, response) => route.startsWith("osv/") && response.writeHead(503).end();
  await reviewed(target);
  Object.assign(world, { intercept: null, requests: [] });
  expect([(await reviewed(target)).item("G6").status, world.asked("osv/")]).toEqual(["not-checked", []]);
  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + SUPPLY_LIMITS.restMs);
  onTestFinished(() => later.mockRestore());
  expect((await reviewed(target)).item("G6").status).toBe("pass");
});

test("an id whose record cannot be had is still reported", async () => {
  world.osv.push(["lib", "1.0", { id: "PYSEC-1" }]);
  world.intercept = (route, response) => route.startsWith("osv/v1/vulns") && response.writeHead(500).end();
  expect((await reviewed(pythonProject())).supply[0].message).toContain("PYSEC-1");
});

test("a mistake in the user's settings does not cost the review of a folder", async () => {
  vi.stubEnv("npm_config_registry", "nonsense");
  expect((await reviewed(project({ dependencies: { lib: "1" } }))).item("G6").detail).toContain("npm config");
});
