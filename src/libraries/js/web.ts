// Web servers and their middleware.
import { arg, argIf, defineLibrary, find, first, type Guard, literal, type Member, option, rest } from "../define.ts";
import { nodeListen } from "./builtins.ts";

const path = first(argIf(0, "text"), argIf(0, "paths"));
const route = (method?: string): Member => ({ web: { role: "route", path, handlers: rest(0), method, exact: true } });
const use: Member = { web: { role: "route", path, handlers: rest(0) } };
const middleware = (...guards: Guard[]): Member => ({ web: { role: "middleware", guards } });
const app = (style: "node" | "context"): Member => ({ web: { role: "app", style }, returns: "App#" });

export const expressApp: Record<string, Member> = {
  ...Object.fromEntries(
    ["get", "post", "put", "patch", "delete", "options", "head"].map((verb) => [
      `App#.${verb}`,
      route(verb.toUpperCase()),
    ]),
  ),
  "App#.all": route(),
  "App#.use": use,
  "App#.listen": nodeListen,
  "App#.fetch|callback|routes": { native: "receiver" },
  "App#|Server#.**": {},
};

const express = defineLibrary(
  ["express", "polka", "connect", "restify"],
  {
    "": app("node"),
    "Router|createServer": app("node"),
    "json|urlencoded|raw|text|static": middleware(),
    ...expressApp,
  },
  [
    { as: "", functionWith: [".urlencoded=", ".Router=", ".application=", ".Route="], maxLength: 2_500, module: true },
    {
      as: "",
      functionWith: [".urlencoded = ", ".Router = ", ".application = ", ".Route = "],
      maxLength: 5_000,
      module: true,
    },
  ],
);

const fastify = defineLibrary(["fastify"], {
  ...expressApp,
  "": app("node"),
  "fastify|Fastify": { is: "" },
  "App#.addHook": { web: { role: "route", event: arg(0), handlers: arg(1), hook: true } },
  "App#.route": { web: { role: "route", path: option("url"), handlers: option("handler"), exact: true } },
  "App#.register": { native: "plug-in" },
  "App#.listen": {
    web: {
      role: "listen",
      host: first(option("host"), argIf(1, "text"), literal("localhost")),
      port: first(option("port"), arg(0)),
    },
  },
});

const hono = defineLibrary(
  ["hono", "hono/tiny", "hono/quick", "koa", "@koa/router", "koa-router"],
  {
    ...expressApp,
    "": app("context"),
    Hono: app("context"),
    "App#.route": use,
    "App#.on": { web: { role: "route", path: arg(1), handlers: rest(2), exact: true } },
    "App#.allowedMethods": middleware(),
    "bearerAuth|basicAuth|jwt|jwk": middleware("credential"),
    "cors|logger|secureHeaders|bodyLimit|compress|prettyJSON|requestId|timeout": middleware(),
    "streamSSE|stream": { callbacks: "now" },
    HTTPException: { is: "Error", module: "globalThis" },
  },
  [{ as: "Hono", classWith: ["route", "basePath", "mount", "fetch"] }],
);

const listensFor = (handler: Member["text"], host: Member["text"]): Member => ({
  web: {
    role: "listen",
    app: handler,
    host: host ?? option("hostname"),
    port: first(option("port"), literal(3000)),
    style: "fetch",
  },
  returns: "Server#",
});

const ws = defineLibrary(
  ["ws"],
  {
    "WebSocketServer|Server": {
      web: {
        role: "listen",
        websocket: true,
        host: option("host"),
        port: option("port"),
        verify: option("verifyClient"),
      },
      returns: "Sockets#",
    },
    "Sockets#.on|once": { web: { role: "route", event: arg(0), handlers: arg(1) } },
    "": { effect: "http", text: arg(0), returns: "Socket#" },
    WebSocket: { is: "" },
    "Socket#.send": { effect: "service" },
    "Socket#|Sockets#|OPEN|CLOSED|CLOSING|CONNECTING.**": {},
  },
  [
    { as: "WebSocketServer", classWith: ["handleUpgrade", "completeUpgrade", "shouldHandle"] },
    { as: "", classWith: ["setSocket", "emitClose", "ping", "terminate"] },
  ],
);

export default [
  express,
  fastify,
  hono,
  ws,
  defineLibrary(["hono/*"], { "*": { is: "*", module: "hono" } }),
  defineLibrary(
    ["@hono/node-server", "@hono/node-server/*"],
    {
      serve: listensFor(first(option("fetch"), find("object")), undefined),
      "**": {},
    },
    [{ as: "serve", functionWith: ["?.port", ".hostname", ".listen(", ".address()"], maxLength: 400 }],
  ),
  defineLibrary(
    [
      "cors",
      "helmet",
      "body-parser",
      "compression",
      "morgan",
      "cookie-parser",
      "express-rate-limit",
      "pino-http",
      "multer",
      "@koa/cors",
      "koa-bodyparser",
      "@fastify/cors",
      "@fastify/helmet",
      "@fastify/rate-limit",
      "@fastify/formbody",
    ],
    { "**": middleware() },
    [
      { as: "", functionWith: [".creationStack(", ".skipFailedRequests", ".resetKey"], maxLength: 12_000 },
      {
        as: "",
        functionWith: ["optionsSuccessStatus", "Access-Control-Allow-Origin", ".exports"],
        maxLength: 9_000,
        module: true,
      },
    ],
  ),
  defineLibrary(["express-basic-auth", "express-jwt", "express-oauth2-jwt-bearer", "koa-jwt", "@fastify/bearer-auth"], {
    "**": middleware("credential"),
  }),
  defineLibrary(["passport"], { authenticate: middleware("credential"), "**": middleware() }),
];
