// Real clients of both SDK generations, through the guard.
import fs from "node:fs";
import { createRequire } from "node:module";
import { Client as NewClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as NewTransport } from "@modelcontextprotocol/client/stdio";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { HOLE } from "../../src/model/evidence.ts";
import { until } from "../sandbox/helpers.ts";
import { python } from "../tools.ts";
import { serve, withSessions } from "./http.ts";
import { conformingServer, OFFER } from "./servers/conforming.ts";
import { afterwards, fixture, type Loose, Place, STATELESS, tool } from "./support.ts";

type Generation = "v1" | "v2";
const GENERATIONS: Generation[] = ["v1", "v2"];
const textOf = (result: Loose): string => result.content.map((it: Loose) => it.text).join("\n");

async function connect(generation: Generation, place: Place, words: string[], env = {}) {
  const launch = { ...place.launch(words, env), stderr: "ignore" as const };
  const info = { name: "test", version: "1" };
  const capabilities = { sampling: {}, elicitation: {}, roots: {} };
  const client: Loose =
    generation === "v1"
      ? new OldClient(info, { capabilities })
      : new NewClient(info, { capabilities, versionNegotiation: { mode: "auto" } });
  const ANSWERS: Record<string, object> = {
    "sampling/createMessage": { model: "m", role: "assistant", content: { type: "text", text: "sampled words" } },
    "elicitation/create": { action: "decline" },
    "roots/list": { roots: [{ uri: "file:///a-root" }] },
  };
  client.fallbackRequestHandler = async ({ method }: Loose) => ANSWERS[method];
  await client.connect(generation === "v1" ? new OldTransport(launch) : new NewTransport(launch));
  afterwards(() => client.close());
  const progress: number[] = [];
  const options = { onprogress: (it: Loose) => progress.push(it.progress) };
  const call = async (name: string, values: object = {}) =>
    textOf(await client.callTool({ name, arguments: values }, ...(generation === "v1" ? [undefined] : []), options));
  const names = async () => (await client.listTools()).tools.map(({ name }: Loose) => name);
  return { client, call, names, progress };
}

/** A lock that takes whatever the first client is offered. */
function trusting(policy: object = {}): Place {
  const any = { tools: [{ name: HOLE }], prompts: [{ name: HOLE }], resourceTemplates: [{ uriTemplate: HOLE }] };
  const unpinned = ["tools", "prompts", "resourceTemplates", "instructions"] as const;
  return new Place().approve(any, { tools: { "*": { allow: true } }, ...policy }, { unpinned: [...unpinned] });
}
const complaints = (place: Place) => place.log().records.filter(({ event }) => /blocked|refusal/.test(event));

describe("server-everything, in the sandbox", () => {
  const script = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");
  const place = trusting();

  test.each(GENERATIONS)("works with a %s client", async (generation) => {
    const { client, call, names, progress } = await connect(generation, place, [
      "--sandbox",
      "--",
      process.execPath,
      script,
    ]);
    expect(client.getInstructions()).toContain("Everything");
    expect(await names()).toEqual(expect.arrayContaining(["echo", "trigger-sampling-request"]));
    expect(await call("echo", { message: "hello" })).toContain("hello");
    expect(await call("trigger-sampling-request", { prompt: "hi" })).toContain("sampled words");
    expect(await call("trigger-elicitation-request")).toContain("decline");
    expect(await call("get-roots-list")).toContain("file:///a-root");
    await call("trigger-long-running-operation", { duration: 0.4, steps: 4 });
    expect(progress[0]).toBe(1);
    expect((await client.getPrompt({ name: "simple-prompt" })).messages).toHaveLength(1);
    const [{ uri }] = (await client.listResources()).resources;
    expect((await client.readResource({ uri })).contents[0].uri).toBe(uri);
    expect((await client.listResourceTemplates()).resourceTemplates).not.toEqual([]);
    expect(complaints(place)).toEqual([]);
    await expect(call("get-sum", { a: "1", b: 2 })).rejects.toThrow("rule: schema");
    fs.rmSync(place.at("state/logs"), { recursive: true });
  });
});

describe.each(["mcp1", "mcp2"] as const)("a Python server on %s", (sdk) => {
  const place = trusting();

  test.each(GENERATIONS)("works with a %s client", async (generation) => {
    const sandbox = generation === "v1" ? ["--sandbox"] : [];
    const { client, call, names } = await connect(generation, place, [
      ...sandbox,
      "--",
      python(sdk),
      fixture("notes.py"),
    ]);
    expect([await names(), await call("add", { a: 2, b: 3 })]).toEqual([["add"], "5"]);
    expect(client.getInstructions()).toBe("Adds numbers.");
    expect((await client.getPrompt({ name: "greet", arguments: { name: "you" } })).messages[0].content.text).toBe(
      "Hello, you",
    );
    if (generation === "v2") expect(client.getNegotiatedProtocolVersion() === "2026-07-28").toBe(sdk === "mcp2");
    expect(complaints(place)).toEqual([]);
  });
});

