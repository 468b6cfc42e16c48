import { type Finding, SEVERITIES, type Severity } from "./review.ts";

export const isAtLeast = (severity: Severity, least: Severity): boolean =>
  SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(least);

type Graded = Pick<Finding, "severity">;

export const isGrave = ({ severity }: Graded): boolean => isAtLeast(severity, "high");

export const isMinor = ({ severity }: Graded): boolean => !isAtLeast(severity, "medium");
