// The tools of `mcpassay serve`. A model chooses what is reviewed, and never an option, an address or a command.
import fs from "node:fs";
import path from "node:path";
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Report } from "../model/review.ts";
import { VERSION } from "../model/version.ts";
import { ABOUT_QUOTES, answerOf, quoted } from "./answer.ts";
import { mcpassay } from "./command.ts";

export interface Settings {
  /** Real paths of the folders in which a model may have code reviewed. */
  folders: string[];
  /** Whether it may have the servers in this machine's client configs reviewed. */
  clients: boolean;
  offline: boolean;
}

/** A name and a version, which only the user's own registry can turn into an address. */
const PACKAGE = /^(npm|pypi|go):@?[A-Za-z0-9][A-Za-z0-9._~/-]*((@|==)[A-Za-z0-9][A-Za-z0-9._+!-]*)?$/;
const RULE = /^[a-z]+\/[a-z0-9-]+$/;

const REVIEWS = { readOnlyHint: true, openWorldHint: true };

const text = (words: string): CallToolResult => ({ content: [{ type: "text", text: words }] });
const refusal = (words: string): CallToolResult => ({ ...text(words), isError: true });
const failure = (problem: string) => refusal(`Nothing was reviewed: ${quoted(problem)} ${ABOUT_QUOTES}`);

export function createServer({ folders, clients, offline }: Settings): McpServer {
  const server = new McpServer({ name: "mcpassay", version: VERSION });

  async function review(targets: string[], signal: AbortSignal): Promise<CallToolResult> {
    const output = await mcpassay(
      ["review", ...targets, "--format", "json", ...(offline ? ["--offline"] : [])],
      signal,
    );
    if ("problem" in output) return failure(output.problem);
    const report: Report = JSON.parse(output.text);
    return { ...text(JSON.stringify(answerOf(report))), isError: report.reviews.length === 0 };
  }

  server.registerTool(
    "review_package",
    {
      description:
        "Reviews the code of a published MCP server for security flaws, without running it. Gives a verdict, the findings in fix order, each tool's capabilities, and what was not checked.",
      inputSchema: z.strictObject({
        package: z
          .string()
          .max(300)
          .regex(PACKAGE)
          .describe("npm:name, pypi:name or go:module, with @version for a particular release"),
      }),
      annotations: REVIEWS,
    },
    (input, { mcpReq }) => review([input.package], mcpReq.signal),
  );

  if (folders.length > 0) {
    server.registerTool(
      "review_folder",
      {
        description: "Reviews an MCP server in a local folder for security flaws, without running it.",
        inputSchema: z.strictObject({
          folder: z
            .string()
            .min(1)
            .max(1000)
            .describe("Inside the allowed folders; a relative path starts at the first"),
        }),
        annotations: REVIEWS,
      },
      (input, { mcpReq }) => {
        const folder = allowedFolder(input.folder, folders);
        return folder === null
          ? refusal(`That is not a folder inside ${folders.join(" or ")}. The user can allow more with --folder.`)
          : review([folder], mcpReq.signal);
      },
    );
  }

  if (clients) {
    server.registerTool(
      "review_installed_servers",
      {
        description:
          "Reviews the MCP servers that the clients on this machine are set up to start, without running them.",
        inputSchema: z.strictObject({}),
        annotations: REVIEWS,
      },
      (_input, { mcpReq }) => review([], mcpReq.signal),
    );
  }

  server.registerTool(
    "explain_rule",
    {
      description: "Says what a finding's rule means, why it matters, how to fix it, and what the rule cannot see.",
      inputSchema: z.strictObject({ rule: z.string().max(80).regex(RULE).describe("A rule's id, such as input/ssrf") }),
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    async ({ rule }, { mcpReq }) => {
      const output = await mcpassay(["explain", rule], mcpReq.signal);
      return "problem" in output ? refusal(output.problem) : text(output.text);
    },
  );
  return server;
}

/** Never a file: a config or a `server.json` could name other code, and other hosts. */
function allowedFolder(given: string, folders: string[]): string | null {
  const isAllowed = (place: string) => folders.some((root) => place === root || place.startsWith(root + path.sep));
  try {
    const named = path.resolve(folders[0] ?? "", given);
    // On Windows, even to look at \\host\share is to contact that host.
    if (named.startsWith("\\\\") && !isAllowed(named)) return null;
    const real = fs.realpathSync(named);
    return isAllowed(real) && fs.statSync(real).isDirectory() ? real : null;
  } catch {
    return null;
  }
}
