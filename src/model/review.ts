import type { Location, TraceStep } from "./evidence.ts";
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

/** The JSON report. */
export interface Report {
  formatVersion: typeof FORMAT_VERSION;
  generator: { name: "mcpassay"; version: string };
  date: string;
  reviews: Review[];
  /** The targets that could not be read. */
  errors: { target: string; message: string }[];
}

export interface Review {
  subject: Subject;
  verdict: Verdict;
  /** Why that verdict, one sentence a reason. */
  reasons: string[];
  server: ServerSummary;
  /** In fix order. */
  findings: Finding[];
  checklist: ChecklistAnswer[];
  notChecked: NotChecked[];
  durationMs: number;
}

export interface Subject {
  name: string;
  version: string | null;
  /** The target as the user wrote it. */
  target: string;
  /** The file that starts this server. */
  entry: string | null;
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
  fix: string;
  cwe: number[];
  fingerprint: string;
  confirmed: boolean;
}

export interface ChecklistAnswer {
  id: string;
  question: string;
  status: ChecklistStatus;
  /** The reason for the status, in one sentence. */
  detail: string;
  evidence: Location[];
}
