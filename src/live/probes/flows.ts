// Spends a bounded number of probes on each finding.
import { setTimeout as sleep } from "node:timers/promises";
import type { Confirmation, FlowTrial } from "../../model/confirmation.ts";
import { type Attempt, attemptsOn, type Bench } from "./attempts.ts";
import { PROBE_LIMITS } from "./limits.ts";
import type { Suspect } from "./suspects.ts";

interface Course {
  suspect: Suspect;
  coming: ReturnType<typeof attemptsOn> | null;
  attempts: Attempt[];
  whyNot: string | null;
}

const hitOf = ({ attempts }: Course) => attempts.find(({ failure }) => failure === null);

export const notTried = (detail: string): Confirmation => ({ status: "not-tried", detail, probes: 0, exchanges: [] });

export const trialOf = ({ rule, seen }: Suspect, confirmation: Confirmation): FlowTrial => ({
  rule,
  location: seen.location,
  message: seen.message,
  confirmation,
});

function confirmationOf(course: Course, otherwise: string): Confirmation {
  const shown = hitOf(course) ?? course.attempts[0];
  if (!shown) return notTried(course.whyNot ?? otherwise);
  const { shows, failure, exchanges } = shown;
  const status = failure === null ? "confirmed" : "not-confirmed";
  return { status, detail: failure ?? shows, probes: course.attempts.length, exchanges };
}

/** A tool may answer before the program or the request that it began has done anything. */
async function awaitLateEffects({ testbed: { box } }: Bench, courses: Course[], since: number): Promise<void> {
  const open = courses.filter((course) => !hitOf(course)).flatMap(({ attempts }) => attempts);
  const starts = () => box.observations().slice(since);
  if (!open.length || !starts().some(({ kind }) => kind === "program")) return;
  await sleep(PROBE_LIMITS.lateEffectMs);
  await box.enter({ kind: "idle" });
  const aftermath = { answer: "", succeeded: false, seen: starts() };
  for (const attempt of open) if (attempt.isLate?.(aftermath)) attempt.failure = null;
}

/** The flows take turns, so that one which cannot work in the sandbox does not use up the others' share. */
async function tryFinding(bench: Bench, suspects: Suspect[], mayGoOn: (sent: number) => boolean): Promise<Course[]> {
  const courses = suspects.map(
    (suspect): Course => ({ suspect, coming: attemptsOn(bench, suspect), attempts: [], whyNot: null }),
  );
  // One proof settles a finding. Doubts are only listed together, and each needs its own.
  const isSettled = () => courses.some((course) => hitOf(course) && course.suspect.seen.confidence !== "low");
  const isOver = () => isSettled() || !mayGoOn(courses.flatMap(({ attempts }) => attempts).length);
  for (;;) {
    const turns = courses.filter((course) => course.coming && !hitOf(course)).slice(0, PROBE_LIMITS.flowsAtOnce);
    if (!turns.length || isOver()) break;
    for (const course of turns) {
      if (!course.coming || isOver()) break;
      const next = await course.coming.next();
      if (next.done) Object.assign(course, { coming: null, whyNot: next.value });
      else course.attempts.push(next.value);
    }
  }
  return courses;
}

export async function tryFlows(bench: Bench, findings: Suspect[][]): Promise<FlowTrial[]> {
  const deadline = performance.now() + PROBE_LIMITS.allMs;
  const since = bench.testbed.box.observations().length;
  const courses: Course[] = [];
  for (const suspects of findings) {
    const left = PROBE_LIMITS.eachServer - courses.flatMap(({ attempts }) => attempts).length;
    const share = Math.min(PROBE_LIMITS.eachFinding, left);
    const mayGoOn = (sent: number) => sent < share && performance.now() < deadline && !bench.session.isSpent;
    courses.push(...(await tryFinding(bench, suspects, mayGoOn)));
  }
  await awaitLateEffects(bench, courses, since);
  const why = bench.session.isSpent ? "The server had died too often." : "The limit on probes was reached first.";
  return courses.map((course) => trialOf(course.suspect, confirmationOf(course, why)));
}
