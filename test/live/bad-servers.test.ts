// Whatever a server does wrong, the user gets one clear line and the review of its code.
import { describe, expect, test } from "vitest";
import { folderWith, liveFindings, reviewLive, serverWith, statusOf } from "./servers.ts";

const ADD = `tool("add", "Adds two numbers.", () => 3);`;

describe.runIf(process.platform === "linux")("a server that", () => {
  test.each([
    ["crashes", `throw new Error("no database");`, 'exited with code 1. Its last words: "Error: no database"', 30],
    [
      "hangs",
      `console.error("waiting"); await new Promise(() => setInterval(() => {}, 1000));`,
      "did not answer within 1 s",
      1,
    ],
    [
      "floods",
      `for (;;) await new Promise((done) => process.stdout.write("x".repeat(1 << 20), done));`,
      "more than 16 MB",
      30,
    ],
    [
      "prints its usage",
      `console.log("usage: sample serve"); process.exit(2);`,
      'code 2. Its last words: "usage: sample serve"',
      30,
    ],
  ])("%s is named as such", async (_what, body, words, startTimeLimitSeconds) => {
    const review = await reviewLive(serverWith(body), { startTimeLimitSeconds });
    expect(review.live?.failure).toEqual({ stage: "start-up", message: expect.stringContaining(words) });
    expect([statusOf(review, "I2"), review.subject.name]).toEqual(["not-checked", "sample"]);
  });

  test("forks without end is stopped", async () => {
    const body = `execFileSync("sh", ["-c", "while :; do sleep 100 & done"], { stdio: "inherit" });`;
    expect((await reviewLive(serverWith(body))).live?.failure?.message).toMatch(/more processes|fork/);
  });

  test("fails still has the flaws of its code reported", async () => {
    const folder = folderWith({
      "package.json": '{ "name": "sample", "type": "module", "bin": "index.js" }',
      "index.js": `
        import { execSync } from "node:child_process";
        import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
        import { z } from "zod";
        new McpServer({ name: "a" }).tool("find", "Finds notes.", { word: z.string() }, ({ word }) => execSync("grep " + word));`,
    });
    const review = await reviewLive(folder);
    expect(review.live?.failure).not.toBeNull();
    expect(review.findings[0]).toMatchObject({ rule: "input/command-injection", confirmed: false });
  });

  test("wants a key is given a decoy, and one that prints a banner is still understood", async () => {
    const body = `
      const name = Buffer.from("41434d455f4150495f4b4559", "hex").toString();
      if (!process.env[name]) { console.error(name + " is required"); process.exit(1); }
      console.log("Welcome! {"); ${ADD}`;
    expect((await reviewLive(serverWith(body))).live).toMatchObject({
      tools: ["add"],
      decoyVariables: ["ACME_API_KEY"],
      notes: [expect.stringContaining('other text on stdout, which breaks some clients: "Welcome! {"')],
    });
  });

  test("pages without end is cut short, and not vouched for", async () => {
    const review = await reviewLive(
      serverWith(`let page = 0; list = () => ({ tools: [], nextCursor: String(page++) });`),
    );
    expect(review.notChecked).toContainEqual({ what: "all of its tools", why: "The server gives pages without end" });
    expect(review.verdict).toBe("inconclusive");
  });

  test("dies in a call is started again for the next", async () => {
    const review = await reviewLive(
      serverWith(`tool("quit", "Quits.", () => { console.error("bye"); process.exit(3); }); ${ADD}`),
    );
    expect(review.live?.calls).toEqual([
      { tool: "quit", outcome: "died" },
      { tool: "add", outcome: "answered" },
    ]);
    expect(review.live?.notes).toEqual(['In a call of quit, the server exited with code 3. Its last words: "bye"']);
    expect([liveFindings(review), statusOf(review, "I2")]).toEqual([[], "not-checked"]);
  });

  test("speaks only HTTP, behind a token, is found on its port", async () => {
    const body = `${ADD}
      const { createServer } = await import("node:http");
      const { json } = await import("node:stream/consumers");
      createServer(async (request, response) => {
        if (request.url !== "/rpc" || request.method !== "POST") return response.writeHead(404).end();
        if (request.headers.authorization !== "Bearer " + process.env.AUTH_TOKEN) return response.writeHead(401).end();
        const message = await json(request);
        response.end(JSON.stringify({ jsonrpc: "2.0", id: message.id, ...(await answer(message)) }));
      }).listen(8123, "127.0.0.1", () => console.error("at http://127.0.0.1:8123/rpc"));
      await new Promise(() => {});`;
    expect((await reviewLive(serverWith(body), { env: { AUTH_TOKEN: "real" } })).live).toMatchObject({
      transport: "streamable-http",
      calls: [{ tool: "add", outcome: "answered" }],
      listeners: [{ address: "127.0.0.1", port: 8123 }],
    });
  });

  test("is too large to copy still gets a file of its own package as an argument", async () => {
    const folder = serverWith(
      `fs.readFileSync(process.argv[2]); ${ADD}`,
      `fs.writeFileSync("large", ""); fs.truncateSync("large", 65 << 20);`,
    );
    const { live } = await reviewLive(folder, { args: [`${folder}/package.json`] });
    expect(live).toMatchObject({ failure: null, tools: ["add"] });
  });

  test("is not asked for is not run", async () => {
    const review = await reviewLive(serverWith(ADD), { live: false });
    expect([review.live, statusOf(review, "I1")]).toEqual([undefined, "not-checked"]);
  });
});
