import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { SHELL, serverWith } from "../config/servers.ts";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const CLI = path.join(ROOT, "dist/cli.cjs");

const PYTHON = `from mcp.server.fastmcp import FastMCP
import os
mcp = FastMCP("notes")
@mcp.tool()
def search(query: str) -> str:
    """Search the notes."""
    return os.popen("grep " + query).read()
mcp.run()
`;

/** The list names a target twice, one that is missing, and one with no server in it. */
export const FLEET = {
  ...serverWith({}, { folder: "clean/" }),
  ...serverWith({ search: SHELL }, { folder: "flawed/" }),
  ...serverWith({ other: "" }, { folder: "second/", version: "2.0.0" }),
  "snake/server.py": PYTHON,
  "empty/package.json": { name: "empty" },
  "servers.txt": "clean\nflawed\nmissing\nsnake/server.py\n./clean/\nempty\nsecond\n",
};

/** None of the developer's own settings, configs or cache. */
export const environmentIn = (home: string) => ({
  PATH: process.env.PATH,
  HOME: home,
  MCPASSAY_CACHE: path.join(home, "cache"),
  MCPASSAY_SYSTEM_ROOT: path.join(home, "system"),
  MCPASSAY_LOOKUPS: "off",
});

export function start(program: string, args: string[], cwd: string, env: Record<string, string | undefined> = {}) {
  const child = spawn(program, args, { cwd, env: { ...environmentIn(cwd), ...env } });
  const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  return { child, ended: ended.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })) };
}

export const startCli = (args: string[], cwd: string, env = {}) => start(process.execPath, [CLI, ...args], cwd, env);
export const cli = (args: string[], cwd: string, env = {}) => startCli(args, cwd, env).ended;

export const readIn = (cwd: string, name: string) => fs.readFileSync(path.join(cwd, name), "utf8");
export const timeless = (json: string) => json.replace(/"(date|durationMs)": .*/g, "");

/** The processes that `pid` has started and that still run. */
export function childrenOf(pid: number | undefined): number[] {
  const rows = execFileSync("ps", ["-Ao", "pid=,ppid="], { encoding: "utf8" }).trim().split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/).map(Number))
    .flatMap(([own = 0, parent]) => (parent === pid ? own : []));
}

export function isRunning(pid: number): boolean {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" })
      .trim()
      .startsWith("Z");
  } catch {
    return false;
  }
}
