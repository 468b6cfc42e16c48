import { posix } from "node:path";
import { type Fact, HOLE, type Step } from "../../model/evidence.ts";
import type { Effect, Flow } from "../../model/server-map.ts";
import { makesFolder } from "../effects.ts";
import {
  ABSENT,
  EFFECTIVE,
  flawed,
  hasStep,
  isHarmless,
  type Judge,
  type Judgement,
  operandOf,
  ownSteps,
  unlessUnrecognised,
} from "./judgement.ts";
import { anywhere, leading, trial } from "./probing.ts";
import { type RootTest, rootTestOf, validatedParameters } from "./root-test.ts";
import { FOLDER, putsUnderFolder, simulate } from "./simulate.ts";

const CLIMBS = [...leading("../../../x", "....//....//....//x", "..././..././..././x"), ...anywhere("/../../../../x")];
const ABSOLUTE = leading("/x/x");

/** An absolute path from the caller is used as it is. */
export function takesAbsolutePaths({ before, steps }: Flow): boolean {
  const first = steps.find(({ kind }) => kind === "path-join" || kind === "path-resolve" || kind === "path-append");
  const restarts = first?.kind === "path-resolve" || first?.kind === "path-append";
  return before === "" || before === "/" || (restarts && before === `${first.base ?? HOLE}/`);
}

function keepsNameOnly(steps: Step[]): boolean {
  const named = steps.findLastIndex((step, index) => {
    const previous = steps[index - 1];
    const pieceOfPath =
      (step.kind === "part" || step.kind === "first") && previous?.kind === "split" && previous.separator.includes("/");
    return step.kind === "path-name" || step.kind === "path-extension" || pieceOfPath;
  });
  return named >= 0 && !hasStep(steps.slice(named), "decode");
}

const isMissing = ({ test, holds, steps }: Fact) => test.kind === "exists" && !holds && !hasStep(steps, "path-parent");

const lacksParent = ({ test, holds, steps }: Fact) =>
  test.kind === "exists" && !holds && steps.at(-1)?.kind === "path-parent";

/** The test of a loop over the parts of a path. */
const refusesLinkedFolders = ({ test, holds, steps }: Fact) =>
  test.kind === "is-link" && !holds && hasStep(steps, "split", "first");

/** `basename(name) == name`: the value has no folder in it. */
const isOwnName = (fact: Fact, parameter: string) =>
  fact.holds &&
  fact.test.kind === "equals" &&
  fact.steps.at(-1)?.kind === "path-name" &&
  fact.test.operand.text === HOLE &&
  fact.test.operand.origins.some(({ kind, name }) => kind === "input" && name === parameter);

/** `dirname(path) == root` */
const isDirectlyInRoot = (fact: Fact) =>
  fact.test.kind === "equals" &&
  fact.steps.at(-1)?.kind === "path-parent" &&
  !!rootTestOf(fact)?.normalised &&
  !hasStep(fact.steps, "path-real");

function isWebUrl(fact: Fact, used: Step[]): boolean {
  const { test, holds } = fact;
  if (!holds || test.kind !== "equals" || !/^https?:?$/.test(test.operand.text)) return false;
  // Tidying a text before the test does not matter, unless that may be what gives it a scheme.
  const own = ownSteps(fact, used).filter((step) => step.kind !== "replace" || /http|:/.test(step.replacement ?? ":"));
  const [parse] = own;
  return own.length === 2 && parse?.kind === "url-parse" && !parse.hasBase && hasStep(own, "url-part");
}

/** While it keeps its scheme and its `..`, a URL is a path only below a folder named `https:`. */
const staysUrl = ({ before, steps }: Flow) =>
  before === "" &&
  !steps.some(({ kind }) => /^(path|url)-|^(part|split)$/.test(kind)) &&
  !steps.some((step) => step.kind === "replace" && /http/i.test(step.pattern)) &&
  ["http", "https"].every((scheme) => simulate(steps, `${scheme}://x/../../x`).pieces[0]?.startsWith(`${scheme}:`));

