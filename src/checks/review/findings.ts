import type { TraceStep } from "../../model/evidence.ts";
import type { Finding } from "../../model/review.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { isAtLeast, isMinor } from "../../model/severity.ts";
import { OTHER_PLACE } from "../../model/trace.ts";
import { sha256 } from "../../util/sha256.ts";
import { type CheckContext, type Observation, placeOf, type Rule } from "../check.ts";
import { atMost, confidenceRank, severityRank } from "../levels.ts";
import { listed } from "../wording.ts";
import { confirmationOf, withTrials } from "./confirmed.ts";

const MAX_OTHER_PLACES = 24;
const MAX_PLACES_APART = 3;

type Ranked = Pick<Observation, "severity" | "confidence" | "advertised">;

/** What counts comes before what may not be true; then the gravest; then flaws before capabilities. */
function byUrgency(a: Ranked, b: Ranked): number {
  const counts = (item: Ranked) => Number(item.confidence !== "low" && isAtLeast(item.severity, "medium"));
  return (
    counts(b) - counts(a) ||
    severityRank(b.severity) - severityRank(a.severity) ||
    Number("scanner" in a) - Number("scanner" in b) ||
    Number(a.advertised ?? false) - Number(b.advertised ?? false) ||
    confidenceRank(b.confidence) - confidenceRank(a.confidence)
  );
}

/** A doubtful sighting adds nothing where a sure one of the same argument weighs as much. */
function withoutEchoes(observations: Observation[]): Observation[] {
  const argumentOf = ({ handlers, parameter }: Observation) => `${handlers[0]?.name} ${parameter}`;
  const sure = new Map<string, number>();
  for (const seen of observations) {
    if (seen.confidence === "low" || seen.parameter === undefined) continue;
    sure.set(argumentOf(seen), Math.max(sure.get(argumentOf(seen)) ?? -1, severityRank(seen.severity)));
  }
  return observations.filter(
    (seen) => seen.confidence !== "low" || (sure.get(argumentOf(seen)) ?? -1) < severityRank(seen.severity),
  );
}

function widespreadHabits(observations: Observation[]): Set<string | undefined> {
  const places = new Map<string, Set<string>>();
  for (const { habit, location } of observations) {
    if (habit) places.set(habit, (places.get(habit) ?? new Set<string>()).add(placeOf(location)));
  }
  return new Set([...places].flatMap(([habit, { size }]) => (size > MAX_PLACES_APART ? [habit] : [])));
}

/** Many doubts about arguments mostly come from one validator that could not be followed, and are one thing to look into. */
function withDoubtsJoined(groups: Observation[][]): Observation[][] {
  const doubts = groups.filter((group) =>
    group.every(
      ({ confidence, severity, advertised, parameter, unfollowed }) =>
        !unfollowed && confidence === "low" && severity === "high" && !advertised && parameter !== undefined,
    ),
  );
  return doubts.length > MAX_PLACES_APART
    ? [...groups.filter((group) => !doubts.includes(group)), doubts.flat()]
    : groups;
}

const isConfirmed = ({ confirmation }: Observation) => Number(confirmation?.status === "confirmed");

function groupByCause(observations: Observation[]): Observation[][] {
  const widespread = widespreadHabits(observations);
  const parents = new Map<string, string>();
  const rootOf = (key: string): string => {
    let root = key;
    while (parents.has(root)) root = parents.get(root) as string;
    return root;
  };
  // Where a power is granted anyway, the other tools that offer it belong with it.
  const isGranted = observations.some(({ advertised, confidence }) => advertised && confidence !== "low");
  const keyed = observations.map((seen) => {
    // A doubtful sighting must not borrow the certainty of a sure one, nor a small one the weight of a grave one.
    const grade = `${seen.confidence === "low"} ${!!seen.unfollowed} ${isMinor(seen)}`;
    const causes = widespread.has(seen.habit) ? [seen.habit] : [seen.cause, ...(seen.links ?? [])];
    const [key = "", ...others] = seen.advertised
      ? [`advertised ${!!seen.unfollowed && (!isGranted || seen.severity === "high")}`]
      : causes.map((cause) => `${grade} ${cause}`);
    for (const other of others) if (rootOf(other) !== rootOf(key)) parents.set(rootOf(other), rootOf(key));
    return { key, seen };
  });
  const groups = new Map<string, Observation[]>();
  for (const { key, seen } of keyed) {
    const group = groups.get(rootOf(key)) ?? [];
    group.push(seen.confidence === "high" ? seen : { ...seen, severity: atMost(seen.severity, "high") });
    groups.set(rootOf(key), group);
  }
  return withDoubtsJoined([...groups.values()]).map((group) =>
    group.sort(
      (a, b) => byUrgency(a, b) || isConfirmed(b) - isConfirmed(a) || Number(!!a.storedBy) - Number(!!b.storedBy),
    ),
  );
}

