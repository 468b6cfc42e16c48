// Against a real registry, filled by the real npm.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderWith, listen } from "../sources/support.ts";
import { verdaccio } from "../tools.ts";
import { osvRecord, project, reviewed, startWorld } from "./world.ts";

/** With no uplink and no audit proxy, so that it asks nobody else. */
async function startVerdaccio() {
  const { url, stop } = await listen(() => {});
  await stop();
  const config = {
    storage: "./storage",
    web: { enable: false },
    packages: { "**": { access: "$all", publish: "$all" } },
    log: { type: "stdout", level: "fatal" },
  };
  const folder = folderWith({ "config.json": config });
  const child = spawn(process.execPath, [verdaccio(), "--config", `${folder}/config.json`, "--listen", url], {
    stdio: "ignore",
  });
  onTestFinished(async () => void (child.kill() && (await once(child, "exit"))));
  await vi.waitFor(() => fetch(`${url}-/ping`), { timeout: 60_000, interval: 250 });
  return url;
}

test("what Verdaccio tells is used, and what it leaves out is not checked", { timeout: 180_000 }, async () => {
  const world = await startWorld();
  const url = await startVerdaccio();
  vi.stubEnv("npm_config_registry", url);
  vi.stubEnv("MCPASSAY_PUBLIC_REGISTRIES", url);
  fs.writeFileSync(`${world.home}/.npmrc`, `${url.slice("http:".length)}:_authToken=none\nupdate-notifier=false`);
  const npm = (cwd, ...args) =>
    promisify(execFile)("npm", [...args, "--ignore-scripts"], { cwd, shell: process.platform === "win32" });
  const files = { "get.js": 'fetch("https://builds.example/engine")' };
  await npm(project({ name: "@acme/engine", scripts: { postinstall: "node get.js" } }, files), "publish");
  await npm(project({ name: "parser", dependencies: { "@acme/engine": "^1.0.0" } }), "publish");
  await npm(project({ dependencies: { parser: "^1.0.0" } }), "publish");
  await npm(world.home, "deprecate", "notes-mcp@1.0.0", "Use notes2");
  world.osv.push(["parser", "1.0.0", osvRecord("GHSA-1", "parser", "1.0.1")]);

  const { found, supply, item } = await reviewed("npm:notes-mcp");
  expect(found).toEqual(["medium install-script", "medium upkeep", "low upkeep", "low known-vulnerability"]);
  expect(supply[0].message).toContain("@acme/engine 1.0.0 (through parser) calls builds.example");
  expect(supply[1].message).toContain("Use notes2");
  expect(item("G2")).toMatchObject({
    status: "not-checked",
    detail: expect.stringContaining("does not pass on provenance"),
  });
});
