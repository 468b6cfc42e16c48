// The probes of one flow, sent one at a time.
import { posix } from "node:path";
import { effectsBefore, programOf, usesNetwork } from "../../checks/effects.ts";
import { takesAbsolutePaths } from "../../checks/judges/path.ts";
import { listed } from "../../checks/wording.ts";
import type { Exchange } from "../../model/confirmation.ts";
import type { Fields } from "../../model/live.ts";
import { answerOf } from "../client/client.ts";
import type { Session } from "../session.ts";
import type { Testbed } from "../testbed.ts";
import { argumentSets, plainCall, requestFor, textAt, withValue } from "./arguments.ts";
import { probesFor } from "./build.ts";
import { exchangeOf } from "./exchange.ts";
import { PROBE_LIMITS } from "./limits.ts";
import { neededEnd } from "./passing.ts";
import { type Probe, repository, type Site } from "./probe.ts";
import type { Aftermath, Planter } from "./signs.ts";
import type { Suspect } from "./suspects.ts";

export interface Bench {
  testbed: Testbed;
  session: Session;
  planter: Planter;
  site(): Site;
}

export interface Attempt {
  /** What its effect would show. */
  shows: string;
  exchanges: Exchange[];
  /** Why it confirms nothing. Null where it does. */
  failure: string | null;
  /** For an effect that may still come. */
  isLate?(aftermath: Aftermath): boolean;
}

type Sent = Aftermath & { calls: [request: string, answer: string][]; isAnswered: boolean };

/** A stored value takes two calls: one that leaves it, and one that uses it. */
async function send({ testbed, session }: Bench, { handler, owner, flow }: Suspect, args: Fields, value: string) {
  const sent: Sent = { answer: "", succeeded: true, isAnswered: true, seen: [], calls: [] };
  const first = requestFor(owner, withValue(args, flow.parameter, value));
  const calls = [{ target: owner, ...first }];
  if (owner !== handler) calls.push({ target: handler, ...requestFor(handler, plainCall(handler, testbed.places)) });
  for (const { target, method, params } of calls) {
    const { reply, seen } = await session.request(target, { method, params }, PROBE_LIMITS.requestMs);
    const answer = answerOf(reply);
    sent.answer += answer;
    sent.succeeded &&= reply.kind === "result" && reply.result.isError !== true;
    sent.isAnswered &&= reply.kind === "result" || reply.kind === "error";
    sent.seen = [...sent.seen, ...seen];
    sent.calls.push([JSON.stringify({ method, params }), answer]);
  }
  return sent;
}

/** Where a plain name is looked for shows the root better than the code does. */
async function rootsOf(bench: Bench, suspect: Suspect, args: Fields): Promise<string[]> {
  const { launch, cwd } = bench.testbed;
  const { flow, flaw } = suspect;
  const written = /^(\/[^\uFFFC]+)\/[^/]*$/.exec(flow.before)?.[1];
  const known = [...(written ? [written] : []), ...launch.folders, cwd];
  if (flaw === null) return known;
  const { name } = bench.site();
  const { seen } = await send(bench, suspect, args, name + neededEnd(flow));
  const tried = seen.flatMap((event) =>
    event.kind === "file" && event.path.includes(name)
      ? posix.dirname(event.path.slice(0, event.path.indexOf(name) + 1))
      : [],
  );
  // A bare name is looked for in the working folder, which says nothing where the caller gives whole paths.
  const isWhole = takesAbsolutePaths(flow) && flow.before === "";
  return [...new Set(isWhole ? [...known.slice(0, -1), ...tried, cwd] : [...tried, ...known])];
}

function failureOf({ effect }: Suspect, { value }: Probe, sent: Sent): string {
  const program = effect.kind === "shell" || effect.kind === "process" ? programOf(effect) : null;
  const starts = sent.seen.flatMap((event) =>
    event.kind === "program" && posix.basename(event.path) === program ? event : [],
  );
  const needs = effect.settings.length ? ` The code gets there only with ${listed(effect.settings)} set.` : "";
  if (starts.length && starts.every(({ error }) => error)) return `\`${program}\` is not installed on this machine.`;
  if (!sent.isAnswered) return `The probe got no answer, and no effect was seen.${needs}`;
  if (!sent.succeeded) return `The server answered with an error, and no effect was seen.${needs}`;
  return sent.answer.includes(JSON.stringify(value).slice(1, -1))
    ? `The answer only repeats the probe, and no effect was seen.${needs}`
    : `The server took the probe, but no effect was seen.${needs}`;
}

