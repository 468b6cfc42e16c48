// Checks that let a request go anywhere but to the server's own network.
import type { Fact, Step } from "../../model/evidence.ts";
import type { Effect, Flow } from "../../model/server-map.ts";
import { EFFECTIVE, flawed, hasStep, type Judgement, operandOf, outcomeKey, pins } from "./judgement.ts";
import { matches } from "./pattern-language.ts";

/** Reserved names, which are only ever parsed. */
export const STRANGER = "xxx.xxx";
const INTERNAL = ["localhost", "127.0.0.1", "10.0.0.1", "192.168.0.1", "169.254.0.1"];
const NAMES_INTERNAL = /localhost|\b127\.|^10\.|192\.168|169\.254|^172\.|::1|0\.0\.0\.0|\.internal|\.local\b|metadata/;

export const partOf = (steps: Step[]) => steps.findLast((step) => step.kind === "url-part")?.part;

export function refusesInternalNames(fact: Fact): boolean {
  const { test, holds, steps } = fact;
  const operand = operandOf(fact)?.text ?? "";
  // The numbers of an address, or the name of its range.
  if (hasStep(steps, "inert"))
    return partOf(steps) === "host" && (holds ? /^unicast$/ : /^(10|127|169|192|private|loopback)$/).test(operand);
  if (holds) return false;
  if (test.kind === "unrecognised") return partOf(steps) === "host" && test.name.endsWith("BlockList.check");
  if (test.kind === "member") return partOf(steps) === "host";
  if (test.kind !== "matches") return NAMES_INTERNAL.test(operand);
  const caught = (host: string) =>
    matches(test.pattern, test.flags, partOf(steps) === "host" ? host : `http://${host}/`);
  return INTERNAL.some(caught) && !caught(STRANGER) && !caught("203.0.113.1");
}

/** A test that would refuse an internal address, had it been given the host. */
const testsUrlAsAddress = ({ test, holds, steps }: Fact) =>
  !holds &&
  test.kind === "matches" &&
  !partOf(steps) &&
  !hasStep(steps, "dns", "part", "split", "replace") &&
  INTERNAL.some((host) => matches(test.pattern, test.flags, host)) &&
  !matches(test.pattern, test.flags, STRANGER);

const onAddress = (fact: Fact) => hasStep(fact.steps, "dns") && fact.test.kind !== "empty";

/** The host was found to be no address, or to have none, so the tests of an address are passed over. */
const skipsTests = ({ test, holds, steps }: Fact) =>
  partOf(steps) === "host" && (test.kind === "empty" ? holds : test.kind === "matches" && !holds);

/** Null where nothing on the way is aimed at internal hosts. */
export function internalHostJudge({ traits }: Effect, flow: Flow): (facts: Fact[]) => Judgement | null {
  if (traits.includes("public-only")) return () => EFFECTIVE;
  const known = [...flow.cases, ...(flow.withSettings?.cases ?? [])].flat();
  // A way with no look-up, beside one that has it, is the way of a literal address.
  const resolves = [...known, ...(flow.dropped ?? [])].some(onAddress);
  const stopsRedirects = traits.includes("no-redirects") || traits.includes("checks-redirects");
  // A name that is let through when it matches is on a list of allowed hosts.
  const allowed = new Set(
    known.filter((fact) => pins(fact) && !hasStep(fact.steps, "inert", "part")).map((fact) => outcomeKey(fact, false)),
  );
  const refuses = (fact: Fact) => onAddress(fact) || (refusesInternalNames(fact) && !allowed.has(outcomeKey(fact)));
  const anyRefusals = flow.cases.flat().filter(refuses);
  return (facts) => {
    const refusals = facts.some(refuses) || !facts.some(skipsTests) ? facts.filter(refuses) : anyRefusals;
    if (refusals.length === 0) {
      const misplaced = facts.filter(testsUrlAsAddress);
      return misplaced.length
        ? flawed("the test for internal addresses is given the whole URL, and never matches", misplaced)
        : null;
    }
    if (!resolves) {
      const passes = `a name that resolves to one${stopsRedirects ? "" : ", or a redirect,"} gets through`;
      return flawed(`internal hosts are refused by name only, so ${passes}`, refusals);
    }
    return stopsRedirects
      ? EFFECTIVE
      : flawed("its address is checked once, but a redirect leads anywhere", refusals, {
          limit: "medium",
          confidence: "medium",
        });
  };
}