/** A folder that the caller picked is no limit, and neither is a test of the names below it. */
function withoutOwnRoot(facts: Fact[], parameter: string): Fact[] {
  const isOwnRoot = ({ test }: Fact) =>
    test.kind === "starts-with" &&
    test.operand.text === `${HOLE}/` &&
    test.operand.origins.length > 0 &&
    test.operand.origins.every(({ kind, name }) => kind === "input" && name === parameter);
  return facts.some(isOwnRoot)
    ? facts.filter((fact) => !isOwnRoot(fact) && !hasStep(fact.steps, "path-relative"))
    : facts;
}

/** Of a list of paths in one text, a test of each holds for the one that is used, and a test of the first does not. */
function rootTestFor(fact: Fact, used: Step[]): RootTest | null {
  const [own, theirs] = [fact.steps[0], used[0]];
  if (theirs?.kind !== "split" || /^$|[/\\]/.test(theirs.separator)) return rootTestOf(fact);
  if (own?.kind === "first") return null;
  const isEach = own?.kind === "split" && own.separator === theirs.separator;
  return rootTestOf(isEach ? { ...fact, steps: fact.steps.slice(1) } : fact);
}

export interface PathClaims {
  /** The server says that it stays in a folder. */
  confinement: boolean;
  /** The parameter asks for an absolute path. */
  absolute: boolean;
  /** It is offered as a path, with no word of a folder that it is relative to. */
  anyPath?: boolean;
  /** False where the tool is seen to make no folder, so that a path with no parent leads nowhere. */
  makesFolders?: boolean;
}

