import type { Fact, Step } from "../../model/evidence.ts";
import { keyOf, once, perObject } from "../memo.ts";
import {
  ABSENT,
  EFFECTIVE,
  flawed,
  hasStep,
  isCallers,
  isConstant,
  isHarmless,
  type Judge,
  type Judgement,
  ownSteps,
  pins,
  unlessUnrecognised,
} from "./judgement.ts";
import { canHold, coversWholeValue, matches, type Probe } from "./pattern-language.ts";
import { simulate } from "./simulate.ts";

export interface Danger {
  probes: Probe[];
  /** Whether what has become of a probe would do harm where it arrives. */
  isLive(pieces: string[]): boolean;
}

const plain = ({ text, leading }: Probe) => (leading ? text : `x${text}`);

/** Whether a value that holds the probe could not have given this outcome. Null where that cannot be told. */
function refuses(fact: Fact, probe: Probe, used: Step[]): boolean | null {
  const { test, holds, steps } = fact;
  const own = ownSteps(fact, used);
  if (probe.leading && hasStep(own, "url-parse")) return !/^[a-z]+:/.test(probe.text);
  if (hasStep(own, "inert", "url-part", "dns", "unknown-call", "part", "path-extension", "path-parent")) return false;
  if (hasStep(own, "first") && !probe.leading) return false;
  if (hasStep(own, "path-name") && (holds || plain(probe).includes("/"))) return false;

  const { pieces } = simulate(steps, plain(probe));
  const firstCharacter = own.some(({ kind }) => kind === "first") && !hasStep(steps, "split");
  const moved = hasStep(steps, "path-join", "path-append", "path-resolve", "path-real", "path-relative");
  switch (test.kind) {
    case "matches": {
      if (!holds) {
        const results = pieces.map((piece) => matches(test.pattern, test.flags, piece));
        return results.includes(true) || (results.includes(null) ? null : false);
      }
      if (firstCharacter) return matches(test.pattern, test.flags, probe.text.charAt(0)) === false;
      const texts = moved ? [probe.text] : simulate(steps, probe.text).pieces.filter(Boolean);
      const results = texts.map((text) =>
        canHold(test.pattern, test.flags, { text, leading: probe.leading && !moved }),
      );
      return results.includes(false) || (results.includes(null) ? null : false);
    }
    case "is-absolute":
      return !!probe.leading && pieces.some((piece) => piece.startsWith("/") !== holds);
    case "exists":
      // No file that happens to exist is named like an option.
      return holds && probe.text.startsWith("-");
    case "equals":
    case "starts-with":
    case "contains": {
      const { text } = test.operand;
      // `clean(value) == value` refuses whatever the cleaning would change.
      if (holds && test.kind === "equals" && isCallers(test.operand) && hasStep(own, "replace", "url-encode"))
        return pieces.join() !== simulate(steps.slice(0, -own.length), plain(probe)).pieces.join();
      if (holds) {
        const fixesStart = test.kind !== "contains" && probe.leading && !moved && /^[ -~]/.test(text);
        return (
          !!fixesStart &&
          !pieces.some(
            (piece) => piece.startsWith(text) || (text.length > 1 && piece[0] === text[0] && piece[0] !== "."),
          )
        );
      }
      if (!text || !isConstant(test.operand)) return false;
      if (test.kind === "contains") return pieces.some((piece) => piece.includes(text));
      return pieces.some((piece) =>
        test.kind === "equals" && !firstCharacter ? piece === text : piece.startsWith(text),
      );
    }
    default:
      return false;
  }
}

/** One validator guards many flows, so its answers are kept for as long as the probes live. */
const knownAnswers = new WeakMap<Probe, Map<string, boolean | null>>();
const MAX_KNOWN_ANSWERS = 2_000;

