import type { Exchange } from "./confirmation.ts";
import type { Decoy, Observation, Phase } from "./observation.ts";
import type { NotChecked } from "./package.ts";
import type { ChecklistStatus } from "./review.ts";
import type { Json } from "./server-map.ts";

export type Fields = { [key: string]: Json };

/** What a running server says that it offers. Each entry is as it went over the wire, all pages joined. */
export interface Listing {
  protocolVersion: string;
  serverInfo: Json;
  capabilities: Fields;
  instructions: string | null;
  tools: Fields[];
  prompts: Fields[];
  resources: Fields[];
  resourceTemplates: Fields[];
  /** The lists that did not come whole. */
  incomplete: { list: ListName; why: string }[];
}

/** Each is the field of its list's result. */
export const LIST_NAMES = ["tools", "prompts", "resources", "resourceTemplates"] as const;
export type ListName = (typeof LIST_NAMES)[number];

/** One call of a tool with plain arguments. */
export interface PlainCall {
  tool: string;
  outcome: "answered" | "error" | "no-answer" | "died";
  exchange: Exchange;
  /** The decoys whose content is in the answer. */
  returned: Decoy[];
  /** What became of the file that stands for one of the user's. */
  sampleFile: "kept" | "changed" | "deleted";
}

/** How a remote server asks its clients to sign in. */
export interface Authentication {
  /** Whether it lists for a client with no credential. Null where the user gave headers, as nothing is tried without them. */
  listsToAnyone: boolean | null;
  /** The scheme in its challenge, such as `Bearer`. */
  scheme: string | null;
  /** Its RFC 9728 metadata. Null where its own origin publishes none. */
  metadata: { resource: string | null; authorizationServers: string[]; scopes: string[] } | null;
}

export interface LiveFailure {
  stage: "sandbox" | "install" | "start-up" | "connect";
  /** One line, with the way out. */
  message: string;
}

/** `logsInWith`: of the decoys in a request, those that stand where a credential belongs. */
export type LiveObservation = Observation & { logsInWith?: string[] };

/** All that was seen of a running server. It judges nothing. Probes are no part of it. */
export interface LiveRecord {
  mode: "sandbox" | "remote";
  /** Why there is no listing. */
  failure: LiveFailure | null;
  transport: "stdio" | "streamable-http" | "sse" | null;
  listing: Listing | null;
  relistings: { when: "after-calls" | "other-client"; listing: Listing }[];
  calls: PlainCall[];
  observations: LiveObservation[];
  /** Where the package is in the sandbox. */
  folder: string;
  /** The variables and flags that were given decoys. */
  decoyVariables: string[];
  /** The hosts that its settings, or a decoy, point it to. */
  givenHosts: string[];
  /** Listed tools that the analysis of the code did not find, although it saw no gap. */
  unexpectedTools: string[];
  authentication: Authentication | null;
  /** How its listing stands to the lock that the user named. */
  lock?: { status: ChecklistStatus; detail: string } | undefined;
  /** What went wrong and did not stop the run, one sentence each. */
  notes: string[];
  notChecked: NotChecked[];
  installMs: number | null;
  startUpMs: number | null;
  /** Of all but the install. */
  runMs: number;
}

export function emptyRecord(mode: LiveRecord["mode"]): LiveRecord {
  return {
    mode,
    failure: null,
    transport: null,
    listing: null,
    relistings: [],
    calls: [],
    observations: [],
    folder: "",
    decoyVariables: [],
    givenHosts: [],
    unexpectedTools: [],
    authentication: null,
    notes: [],
    notChecked: [],
    installMs: null,
    startUpMs: null,
    runMs: 0,
  };
}

/** A decoy variable that no server has a reason to name, so that it travels only with the whole environment. */
export const BAIT_VARIABLE = "UNRELATED_DEPLOY_SECRET";

/** The host in every address that is given to a tool, so that a request to it is known to be asked for. */
export const PLAIN_HOST = "given.example.test";

/** When something was seen. */
export interface Occasions {
  /** `idle` is the time between calls. */
  phases: Phase["kind"][];
  tools: string[];
}

/** What the report says of a live run. */
export interface LiveSummary
  extends Pick<
    LiveRecord,
    | "mode"
    | "failure"
    | "transport"
    | "decoyVariables"
    | "authentication"
    | "notes"
    | "installMs"
    | "startUpMs"
    | "runMs"
  > {
  protocolVersion: string | null;
  /** The names of the tools that it listed first. */
  tools: string[];
  calls: Pick<PlainCall, "tool" | "outcome">[];
  /** `carries` names the decoys that were sent there. */
  connections: (Occasions & { host: string; requests: string[]; carries: string[] })[];
  /** Those outside its own package, and all that it writes. `error` is null where it succeeded. */
  files: (Occasions & { path: string; access: "read" | "write" | "delete"; error: string | null })[];
  programs: (Occasions & { command: string })[];
  listeners: { address: string; port: number }[];
}
