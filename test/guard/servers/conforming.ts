// A server with all that the official conformance suite asks of one.
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import type { Loose } from "../support.ts";

const BYTES = Buffer.from("a few bytes").toString("base64");
const text = (value: string) => ({ type: "text", text: value });
const IMAGE = { type: "image", data: BYTES, mimeType: "image/png" };
const embedded = (uri = "test://embedded") => ({
  type: "resource",
  resource: { uri, mimeType: "text/plain", text: "A note." },
});
const titled = ["a", "b"].map((it) => ({ const: it, title: it.toUpperCase() }));
const choice = { type: "string", enum: ["active", "inactive", "pending"] };

const ask = (method: string, params: object) => async (call: Loose) => [
  text(JSON.stringify(await call.sendRequest({ method, params }, ResultSchema))),
];
const elicit = (properties: object) =>
  ask("elicitation/create", { message: "Fill this in.", requestedSchema: { type: "object", properties } });
const notifyThrice = (method: string, params: (step: number, call: Loose) => object) => async (call: Loose) => {
  for (const step of [0, 50, 100])
    await call.sendNotification({ method, params: params(step, call) }).then(() => sleep(50));
  return [text("Done.")];
};

const TOOLS: Record<string, (call: Loose) => unknown> = {
  test_simple_text: () => [text("Some text.")],
  test_image_content: () => [IMAGE],
  test_audio_content: () => [{ type: "audio", data: BYTES, mimeType: "audio/wav" }],
  test_embedded_resource: () => [embedded()],
  test_multiple_content_types: () => [text("Three kinds."), IMAGE, embedded()],
  test_error_handling: () => [text("It failed.")],
  test_tool_with_logging: notifyThrice("notifications/message", (step) => ({ level: "info", data: `Step ${step}` })),
  test_tool_with_progress: notifyThrice("notifications/progress", (progress, { _meta }) => ({
    ..._meta,
    progress,
    total: 100,
  })),
  test_sampling: ask("sampling/createMessage", { messages: [{ role: "user", content: text("Hi") }], maxTokens: 10 }),
  test_elicitation: elicit({ username: { type: "string" }, email: { type: "string" } }),
  test_elicitation_sep1034_defaults: elicit({
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { ...choice, default: "active" },
    verified: { type: "boolean", default: true },
  }),
  test_elicitation_sep1330_enums: elicit({
    untitledSingle: choice,
    titledSingle: { type: "string", oneOf: titled },
    legacyEnum: { ...choice, enumNames: ["On", "Off", "Soon"] },
    untitledMulti: { type: "array", items: choice },
    titledMulti: { type: "array", items: { anyOf: titled } },
  }),
  json_schema_2020_12_tool: () => [],
};
const PROMPTS: Record<string, (values: Loose) => object> = {
  test_simple_prompt: () => text("A prompt."),
  test_prompt_with_arguments: ({ arg1, arg2 }) => text(`${arg1} and ${arg2}`),
  test_prompt_with_embedded_resource: ({ resourceUri }) => embedded(resourceUri),
  test_prompt_with_image: () => IMAGE,
};
const RECENT_SCHEMA = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  $defs: { address: { type: "object" } },
  properties: { address: { $ref: "#/$defs/address" } },
  additionalProperties: false,
};

export const OFFER = {
  tools: Object.keys(TOOLS).map((name) => ({
    name,
    description: name,
    inputSchema: { type: "object", ...(name.startsWith("json") && RECENT_SCHEMA) },
  })),
  prompts: Object.keys(PROMPTS).map((name) => ({ name, description: name })),
};

const METHODS: Record<string, (params: Loose, call: Loose) => unknown> = {
  "tools/list": () => ({ tools: OFFER.tools }),
  "tools/call": async ({ name }, call) => ({ content: await TOOLS[name]?.(call), isError: name.includes("error") }),
  "prompts/list": () => ({ prompts: OFFER.prompts }),
  "prompts/get": (params) => ({ messages: [{ role: "user", content: PROMPTS[params.name]?.(params.arguments) }] }),
  "resources/list": () => ({ resources: [{ uri: "test://static-text", name: "text", description: "Text." }] }),
  "resources/read": ({ uri }) => ({
    contents: [{ uri, mimeType: "text/plain", ...(uri.endsWith("binary") ? { blob: BYTES } : { text: uri }) }],
  }),
  "completion/complete": () => ({ completion: { values: ["one"] } }),
};

export function conformingServer(): Server {
  const capabilities = { tools: {}, prompts: {}, resources: { subscribe: true }, logging: {}, completions: {} };
  const server = new Server({ name: "conforming", version: "1" }, { capabilities });
  server.fallbackRequestHandler = async ({ method, params }, call) =>
    ((await METHODS[method]?.(params, call)) ?? {}) as Loose;
  return server;
}
