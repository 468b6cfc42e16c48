import type { Conduct } from "./conduct.ts";
import type { Cases, Fact, Location, Step, TraceStep } from "./evidence.ts";
import type { NotChecked } from "./package.ts";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** All that is known of one server. It states what the code does and judges nothing. */
export interface ServerMap {
  /** The name that the server gives itself. */
  name: string | null;
  language: string;
  /** The file that start-up was followed from; null where there was no code. */
  entry: string | null;
  sdk: { name: string; inlined: boolean } | null;
  instructions: string | null;
  tools: Handler[];
  resources: Handler[];
  prompts: Handler[];
  transports: Transport[];
  environment: Variable[];
  /** The subcommand that it serves under, where it was given none and needs one. */
  subcommand?: string;
  /** What the server does while it starts, before any request. */
  startupEffects: Effect[];
  /** Of start-up. Absent where no code was followed. */
  conduct?: Conduct;
  /** Why the map may lack whole tools: start-up was cut short, a tool's name is unknown. Each makes a review inconclusive. */
  blindSpots: NotChecked[];
  /** Smaller gaps, which leave the verdict alone. */
  notChecked: NotChecked[];
}

/** A tool, a resource or a prompt. */
export interface Handler {
  kind: "tool" | "resource" | "prompt";
  name: string;
  title: string | null;
  description: string | null;
  /** A resource's URI or URI template. */
  uri?: string;
  inputSchema: Json;
  /** Whether the SDK or the code refuses arguments that do not fit the schema. */
  schemaEnforced: boolean;
  annotations: { [hint: string]: Json };
  location: Location;
  /** Not offered under the default settings. */
  conditional: boolean;
  /** The variables and flags that turn it on, where they are known. */
  settings: string[];
  /** The variables and flags that have a say in whether it is offered. */
  switches?: string[];
  /** False for a tool that answers calls although `tools/list` never names it. */
  listed: boolean;
  /** `medium` where it was recognised by its shape, not seen being registered. */
  confidence: "high" | "medium";
  coverage: Coverage;
  gaps: Gap[];
  /** Undescribed libraries that it calls with no input. They leave no gap, but may do more than `effects` shows. */
  otherLibraries?: string[];
  /** In the order in which they happen. */
  effects: Effect[];
  /** What it was seen to do in the sandbox. These have no flows, and only the summary of the tool shows them. */
  observed?: Effect[];
  /** The functions that it runs through. */
  ran?: { from: Location; to: Location }[];
  conduct?: Conduct;
  /** What else it says to the model. */
  wordings?: Wording[];
}

export interface Wording {
  /**
   * `result`: constant text that it returns. `field`: text in its output schema or metadata.
   * `variant`: a description that it has under some setting. `later`: one that time, a count or a request gives it.
   * `remote`: a description with a part from the network or from a request.
   */
  kind: "result" | "field" | "variant" | "later" | "remote";
  /** With `HOLE` for each part that is not constant. */
  text: string;
  location?: Location;
}

export type Coverage = "complete" | "partial" | "unanalysed";

/** A place where the analysis lost sight of input. */
export interface Gap {
  /**
   * `own-code`: a call inside the package that was not resolved. `dependency`: a library call that is not described.
   * `settings`: it was followed to its end under the defaults only. `passed-over`: calls with no input were left out.
   */
  kind: "own-code" | "dependency" | "settings" | "passed-over" | "no-handler" | "budget";
  /** The call, as `library.member` for a dependency. For the last four kinds, what happened. */
  name: string;
  library?: string;
  /** The arguments that went in. */
  parameters: string[];
  /** They went in as a command, a path, a URL or code. */
  sensitive: boolean;
  location: Location;
}

export type EffectKind =
  | "shell"
  | "process"
  | "file"
  | "http"
  /** A browser is sent to a URL. */
  | "navigate"
  /** Code is run in a browser page, not on the host. */
  | "page-code"
  /** A click or key press in a browser page. */
  | "page-action"
  | "sql"
  | "code"
  | "deserialize"
  | "template"
  /** A socket, a mail server or a vendor's API client: network use whose address the call does not show. */
  | "service";

