import { describe, expect, test } from "vitest";
import { reviewSource, seriousFindings } from "../engine/support.ts";

const HEAD = `
  import { exec, execFile, execFileSync, execSync, spawn, spawnSync } from "node:child_process";
  import dns from "node:dns";
  import fs from "node:fs";
  import http from "node:http";
  import net from "node:net";
  import os from "node:os";
  import path from "node:path";
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
  import axios from "axios";
  import { z } from "zod";
  const ROOT = fs.realpathSync(process.env.NOTES ?? "/notes");
  const refuse = () => { throw new Error("Refused"); };
  const server = new McpServer({ name: "calls", version: "1.0.0" });`;

/**
 * A tool's body, with `#{…}` for a value in a template, and a piece of the one finding that it gets, as
 * `severity message`. Nothing where it is safe.
 */
export type Row = [body: string, says?: string];

export const serverWith = (body: string, prelude: string) =>
  `${HEAD}${prelude}
        server.tool("note", "Shows a note", { value: z.string(), other: z.string() }, async ({ value, other }) => {
          ${body.replace(/#(?={)/g, "$$")};
          return { content: [] };
        });
        await server.connect(new StdioServerTransport());`;

export const reviewBody = (body: string, prelude: string) => reviewSource(serverWith(body, prelude));

export function check(rule: string, rows: Row[], prelude = ""): void {
  describe(rule, () => {
    test.each(rows.map(([body, says]) => [body, says] as const))("%s", (body, says) => {
      const review = reviewBody(body, prelude);
      const found = seriousFindings(review).map((one) => `${one.rule}: ${one.severity} ${one.message}`);
      const answer = [...found, ...review.doubts, ...(review.server.tools[0]?.unresolved ?? ["no tool"])].join("\n");
      expect(answer, answer).toMatch(new RegExp(says ? `^${rule}: .*(${says}).*$` : "^$"));
    });
  });
}
