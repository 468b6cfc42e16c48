import { codeProbes, templateProbes } from "./builders/code.ts";
import { commandProbes } from "./builders/command.ts";
import { optionProbes } from "./builders/option.ts";
import { pathProbes } from "./builders/path.ts";
import { sqlProbes } from "./builders/sql.ts";
import { hostProbes, urlPathProbes } from "./builders/url.ts";
import { PROBE_LIMITS } from "./limits.ts";
import { mayPass } from "./passing.ts";
import type { Builder, Lead, Probe } from "./probe.ts";

export const BUILDERS: Record<string, Builder> = {
  "input/command-injection": commandProbes,
  "input/argument-injection": optionProbes,
  "input/path-traversal": pathProbes,
  "input/sql-injection": sqlProbes,
  "input/ssrf": hostProbes,
  "input/url-path-injection": urlPathProbes,
  "input/code-injection": codeProbes,
  "input/template-injection": templateProbes,
};

/** The few probes that are likeliest to pass the tests on the way; or why there is none. Pure. */
export function probesFor(rule: string, lead: Lead): Probe[] | string {
  const built = BUILDERS[rule]?.(lead) ?? [];
  if (typeof built === "string") return built;
  if (!built.length) return "No harmless value was found that passes the tests on the way.";
  const passing = built.filter(({ value }) => mayPass(lead.flow, value));
  return (passing.length ? passing : built).slice(0, PROBE_LIMITS.eachFlow);
}
