// Where test-tools.mjs puts what it installs, and test/tools.ts finds it.
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const PINS = fileURLToPath(new URL("../test/tools", import.meta.url));
export const GO_FIXTURES = fileURLToPath(new URL("../test/fixtures/go", import.meta.url));

/** Apart, since they need different versions of `mcp`. Each has its pins in test/tools/. */
export const PYTHON_ENVIRONMENTS = ["mcp1", "mcp2", "fastmcp", "semgrep"];

// Read once: tests change the environment.
const { MCPASSAY_TEST_TOOLS, XDG_CACHE_HOME, CHROMIUM, PATH = "" } = process.env;
const caches = XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
const home = path.resolve(MCPASSAY_TEST_TOOLS || path.join(caches, "mcpassay-test-tools"));

/** A cache of mcpassay's that holds the model of --deep. */
export const DEEP_CACHE = path.join(home, "deep");

/** Named for its pins, so that changing them makes a new one. */
export function environmentOf(name) {
  const pins = fs.readFileSync(path.join(PINS, `${name}.txt`));
  const folder = path.join(home, `${name}-${createHash("sha256").update(pins).digest("hex").slice(0, 12)}`);
  const [bin, extension] = process.platform === "win32" ? ["Scripts", ".exe"] : ["bin", ""];
  const program = (command) => path.join(folder, bin, command + extension);
  return { folder, program, python: program("python"), ready: path.join(folder, "ready") };
}

export function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = names.flatMap((name) => PATH.split(path.delimiter).map((folder) => path.join(folder, name)));
  return (CHROMIUM ? [CHROMIUM] : onPath).find((file) => fs.existsSync(file));
}
