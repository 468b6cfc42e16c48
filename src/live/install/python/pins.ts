// The versions that a project was written for, where its ranges allow others.
import type { NotChecked, Package } from "../../../model/package.ts";
import type { Mount } from "../../../sandbox/types.ts";
import { allows, isDistributionName, isVersion } from "../../../sources/python/requirement.ts";
import { readSavedText } from "../../../util/disk.ts";
import { InstallError, type Job } from "../types.ts";
import { environmentOf } from "./environment.ts";
import type { Python } from "./interpreter.ts";

/** What version 2 of the SDK removed. Code that copes with both names its successor too. */
const FIRST_SDK = /\bmcp\.server\.fastmcp\b|^from mcp\b.*\b(McpError|FastMCP)\b|^[ \t]*@\w+\.(list_tools|call_tool)\(/m;
const SECOND_SDK = /\bmcp\.server\.mcpserver\b|^\s*from mcp\b.*\b(MCPServer|MCPError)\b/m;

/** With the versions of the project's lockfile or environment, if those can be had. */
export async function pinnedEnvironment(
  python: Python,
  lines: string[],
  job: Job,
  notes: NotChecked[],
): Promise<Mount> {
  const { package: pkg, published } = job.source;
  const locked = Object.entries(published ? {} : (pkg.requirements ?? {})).flatMap(
    ([name, { version, versionFrom }]) =>
      versionFrom !== "range" && isDistributionName(name) && version && isVersion(version)
        ? `${name}==${version.trim()}`
        : [],
  );
  const held = needsFirstSdk(pkg) ? ["mcp<2"] : [];
  const pins = lines.length > 0 ? [...locked, ...held] : [];
  try {
    const environment = await environmentOf({ python, lines, pins }, job);
    const why = "its code uses what version 2 removed, so it was started with version 1. A plain install may not start";
    if (held.length > 0) notes.push({ what: "the server with mcp 2, which its requirements allow", why });
    return environment;
  } catch (error) {
    if (!(error instanceof InstallError) || pins.length === 0) throw error;
    const why = `they could not be installed for Python ${python.version}, so the newest that are allowed were used`;
    notes.push({ what: "the server with the dependencies that it was written for", why });
    return environmentOf({ python, lines, pins: [] }, job);
  }
}

function needsFirstSdk({ root, files, requirements }: Package): boolean {
  const { range, version, below } = requirements?.mcp ?? {};
  if (version || (below && allows("<=2", below))) return false;
  if (/>=?[2-9]/.test(range ?? "")) return false;
  const texts = files.filter((file) => file.endsWith(".py")).map((file) => readSavedText(root, file) ?? "");
  return texts.some((text) => FIRST_SDK.test(text)) && !texts.some((text) => SECOND_SDK.test(text));
}
