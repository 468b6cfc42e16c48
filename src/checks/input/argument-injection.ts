import { HOLE } from "../../model/evidence.ts";
import type { Flow } from "../../model/server-map.ts";
import { defineCheck } from "../check.ts";
import { parameterOffers } from "../claims.ts";
import { fixFor } from "../fixes.ts";
import { interpreterOf, optionRiskOf } from "../judges/command-line.ts";
import { EFFECTIVE, hasStep, type Judge, pins, waysOf } from "../judges/judgement.ts";
import { anywhere, leading, probingJudge } from "../judges/probing.ts";
import { type Arrival, type Hazard, observeArrivals } from "./arrival.ts";
import { breaksOuterShell, commandWordOf } from "./command-word.ts";

const OPTIONS = leading("--x=x", "-x/x", "-x", "-x=x");
const OPTION_NAMES = leading("x");
const EXTRA_WORDS = anywhere(" --x=x", "\t--x=x", "' --x=x", '" --x=x');

/** The caller names the program too, which is a finding of its own. */
const choosesProgram = ({ effect, flow }: Arrival) =>
  effect.flows.some(
    ({ role, parameter, cases }) =>
      role === "program" && parameter === flow.parameter && waysOf(cases).some((facts) => !facts.some(pins)),
  );

/** The line ends in an unknown word, and each other value of the caller's belongs to an option. */
function isLastWord({ effect, flow }: Arrival): boolean {
  const isOperand = ({ parameter, before, earlierWords = [] }: Flow) =>
    parameter !== flow.parameter && before === "" && !optionRiskOf(earlierWords)?.isValue;
  const isOne = effect.kind === "process" && !flow.parameter.endsWith("[]");
  return isOne && effect.text.endsWith(HOLE) && !effect.flows.some(isOperand);
}

function hazardOf(arrival: Arrival): Hazard | null {
  const { server, owner, flow } = arrival;
  const word = commandWordOf(arrival);
  const risk = word?.earlier.length && !interpreterOf(word.earlier) ? optionRiskOf(word.earlier) : null;
  if (!word || !risk || breaksOuterShell(arrival) || (!risk.name && choosesProgram(arrival))) return null;

  const namesOption = /^--?$/.test(word.prefix);
  const positional = (word.prefix === "" || namesOption) && !risk.isValue && !hasStep(flow.steps, "url-parse");
  const judgeOf = (harmful: RegExp) =>
    probingJudge(flow.steps, {
      probes: [...(positional ? (namesOption ? OPTION_NAMES : OPTIONS) : []), ...EXTRA_WORDS],
      isLive: (pieces) => {
        const words = word.splits ? [word.prefix + pieces[0], ...pieces.slice(1)] : null;
        const lists = words ? [words] : pieces.map(word.wordsOf);
        return lists.some((list) => list.some((text, index) => harmful.test(text) && (index > 0 || positional)));
      },
    });
  const anyOption = judgeOf(/^-/);
  const withValue = risk.needsEquals && !word.splits && !namesOption && isLastWord(arrival) ? judgeOf(/^-.*=/) : null;
  const judge: Judge = (facts) => (withValue?.(facts).kind === "effective" ? EFFECTIVE : anyOption(facts));

  const program = risk.name ? `\`${risk.name}\`` : "a program";
  const place = word.splits
    ? "is split into words for"
    : namesOption
      ? "names an option of"
      : "can be read as an option by";
  const open = parameterOffers(owner, flow.parameter, "arguments");
  const hazard = {
    judge,
    arrives: `${place} ${program}`,
    fix: fixFor(server, word.splits ? "words" : "argument", flow.parameter, risk.name?.split(" ")[0]),
  };
  if (risk.danger && !(risk.needsMore && !word.splits && isLastWord(arrival))) {
    // Unknown text just before it may be an option, of which this is the value.
    // Where conditions were simplified, an option pushed together with it may also have been parted from it.
    const afterUnknown = word.earlier.at(-1) === HOLE && !word.splits;
    const confidence = afterUnknown ? (flow.approximate ? "low" : "medium") : "high";
    // A server that wraps one program makes the same omission in tool after tool.
    const habit = `${place} ${risk.name?.split(" ")[0]}`;
    const advertised = open ? "high" : undefined;
    return { ...hazard, allows: risk.danger, severity: "high", advertised, confidence, habit };
  }
  const allows = "the caller can set options that the tool does not offer";
  if (open) return { ...hazard, allows: "the caller can set any option", severity: "medium", advertised: "medium" };
  if (!risk.name) return { ...hazard, allows, severity: "medium", confidence: "low", cause: "unknown programs" };
  if (word.splits) return { ...hazard, allows, severity: "medium" };
  return { ...hazard, allows, severity: "low", cause: "programs with no option known to be dangerous" };
}

export default defineCheck({
  id: "input/argument-injection",
  title: "An argument can become an option of a program",
  advertisedTitle: "A tool passes any options to a program",
  answers: ["D1"],
  cwe: [88],
  run: (server) => observeArrivals(server, hazardOf),
});
