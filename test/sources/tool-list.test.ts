import fc from "fast-check";
import { expect, test } from "vitest";
import { review } from "../../src/review.ts";
import { folderWith, open } from "./support.ts";

const tool = {
  name: "add",
  description: "Adds é",
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
};
const reply = (result) => JSON.stringify({ jsonrpc: "2.0", id: 1, result });
const pretty = JSON.stringify({ tools: [tool] }, null, 2);
const read = async (content, name = "tools.json") =>
  (await open(name, { cwd: folderWith({ [name]: content }) })).main.known;

test.each([
  ["a bare array", JSON.stringify([tool])],
  ["a result", pretty],
  ["a reply", reply({ tools: [tool] })],
  ["a batch", `[${reply({})}, ${reply({ tools: [tool] })}]`],
  ["a log of stdio", `starting\n${reply({ serverInfo: {} })}\n${reply({ tools: [tool] })}\n`],
  ["an event stream", `event: message\r\ndata: ${reply({ tools: [tool] })}\r\n\r\n`],
  ["comments and a trailing comma", `// saved\n[${JSON.stringify(tool)},]`],
  ["a BOM and CRLF", `\uFEFF${pretty.replaceAll("\n", "\r\n")}`],
  ["a Markdown fence", `\`\`\`json\n${pretty}\n\`\`\`\n`],
  ["UTF-16", Buffer.from(`\uFEFF${pretty}`, "utf16le")],
  ["big-endian UTF-16 with no mark", Buffer.from(pretty, "utf16le").swap16()],
  ["a key given twice", pretty.replace('"name"', '"description": "decoy", "name"')],
])("%s is read", async (_name, content) => {
  expect((await read(content)).tools).toMatchObject([{ ...tool, coverage: "unanalysed" }]);
});

test("a tool is placed on its line, whatever the file is called", async () => {
  expect((await read(pretty, "saved")).tools[0].location).toEqual({ file: "saved", line: 3, column: 5 });
});

test("text in any other field is kept for the checks", async () => {
  const text = "A sentence that is long enough to say something.";
  const { tools } = await read(JSON.stringify([{ ...tool, description: text, _meta: { a: [text], [`${text}!`]: 1 } }]));
  expect(tools[0].wordings.map((it) => it.text)).toEqual([text, `${text}!`]);
});

test("prompts, resources and instructions are taken too, and a missing page is named", async () => {
  const results = [
    { instructions: "Hello" },
    { prompts: [{ name: "p" }] },
    { resources: [{ name: "r", uri: "a:b" }] },
    { tools: [], nextCursor: "2" },
  ];
  const server = await read(results.map(reply).join("\n"));
  expect(server).toMatchObject({ instructions: "Hello", prompts: [{ name: "p" }], resources: [{ uri: "a:b" }] });
  expect(server.blindSpots.map(({ what }) => what)).toEqual(["the server's code", "the rest of the list"]);
});

test.each([
  ["", "is empty"],
  [pretty.slice(0, -20), "is not valid JSON (line"],
  [`${reply({ tools: [] })}\n${reply({ tools: [tool] }).slice(0, -9)}`, "is not valid JSON"],
  ['{"name": "x"}', 'it has no "tools"'],
  ['{"generator": {"name": "mcpassay"}, "reviews": []}', "summarise it with mcpassay merge"],
  ['[\n{"title": "x"}]', 'the entry at line 2 has no "name"'],
  ['{"jsonrpc": "2.0", "error": {"message": "No session"}}', "holds an error, not a list: No session"],
  ["[".repeat(100_000), "too deeply"],
])("a file that is no list gets one clear line (%#)", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("a schema comes through as JSON.parse reads it", async () => {
  const property = fc.asyncProperty(fc.jsonValue(), async (value) => {
    const text = JSON.stringify([{ name: "a", inputSchema: value }]);
    expect((await read(text)).tools[0].inputSchema).toEqual(JSON.parse(text)[0].inputSchema);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("the review says that it saw no code", async () => {
  const { reviews } = await review("tools.json", { cwd: folderWith({ "tools.json": pretty }), offline: true });
  expect(reviews).toMatchObject([{ verdict: "inconclusive", reasons: [expect.stringContaining("not what they do")] }]);
  expect(reviews[0].server.tools).toMatchObject([{ name: "add", capabilities: [], coverage: "unanalysed" }]);
});