function refuser(fact: Fact, used: Step[]): (probe: Probe) => boolean | null {
  const key = `${keyOf(fact.test)} ${fact.holds} ${keyOf(fact.steps)} ${ownSteps(fact, used).length}`;
  return (probe) => {
    let answers = knownAnswers.get(probe);
    if (!answers || answers.size > MAX_KNOWN_ANSWERS) {
      answers = new Map();
      knownAnswers.set(probe, answers);
    }
    let answer = answers.get(key);
    if (answer === undefined) {
      answer = refuses(fact, probe, used);
      answers.set(key, answer);
    }
    return answer;
  };
}

/** A test that means to restrict the value, and sees only some of it. */
function partialCheck(facts: Fact[], used: Step[]): Judgement | null {
  for (const fact of facts) {
    const { test, holds } = fact;
    const own = ownSteps(fact, used);
    if (pins(fact) && hasStep(own, "first")) return flawed("only its first word is checked", [fact]);
    if (test.kind !== "matches" || !holds || own.length || !/\[|\\[wd]/.test(test.pattern)) continue;
    if (!coversWholeValue(test.pattern, test.flags) && matches(test.pattern, test.flags, ";") === false) {
      const why = test.flags.includes("m") ? "need match only one line" : "is not anchored at both ends";
      return flawed(`the pattern that checks it ${why}`, [fact]);
    }
  }
  return null;
}

/** The caller can encode whatever the server decodes. */
function withEncoded(probes: Probe[], steps: Step[]): Probe[] {
  if (!hasStep(steps, "decode")) return probes;
  const encode = (text: string) =>
    text.replace(/[^x]/g, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, "0")}`);
  return [...probes, ...probes.map((probe) => ({ ...probe, text: encode(probe.text) }))];
}

export interface Trial {
  /** The probes that surely get through. */
  through: Probe[];
  judgement: Judgement;
}

/** Tries each probe against the tests of one way through the code, and against the steps applied to the value. */
export function trial(steps: Step[], { probes, isLive }: Danger): (facts: Fact[]) => Trial {
  const outcomes = once(() =>
    withEncoded(probes, steps).map((probe) => {
      const { pieces, unsure } = simulate(steps, plain(probe));
      return { probe, unsure, live: isLive(pieces) };
    }),
  );
  const escaped = once(
    () =>
      hasStep(steps, "replace", "json", "shell-quote") &&
      outcomes().some(({ probe, live }) => live !== isLive([plain(probe)])),
  );

  return perObject((facts: Fact[]): Trial => {
    if (isHarmless(facts, steps)) return { through: [], judgement: EFFECTIVE };
    const live = outcomes().filter((outcome) => outcome.live);
    const refusers = facts.map((fact) => refuser(fact, steps));
    const tried = live.map(({ probe, unsure }) => ({ probe, unsure, answers: refusers.map((ask) => ask(probe)) }));
    const passed = tried.filter(({ answers }) => !answers.includes(true));
    const through = passed
      .filter(({ unsure, answers }) => !unsure && !answers.includes(null))
      .map(({ probe }) => probe);
    const answering = (answer: boolean | null) =>
      facts.filter((_, index) => tried.some(({ answers }) => answers[index] === answer));
    const checks = answering(true);
    if (!passed.length) return { through, judgement: { ...EFFECTIVE, checks } };
    if (!through[0]) {
      const unread = answering(null);
      return {
        through,
        judgement: { kind: "unrecognised", how: unread.length ? "a pattern" : "a replacement", checks: unread },
      };
    }
    const sample = `\`${through[0].text.replaceAll("\n", "\\n")}\``;
    if (checks.length) return { through, judgement: flawed(`the check on it lets ${sample} through`, checks) };
    if (escaped()) return { through, judgement: flawed(`the escaping leaves ${sample} live`, []) };
    return { through, judgement: partialCheck(facts, steps) ?? ABSENT };
  });
}

export function probingJudge(steps: Step[], danger: Danger): Judge {
  const attempt = trial(steps, danger);
  return (facts) => unlessUnrecognised(attempt(facts).judgement, facts, steps);
}

export const anywhere = (...texts: string[]): Probe[] => texts.map((text) => ({ text }));
export const leading = (...texts: string[]): Probe[] => texts.map((text) => ({ text, leading: true }));