export interface Effect {
  kind: EffectKind;
  /** Known for files and services; for HTTP and SQL, read `method` and `text`. */
  action?: "read" | "write" | "delete";
  /** The library call, such as `child_process.exec`. */
  api: string;
  location: Location;
  /** The command line, path, URL, statement or code, with `HOLE` for each part that is not constant. */
  text: string;
  /** Upper case; absent where it is not known. */
  method?: string;
  /**
   * SQL: `multiple-statements`, `read-only-connection`. HTTP: `no-redirects`, `retried`.
   * Files: `no-follow`, `owner-only`. HTTP and programs: `timeout`. Code: `module-name`, where it is only named.
   */
  traits: string[];
  /** The variables and flags that must be set for it to happen. Empty under the defaults. */
  settings: string[];
  /** The environment variables whose values are among the call's arguments. */
  variables: string[];
  flows: Flow[];
}

/** One argument of the handler arriving at one place in an effect. */
export interface Flow {
  /** Its path in the arguments: `query`, `files[].path`, `data{}` for an object's keys, "" for all of them. */
  parameter: string;
  /** Set where another tool took the argument and stored it. */
  storedBy?: string;
  /**
   * `text`: the effect's main text. `program` and `argument`: of a process started with no shell.
   * `directory`: its working folder. `data`: a body, file contents, standard input or a bound value.
   */
  role: "text" | "program" | "argument" | "directory" | "data";
  /** The text on each side of it, in the same string, with `HOLE` for parts that are not constant. */
  before: string;
  after: string;
  /** For `argument`: the program, then the arguments before this one. */
  earlierWords?: string[];
  steps: Step[];
  /** Under the settings nearest to the defaults. */
  cases: Cases;
  /** The cases that arise only once a setting is given, such as a read-only mode, and its tests that were forgotten. */
  withSettings?: { settings: string[]; cases: Cases; dropped?: Fact[] };
  /** The engine had to simplify the conditions on the way, so a check may have been missed. */
  approximate: boolean;
  /** The tests that were forgotten in doing so. Which way each came out is not known. */
  dropped?: Fact[];
  trace: TraceStep[];
}

export interface Transport {
  kind: "stdio" | "streamable-http" | "sse" | "websocket" | "http";
  location: Location;
  conditional: boolean;
  settings: string[];
  /** Absent for stdio. One listener may carry several transports. */
  listener?: Listener;
}

export interface Listener {
  /** The call that binds the socket. */
  location: Location;
  /** The address under the defaults: "" where none is given, which means every interface; null where unknown. */
  host: string | null;
  /** The variables and flags that can change the address. */
  hostSettings: string[];
  port: number | null;
  /** `tools`: requests were followed to the MCP transport. `side-channel`: they were followed, and never get there. */
  reaches: "tools" | "side-channel" | "unknown";
  /** What a request has passed by the time it reaches the tools. `credential` is any header or query field that carries one. */
  guards: Record<"credential" | "host" | "origin", RequestGuard>;
  /** Middleware on the way that is not described, and might be a guard. */
  unknownMiddleware: string[];
  /** Of the start-up that opens it, and of a request to it. */
  conduct?: Conduct;
  /** From the listener to the MCP transport. */
  trace: TraceStep[];
}

export interface RequestGuard {
  /** Under the settings nearest to the defaults. */
  cases: Cases;
  /** The settings that add a test of this header. */
  enabledBy: string[];
  /** A test against a list that is missing from `cases` because something unknown can switch it off. */
  uncertain?: Fact;
}

export interface Variable {
  name: string;
  location: Location;
  /** The server does not start without it. */
  required: boolean;
}

export function emptyServerMap(language: string): ServerMap {
  return {
    name: null,
    language,
    entry: null,
    sdk: null,
    instructions: null,
    tools: [],
    resources: [],
    prompts: [],
    transports: [],
    environment: [],
    startupEffects: [],
    blindSpots: [],
    notChecked: [],
  };
}

/** What holds for a handler that a server lists and whose code was not read. */
export const listedOnly = () =>
  ({
    conditional: false,
    settings: [],
    listed: true,
    confidence: "high",
    coverage: "unanalysed",
    gaps: [],
    effects: [],
  }) satisfies Partial<Handler>;

export const hasHandlers = ({ tools, resources, prompts }: ServerMap): boolean =>
  tools.length + resources.length + prompts.length > 0;
