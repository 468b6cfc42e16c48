// The programs that tests run besides Node. One that is missing fails the test; none is skipped.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { environmentOf, findChromium } from "../scripts/test-tool-places.mjs";

const missing = (what: string) => new Error(`${what} is not installed. Run: node scripts/test-tools.mjs`);

function programIn(environment: string, command: string): string {
  const { ready, program } = environmentOf(environment);
  if (!existsSync(ready)) throw missing(`The Python environment ${environment}`);
  return program(command);
}

/** The interpreter of an environment that has that SDK. */
export const python = (sdk: "mcp1" | "mcp2" | "fastmcp"): string => programIn(sdk, "python");

export const semgrep = (): string => programIn("semgrep", "semgrep");

/** The script that starts it. */
export function verdaccio(): string {
  const { ready, folder } = environmentOf("verdaccio");
  if (!existsSync(ready)) throw missing("Verdaccio");
  return join(folder, "node_modules", "verdaccio", "bin", "verdaccio");
}

export function chromium(): string {
  const found = findChromium();
  if (!found) throw missing("Chromium");
  return found;
}
