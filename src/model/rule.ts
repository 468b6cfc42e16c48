import type { OwaspId } from "./owasp.ts";

/** A rule, without the code that runs it. */
export interface RuleInfo {
  id: string;
  title: string;
  /** The title where the tool says openly that it does this. */
  advertisedTitle?: string;
  /** The checklist items that its findings answer. */
  answers: string[];
  cwe: number[];
  needsNetwork?: boolean;
  guide: Guide;
}

/** What a rule's page and `mcpassay explain` say. */
export interface Guide {
  /** What a finding allows, in one sentence. */
  impact: string;
  owasp: OwaspId[];
  /** Why it matters, in a short paragraph. */
  why: string;
  /** Which severity it gives, and when. */
  severity: string;
  example: { language: "js" | "python" | "go" | "json" | "dockerfile" | "text"; before: string; after: string };
  /** What it cannot see, one sentence each. */
  limits: string[];
}