export function pathJudge(effect: Effect, flow: Flow, claims: PathClaims): Judge {
  const { steps } = flow;
  if (keepsNameOnly(steps)) return () => EFFECTIVE;
  const open = takesAbsolutePaths(flow);
  const resolved = steps.some(putsUnderFolder);
  const isOutside = (value: string) =>
    !`${open || resolved ? posix.resolve(FOLDER, value) : posix.join(FOLDER, value)}/`.startsWith(`${FOLDER}/`);
  const climbing = trial(steps, {
    probes: open ? [...CLIMBS, ...ABSOLUTE] : CLIMBS,
    isLive: (pieces) => pieces.some(isOutside),
  });
  const nesting = trial(steps, {
    probes: anywhere("/x"),
    isLive: (pieces) => pieces.length > 1 || pieces.some((value) => value.endsWith("x/x")),
  });
  const { byRealPath, rebuilt } = validatedParameters(effect);
  const resolvesElsewhere = byRealPath.has(flow.parameter);
  const walks = rebuilt.has(flow.parameter);
  const reads = effect.action === "read";

  const isOneName = (facts: Fact[]) =>
    facts.some(isDirectlyInRoot) ||
    [nesting, climbing].every((attempt) => attempt(facts).judgement.kind === "effective");

  function linksUnresolved(facts: Fact[], checks: Fact[], claimed: boolean): Judgement {
    if (flow.cases.some((way) => way.some(refusesLinkedFolders))) return EFFECTIVE;
    if (effect.traits.includes("no-follow") || facts.some(({ test, holds }) => test.kind === "is-link" && !holds)) {
      return flawed(
        "a link is refused as the last part of the path, but a linked folder on the way leads outside",
        checks,
        { limit: "low" },
      );
    }
    // The real path is tested wherever there is one, so this way is taken only for a file that does not exist yet.
    if (resolvesElsewhere) {
      return reads || (walks && facts.some(isMissing))
        ? EFFECTIVE
        : flawed("for a new file no link is resolved, so a linked folder leads outside", checks, {
            limit: "medium",
            confidence: "medium",
          });
    }
    const when = hasStep(steps, "path-real") ? "links are resolved only after the test" : "links are not resolved";
    // An empty folder made in the wrong place holds nothing; the file that follows it is judged by itself.
    const weighty = claimed && !makesFolder(effect);
    return flawed(`${when}, so a link inside the folder leads outside it`, checks, weighty ? {} : { limit: "low" });
  }

  function byRootTests(facts: Fact[], tests: RootTest[]): Judgement {
    const passed = tests.filter(({ inside }) => inside);
    if (passed.some(({ real, separator }) => real === "path" && separator)) return EFFECTIVE;
    const checks = passed.map(({ fact }) => fact);
    const ofRealPath = passed.filter(({ real }) => real === "path");
    const refusal = tests.find(({ inside, real }) => !inside && real === "path");
    // A path that has no real path cannot have had it refused; the engine does not know which error was caught.
    if (refusal && !ofRealPath.length && !facts.some(isMissing)) {
      return flawed(
        "the refusal of its real path is caught and ignored, so a link inside the folder leads outside it",
        [...checks, refusal.fact],
      );
    }
    if (
      !passed.some(({ normalised }) => normalised) &&
      climbing(facts).through.some((probe) => probe.text.includes(".."))
    ) {
      return flawed("its prefix is tested before `..` is removed, so `<root>/../x` passes", checks);
    }
    if (!passed.some(({ separator }) => separator)) {
      return flawed(
        "the root is tested as a prefix with no separator, so a sibling such as `<root>-old` passes",
        checks,
      );
    }
    if (ofRealPath.length)
      return flawed("its real path is tested with no separator, so a link to `<root>-old` passes", checks, {
        limit: "low",
      });
    if (!passed.some(({ real }) => real === "parent")) return linksUnresolved(facts, checks, true);
    if (
      resolvesElsewhere ||
      facts.some(({ test, holds }) => (test.kind === "exists" || test.kind === "is-link") && !holds)
    ) {
      const writesThrough =
        effect.action === "write" && !effect.traits.includes("no-follow") && !/mkdir|rename/i.test(effect.api);
      const noLink = facts.some(({ test, holds }) => test.kind === "is-link" && !holds);
      return writesThrough && !noLink
        ? flawed("only the parent of a new file is resolved, so a dangling link leads outside", checks, {
            limit: "low",
          })
        : EFFECTIVE;
    }
    return flawed("only its parent is resolved, so a link as the last part leads outside", checks, { limit: "medium" });
  }

  function withoutRootTest(facts: Fact[]): Judgement {
    const { through, judgement } = climbing(facts);
    if (judgement.kind === "effective") {
      return isOneName(facts) ? EFFECTIVE : linksUnresolved(facts, judgement.checks, claims.confinement);
    }
    if (judgement.kind !== "flawed" || !open) return judgement;
    // With no root in sight, only a refusal of `..` claims a limit; a wish for absolute paths or an extension does not.
    const wantsAbsolute =
      claims.absolute ||
      facts.some((fact) => fact.holds && (fact.test.kind === "is-absolute" || operandOf(fact)?.text === "/"));
    const refusals = judgement.checks.filter(({ holds, steps }) => !holds && !hasStep(steps, "url-parse"));
    if (wantsAbsolute || !refusals.length || through.some((probe) => probe === CLIMBS[0]))
      return flow.before !== "" && hasStep(steps, "path-append") && !wantsAbsolute ? judgement : ABSENT;
    return through.some((probe) => ABSOLUTE.includes(probe))
      ? flawed("`..` is refused, but an absolute path is not", refusals, claims.anyPath ? { limit: "medium" } : {})
      : judgement;
  }

  return (given) => {
    // Another tool's argument may have the root's name, and is then really held under it.
    const facts = flow.storedBy ? withoutOwnRoot(given, flow.parameter) : given;
    if (isHarmless(facts, steps) || (reads && resolvesElsewhere && facts.some(isMissing))) return EFFECTIVE;
    if (facts.some((fact) => isOwnName(fact, flow.parameter))) return EFFECTIVE;
    if (facts.some((fact) => isWebUrl(fact, steps)) && staysUrl(flow)) return EFFECTIVE;
    if (claims.makesFolders === false && facts.some(lacksParent)) return EFFECTIVE;
    const tests = facts.map((fact) => rootTestFor(fact, steps)).filter((test) => test !== null);
    if (tests.length > 0 && isOneName(facts)) return EFFECTIVE;
    const judgement = tests.some(({ inside }) => inside) ? byRootTests(facts, tests) : withoutRootTest(facts);
    return unlessUnrecognised(judgement, facts, steps);
  };
}
