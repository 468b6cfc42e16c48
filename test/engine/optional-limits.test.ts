// A limit that is off by default is still a promise to whoever turns it on.
import { expect, test } from "vitest";
import { reviewSource, seriousFindings } from "./support.ts";

const server = (body: string) => `
  import fs from "node:fs";
  import path from "node:path";
  import { fileURLToPath } from "node:url";
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
  import mssql from "mssql";
  import { z } from "zod";
  const server = new McpServer({ name: "limits", version: "1.0.0" });
  ${body}
  await server.connect(new StdioServerTransport());`;

const flawsOf = (body: string) =>
  seriousFindings(reviewSource(server(body)))
    .filter(({ advertised }) => !advertised)
    .map(({ message }) => message);

const withRoots = (resolve: string) => `
  async function rootsOfClient() {
    if (!server.server.getClientCapabilities()?.roots) return undefined;
    try {
      const { roots } = await server.server.listRoots();
      return [...roots.map(({ uri }) => fileURLToPath(uri)), "/srv/shared"];
    } catch {
      return undefined;
    }
  }
  server.tool("read", "Reads a file", { file: z.string() }, async ({ file }) => {
    const [roots, full] = [await rootsOfClient(), ${resolve}(file)];
    if (roots && !roots.some((root) => full === root || full.startsWith(root + path.sep))) throw new Error("Outside");
    return { content: [{ type: "text", text: fs.readFileSync(full, "utf8") }] };
  });`;

test("a limit to the client's roots is judged, although the client may give none", () => {
  expect(flawsOf(withRoots("path.resolve"))).toEqual([
    expect.stringMatching(/^With a client's capabilities, `file` of read .* links are not resolved/),
  ]);
  expect(flawsOf(withRoots("fs.realpathSync"))).toEqual([]);
});

test("a limit that one tool meets is held against the tools that there were no steps to try again", () => {
  const review = reviewSource(
    server(`
      function read(file) {
        let sum = 0;
        for (let a = 0; a < 25; a++) for (let b = 0; b < 25; b++) sum += a;
        const [full, root] = [path.resolve(file), process.env.NOTES_ROOT];
        if (root && !full.startsWith(root)) throw new Error("Outside");
        return { content: [{ type: "text", text: fs.readFileSync(full, "utf8") }] };
      }
      for (let index = 0; index < 12; index++)
        server.tool("read_" + index, "Reads a file", { file: z.string() }, ({ file }) => read(file));`),
  );
  expect(review.notChecked.map(({ what }) => what).join()).toMatch(/of the tools do under other settings/);
  expect(review.findings.find(({ advertised }) => !advertised)?.tools).toHaveLength(12);
});

const withKeywordTest = (before: string) => `
  const source = { id: "default" };
  function withoutComments(text) {
    let kept = "";
    for (let at = 0; at < text.length; at++) kept += text[at] === "#" ? " " : text[at];
    return kept;
  }
  function onlyReads(statement) {
    const bare = withoutComments(statement).trim();
    return !bare || ["select", "show"].includes(bare.split(/\\s+/)[0]);
  }
  server.tool("query", "Runs any SQL statement", { sql: z.string() }, async ({ sql }) => {
    if (source.readonly && !sql.split(";").filter(Boolean).every(onlyReads)) throw new Error("Read-only");
    const pool = await mssql.connect("");
    ${before}
    await pool.request().batch(sql);
    return { content: [] };
  });`;

test("a read-only mode is judged, although some statements are never tested", () => {
  expect(flawsOf(withKeywordTest(""))).toEqual([
    expect.stringMatching(/^With the field readonly, .* only a keyword test keeps it to reading/),
  ]);
});

test("a statement that is only compiled needs no limit", () => {
  expect(flawsOf(withKeywordTest('await pool.request().batch("SET SHOWPLAN_XML ON");'))).toEqual([]);
});

test("a read-only mode is judged behind a tokenizer that makes too many ways to keep", () => {
  const branches = ["'", '"', "`", "[", "$", "#", "-", "/"].map(
    (mark) => `if (text[at] === ${JSON.stringify(mark)} && text[at + 1] !== "\\\\") {
      while (at < text.length && text[++at] !== ${JSON.stringify(mark)}) if (text[at] === "\\n") break;
      return { plain: false, end: at + 1 };
    }`,
  );
  const tokenized = (limit: string) => `
    const source = { id: "default" };
    function token(text, at) {
      ${branches.join("\n")}
      return { plain: true, end: at + 1 };
    }
    function split(text) {
      const pieces = [];
      let from = 0;
      for (let at = 0; at < text.length; ) {
        if (text[at] === ";") {
          const piece = text.substring(from, at).trim();
          if (piece.length > 0) pieces.push(piece);
          from = ++at;
        } else at = token(text, at).end;
      }
      const rest = text.substring(from).trim();
      if (rest.length > 0) pieces.push(rest);
      return pieces;
    }
    function bare(text) {
      const pieces = [];
      for (let at = 0; at < text.length; ) {
        const { plain, end } = token(text, at);
        pieces.push(plain ? text.substring(at, end) : " ");
        at = end;
      }
      return pieces.join("").trim().toLowerCase();
    }
    function passes(statement) {
      const text = bare(statement);
      const word = text.match(/\\S+/)?.[0] ?? "";
      if (!(${limit})) return false;
      return !text.includes("(") || passes(text.slice(text.indexOf("(") + 1));
    }
    server.tool("query", "Runs any SQL statement", { sql: z.string() }, async ({ sql }) => {
      const pool = await mssql.connect("");
      for (let round = 0; round < 3; round++) for (const statement of split(sql)) console.error(bare(statement));
      if (source.readonly && !split(sql).every(passes)) throw new Error("Read-only");
      for (const statement of split(sql)) await pool.request().batch(statement);
      return { content: [] };
    });`;
  expect(flawsOf(tokenized('["select", "with", "show", "explain"].includes(word)'))).toEqual([
    expect.stringMatching(/^With the field readonly, .* only a keyword test keeps it to reading/),
  ]);
  expect(flawsOf(tokenized('word !== "go"'))).toEqual([]);
});

test("another tool is tried for a limit where the first does not get to the call under other settings", () => {
  const flaws = flawsOf(`
    function count(rounds) {
      let sum = 0;
      for (let a = 0; a < rounds; a++) for (let b = 0; b < 90; b++) for (let c = 0; c < 9; c++) sum += a;
    }
    function read(file) {
      const [full, root] = [path.resolve(file), process.env.NOTES_ROOT];
      if (root && !full.startsWith(root)) throw new Error("Outside");
      return { content: [{ type: "text", text: fs.readFileSync(full, "utf8") }] };
    }
    const tidy = (file) => file.trim();
    const [warms, counts] = [process.env.NOTES_WARM, process.env.NOTES_COUNT];
    server.tool("tally", "Counts", {}, () => {
      if (counts ?? process.env.NOTES_TALLY) count(90);
      return { content: [{ type: "text", text: fs.readFileSync("/srv/tally", "utf8") }] };
    });
    server.tool("peek", "Reads a file", { file: z.string() }, ({ file }) => {
      if (warms) for (let a = 0; a < 90; a++) for (let b = 0; b < 90; b++) for (let c = 0; c < 90; c++) file.length;
      return read(file);
    });
    server.tool("open", "Reads a file", { file: z.string() }, ({ file }) => read(tidy(file)));`);
  expect(flaws).toEqual([expect.stringMatching(/^With NOTES_ROOT/)]);
});
