import { expect } from "vitest";
import type { Launch } from "../../../src/model/package.ts";
import type { Review } from "../../../src/model/review.ts";
import type { ServerMap } from "../../../src/model/server-map.ts";
import { mapFolder, reviewOf, withFiles } from "../../engine/support.ts";

const PACKAGES = `bufio bytes context errors fmt io maps net net/http net/url os os/exec path/filepath reflect regexp slices strconv
strings sync text/template time unicode database/sql encoding/json flag log crypto/subtle github.com/mark3labs/mcp-go/mcp
github.com/mark3labs/mcp-go/server`;

/** A file that imports whichever of the usual packages it names. */
export function program(code: string, imports: string[] = []): string {
  const used = PACKAGES.split(/\s+/).filter((path) => code.includes(`${path.replace(/.*\//, "")}.`));
  return `package main\n\nimport (\n${[...used, ...imports].map((path) => `\t"${path}"\n`).join("")})\n\n${code}\n`;
}

/** A server with one tool, whose body has the caller's text as `word`, and `run(command)` to start a shell. */
export function reviewTool(body: string, declarations = "", imports: string[] = []): Reviewed {
  const code = `${declarations}

func run(command string) { exec.Command("sh", "-c", command).Run() }

func work(ctx context.Context, request mcp.CallToolRequest, word string) error {
${body}
	return nil
}

func main() {
	s := server.NewMCPServer("idioms", "1")
	s.AddTool(mcp.NewTool("tool", mcp.WithString("word")), func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText("done"), work(ctx, request, request.GetString("word", ""))
	})
	server.ServeStdio(s)
}`;
  return reviewFiles({ "main.go": program(code, imports) });
}

export type Reviewed = Review & { map: ServerMap };

export const mapFiles = (files: Record<string, string>, launch?: Partial<Launch>): ServerMap[] =>
  withFiles({ "go.mod": "module example.org/server\n", ...files }, (root) => mapFolder(root, launch));

export function reviewFiles(files: Record<string, string>, launch?: Partial<Launch>): Reviewed {
  const maps = mapFiles(files, launch);
  expect(maps).toHaveLength(1);
  return { ...reviewOf(maps[0] as ServerMap), map: maps[0] as ServerMap };
}
