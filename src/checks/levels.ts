import { type Confidence, SEVERITIES, type Severity } from "../model/review.ts";

const CONFIDENCES = ["low", "medium", "high"] as const;

export const severityRank = (severity: Severity): number => SEVERITIES.indexOf(severity);
export const confidenceRank = (confidence: Confidence): number => CONFIDENCES.indexOf(confidence);

export function atMost(severity: Severity, limit: Severity = "critical"): Severity {
  return severityRank(severity) <= severityRank(limit) ? severity : limit;
}

export function leastSure(...confidences: Confidence[]): Confidence {
  return CONFIDENCES.find((level) => confidences.includes(level)) ?? "high";
}

export function lowered(confidence: Confidence): Confidence {
  return confidence === "high" ? "medium" : "low";
}