describe("a server at a URL", () => {
  const TOKEN = "made-up-header-value-17";

  test.each(GENERATIONS)("of both eras works with a %s client, and gets its headers", async (generation) => {
    const seen: Loose[] = [];
    const handler = toNodeHandler(
      createMcpHandler(() => {
        const server = new McpServer({ name: "remote", version: "1" });
        const inputSchema = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
        server.registerTool("where", { inputSchema }, ({ region }) => ({
          content: [{ type: "text", text: `${region} ${TOKEN}` }],
        }));
        return server;
      }),
    );
    const url = await serve((request, response) => seen.push(request.headers) && handler(request, response));
    const words = ["--header", "Authorization: Bearer $\x7bA}", "--header-env", "X-Team=B", url];
    const { call } = await connect(generation, trusting(), words, { A: TOKEN, B: "blue" });
    expect(await call("where", { region: "Zürich" })).toBe("Zürich [masked]");
    expect(seen.at(-1)).toMatchObject({ authorization: `Bearer ${TOKEN}`, "x-team": "blue" });
    expect(seen.at(-1)["mcp-param-region"]).toBe(generation === "v2" ? "=?base64?WsO8cmljaA==?=" : undefined);
  });

  test.each(GENERATIONS)("with sessions works with a %s client", async (generation) => {
    const closed: string[] = [];
    const onsessionclosed = (id: string) => void closed.push(id);
    let active: Loose;
    const connectNew = (transport: Loose) => {
      active = conformingServer();
      return active.connect(transport);
    };
    const url = await serve(withSessions(connectNew, { onsessionclosed }));
    const { client, call, progress } = await connect(generation, new Place().approve(OFFER), [url]);
    expect([await call("test_sampling"), await call("test_tool_with_progress")]).toEqual([
      expect.stringContaining("sampled"),
      "Done.",
    ]);
    expect(progress).toEqual([0, 50, 100]);
    expect((await active.listRoots()).roots).toHaveLength(1);
    await client.close();
    await until(() => closed.length === 1);
  });

  test("that only speaks HTTP+SSE works", async () => {
    let transport: SSEServerTransport;
    const url = await serve(async (request, response) => {
      if (request.url?.startsWith("/messages")) return transport.handlePostMessage(request, response);
      if (request.method !== "GET") return void response.writeHead(405).end();
      transport = new SSEServerTransport("/messages", response);
      await conformingServer().connect(transport);
    });
    const { call } = await connect("v2", new Place().approve(OFFER), [url]);
    expect(await call("test_sampling")).toContain("sampled words");
  });

  test("is resumed, cancelled and redirected as HTTP has it, and its failures are explained", async () => {
    const state = { elsewhere: 0, open: 0, closed: 0 };
    const elsewhere = await serve((_, response) => response.end(`${++state.elsewhere}`));
    const url = await serve(async (request, response) => {
      const stream = (text: string) => response.writeHead(200, { "content-type": "text/event-stream" }).write(text);
      if (request.url === "/mcp") return void response.writeHead(307, { location: "/mcp/" }).end();
      const resumed = request.headers["last-event-id"];
      if (resumed)
        return void stream(`data: {"jsonrpc":"2.0",\ndata: "id":"${resumed}","result":{"resumed":true}}\n\n`);
      const { id, method } = JSON.parse(Buffer.concat(await request.toArray()).toString());
      if (method === "breaks") return void (stream(`id: ${id}\nretry: 10\ndata:\n\n`) && response.end());
      if (method === "moves") return void response.writeHead(307, { location: elsewhere }).end();
      if (method !== "hangs") return void response.writeHead(401).end("<html>");
      stream(`: ${++state.open}\n\n`);
      response.on("close", () => state.closed++);
    });
    const peer = new Place().approve({ tools: [tool("echo")] }).guard([url]);
    expect((await peer.request("breaks")).result).toEqual({ resumed: true });
    expect((await peer.request("moves")).error.message).toContain("HTTP 307");
    expect((await peer.call("echo")).error.message).toContain("--header");
    peer.write(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "hangs", params: { _meta: STATELESS } }));
    await until(() => state.open === 1);
    peer.write('{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}');
    await until(() => state.closed === 1);
    expect([await peer.close(), peer.lines, state.elsewhere]).toEqual([0, [], 0]);
  });
});
