import type { Finding, HandlerSummary, Sdk, TransportSummary, Verdict } from "../model/review.ts";

export const VERDICT_WORDS: Record<Verdict, string> = {
  "do-not-run": "do not run",
  restrict: "fix or restrict before use",
  inconclusive: "could not tell",
  "fix-before-network": "fix before network exposure",
  "safe-local": "safe for local stdio use",
};

export const INPUT_WORDS: Record<HandlerSummary["input"], string> = {
  none: "none",
  data: "data only",
  checked: "checked",
  free: "free-form",
  flawed: "flawed",
  unknown: "unknown",
};

const LANGUAGE_NAMES = new Map([
  ["js", "JavaScript"],
  ["javascript", "JavaScript"],
  ["typescript", "TypeScript"],
  ["python", "Python"],
  ["go", "Go"],
]);

const TRANSPORT_NAMES: Record<TransportSummary["kind"], string> = {
  stdio: "stdio",
  "streamable-http": "Streamable HTTP",
  sse: "SSE",
  websocket: "WebSocket",
  http: "HTTP",
};

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The first `limit` items, and how many are left. */
export function listed(items: string[], limit: number): string {
  if (items.length <= limit + 1) return items.join(", ");
  return `${items.slice(0, limit).join(", ")} and ${items.length - limit} more`;
}

export function isMinor(finding: Finding): boolean {
  return finding.severity === "low" || finding.severity === "info";
}

export function tally(findings: Finding[]): string {
  const sure = findings.filter((finding) => finding.confidence !== "low");
  const count = (severity: string) => sure.filter((finding) => finding.severity === severity).length;
  const counts: [number, string][] = [
    [count("critical"), "critical"],
    [count("high"), "high"],
    [count("medium"), "medium"],
    [findings.filter((finding) => finding.confidence === "low" && !isMinor(finding)).length, "unsure"],
    [findings.filter(isMinor).length, "to note"],
  ];
  const parts = counts.filter(([number]) => number > 0).map((part) => part.join(" "));
  return parts.join(", ") || "no findings";
}

export function languageWords(language: string): string {
  return LANGUAGE_NAMES.get(language) ?? language;
}

export function sdkWords({ name, version, versionFrom, range }: Sdk): string {
  const source = {
    installed: "installed",
    lockfile: "lockfile",
    range: range === version ? "pinned" : `newest in ${range ?? "range"}`,
    inlined: "bundled",
    unknown: "source unknown",
  }[versionFrom];
  if (version !== null) return `${name} ${version} (${source})`;
  if (versionFrom === "inlined") return `${name} (bundled, version unknown)`;
  return range === null ? `${name} (version unknown)` : `${name} ${range} (exact version unknown)`;
}

export function transportWords({ kind, binding, conditional, settings }: TransportSummary): string {
  const address = binding ? ` on ${addressWords(binding)}` : "";
  const condition = settings.length > 0 ? `with ${listed(settings, 2)}` : "optional";
  return `${TRANSPORT_NAMES[kind]}${address}${conditional ? ` (${condition})` : ""}`;
}

function addressWords({ host, port, scope }: NonNullable<TransportSummary["binding"]>): string {
  if (scope !== "all" && host) return port === null ? host : `${host.includes(":") ? `[${host}]` : host}:${port}`;
  const place = { all: "all interfaces", loopback: "loopback", address: "one address", unknown: "an unknown address" };
  return port === null ? place[scope] : `${place[scope]}, port ${port}`;
}

export function coverageWords(tools: HandlerSummary[]): string {
  if (tools.length === 0) return "no tools found";
  const complete = tools.filter((tool) => tool.coverage === "complete").length;
  return `${counted(tools.length, "tool")} (${complete} fully analysed)`;
}

/** `reads files, writes files` becomes `reads and writes files`. */
function joinFileVerbs(does: string[]): string[] {
  const phrases = ["reads files", "writes files", "deletes files"].filter((phrase) => does.includes(phrase));
  if (phrases.length < 2) return does;
  const verbs = phrases.map((phrase) => phrase.replace(" files", ""));
  const joined = `${verbs.slice(0, -1).join(", ")} and ${verbs.at(-1)} files`;
  return [...new Set(does.map((phrase) => (phrases.includes(phrase) ? joined : phrase)))];
}

/** An empty `does` means "nothing" only where all of the handler was followed. */
export function doesWords({ does, coverage }: HandlerSummary): string {
  if (does.length > 0) return joinFileVerbs(does).join(", ");
  return { complete: "no outside effect", partial: "nothing seen", unanalysed: "unknown" }[coverage];
}
