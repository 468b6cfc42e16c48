import type { Severity } from "../../model/review.ts";

const IMPACT = { H: 0.56, L: 0.22, N: 0 };
const WEIGHTS: Record<string, Record<string, number>> = {
  AV: { N: 0.85, A: 0.62, L: 0.55, P: 0.2 },
  AC: { L: 0.77, H: 0.44 },
  PR: { N: 0.85, L: 0.62, H: 0.27 },
  UI: { N: 0.85, R: 0.62 },
  C: IMPACT,
  I: IMPACT,
  A: IMPACT,
};
const PRIVILEGES_ACROSS_SCOPES: Record<string, number> = { N: 0.85, L: 0.68, H: 0.5 };

/** The rating of a CVSS 3 vector, by the base score of its specification. Null for any other text. */
export function severityOfVector(vector: string): Severity | null {
  if (!vector.startsWith("CVSS:3.")) return null;
  const metrics = new Map(vector.split("/").map((it) => it.split(":") as [string, string]));
  const crosses = metrics.get("S") === "C";
  const weight = (name: string) =>
    Number((crosses && name === "PR" ? PRIVILEGES_ACROSS_SCOPES : WEIGHTS[name])?.[metrics.get(name) ?? ""]);
  const loss = 1 - (1 - weight("C")) * (1 - weight("I")) * (1 - weight("A"));
  const impact = crosses ? 7.52 * (loss - 0.029) - 3.25 * (loss - 0.02) ** 15 : 6.42 * loss;
  const ease = 8.22 * weight("AV") * weight("AC") * weight("PR") * weight("UI");
  if (Number.isNaN(impact + ease)) return null;
  const score = impact <= 0 ? 0 : Math.ceil((crosses ? 1.08 : 1) * (impact + ease) * 10) / 10;
  return score >= 9 ? "critical" : score >= 7 ? "high" : score >= 4 ? "medium" : "low";
}
