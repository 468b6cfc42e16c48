import type { Configured } from "../model/client-config.ts";
import type { Confirmation, Trials } from "../model/confirmation.ts";
import type { DeepReading } from "../model/deep.ts";
import type { Location, TraceStep } from "../model/evidence.ts";
import type { LiveRecord } from "../model/live.ts";
import type { NotChecked } from "../model/package.ts";
import type { ChecklistAnswer, Confidence, Finding, Severity } from "../model/review.ts";
import type { Guide, RuleInfo } from "../model/rule.ts";
import type { Scan } from "../model/scan.ts";
import type { Effect, Flow, Handler, ServerMap } from "../model/server-map.ts";
import type { Supply } from "../model/supply.ts";

/** One thing that a check saw. Observations with the same cause become one finding. */
export interface Observation {
  cause: string;
  /** Further causes. Observations that share any one of them are one finding too. */
  links?: string[];
  /** The same omission at separate places. A few stay apart, as each has its own fix; many become one finding. */
  habit?: string;
  /** Names it without lines or file names, which move between versions. */
  identity: string;
  severity: Severity;
  confidence: Confidence;
  advertised?: boolean;
  /** The engine forgot tests that may be the guard. That is a limit of the review, and no sign of a flaw. */
  unfollowed?: boolean;
  handlers: Handler[];
  parameter?: string;
  /** The tool that took the argument, where another one uses it. */
  storedBy?: string;
  location: Location;
  trace: TraceStep[];
  message: string;
  fix: string;
  /** Where the rule's own sentence does not fit. */
  impact?: string;
  cve?: string | undefined;
  /** How the argument gets there, for a probe to be built from. */
  arrival?: {
    effect: Effect;
    flow: Flow;
    /** How the check on the way fails. Null where there is none, or it could not be read. */
    flaw: string | null;
    /** What has to be set for that check to apply at all. */
    settings: string[];
    /** The message, once a probe has removed all doubt. */
    proven: string;
  };
  /** The listener that it is about. */
  listener?: {
    location: Location;
    transport: string | null;
    leadsToTools: boolean;
    wantsToken: boolean;
    /** The message, once a probe has removed all doubt. */
    proven?: string;
  };
  confirmation?: Confirmation | undefined;
}

/** What a check knows besides the map of the server. */
export interface CheckContext {
  /** `read`: the user needs nothing but reading of this server. */
  needs: "read" | null;
  scan: Scan;
  /** The entry of a client's config that starts it. */
  configured?: Configured | undefined;
  supply?: Supply | undefined;
  /** Set with `--deep`. */
  deep?: DeepReading | undefined;
  /** Set with `--live`, and for a remote server. */
  live?: LiveRecord | undefined;
  trials?: Trials | undefined;
}

export type Answer = Pick<ChecklistAnswer, "status" | "detail" | "evidence">;

/** What the answer to a checklist item is made from. */
export interface Inquiry extends CheckContext {
  server: ServerMap;
  /** Those of the rules that answer the item. */
  findings: Finding[];
  allFindings: Finding[];
  /** Why the review cannot vouch for the tools. Empty where it can. */
  doubts: string[];
}

export interface Check extends Omit<RuleInfo, "guide"> {
  run(server: ServerMap, context: CheckContext): Iterable<Observation>;
  /** Answers one of its items where no finding of medium severity or more has. The first rule that gives an answer decides. */
  answer?(id: string, inquiry: Inquiry): Answer | null;
  /** What it could not judge. */
  notChecked?(server: ServerMap, context: CheckContext): NotChecked[];
}

export interface Rule extends Check {
  guide: Guide;
}

export function defineCheck(check: Rule): Rule;
export function defineCheck(check: Check): Check;
export function defineCheck(check: Check): Check {
  return check;
}

export function handlersOf(server: ServerMap): Handler[] {
  return [...server.tools, ...server.resources, ...server.prompts];
}

export function placeOf({ file, line, column }: Location): string {
  return `${file}:${line}:${column}`;
}
