import type { ServerMap } from "../../model/server-map.ts";
import { type Advisory, isPublicRegistry, type Supply, type TreePackage } from "../../model/supply.ts";
import { defineCheck, type Observation } from "../check.ts";
import { severityRank } from "../levels.ts";
import { counted, listed } from "../wording.ts";
import { named, noted, placeOfPackage } from "./common.ts";
import { callersOf } from "./reach.ts";

interface Affected {
  /** Null for the reviewed package itself. */
  dependency: TreePackage | null;
  /** The gravest first. */
  advisories: [Advisory, ...Advisory[]];
}

const rankOf = ({ severity }: Advisory) => severityRank(severity ?? "medium");
const isGrave = (advisory: Advisory) => rankOf(advisory) >= severityRank("high");
const cveOf = ({ id, aliases }: Advisory) => [id, ...aliases].find((it) => /^CVE-\d+-\d+$/.test(it));
const labelOf = (advisory: Advisory) => cveOf(advisory) ?? advisory.id;

function affectedIn(supply: Supply, malicious: boolean): Affected[] {
  const groups = new Map<string, Affected>();
  const found = supply.advisories.found.filter((it) => it.malicious === malicious);
  for (const advisory of found.sort((a, b) => rankOf(b) - rankOf(a))) {
    const { name, version } = advisory;
    const known = groups.get(`${name} ${version}`);
    const dependency = supply.tree.packages.find((it) => it.name === name && it.version === version) ?? null;
    if (known) known.advisories.push(advisory);
    else groups.set(`${name} ${version}`, { dependency, advisories: [advisory] });
  }
  return [...groups.values()];
}

function flawsOf({ advisories: [first, ...more] }: Affected): string {
  const about = [first.severity, first.summary].filter(Boolean).join(": ");
  return `${labelOf(first)}${about ? ` (${about})` : ""}${more.length > 0 ? ` and ${listed(more.map(labelOf), 2)}` : ""}`;
}

function fixOf({ advisories }: Affected): string {
  const fixes = advisories
    .flatMap(({ fixedIn }) => fixedIn ?? [])
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const { name } = advisories[0];
  return fixes.length > 0
    ? `Upgrade ${name} to ${fixes.at(-1)} or later.`
    : `Look up ${labelOf(advisories[0])} for a fixed version of ${name}.`;
}

function ofItself(affected: Affected, supply: Supply): Observation {
  const [first] = affected.advisories;
  return noted(`itself ${affected.advisories.map(({ id }) => id).sort()}`, supply.anchor, "its manifest", {
    severity: isGrave(first) ? "high" : first.severity === "low" ? "low" : "medium",
    // A folder's name and version are only its own claim.
    confidence: supply.fromRegistry ? "high" : "medium",
    cve: cveOf(first),
    message: `This version is affected by ${flawsOf(affected)}.`,
    fix: fixOf(affected),
  });
}

function ofDependency(
  affected: Affected,
  dependency: TreePackage,
  server: ServerMap,
  supply: Supply,
  others: number,
): Observation {
  const [first] = affected.advisories;
  const direct = callersOf(dependency.name, server, supply);
  const through = dependency.through.find((name) => callersOf(name, server, supply).length > 0);
  const callers = direct.length > 0 ? direct : through ? callersOf(through, server, supply) : [];
  const tools = `${listed(callers.map(({ name }) => name))} ${callers.length > 1 ? "call" : "calls"}`;
  const rest = others > 1 ? ` The same goes for ${counted(others - 1, "more package")}.` : "";
  const reach =
    direct.length > 0
      ? `${tools} it.`
      : through
        ? `${tools} ${through}, which brings it.`
        : `No tool was seen to call it.${rest}`;
  const identity = `${dependency.name} ${affected.advisories.map(({ id }) => id).sort()}`;
  return noted(
    identity,
    placeOfPackage(supply, dependency),
    `${dependency.name} ${dependency.version}: ${listed(affected.advisories.map(labelOf))}`,
    {
      ...(callers.length === 0 && { cause: "not reached" }),
      // That a tool calls the package does not show that it calls the flawed part.
      severity: direct.length > 0 && isGrave(first) ? "medium" : "low",
      confidence: "medium",
      handlers: callers,
      cve: cveOf(first),
      message: `${named(dependency)} is affected by ${flawsOf(affected)}. ${reach}`,
      fix: fixOf(affected),
    },
  );
}

export const knownVulnerability = defineCheck({
  id: "supply/known-vulnerability",
  title: "A version with a known vulnerability is used",
  answers: ["G6"],
  cwe: [1395],
  guide: {
    impact: "The flaw is public, and so is the way to use it.",
    owasp: ["MCP04:2025", "LLM03:2025", "A03:2025"],
    why: "The package and all that is installed with it are looked up in OSV and in npm's advisories, or in the folder that `--advisories` names. Most flaws in dependencies lie in code that a server never calls, so the finding says which tools call the package.",
    severity:
      "For the server itself, that of the advisory, up to high. For a dependency, medium where a tool calls it and the advisory is high or critical, and otherwise low. A dependency never changes the verdict.",
    example: { language: "json", before: '"notes-parser": "2.1.0"', after: '"notes-parser": "^2.1.4"' },
    limits: [
      "Reach is judged by the package, and not by the flawed function.",
      "A call that has no effect outside the server, into a library that mcpassay describes, is not seen.",
      "Libraries that are copied into a bundle, and Go's standard library, are not looked up.",
    ],
  },
  *run(server, { supply }) {
    if (!supply) return;
    const all = affectedIn(supply, false);
    const isReached = ({ name, through }: TreePackage) =>
      [name, ...through].some((it) => callersOf(it, server, supply).length > 0);
    const unreached = all.filter(({ dependency }) => dependency && !isReached(dependency)).length;
    for (const affected of all)
      yield affected.dependency
        ? ofDependency(affected, affected.dependency, server, supply, unreached)
        : ofItself(affected, supply);
  },
});

export const malware = defineCheck({
  id: "supply/malware",
  title: "A package is known to be malware",
  answers: ["G6"],
  cwe: [506],
  guide: {
    impact: "Installing or loading it is enough to give away the machine and its credentials.",
    owasp: ["MCP04:2025", "LLM03:2025", "A03:2025"],
    why: "Advisory databases record versions that were published to do harm. Unlike a flaw, malware does not wait for a tool to call it.",
    severity: "Critical. High where the package may be a private one that only shares the name.",
    example: { language: "json", before: '"notes-colors": "4.4.2"', after: '"notes-colors": "4.4.1"' },
    limits: ["Only what has been reported is known."],
  },
  *run(_server, { supply }) {
    if (!supply) return;
    for (const { dependency, advisories } of affectedIn(supply, true)) {
      const isSure = dependency ? !dependency.address || isPublicRegistry(dependency.address) : supply.fromRegistry;
      yield noted(
        advisories[0].name,
        dependency ? placeOfPackage(supply, dependency) : supply.anchor,
        advisories[0].id,
        {
          severity: "critical",
          confidence: isSure ? "high" : "medium",
          message: `${dependency ? named(dependency) : "This version"} is recorded as malware in ${advisories[0].id}.`,
          fix: "Do not install it. If you have, replace every credential on that machine.",
        },
      );
    }
  },
});
