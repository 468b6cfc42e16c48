import fs from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "notes", version: "1.0.0" });
server.tool(
  "status",
  "Says which process this is, and whether it has its token and sees the home folder",
  async () => ({
    content: [
      {
        type: "text",
        text: JSON.stringify([
          process.pid,
          Boolean(process.env.SLACK_BOT_TOKEN),
          fs.existsSync(`${process.env.HOME}/.cursor`),
        ]),
      },
    ],
  }),
);
await server.connect(new StdioServerTransport());
