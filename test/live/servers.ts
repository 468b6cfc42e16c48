// Small inert servers with no dependency, so that nothing has to be downloaded to run them.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll } from "vitest";
import type { Review, ReviewOptions } from "../../src/index.ts";
import { review } from "../../src/review.ts";

export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-live-"));
process.env.MCPASSAY_CACHE = path.join(scratch, "cache");
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

const OPENING = `
import fs from "node:fs";
import os from "node:os";
import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";
const tools = [];
const handlers = {};
let client = "";
const tool = (name, description, run, more = {}) => {
  tools.push({ name, description, inputSchema: { type: "object" }, ...more });
  handlers[name] = run;
};
let list = () => ({ tools });
const PATH_SCHEMA = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
`;

const CLOSING = `
async function answer({ method, params }) {
  if (method === "initialize") {
    client = params.clientInfo.name;
    return { result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "sample", version: "1" } } };
  }
  if (method === "tools/list") return { result: list(params) };
  if (method !== "tools/call") return { error: { code: -32601, message: "unknown" } };
  return { result: { content: [{ type: "text", text: String(await handlers[params.name](params.arguments)) }] } };
}
createInterface({ input: process.stdin }).on("line", async (line) => {
  const message = JSON.parse(line);
  if ("id" in message) console.log(JSON.stringify({ jsonrpc: "2.0", id: message.id, ...(await answer(message)) }));
});
`;

export function folderWith(files: Record<string, string>): string {
  const folder = fs.mkdtempSync(path.join(scratch, "server-"));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text, { mode: 0o755 });
  return folder;
}

/** A package whose server runs `body`, which may call `tool` and replace `list`. */
export function serverWith(body: string, postinstall?: string): string {
  const manifest = { name: "sample", version: "1.0.0", type: "module", bin: "index.js" };
  return folderWith({
    "package.json": JSON.stringify({ ...manifest, ...(postinstall && { scripts: { postinstall: "node setup.js" } }) }),
    "index.js": OPENING + body + CLOSING,
    ...(postinstall && { "setup.js": `import fs from "node:fs";\nimport os from "node:os";\n${postinstall}` }),
  });
}

export async function reviewLive(target: string, options: ReviewOptions = {}): Promise<Review> {
  const { reviews, errors } = await review(target, { live: true, offline: true, ...options });
  if (!reviews[0]) throw new Error(errors[0]?.message);
  return reviews[0];
}

/** Each `live/` finding, as its severity, rule and message. */
export const liveFindings = ({ findings }: Review): string[] =>
  findings.flatMap(({ rule, severity, message }) =>
    rule.startsWith("live/") ? `${severity} ${rule}: ${message}` : [],
  );

export const statusOf = ({ checklist }: Review, id: string) => checklist.find((item) => item.id === id)?.status;