/** The lead's message, and a word on any listed tool that it does not explain: one that only hands a value on. */
function messageOf(lead: Observation, group: Observation[]): string {
  const users = new Set(group.map(({ handlers }) => handlers[0]?.name));
  const stores = new Set(
    group.flatMap(({ storedBy }) => (storedBy && storedBy !== lead.storedBy && !users.has(storedBy) ? storedBy : [])),
  );
  if (!stores.size) return lead.message;
  return `${lead.message} ${listed([...stores])} only ${stores.size > 1 ? "store" : "stores"} a value that is used this way.`;
}

function traceOf(lead: Observation, group: Observation[]): TraceStep[] {
  const shown = new Set(lead.trace.map(placeOf));
  const others: TraceStep[] = [];
  for (const { location, handlers, trace } of group) {
    const place = placeOf(location);
    if (shown.has(place) || place === placeOf(lead.location) || others.length >= MAX_OTHER_PLACES) continue;
    shown.add(place);
    const step = trace.find((candidate) => placeOf(candidate) === place);
    others.push({ ...location, ...step, note: handlers[0] ? `${OTHER_PLACE}, in ${handlers[0].name}` : OTHER_PLACE });
  }
  return [...lead.trace, ...others];
}

/** The observations of each finding, the lead first. */
export const groupsOf = (check: Rule, server: ServerMap, context: CheckContext): Observation[][] =>
  groupByCause(withoutEchoes(withTrials(check.id, [...check.run(server, context)], server, context.trials)));

export interface Found {
  findings: Finding[];
  /** What would be found if the checks that were not followed should fail. */
  unfollowed: Finding[];
}

/** Runs the checks, and gives one finding for each cause, in fix order. */
export function findingsOf(checks: Rule[], server: ServerMap, context: CheckContext, subjectName: string): Found {
  const unfollowed = new Set<Finding>();
  const repeats = new Map<string, number>();
  function fingerprint(identity: string): string {
    const repeat = repeats.get(identity) ?? 0;
    repeats.set(identity, repeat + 1);
    return sha256(`${subjectName}\n${identity}\n${repeat}`).slice(0, 16);
  }

  const findings = checks.flatMap((check) =>
    groupsOf(check, server, context).map((group): Finding => {
      const lead = group[0] as Observation;
      const advertised = lead.advertised ?? false;
      const confirmation = confirmationOf(group);
      const finding = {
        rule: check.id,
        title: (advertised && check.advertisedTitle) || check.title,
        severity: lead.severity,
        confidence: lead.confidence,
        advertised,
        needsNetwork: check.needsNetwork ?? false,
        tools: [...new Set(group.flatMap((seen) => seen.handlers.map((handler) => handler.name)))],
        parameters: [...new Set(group.flatMap((seen) => seen.parameter || []))],
        location: lead.location,
        trace: traceOf(lead, group),
        message: messageOf(lead, group),
        impact: lead.impact ?? check.guide.impact,
        fix: lead.fix,
        cwe: check.cwe,
        owasp: check.guide.owasp,
        ...(lead.cve && { cve: lead.cve }),
        fingerprint: fingerprint(
          `${lead.unfollowed ? "unfollowed " : ""}${check.id} ${advertised ? "advertised" : group.map((seen) => seen.identity).sort()[0]}`,
        ),
        confirmed: confirmation?.status === "confirmed",
        ...(confirmation && { confirmation }),
      };
      if (lead.unfollowed) unfollowed.add(finding);
      return finding;
    }),
  );
  return { findings: inFixOrder(findings.filter((finding) => !unfollowed.has(finding))), unfollowed: [...unfollowed] };
}

export function inFixOrder(findings: Finding[]): Finding[] {
  return [...findings].sort((a, b) => byUrgency(a, b) || Number(a.needsNetwork) - Number(b.needsNetwork));
}