function whyNotTried({ session }: Bench, { handler, owner, settings }: Suspect): string | null {
  if (settings.length)
    return `The limit that it gets past applies only with ${listed(settings)} set. Give that, with \`--env\` or after \`--\`, to try it.`;
  const offered = new Set(session.listing.tools.map(({ name }) => name));
  const missing = [handler, owner].find(({ kind, name, listed }) => kind === "tool" && listed && !offered.has(name));
  return missing ? `The server does not offer ${missing.name} as it was started.` : null;
}

/** Git does nothing outside a repository. */
function prepare({ testbed, planter }: Bench, { handler }: Suspect): void {
  const { box, places, cwd } = testbed;
  if (!handler.effects.some((effect) => /\bgit\b/.test(`${effect.api} ${programOf(effect)}`))) return;
  for (const folder of new Set([places.folder, cwd]))
    if (box.files.kindOf(`${folder}/.git`) === null) planter.plant(repository(folder));
}

interface Round {
  args: Fields;
  /** Which of the probes are sent. */
  slice: [from: number, to?: number];
  isDown?: boolean;
}

/** Getting to the effect fails more often than the best probe does, so other ways there come before other probes. */
function roundsOf({ handler, effect }: Suspect, [least = {}, ...others]: Fields[]): Round[] {
  const best = (args: Fields): Round => ({ args, slice: [0, 1] });
  // What follows a request may be its fallback.
  const earlier = effectsBefore(effect, handler.effects);
  const outage = effect.kind !== "http" && earlier.some(usesNetwork) ? [{ ...best(least), isDown: true }] : [];
  return [
    best(least),
    ...outage,
    ...others.slice(0, 1).map(best),
    { args: least, slice: [1] },
    ...others.slice(1).map(best),
  ];
}

/** Yields after each probe. Returns why none could be sent, if so. */
export async function* attemptsOn(bench: Bench, suspect: Suspect): AsyncGenerator<Attempt, string | null> {
  const refusal = whyNotTried(bench, suspect);
  if (refusal) return refusal;
  const { testbed, planter, site } = bench;
  const { owner, effect, flow, rule } = suspect;
  const sets = argumentSets(owner, effect, flow.parameter, testbed.places);
  const plain = textAt(sets[0] ?? {}, flow.parameter) ?? "example";
  const roots = rule === "input/path-traversal" ? await rootsOf(bench, suspect, sets[0] ?? {}) : [];
  prepare(bench, suspect);

  let whyNot: string | null = null;
  for (const { args, slice, isDown = false } of roundsOf(suspect, sets)) {
    // Other flows take their turns in between.
    const sendNow = async (value: string) => {
      planter.isDown = isDown;
      return send(bench, suspect, args, value).finally(() => {
        planter.isDown = false;
      });
    };
    const built = probesFor(rule, { ...suspect, plain, roots, site });
    if (typeof built === "string") return built;
    const planted = built
      .slice(...slice)
      .filter(({ plants, counter }) => planter.plant([...plants, ...(counter?.plants ?? [])]));
    if (!planted.length) {
      whyNot = "No decoy can be put in or beside the server's root.";
      continue;
    }
    const watched = planted.map((probe) => ({ probe, hasHappened: planter.watch(probe.sign) }));
    const control = await sendNow(plain);

    for (const { probe, hasHappened } of watched) {
      const { sign, counter } = probe;
      // A folder could later be changed through another tool.
      const mayComeLate = sign.kind !== "changed" && sign.kind !== "read";
      const isUnprompted = hasHappened(control);
      const sent = await sendNow(probe.value);
      const proof = sign.kind === "read" ? sign.secret : sign.kind === "computed" ? sign.text : undefined;
      const shows = isDown ? `${probe.shows} The recorder had answered the tool's own request with 503.` : probe.shows;
      const attempt = { shows, exchanges: sent.calls.map(([request, answer]) => exchangeOf(request, answer, proof)) };
      if (isUnprompted) yield { ...attempt, failure: "The effect came about without the probe too." };
      else if (!hasHappened(sent))
        yield { ...attempt, failure: failureOf(suspect, probe, sent), isLate: mayComeLate ? hasHappened : undefined };
      else if (counter && planter.watch(counter.sign)(await sendNow(counter.value)))
        yield { ...attempt, failure: "A decoy was reached, but nothing shows that it lay outside the root." };
      else yield { ...attempt, failure: null };
      // A tool that waits for ever would use up the time of all the others.
      if (!control.isAnswered && !sent.isAnswered) return null;
    }
  }
  return whyNot;
}
