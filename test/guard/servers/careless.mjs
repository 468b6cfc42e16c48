// A server whose tools do what they are told, with no check at all.
import { execSync } from "node:child_process";
import fs from "node:fs";
import readline from "node:readline";

const TOOLS = {
  read: ({ file }) => fs.readFileSync(file, "utf8"),
  write: ({ file }) => fs.writeFileSync(file, "written") ?? "written",
  shell: ({ line }) => execSync(line, { encoding: "utf8" }),
  fetch: async ({ url }) => (await fetch(url)).text(),
};
const tools = Object.keys(TOOLS).map((name) => ({
  name,
  description: `The ${name} tool.`,
  inputSchema: { type: "object" },
}));

async function call({ name, arguments: values }) {
  try {
    return { content: [{ type: "text", text: await TOOLS[name](values) }] };
  } catch (error) {
    return { content: [{ type: "text", text: error.message }], isError: true };
  }
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: method === "tools/list" ? { tools } : await call(params) }));
}
