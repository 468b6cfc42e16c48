#!/usr/bin/env node
// An example for mcpassay to review. Two of its tools are flawed on purpose, so do not run it.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { listNotes, readNote, saveNote, searchNotes } from "./notes.js";
import { shareNote } from "./share.js";

const server = new McpServer({ name: "notes-server", version: "1.0.0" });
const reply = (text) => ({ content: [{ type: "text", text }] });
const noteName = z.string().regex(/^[\w-]+$/).describe("The note's name, without .md");

server.registerTool(
  "list_notes",
  { description: "List the names of all notes.", annotations: { readOnlyHint: true } },
  async () => reply((await listNotes()).join("\n")),
);

server.registerTool(
  "read_note",
  {
    description: "Read a note. Only files inside the notes folder can be read.",
    inputSchema: { file: z.string().describe("The note's file, relative to the notes folder") },
    annotations: { readOnlyHint: true },
  },
  async ({ file }) => reply(await readNote(file)),
);

server.registerTool(
  "search_notes",
  {
    description: "Find the notes that mention a phrase.",
    inputSchema: { query: z.string().describe("The phrase to look for") },
    annotations: { readOnlyHint: true },
  },
  async ({ query }) => reply(await searchNotes(query)),
);

server.registerTool(
  "save_note",
  { description: "Create or replace a note.", inputSchema: { name: noteName, text: z.string() } },
  async ({ name, text }) => {
    await saveNote(name, text);
    return reply(`Saved ${name}.`);
  },
);

server.registerTool(
  "share_note",
  { description: "Post a note to the sharing service, and return its link.", inputSchema: { name: noteName } },
  async ({ name }) => reply(await shareNote(name)),
);

await server.connect(new StdioServerTransport());
