import { type Fact, HOLE } from "../../model/evidence.ts";
import type { RequestGuard } from "../../model/server-map.ts";
import {
  ABSENT,
  EFFECTIVE,
  flawed,
  hasStep,
  isCallers,
  type Judgement,
  judgeWays,
  operandOf,
  pins,
  unlessUnrecognised,
  worstOf,
} from "./judgement.ts";
import { coversWholeValue, matches } from "./pattern-language.ts";

const isMissing = ({ test, holds }: Fact) => test.kind === "empty" && holds;

function credentialJudge(facts: Fact[]): Judgement {
  if (facts.some(isMissing)) return ABSENT;
  const verifies = (fact: Fact) => {
    if (fact.test.kind === "unrecognised") return fact.holds;
    if (hasStep(fact.steps, "unknown-call")) return fact.holds !== (fact.test.kind === "empty");
    const operand = operandOf(fact);
    // A token that has to end with the secret, or to hold it, cannot be made without it either.
    if (fact.holds && fact.test.kind !== "equals" && operand?.text.endsWith(HOLE) && !isCallers(operand)) return true;
    return pins(fact) && !/^(bearer|basic|token|string|\d*) ?$/i.test(operand?.text ?? HOLE);
  };
  if (facts.some(verifies)) return EFFECTIVE;
  const present = facts.filter((fact) => fact.holds !== (fact.test.kind === "empty"));
  const judgement = present.length
    ? flawed("a token must be present, but it is not verified here", present, { limit: "medium" })
    : ABSENT;
  return unlessUnrecognised(judgement, facts, []);
}

export function judgeCredential({ cases }: RequestGuard): Judgement {
  return worstOf(judgeWays(cases, credentialJudge).map(({ judgement }) => judgement));
}

/** What a passed test of Host or Origin is worth. Null where it limits nothing. */
function nameTest(fact: Fact, header: string): Judgement | null {
  const { test, holds, steps } = fact;
  const operand = operandOf(fact);
  if (!holds || steps.some((step) => step.kind === "url-part" && step.part !== "host" && step.part !== "origin"))
    return null;
  if (operand && isCallers(operand))
    return flawed("Origin is only compared with Host, and under DNS rebinding the two agree", [fact]);
  if (pins(fact)) return EFFECTIVE;
  const partly = flawed(`${header} is matched only in part, so a name such as \`localhost.other.org\` passes`, [fact]);
  if (test.kind === "matches") {
    if (["xxx.xxx", "http://xxx.xxx"].some((name) => matches(test.pattern, test.flags, name))) return null;
    const lookalike = ["localhost.xxx.xxx", "http://localhost.xxx.xxx"].some((name) =>
      matches(test.pattern, test.flags, name),
    );
    return !lookalike &&
      (test.pattern.includes("$") || test.pattern.startsWith("^") || coversWholeValue(test.pattern, test.flags))
      ? EFFECTIVE
      : partly;
  }
  if (!operand || /^(https?(:\/*)?|.?)$/.test(operand.text.replace(HOLE, "??"))) return null;
  if (test.kind === "starts-with")
    return /(:\d*|\]|-extension:\/\/|^[\w-]+:\/\/)$/.test(operand.text) ? EFFECTIVE : partly;
  return test.kind === "ends-with" && operand.text.startsWith(".") ? EFFECTIVE : partly;
}

/** A browser cannot leave either header out of a call to a tool, so a way without it is harmless beside a way that checks it. */
export function judgeName({ cases }: RequestGuard, header: "Host" | "Origin"): Judgement {
  const sent = cases.filter((facts) => !facts.some((fact) => isMissing(fact) && !fact.steps.length));
  const ways = judgeWays(sent, (facts) => {
    const tests = facts.flatMap((fact) => nameTest(fact, header) ?? []);
    return tests.includes(EFFECTIVE) ? EFFECTIVE : unlessUnrecognised(tests[0] ?? ABSENT, facts, []);
  });
  return worstOf(ways.map(({ judgement }) => judgement));
}
