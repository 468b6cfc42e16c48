import type { ConfiguredAs } from "../model/client-config.ts";
import { OWASP } from "../model/owasp.ts";
import type {
  ChecklistAnswer,
  Finding,
  HandlerSummary,
  Report,
  Review,
  ScannerRun,
  Sdk,
  Subject,
  TransportSummary,
  Verdict,
} from "../model/review.ts";
import { isGrave, isMinor } from "../model/severity.ts";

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

export const TRANSPORT_NAMES: Record<TransportSummary["kind"], string> = {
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

export function tally({ findings, suppressed }: Review): string {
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
  const compared = findings.some(({ baseline }) => baseline);
  const fresh = compared ? `${findings.filter(({ baseline }) => baseline === "new").length || "none"} new` : "";
  const setAside = suppressed.length > 0 ? `${suppressed.length} suppressed` : "";
  return [parts.join(", ") || "no findings", fresh, setAside].filter(Boolean).join("; ");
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

/** A bare word is one on the command line, unless it is the value of the flag before it. */
const settingWords = (name: string, index: number, all: string[]) =>
  /^[a-z][\w-]*$/.test(name) && name !== "arguments" && !all[index - 1]?.startsWith("-")
    ? `the argument ${name}`
    : name;

export function transportWords({ kind, binding, conditional, settings }: TransportSummary): string {
  const address = binding ? ` on ${addressWords(binding)}` : "";
  const condition = settings.length > 0 ? `with ${listed(settings.map(settingWords), 2)}` : "optional";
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

export function subjectWords({ name, version }: Subject): string {
  return version === null ? name : `${name} ${version}`;
}

export function configuredWords({ client, scope, disabled, guarded }: ConfiguredAs): string {
  const notes = [scope !== "user" && scope, disabled && "disabled", guarded && "guarded"].filter(Boolean);
  return notes.length > 0 ? `${client} (${notes.join(", ")})` : client;
}

/** The review's entry file, where its target holds other servers too. */
export function tellingEntry({ subject }: Review, report: Report): string | null {
  if (subject.configured) return null;
  const siblings = report.reviews.filter((other) => other.subject.target === subject.target);
  return siblings.some((other) => other.subject.entry !== subject.entry) ? subject.entry : null;
}

/** Reasons that differ only in their tools become one. */
export function condensedReasons({ reasons, findings }: Review): string[] {
  const titles = [...new Set(findings.map(({ title }) => title))];
  const merged = reasons.map((reason) => {
    const isAbout = (title: string, text: string) => text.startsWith(`${title}: `);
    const title = titles.find((it) => isAbout(it, reason));
    if (title === undefined || reasons.filter((other) => isAbout(title, other)).length < 2) return reason;
    const grave = findings.filter((it) => it.title === title && it.confidence !== "low" && isGrave(it));
    return `${title}: ${listed([...new Set(grave.flatMap(({ tools }) => tools))], 4)}.`;
  });
  return [...new Set(merged)];
}

/** `A4, A5, A6, B3` becomes `A4–A6, B3`. */
export function withRanges(ids: string[]): string {
  const runs: string[][] = [];
  for (const id of ids) {
    const run = runs.at(-1);
    const next = run?.at(-1)?.replace(/\d+$/, (number) => String(Number(number) + 1));
    if (run && id === next) run.push(id);
    else runs.push([id]);
  }
  return runs.map((run) => (run.length > 2 ? `${run[0]}–${run.at(-1)}` : run.join(", "))).join(", ");
}

/** What bears on how a finding is to be read. */
export function qualifiersOf({
  confirmed,
  confirmation,
  confidence,
  needsNetwork,
  baseline,
  scanner,
  alsoFoundBy,
}: Finding): string[] {
  const notes = [
    confirmed && "confirmed live",
    confirmation?.status === "not-confirmed" && "not confirmed",
    confidence === "medium" && "medium confidence",
    confidence === "low" && "low confidence, not counted",
    needsNetwork && "over the network only",
    baseline && { new: "new", known: "in the baseline" }[baseline],
    scanner && `from ${scanner.name}, ${reachableWords(scanner.reachable)}`,
    alsoFoundBy?.length && `also found by ${listed([...new Set(alsoFoundBy.map(({ name }) => name))], 2)}`,
  ];
  return notes.flatMap((note) => note || []);
}

function reachableWords(reachable: boolean | null): string {
  if (reachable === null) return "not known whether a tool reaches it";
  return reachable ? "a tool reaches it" : "no tool reaches it";
}

export function scannerWords({ name, version, rules, status, detail }: ScannerRun): string {
  return `${name}${version ? ` ${version}` : ""} with ${listed(rules, 3)}${status === "failed" ? " failed" : ""}: ${detail}`;
}

/** The items that wait for a person. */
export function openQuestions({ checklist }: Review): ChecklistAnswer[] {
  return checklist.filter(({ status }) => status === "needs-person");
}

/** Most fixes are code; the others are sentences. */
export function isSentence(fix: string): boolean {
  return /^[A-Z][a-z]*,? [^\n]*\.$/.test(fix);
}

export function referenceWords({ cwe, owasp, cve }: Pick<Finding, "cwe" | "owasp" | "cve">): string {
  return [
    ...(cve ? [cve] : []),
    ...cwe.map((id) => `CWE-${id}`),
    ...owasp.map((id) => `OWASP ${id} ${OWASP[id]}`),
  ].join("; ");
}

/** "None" is said plainly only where all of the server was followed. */
export function noneWords(thing: string, { doubts, server }: Review): string {
  const whole = doubts.length === 0 && server.tools.every(({ coverage }) => coverage === "complete");
  return whole ? `No ${thing} was found.` : `No ${thing} was seen, but not all of the server's code was followed.`;
}
