// What probes add to a review. An effect that was seen makes a finding certain; one that was not seen changes nothing.
import type { Confirmation, ListenerOutcome, ListenerTest, ListenerTrial, Trials } from "../../model/confirmation.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { type Answer, type Observation, placeOf } from "../check.ts";
import { fixFor } from "../fixes.ts";
import { listed } from "../wording.ts";

const LISTENER_TESTS: Record<string, ListenerTest[]> = {
  "transport/no-authentication": ["no-token", "made-up-token"],
  "transport/dns-rebinding": ["foreign-host"],
  "transport/open-cors": ["foreign-origin"],
  "transport/guessable-session": ["session-ids"],
  "transport/all-interfaces": ["address"],
};

const ITEM_TESTS: Record<string, ListenerTest[]> = {
  A1: ["no-token", "made-up-token"],
  A3: ["foreign-host"],
  A4: ["foreign-origin"],
  A6: ["made-up-session", "repeated-request", "session-ids"],
};

const outcomesOf = ({ outcomes }: ListenerTrial, tests: ListenerTest[]) =>
  outcomes.filter(({ test, outcome }) => tests.includes(test) && outcome !== "not-tried");
const isAccepted = ({ outcome }: ListenerOutcome) => outcome === "accepted";

function ofListener(trial: ListenerTrial, tests: ListenerTest[]): Confirmation {
  const tried = outcomesOf(trial, tests);
  const shown = tried.find(isAccepted) ?? tried[0];
  if (!shown) {
    const why = trial.failure ?? trial.outcomes.find(({ test }) => tests.includes(test))?.detail;
    return { status: "not-tried", detail: why ?? "It was not tried.", probes: 0, exchanges: [] };
  }
  const { detail, exchanges } = shown;
  const started = trial.settings.length ? ` It was started with ${trial.settings.join(" ")}.` : "";
  const status = isAccepted(shown) ? "confirmed" : "not-confirmed";
  return { status, detail: detail + started, probes: tried.length, exchanges };
}

function trialFor(seen: Observation, trials: ListenerTrial[]): ListenerTrial | undefined {
  if (seen.listener === undefined) return trials.length === 1 ? trials[0] : undefined;
  const { location, transport, leadsToTools } = seen.listener;
  return trials.find(
    (trial) =>
      leadsToTools && trial.transport === transport && trial.location && placeOf(trial.location) === placeOf(location),
  );
}

/** A way in that the code did not show. */
function unforeseen(rule: string, server: ServerMap, trial: ListenerTrial, tests: ListenerTest[]): Observation[] {
  const confirmation = ofListener(trial, tests);
  const isRebinding = rule === "transport/dns-rebinding";
  const isOpen = outcomesOf(trial, isRebinding ? tests : ["no-token"]).some(isAccepted);
  if (!isOpen || (!isRebinding && rule !== "transport/no-authentication")) return [];
  const location = trial.location ?? { file: server.entry ?? "", line: 1, column: 1 };
  const isLocal = !outcomesOf(trial, ["address"]).some(isAccepted);
  return [
    {
      cause: `seen at ${placeOf(location)}`,
      identity: `seen ${trial.transport}`,
      severity: isRebinding === isLocal ? "high" : "medium",
      confidence: "high",
      handlers: [],
      location,
      trace: [],
      message: isRebinding
        ? "The running listener accepts a foreign Host and Origin, so a web page that the user opens can call every tool."
        : "The running listener asks for no credential, so whoever reaches it can call every tool.",
      fix: fixFor(server, isRebinding ? "hostHeader" : "authenticate"),
      confirmation,
    },
  ];
}

function settled(seen: Observation, confirmation: Confirmation | undefined): Observation {
  if (confirmation?.status !== "confirmed") return { ...seen, confirmation };
  return {
    ...seen,
    confirmation,
    confidence: "high",
    unfollowed: false,
    message: seen.arrival?.proven ?? seen.listener?.proven ?? seen.message,
  };
}

/** Before they are grouped, so that a doubt which proved true leaves the doubts that did not. */
export function withTrials(
  rule: string,
  observations: Observation[],
  server: ServerMap,
  trials?: Trials,
): Observation[] {
  if (!trials) return observations;
  const tests = LISTENER_TESTS[rule];
  if (!tests) {
    const keyOf = ({ location, message }: Pick<Observation, "location" | "message">) =>
      `${placeOf(location)} ${message}`;
    const tried = new Map(trials.flows.filter((trial) => trial.rule === rule).map((trial) => [keyOf(trial), trial]));
    return observations.map((seen) => settled(seen, tried.get(keyOf(seen))?.confirmation ?? seen.confirmation));
  }
  // That any token gets in does not show that none is asked for.
  const testsOf = ({ listener }: Observation) =>
    tests.filter((test) => test !== "made-up-token" || listener?.wantsToken);
  const own = observations.map((seen) => trialFor(seen, trials.listeners));
  return [
    ...observations.map((seen, index) => settled(seen, own[index] && ofListener(own[index], testsOf(seen)))),
    ...trials.listeners
      .filter((trial) => !own.includes(trial))
      .flatMap((trial) => unforeseen(rule, server, trial, tests)),
  ];
}

const STATUSES: Confirmation["status"][] = ["confirmed", "not-confirmed", "not-tried"];

/** The most telling one among the observations of a finding. */
export function confirmationOf(group: Observation[]): Confirmation | undefined {
  const [best] = STATUSES.flatMap((status) => group.filter(({ confirmation }) => confirmation?.status === status));
  if (!best?.confirmation) return undefined;
  const all = [...new Set(group.flatMap(({ confirmation }) => confirmation ?? []))];
  const tool = best.handlers[0]?.name;
  return { ...best.confirmation, ...(tool && { tool }), probes: all.reduce((sum, { probes }) => sum + probes, 0) };
}

/** Adds what the running listeners did to the answer that the code gave. */
export function afterListenerTrials(id: string, answer: Answer, trials?: Trials): Answer {
  const listeners = trials?.listeners ?? [];
  const each = listeners.map((trial) => outcomesOf(trial, ITEM_TESTS[id] ?? []));
  const tried = each.flat();
  if (!tried.length) return answer;
  const accepted = tried.filter(isAccepted);
  const madeUp = accepted.length || !/^A[13]$/.test(id) ? [] : listeners.flatMap(({ madeUp = [] }) => madeUp);
  const said = [
    ...new Set((accepted.length ? accepted : tried).map(({ detail }) => detail)),
    ...(madeUp.length ? [`But the sandbox had set ${listed(madeUp)}, without which it may let anyone in.`] : []),
  ].join(" ");
  const evidence = [...answer.evidence, ...listeners.flatMap(({ location }) => location ?? [])];
  const isOpen = answer.status === "not-checked";
  const detail = isOpen ? said : `${answer.detail} In the sandbox: ${said}`;
  if (accepted.length) return { status: "fail", detail: answer.status === "fail" ? detail : said, evidence };
  // One foreign name that is refused does not clear a check that the code shows to be flawed, nor answer all of A6.
  const clears = isOpen && id !== "A6" && !madeUp.length && each.every((outcomes) => outcomes.length > 0);
  return {
    status: clears ? "pass" : answer.status,
    detail: isOpen && !clears ? `${answer.detail} ${said}` : detail,
    evidence,
  };
}
