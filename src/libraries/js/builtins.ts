// Node's own modules and globals, apart from files and servers.
import {
  arg,
  argIf,
  defineLibrary,
  find,
  first,
  literal,
  type Member,
  madeWith,
  maker,
  option,
  rest,
  type Selector,
} from "../define.ts";

const INERT = { step: { kind: "inert" } } as const;
const started: Member = {
  directory: option("cwd"),
  environment: option("env"),
  data: option("input"),
  returns: "ChildProcess#",
};
const spawns: Member = {
  effect: "process",
  program: arg(0),
  args: argIf(1, "list"),
  shellIf: option("shell"),
  ...started,
};
const shell: Member = { effect: "shell", text: arg(0), ...started };

const childProcess = defineLibrary(["child_process"], {
  exec: shell,
  execSync: { ...shell, native: "feed-input-option", returns: undefined },
  "spawn|execFile": { ...spawns, args: first(argIf(1, "list"), argIf(1, "text")) },
  "spawnSync|execFileSync": {
    ...spawns,
    args: first(argIf(1, "list"), argIf(1, "text")),
    native: "feed-input-option",
    returns: undefined,
  },
  fork: { ...spawns, program: literal("node"), args: rest(0), shellIf: undefined },
  "ChildProcess#.stdin.write|end": { native: "feed-process" },
  "ChildProcess#.**": {},
});

const code = (text = arg(0)): Member => ({ effect: "code", text });

/** What a client takes from the agent that opens its sockets. */
export const throughAgent = (agent: Selector, { traits, lookup, ...request }: Member): Member => ({
  ...request,
  lookup: first(...(lookup ? [lookup] : []), madeWith(agent, first(option("lookup"), option("connect", "lookup")))),
  traits: { ...traits, "public-only": { of: madeWith(agent, option("%publicOnly")), equals: true } },
});

export const fetchThrough = (agent: string): Member =>
  throughAgent(option(agent), {
    effect: "http",
    text: first(arg(0, "url"), arg(0)),
    method: first(option("method"), literal("GET")),
    data: arg(1),
    traits: { "no-redirects": { of: option("redirect"), equals: ["manual", "error"] } },
  });

const globals = defineLibrary(["globalThis"], {
  fetch: fetchThrough("dispatcher"),
  Request: { native: "request" },
  WebSocket: { effect: "http", text: arg(0), returns: "Opaque#" },
  EventSource: { effect: "http", text: arg(0), method: literal("GET"), returns: "Opaque#" },
  eval: code(),
  Function: { ...code(arg(-1)), returns: "Opaque#" },
  "Function.prototype.**": { mixes: true },
  "Buffer.from|concat": { native: "bytes" },
  "Buffer.**": { ...INERT, mixes: true },
  "TextEncoder|TextDecoder": { returns: "Coder#" },
  "Coder#.encode|decode": { native: "bytes" },
  btoa: { carries: arg(0), ...INERT },
  atob: { carries: arg(0), step: { kind: "decode" } },
  "Blob|File|Uint8Array|Uint16Array|Uint32Array|Int8Array|Int16Array|Int32Array|Float32Array|Float64Array|ArrayBuffer|SharedArrayBuffer|DataView.**":
    { mixes: true },
  "Event|CustomEvent": { native: "event" },
  "Blob()|File().**": { mixes: true },
  "Response.json": { native: "note-reply", returns: "Opaque#" },
  Response: { mixes: true, callbacks: "never" },
  "Response().**": { mixes: true },
  "Response.redirect|error": { returns: "Opaque#" },
  "ReadableStream|WritableStream|TransformStream|MessageChannel|FinalizationRegistry.**": {
    returns: "Opaque#",
    callbacks: "never",
  },
  "Date|Intl|performance|AbortController|AbortSignal|Atomics|WebAssembly.**": {},
  "Date#|AbortController#|Opaque#|Timeout#|Date()|Intl.**": {},
  "console.**": { callbacks: "never" },
  "clearTimeout|clearInterval|clearImmediate": {},
  crypto: { is: "", module: "crypto" },
});

const crypto = defineLibrary(["crypto"], {
  webcrypto: { is: "" },
  timingSafeEqual: { native: "same-bytes" },
  "verify|createVerify": { verifies: rest(0) },
  "**": { mixes: true, ...INERT },
});

const outgoing = throughAgent(option("agent"), {
  effect: "http",
  text: first(argIf(0, "text"), option("path")),
  host: first(option("hostname"), option("host")),
  method: first(option("method"), literal("GET")),
  lookup: option("lookup"),
  traits: { "no-redirects": true },
  returns: "Stream#",
  callbacks: ["Stream#"],
});

/** Shared by `http` and the frameworks whose `listen` is Node's. */
export const nodeListen: Member = {
  web: { role: "listen", host: first(option("host"), argIf(1, "text")), port: first(option("port"), arg(0)) },
  returns: "Server#",
};

const http = defineLibrary(["http", "https", "http2"], {
  "request|get": outgoing,
  connect: { effect: "http", text: arg(0), returns: "Stream#" },
  "createServer|createSecureServer|Server": {
    web: { role: "app", style: "node", handler: first(find("function"), arg(-1)) },
    returns: "Server#",
  },
  "Server#.listen": nodeListen,
  "Server#.on|addListener": { web: { role: "route", event: arg(0), handlers: arg(1) } },
  "Stream#.pipe": { carries: arg(0) },
  "Server#|Stream#|Agent#|Agent|STATUS_CODES|globalAgent.**": {},
});

