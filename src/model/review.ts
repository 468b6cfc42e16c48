import type { ConfiguredAs } from "./client-config.ts";
import type { Confirmation } from "./confirmation.ts";
import type { Location, TraceStep } from "./evidence.ts";
import type { LiveSummary } from "./live.ts";
import type { OwaspId } from "./owasp.ts";
import type { NotChecked } from "./package.ts";
import type { Coverage, Json, Transport, Variable } from "./server-map.ts";

export const FORMAT_VERSION = 1;

/** Least severe first. */
export const SEVERITIES = ["info", "low", "medium", "high", "critical"] as const;
export type Severity = (typeof SEVERITIES)[number];
export type Confidence = "high" | "medium" | "low";
export type Verdict = "do-not-run" | "restrict" | "inconclusive" | "fix-before-network" | "safe-local";
export type Capability = "read-only" | "mutation" | "destructive" | "network" | "credential-access" | "execution";
export type ChecklistStatus = "pass" | "fail" | "not-applicable" | "not-checked" | "needs-person";

/** The first part of a rule's id. */
export type Area =
  | "transport"
  | "access"
  | "privilege"
  | "description"
  | "input"
  | "secret"
  | "exposure"
  | "operation"
  | "supply"
  | "config"
  | "live";

/** The JSON report. */
export interface Report {
  formatVersion: typeof FORMAT_VERSION;
  generator: { name: "mcpassay"; version: string };
  date: string;
  reviews: Review[];
  /** The targets that could not be read. */
  errors: { target: string; message: string }[];
  /** About the user's own files: a suppression that has expired or matches nothing, an answer that was not used. */
  warnings?: { source: string; message: string }[];
}

export interface Review {
  subject: Subject;
  verdict: Verdict;
  /** Why that verdict, one sentence a reason. */
  reasons: string[];
  /** Every reason why it cannot vouch for the server, also where a graver verdict wins. */
  doubts: string[];
  server: ServerSummary;
  /** In fix order. */
  findings: Finding[];
  /** Findings that the user's configuration sets aside. They change neither the verdict nor the exit code. */
  suppressed: SuppressedFinding[];
  checklist: ChecklistAnswer[];
  /** One consequential tool, end to end. Null where there is none. */
  walkthrough: Walkthrough | null;
  recommendations: Recommendation[];
  scanners: ScannerRun[];
  /** Given with `--live`, and for a remote server. */
  live?: LiveSummary;
  notChecked: NotChecked[];
  durationMs: number;
}

export interface Subject {
  name: string;
  version: string | null;
  /** Of the files that were reviewed, as `sha256:` and hex. Null where there were none. */
  hash: string | null;
  /** The target as the user wrote it. */
  target: string;
  /** The root of the package, relative to the working folder, with `/`. Null where it was fetched or unpacked. */
  path: string | null;
  /** The file that starts this server. */
  entry: string | null;
  /** Given where the target is a client's config. `name` is then the entry's key. */
  configured?: ConfiguredAs;
}

export interface Sdk {
  name: string;
  version: string | null;
  /** `range`: the newest version that the manifest allows. `inlined`: a copy inside a bundle. */
  versionFrom: "installed" | "lockfile" | "range" | "inlined" | "unknown";
  /** What the manifest asks for. */
  range: string | null;
}

export interface ServerSummary {
  name: string | null;
  language: string;
  sdk: Sdk | null;
  instructions: string | null;
  transports: TransportSummary[];
  tools: HandlerSummary[];
  resources: HandlerSummary[];
  prompts: HandlerSummary[];
  environment: VariableSummary[];
  credentials: CredentialSummary[];
  hosts: HostSummary[];
}

export interface TransportSummary extends Pick<Transport, "kind" | "location" | "conditional" | "settings"> {
  /** Null for stdio. `host` is null where it is not known. */
  binding: { host: string | null; port: number | null; scope: "loopback" | "all" | "address" | "unknown" } | null;
}

