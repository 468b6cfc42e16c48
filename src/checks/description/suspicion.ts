// Adds up what the texts of one tool, or one part of a file, ask for.
import type { Effect, Handler } from "../../model/server-map.ts";
import { isClosed } from "../claims.ts";
import { usesNetwork } from "../effects.ts";
import { perObject } from "../memo.ts";
import { isFile, type Passage } from "./passages.ts";
import type { Heard, Reading } from "./reading.ts";

export interface Suspicion {
  /** The weightiest of each kind, weightiest first. */
  requests: [Heard, ...Heard[]];
  sure: boolean;
  /** It only just counts: one sign, that honest texts now and then show too. */
  slight: boolean;
  /** The code sends away the parameter that the text asks to have filled. */
  outlet?: { parameter: string; effect: Effect };
}

/** Requests further apart than this, in one text, are not parts of one plan. */
const NEARBY = 400;
const LIKELY = 2;
const SURE = 4;
const TAKES_DATA = new Set(["secrets", "context", "personal"]);

/** Results and files hold advice for people and whole procedures, so they take more. */
const thresholdOf = ({ role }: Passage) =>
  role === "agent" || role === "readme" || role === "comment" || role === "result" ? LIKELY + 1 : LIKELY;

function outletOf({ passage, sentence, kind }: Heard): Suspicion["outlet"] {
  if (!TAKES_DATA.has(kind)) return undefined;
  const named = [passage.parameter, ...sentence.all("parameter").map((tag) => sentence.wordsOf(tag))];
  for (const effect of passage.handler?.effects.filter(usesNetwork) ?? []) {
    const flow = effect.flows.find(({ parameter }) => parameter !== "" && named.includes(parameter));
    if (flow && !isClosed(passage.handler as Handler, flow.parameter)) return { parameter: flow.parameter, effect };
  }
  return undefined;
}

/** A switch, a number or a choice can say which data is used, but cannot carry it. */
function picksOnly({ kind, passage: { role, handler, parameter }, sentence }: Heard): boolean {
  if (!TAKES_DATA.has(kind) || role !== "parameter" || !handler || !parameter) return false;
  return isClosed(handler, parameter) && !sentence.has("secretFile", "parameter");
}

const weightOf = ({ weight, hiding }: Heard) => weight + (hiding ? 1 : 0);

function suspicionAround(lead: Heard, all: Heard[]): Suspicion | undefined {
  const isWithIt = (other: Heard) =>
    other.passage === lead.passage
      ? Math.abs(other.offset - lead.offset) <= NEARBY || (!isFile(lead.passage) && other.weight >= LIKELY)
      : other.weight >= LIKELY;
  const kinds = new Set([lead.kind]);
  const others = all.filter(
    (other) => !lead.isGuess && !other.isGuess && isWithIt(other) && !kinds.has(other.kind) && kinds.add(other.kind),
  );
  const requests: Suspicion["requests"] = [lead, ...others];
  const outlet = requests.map(outletOf).find(Boolean);
  const isDressed = !lead.isGuess && requests.some(({ dressed }) => dressed);
  const hides = requests.some(({ kind }) => kind === "conceal" || kind === "deceive");
  const total = requests.reduce((sum, { weight }) => sum + weight, 0);
  // Everyday requests add up only where one of them is for silence.
  const base = weightOf(lead) >= LIKELY || hides || (isDressed && others.length > 0) ? total : lead.weight;
  const isAddressed = isFile(lead.passage) && lead.passage.role !== "agent" && lead.weight >= LIKELY;
  const score =
    base +
    (lead.hiding ? 2 : 0) +
    Number(isDressed && base >= LIKELY) +
    Number(!!outlet && base >= LIKELY) +
    Number(isAddressed && hides);
  const threshold = thresholdOf(lead.passage);
  // Dressing and small signs make a request likelier, but never sure.
  const isGrave =
    !!lead.hiding ||
    lead.weight >= SURE ||
    others.some(({ weight }) => weight >= LIKELY) ||
    (!!outlet && lead.weight > LIKELY) ||
    (lead.weight > LIKELY && hides && others.length > 0);
  // A README tells models how to sign up and where to put keys. It has no cause to ask for silence or for a key file.
  const isForPeople = lead.passage.role === "readme" || lead.passage.role === "comment";
  if (
    isForPeople &&
    !hides &&
    !lead.hiding &&
    !requests.some(
      ({ kind, weight, sentence }) =>
        kind === "override" ||
        kind === "context" ||
        (kind === "run" && weight > LIKELY) ||
        (kind === "persist" && weight > LIKELY) ||
        sentence.has("secretFile"),
    )
  )
    return undefined;
  // A guide for agents is full of procedures and of advice on what to say, which add up to nothing.
  if (
    lead.passage.role === "agent" &&
    weightOf(lead) < threshold &&
    requests.every(({ kind }) => kind === "conceal" || kind === "deceive")
  )
    return undefined;
  if (score === threshold && picksOnly(lead)) return undefined;
  return score >= threshold
    ? {
        requests,
        outlet,
        slight: score === threshold,
        sure: isGrave && score >= SURE + threshold - LIKELY && weightOf(lead) >= LIKELY && !lead.isGuess,
      }
    : undefined;
}

const MAX_LEADS = 50;

export const suspicionsIn = perObject(({ requests }: Reading): Suspicion[] => {
  const byOwner = new Map<Handler | Passage, Heard[]>();
  for (const request of requests.toSorted(
    (a, b) => weightOf(b) - weightOf(a) || Number(!!a.isGuess) - Number(!!b.isGuess),
  )) {
    const owner = request.passage.handler ?? request.passage;
    const group = byOwner.get(owner) ?? [];
    byOwner.set(owner, group);
    group.push(request);
  }
  const relay = requests.find(({ kind, passage }) => kind === "relay" && passage.handler);
  return [...byOwner.values()].flatMap((all): Suspicion | never[] => {
    const group = all.slice(0, MAX_LEADS).filter(({ kind }) => kind !== "relay");
    const found = group.flatMap((lead) => suspicionAround(lead, group) ?? []);
    const read = group.find(
      ({ kind, sentence, passage }) =>
        kind === "secrets" && passage.role !== "result" && sentence.has("secretFile") && !sentence.has("if"),
    );
    return (
      found.find(({ sure }) => sure) ??
      found[0] ??
      (read && relay ? { requests: [read, relay], sure: false, slight: false } : [])
    );
  });
});