const connects: Member = {
  effect: "http",
  host: first(option("host"), argIf(1, "text")),
  text: literal(""),
  returns: "Socket#",
};

const net = defineLibrary(["net", "tls"], {
  "connect|createConnection": connects,
  "Socket#.connect": connects,
  isIP: { tests: { value: arg(0), matches: "^[0-9a-fA-F:.]+$" } },
  isIPv4: { tests: { value: arg(0), matches: "^[0-9.]+$" } },
  isIPv6: { tests: { value: arg(0), matches: "^[0-9a-fA-F.]*:[0-9a-fA-F:.]+$" } },
  "BlockList#.check": { tests: { value: arg(0) } },
  "**": {},
});

const dns = defineLibrary(["dns", "dns/promises"], {
  promises: { is: "" },
  "lookup|resolve|resolve4|resolve6": { carries: arg(0), step: { kind: "dns" } },
  "**": {},
});

const vm = defineLibrary(["vm"], {
  "runInContext|runInNewContext|runInThisContext|compileFunction|Script|SourceTextModule": code(),
  "**": {},
});

const url = defineLibrary(["url"], {
  URL: { is: "URL", module: "globalThis" },
  URLSearchParams: { is: "URLSearchParams", module: "globalThis" },
  fileURLToPath: { native: "url-to-path" },
  pathToFileURL: { native: "path-to-url" },
  parse: { native: "url-parse" },
  "format|domainToASCII|domainToUnicode": { carries: arg(0) },
  resolve: { mixes: true },
});

const util = defineLibrary(["util", "util/types"], {
  promisify: { native: "promisify" },
  format: { native: "format" },
  inherits: { native: "inherits" },
  parseArgs: { native: "parse-args" },
  "callbackify|deprecate|stripVTControlCharacters": { carries: arg(0), callbacks: "never" },
  "TextEncoder|TextDecoder": { is: "TextDecoder", module: "globalThis" },
  "**": { mixes: true },
});

const events = defineLibrary(["events"], {
  "": { native: "emitter" },
  EventEmitter: { is: "" },
  "#.*": { native: "emitter-method" },
  "once|on|setMaxListeners": {},
});

export default [
  childProcess,
  globals,
  crypto,
  http,
  net,
  dns,
  vm,
  url,
  util,
  events,
  defineLibrary(["os"], {
    platform: { native: "platform" },
    "homedir|tmpdir": { native: "folder" },
    "constants.signals": { value: { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGKILL: 9, SIGTERM: 15 } },
    EOL: { value: "\n" },
    "**": {},
  }),
  defineLibrary(["module"], { createRequire: { native: "create-require" }, "**": {} }),
  defineLibrary(["readline", "readline/promises"], { createInterface: { native: "lines" }, "**": {} }),
  defineLibrary(["async_hooks"], { AsyncLocalStorage: { native: "async-storage" }, "**": {} }),
  defineLibrary(["querystring"], {
    "stringify|encode": { native: "query-string" },
    escape: { is: "encodeURIComponent", module: "globalThis" },
    "**": { mixes: true },
  }),
  defineLibrary(["buffer"], { "Buffer|Blob|File|atob|btoa": { is: "*", module: "globalThis" }, "**": {} }),
  defineLibrary(["process"], {
    // Every relative path is then read from there.
    "chdir|loadEnvFile": { effect: "file", action: "read", text: arg(0) },
    dlopen: code(arg(1)),
    "**": {},
  }),
  defineLibrary(["timers/promises"], { setTimeout: { carries: arg(1) }, setImmediate: { carries: arg(0) }, "**": {} }),
  defineLibrary(["v8"], {
    writeHeapSnapshot: { effect: "file", action: "write", text: arg(0) },
    "**": { mixes: true },
  }),
  defineLibrary(["timers"], { "*": { is: "*", module: "globalThis" } }),
  defineLibrary(["assert", "assert/strict"], {
    "": { native: "assert" },
    ok: { native: "assert" },
    strict: { is: "" },
    "**": {},
  }),
  defineLibrary(["worker_threads"], {
    isMainThread: { value: true },
    Worker: { effect: "process", program: literal("node"), args: arg(0), native: "to-worker", returns: "Worker#" },
    "Worker#.postMessage": { native: "to-worker" },
    "**": {},
  }),
  defineLibrary(["node:sqlite"], {
    DatabaseSync: { effect: "file", action: "read", text: arg(0), returns: "Database#" },
    "Database#.exec": {
      effect: "sql",
      text: arg(0),
      traits: { "multiple-statements": true, "read-only-connection": { if: maker(option("readOnly")) } },
    },
    "Database#.prepare": {
      effect: "sql",
      text: arg(0),
      returns: "Statement#",
      traits: { "read-only-connection": { if: maker(option("readOnly")) } },
    },
    "Database#|Statement#.**": {},
  }),
  defineLibrary(["stream", "stream/*", "zlib", "string_decoder", "punycode"], { "**": { mixes: true } }),
  defineLibrary(["perf_hooks", "tty", "console", "constants", "cluster", "diagnostics_channel", "inspector", "dgram"], {
    "**": {},
  }),
];
