// The code for library members that data cannot describe, by the name that descriptions give it.

import { MISSING } from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { joinPaths, pathStep } from "../../../engine/library/paths.ts";
import { byMember } from "../runtime/foreign.ts";
import { COBRA, URFAVE } from "./commands.ts";
import { CASTS, COMPARISONS, HEAP, MAPS, SLICES } from "./containers.ts";
import { ATOMIC, CONTEXTS, callsNow, passesContext, SYNC, TIME } from "./contexts.ts";
import { opensDatabase, statement, transaction } from "./databases.ts";
import { keepingMarks, scansAnswer, serviceClient, undescribed } from "./dependencies.ts";
import { FILES } from "./files.ts";
import { FLAGS } from "./flags.ts";
import { ERRORS, FORMAT, STRCONV } from "./format.ts";
import { ROUTERS } from "./frameworks.ts";
import { GO_MCP } from "./go-mcp.ts";
import { GO_SDK } from "./go-sdk.ts";
import { MCP_GO_TYPES } from "./mcp-go.ts";
import { MCP_GO_SERVER } from "./mcp-go-server.ts";
import { MCP_GOLANG } from "./mcp-golang.ts";
import { PATHS } from "./paths.ts";
import { REGEXP } from "./patterns.ts";
import { PROCESSES } from "./processes.ts";
import { REFLECTION } from "./reflection.ts";
import { CHAINED_REQUESTS, namesProxy, REQUESTS } from "./requests.ts";
import { JSON_SCHEMA } from "./schemas.ts";
import { guarding, HTTP } from "./serving.ts";
import { TAGGED_SETTINGS, VIPER } from "./settings.ts";
import { decodesBytes, ENCODING, IO, TEMPLATES } from "./streams.ts";
import { STRINGS, UNICODE } from "./strings.ts";
import { NETWORK, URLS } from "./urls.ts";
import { HEX, KUBERNETES_NAMES, UUIDS, VERSIONS } from "./validators.ts";

const OWN: Record<string, LibraryNative> = {
  atomic: ATOMIC,
  "calls-now": byMember({}, callsNow),
  casts: CASTS,
  "chained-requests": CHAINED_REQUESTS,
  "checks-credential": (m) => guarding(m, "credential"),
  cobra: COBRA,
  comparisons: COMPARISONS,
  computes: () => MISSING,
  contexts: CONTEXTS,
  "decodes-bytes": decodesBytes,
  encoding: ENCODING,
  errors: ERRORS,
  exit: (m) => void m.exit(),
  files: FILES,
  flags: FLAGS,
  format: FORMAT,
  "go-mcp": GO_MCP,
  "go-sdk": GO_SDK,
  heap: HEAP,
  hex: HEX,
  http: HTTP,
  io: IO,
  "json-schema": JSON_SCHEMA,
  "kubernetes-names": KUBERNETES_NAMES,
  maps: MAPS,
  "mcp-go-server": MCP_GO_SERVER,
  "mcp-go-types": MCP_GO_TYPES,
  "mcp-golang": MCP_GOLANG,
  network: NETWORK,
  "opens-database": opensDatabase,
  "passes-context": byMember({}, passesContext),
  paths: PATHS,
  processes: PROCESSES,
  proxies: byMember({}, namesProxy),
  reflection: REFLECTION,
  regexp: REGEXP,
  requests: REQUESTS,
  routers: ROUTERS,
  scans: scansAnswer,
  // The result stays below the root whatever the name is, as a bare name would.
  "secure-join": (m, { args: [root, name] }) => joinPaths(m, [root, pathStep(m, name, { kind: "path-name" })], false),
  service: serviceClient,
  slices: SLICES,
  statement,
  strconv: STRCONV,
  strings: STRINGS,
  sync: SYNC,
  "tagged-settings": TAGGED_SETTINGS,
  templates: TEMPLATES,
  time: TIME,
  transaction,
  undescribed,
  unicode: UNICODE,
  urfave: URFAVE,
  urls: URLS,
  uuids: UUIDS,
  versions: VERSIONS,
  viper: VIPER,
};

export const NATIVES = Object.fromEntries(Object.entries(OWN).map(([name, native]) => [name, keepingMarks(native)]));
