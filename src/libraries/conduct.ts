// What library calls and options tell of a server's conduct. Names recur across libraries, so one table serves all languages.
import type { NamedPractice } from "../model/conduct.ts";

export interface TellingCall {
  modules: RegExp;
  /** Tried on the access path, such as `Logger#.info`. */
  calls: RegExp;
  /** `cors`: it allows any origin unless an option lists some. `own-cors`: it sets CORS headers in a way of its own. */
  tells: NamedPractice | "log" | "cors" | "own-cors" | "stack" | "random";
}

const ANY = /^/;
const LEVELS = /(^|\.)(log|trace|debug|verbose|silly|info|notice|warn|warning|error|exception|critical|fatal)$/;
const MCP_SDKS = /^(@modelcontextprotocol\/|fastmcp|mcp($|\.)|github\.com\/(mark3labs\/mcp-go|modelcontextprotocol))/;

export const TELLING_CALLS: TellingCall[] = [
  { modules: /^globalThis$/, calls: /^console\.(log|trace|debug|info|warn|error|dir)$/, tells: "log" },
  {
    modules: /^(pino|winston|consola|loglevel|bunyan|log4js|npmlog|signale|tslog|@logtape\/|logging|loguru|structlog)/,
    calls: LEVELS,
    tells: "log",
  },
  { modules: /^debug$/, calls: /#$/, tells: "log" },
  { modules: /^builtins$/, calls: /^print$/, tells: "log" },
  { modules: /^sys$/, calls: /^stderr\.write$/, tells: "log" },
  { modules: /^fmt$/, calls: /^Print/, tells: "log" },
  {
    modules: /^(log|log\/slog|go\.uber\.org\/zap|github\.com\/(sirupsen\/logrus|rs\/zerolog.*)|k8s\.io\/klog.*)$/,
    calls: /(^|\.)(Print|Fatal|Log|Trace|Debug|Info|Warn|Error|Msg|Str|Interface)(f|ln|w|S|ing|Context|Attrs)?$/,
    tells: "log",
  },
  {
    modules: MCP_SDKS,
    calls: /sendLoggingMessage$|send_log_message$|(Context#.*|[lL]ogger.*)\.(log|debug|info|warn|warning|error)$/,
    tells: "log",
  },

  { modules: /^traceback$/, calls: /^format_(exc|exception|tb|stack)$/, tells: "stack" },
  { modules: /^runtime\/debug$/, calls: /^Stack$/, tells: "stack" },

  { modules: /^(cors|@koa\/cors|@fastify\/cors)$/, calls: /^$/, tells: "cors" },
  { modules: /^(mcp-proxy|fastmcp)$/, calls: /^start\w+Server$|^FastMCP#\.start$/, tells: "cors" },
  { modules: /^mcp-framework$|mark3labs\/mcp-go/, calls: /^(MCPServer#\.start|NewSSEServer)$/, tells: "own-cors" },
  { modules: /^hono/, calls: /^cors$/, tells: "cors" },
  { modules: /^flask_cors$/, calls: /^CORS$/, tells: "cors" },
  { modules: /^github\.com\/[\w-]+\/cors$/, calls: /^(New|Default|AllowAll|Handler)$/, tells: "cors" },

  { modules: /^(node:)?(https|http2)$/, calls: /^createSecureServer$/, tells: "tls" },
  { modules: /^(node:)?https$/, calls: /^(createServer|Server)$/, tells: "tls" },
  { modules: /^net\/http$|^github\.com\//, calls: /(ServeTLS|RunTLS|StartTLS|WithTLSCert)$/, tells: "tls" },

  {
    modules: /rate.?limit|^(bottleneck|p-throttle|limiter|slowapi|aiolimiter|golang\.org\/x\/time\/rate)/,
    calls: ANY,
    tells: "rate-limit",
  },
  {
    modules: /^(axios-retry|fetch-retry|p-retry|async-retry|tenacity|backoff|stamina)$|retryablehttp|retry-go/,
    calls: ANY,
    tells: "retry",
  },
  { modules: /^(p-timeout|async_timeout)$/, calls: ANY, tells: "timeout" },
  {
    modules: /^(globalThis|asyncio|anyio|context|(node:)?(https?|child_process))$/,
    calls: /(^|\.)(timeout|wait_for|fail_after|move_on_after|WithTimeout|WithDeadline|setTimeout|abort|kill)$/,
    tells: "timeout",
  },
  {
    modules:
      /^(@sentry\/(node|core)|sentry_sdk|posthog|agnost|mixpanel|@segment\/|@amplitude\/|analytics-node|applicationinsights)|getsentry\/sentry-go|posthog-go/,
    calls: /^(init|Init|New\w*|setup|track|Post[Hh]og|Analytics|Mixpanel)?$/,
    tells: "telemetry",
  },
  {
    modules: /^((node:)?crypto|uuid|nanoid|ulidx?|secrets|@paralleldrive\/cuid2|crypto\/rand|github\.com\/\w+\/uuid)$/,
    calls: /random|uuid|v[47]|nanoid|ulid|createId|token_|^(New|Read|Text)|^$/i,
    tells: "random",
  },
  {
    modules: /^(ajv|valibot|joi|yup|arktype|superstruct|@sinclair\/typebox|jsonschema)\b|go-playground\/validator/,
    calls: ANY,
    tells: "validation",
  },
  { modules: MCP_SDKS, calls: /scopes/i, tells: "scopes" },
];

/** Each turns the check of certificates off when it has this value, wherever it is written. */
export const UNVERIFIED_FIELDS = new Map<string, boolean | string>([
  ["rejectUnauthorized", false],
  ["strictSSL", false],
  ["NODE_TLS_REJECT_UNAUTHORIZED", "0"],
  ["check_hostname", false],
  ["InsecureSkipVerify", true],
]);

/** These mean the same when false, but only where a library is given them. */
export const VERIFY_OPTIONS = ["verify", "verify_ssl", "verify_certs", "ssl_verify"];
export const ORIGIN_OPTIONS = ["origin", "origins", "allow_origins", "AllowedOrigins", "AllowOrigins"];
export const ORIGIN_FUNCTIONS = ["allow_origin_regex", "AllowOriginFunc", "cors"];
export const SESSION_ID_OPTIONS = ["sessionIdGenerator", "GetSessionID"];

export const TELLING_OPTIONS = new Map<string, NamedPractice>([
  ["ssl_certfile", "tls"],
  ["requiredScopes", "scopes"],
  ["required_scopes", "scopes"],
  ["canAccess", "scopes"],
]);

export const TIMEOUT_OPTION = /timeout|^(signal|deadline)$/i;
/** These give up by themselves. */
export const TIMES_OUT = /^(httpx|aiohttp|ky)\b/;
/** The credential that a caller sent, as the SDKs hand it to a tool. */
export const CALLER_TOKEN = /(authInfo|access_token\(\)|AccessToken#)\.token$|headers?\b.*\bauthorization$/i;