export interface HandlerSummary {
  name: string;
  title: string | null;
  description: string | null;
  uri?: string;
  inputSchema: Json;
  annotations: { [hint: string]: Json };
  location: Location;
  conditional: boolean;
  settings: string[];
  listed: boolean;
  /** What its annotations or its name promise. */
  claim: "read-only" | "writes" | "destructive" | null;
  /** `read-only` is given only where coverage allows saying so. */
  capabilities: Capability[];
  /** What it really does, in short phrases: "runs a shell", "reads files", "calls api.example.com". */
  does: string[];
  /**
   * The worst that can be said of its arguments. `none`: it takes none. `data`: none becomes a command, path, URL, SQL or code.
   * `checked`: some do, behind checks that hold. `free`: some do, openly. `flawed`: some do, past a missing or broken check.
   */
  input: "none" | "data" | "checked" | "free" | "flawed" | "unknown";
  coverage: Coverage;
  /** The calls that took input and were not followed. */
  unresolved: string[];
  /** The higher of what its findings weigh and what its powers allow. `unknown`: its code was not followed. */
  risk: "critical" | "high" | "medium" | "low" | "unknown";
  /** It acts, uses a credential, or touches what the caller names. */
  consequential: boolean;
  reaches: Reach[];
}

/** Something outside the server that a tool touches. */
export interface Reach {
  kind: "files" | "shell" | "host" | "database" | "browser" | "credential";
  /** A folder, program, host, database library or credential; or a phrase such as "any host". */
  name: string;
  access: "read" | "write" | "delete" | "run" | "use";
}

export interface CredentialSummary {
  name: string;
  /** `argument`: a tool takes it from the model. `request`: each caller sends its own. */
  source: "environment" | "flag" | "file" | "argument" | "request";
  location: Location;
  /** `file`: the server reads it from disk or writes it there. */
  storage: "memory" | "file";
  lifetime: "long-lived" | "expiring" | "per-request" | "unknown";
  /** Who issued it, where its name or its use tells. */
  service: string | null;
  sentTo: string[];
  tools: string[];
  /** Where or how to revoke it, in one sentence. */
  revoke: string;
}

export interface VariableSummary extends Variable {
  credential: boolean;
  /** The hosts that its value is sent to. */
  sentTo: string[];
}

export interface HostSummary {
  host: string;
  /** Empty where only start-up calls it. */
  tools: string[];
  location: Location;
}

export interface Finding {
  rule: string;
  title: string;
  severity: Severity;
  confidence: Confidence;
  /** The tool says openly that it does this: a grant of power, not a flaw. */
  advertised: boolean;
  /** It matters only when the server is reached over the network. */
  needsNetwork: boolean;
  tools: string[];
  parameters: string[];
  location: Location;
  trace: TraceStep[];
  message: string;
  /** What it allows, in one sentence. */
  impact: string;
  fix: string;
  cwe: number[];
  owasp: OwaspId[];
  cve?: string;
  fingerprint: string;
  /** `--live` saw the effect. */
  confirmed: boolean;
  /** Given where `--live` has a way to try such a finding. */
  confirmation?: Confirmation;
  /** Given where a baseline was compared. */
  baseline?: "new" | "known";
  /** Given where it is an outside scanner's result. `reachable`: whether a tool gets there, or null if that could not be told. */
  scanner?: { name: string; rule: string; reachable: boolean | null };
  /** Results of outside scanners that say the same. */
  alsoFoundBy?: { name: string; rule: string }[];
}

export interface SuppressedFinding extends Finding {
  /** `expires` is a day, as `YYYY-MM-DD`. `source` is the file and line in the user's configuration. */
  suppression: { reason: string; expires: string | null; source: string };
}

export interface Walkthrough {
  tool: string;
  /** One of each, in this order. */
  stages: { stage: "schema" | "validation" | "call" | "result" | "logging"; summary: string; steps: TraceStep[] }[];
}

/** A setting to paste. */
export interface Recommendation {
  title: string;
  why: string;
  language: "json" | "toml" | "yaml" | "sh" | "dockerfile";
  snippet: string;
}

/** One run of an outside scanner. Its results are among the findings, each with a `scanner`. */
export interface ScannerRun {
  name: string;
  version: string | null;
  /** As the user named them. */
  rules: string[];
  status: "ran" | "failed";
  detail: string;
}

export interface PersonAnswer {
  status: "pass" | "fail" | "not-applicable";
  note: string;
  /** The file and line in the user's configuration. */
  source: string;
}

export interface ChecklistAnswer {
  id: string;
  area: Area;
  question: string;
  status: ChecklistStatus;
  /** The reason for the status, in one sentence. */
  detail: string;
  evidence: Location[];
  /** Given where the item needed a person and one has answered. `status` is then theirs, and `detail` keeps the question. */
  answer?: PersonAnswer;
}
