import type { ChecklistStatus, HandlerSummary, Severity, Verdict } from "../../model/review.ts";
import { VERDICT_WORDS } from "../wording.ts";
import { badge, type Inline, type Tone } from "./blocks.ts";

export const VERDICT_TONES: Record<Verdict, Tone> = {
  "do-not-run": "grave",
  restrict: "bad",
  inconclusive: "unsure",
  "fix-before-network": "warn",
  "safe-local": "good",
};

/** For a reader who is not a programmer. */
export const VERDICT_MEANINGS: Record<Verdict, string> = {
  "do-not-run":
    "This server has a flaw that could let someone else take over the computer that it runs on, or take its data. Do not connect it to an assistant until that is fixed.",
  restrict:
    "This server has a serious weakness or a very broad power. An assistant can be steered by what it reads, such as a web page or an email, so others may be able to use that. Fix or limit what is listed here before you rely on it.",
  inconclusive:
    "The review could not settle whether this server is safe. This is not a pass: have a person look at what is listed here before you rely on it.",
  "fix-before-network":
    "Nothing serious was found for use on one computer, where the assistant starts the server itself. Its network mode is not safe: leave that off until it is fixed.",
  "safe-local":
    "Nothing serious was found for use on one computer, where the assistant starts the server itself. It can still do all that its tools are made to do, so check that you want to allow that.",
};

export const LEVEL_TONES: Record<Severity | HandlerSummary["risk"], Tone> = {
  critical: "grave",
  high: "bad",
  medium: "warn",
  low: "quiet",
  info: "quiet",
  unknown: "unsure",
};

const STATUS_BADGES: Record<ChecklistStatus, [string, Tone]> = {
  pass: ["pass", "good"],
  fail: ["fail", "bad"],
  "not-applicable": ["not applicable", "quiet"],
  "not-checked": ["not checked", "unsure"],
  "needs-person": ["needs a person", "warn"],
};

export const capitalised = (words: string): string => words.charAt(0).toUpperCase() + words.slice(1);

export const verdictBadge = (verdict: Verdict): Inline => badge(VERDICT_WORDS[verdict], VERDICT_TONES[verdict]);
export const levelBadge = (level: keyof typeof LEVEL_TONES): Inline => badge(level, LEVEL_TONES[level]);
export const statusBadge = (status: ChecklistStatus): Inline => badge(...STATUS_BADGES[status]);
