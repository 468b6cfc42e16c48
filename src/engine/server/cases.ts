// Reads a path condition as the facts that hold of one value on each way through the code.
import type { Site } from "../../ir/source-file.ts";
import type { Cases, Fact } from "../../model/evidence.ts";
import { ALWAYS, type Cond, NEVER, not } from "../core/conditions.ts";
import type { Machine, Meaning } from "../core/machine.ts";
import type { Source } from "../core/marks.ts";
import { LIMITS } from "../limits.ts";

export function casesOf(m: Machine, cond: Cond, isSubject: (source: Source) => boolean): Cases {
  // A way is a set of outcomes of tests, one bit for each.
  const outcomes: Fact[][] = [];
  const bits = new Map<string, bigint>();
  const bitOf = (meaning: Meaning | undefined, outcome: boolean): bigint => {
    const facts = factsOf(meaning, outcome, isSubject);
    if (facts.length === 0) return 0n;
    const key = facts
      .map(
        ({ test, holds, steps, location }) =>
          `${holds} ${location.line}:${location.column} ${test.kind} ${steps.map((step) => step.kind)} ${"operand" in test ? test.operand.text : ""}`,
      )
      .join();
    if (!bits.has(key)) bits.set(key, 1n << BigInt(outcomes.push(facts) - 1));
    return bits.get(key) as bigint;
  };
  const edges = new Map<number, [bigint, bigint]>();
  const known = new Map<Cond, bigint[]>([
    [ALWAYS, [0n]],
    [NEVER, []],
  ]);
  const ways = (node: Cond): bigint[] => {
    const earlier = known.get(node);
    if (earlier) return earlier;
    const { atom, meaning, ifFalse, ifTrue } = m.logic.split(node);
    const [no, yes] = edges.get(atom) ?? [bitOf(meaning, false), bitOf(meaning, true)];
    edges.set(atom, [no, yes]);
    const found = fewest(new Set([...ways(ifFalse).map((way) => way | no), ...ways(ifTrue).map((way) => way | yes)]));
    known.set(node, found);
    return found;
  };
  const relevant = m.logic.forget(cond, (_, meaning) => !meaning?.facts?.some(({ chain }) => isSubject(chain.source)));
  return ways(relevant).map((way) => outcomes.filter((_, index) => (way >> BigInt(index)) & 1n).flat());
}

const places = new WeakMap<Site, Pick<Fact, "location" | "code">>();

/** One test gives many facts, which share these. */
function placeOf(site: Site): Pick<Fact, "location" | "code"> {
  const place = places.get(site) ?? { location: site.source.locate(site.at), code: site.source.excerpt(site.at) };
  places.set(site, place);
  return place;
}

export function factsOf(
  meaning: Meaning | undefined,
  outcome: boolean,
  isSubject: (source: Source) => boolean,
): Fact[] {
  const distinct = new Map(meaning?.facts?.map((fact) => [fact.chain, fact]));
  return [...distinct.values()].flatMap(({ chain, test, negated = false }) => {
    const holds = outcome !== negated;
    // Knowing what a value is not equal to, or that it is not empty, never makes it safe, and multiplies the cases.
    const idle = !holds && (test.kind === "empty" || (test.kind === "equals" && chain.steps.length === 0));
    return !isSubject(chain.source) || !meaning?.site || idle
      ? []
      : [{ test, holds, steps: chain.steps, ...placeOf(meaning.site) }];
  });
}

/** Where there are too many, the ways with the fewest tests are the ones that matter. */
function fewest(ways: Set<bigint>): bigint[] {
  if (ways.size <= LIMITS.cases) return [...ways];
  const counted = [...ways].map((way) => ({ way, tests: way.toString(2).split("1").length }));
  return counted
    .sort((left, right) => left.tests - right.tests)
    .slice(0, LIMITS.cases)
    .map(({ way }) => way);
}

/** The settings that add tests on the way, beyond those in `usual`, with the cases that then arise. */
export function casesWithSettings(
  m: Machine,
  cond: Cond,
  usual: Cases,
  isSubject: (source: Source) => boolean,
): { settings: string[]; cases: Cases } | undefined {
  const key = ({ test, location }: Fact) => `${test.kind} ${location.file}:${location.line}:${location.column}`;
  const seen = new Set(usual.flat().map(key));
  const isNew = (way: Fact[]) => way.some((fact) => fact.test.kind !== "empty" && !seen.has(key(fact)));
  const added = new Set(
    [...m.logic.atomsOf(cond)].filter((atom) => isNew(factsOf(m.logic.meaningOf(atom), true, isSubject))),
  );
  if (added.size === 0) return undefined;
  const isRelevant = (meaning: Meaning | undefined) =>
    meaning?.setting !== undefined ||
    factsOf(meaning, true, isSubject).length + factsOf(meaning, false, isSubject).length > 0;
  const relevant = m.logic.forget(cond, (_, meaning) => !isRelevant(meaning));
  const settings = [...m.logic.atomsOf(relevant)].filter((atom) => m.logic.meaningOf(atom)?.setting !== undefined);
  const found = (
    m.logic.isLarger([relevant], ALWAYS, LIMITS.checksSize) ? [] : settings.slice(0, LIMITS.entries)
  ).flatMap((atom) => {
    const meaning = m.logic.meaningOf(atom);
    const given = m.logic.and(relevant, m.logic.holds(atom));
    const cases =
      given === NEVER
        ? []
        : casesOf(m, m.logic.and(given, m.settings.nearestDefault(m, given).only), isSubject).filter(isNew);
    return cases.length > 0 ? [{ name: meaning?.setting ?? "", cases }] : [];
  });
  if (found.length > 0)
    return {
      settings: found.map(({ name }) => name),
      cases: found.flatMap(({ cases }) => cases).slice(0, LIMITS.cases),
    };
  // Even with the setting there may be a way round the tests. Where they do decide, they are the limit that is on offer.
  if (m.logic.isLarger([cond], ALWAYS, LIMITS.checksSize * 4)) return undefined;
  const decided = m.logic.and(
    cond,
    m.logic.forget(not(cond), (atom) => added.has(atom)),
  );
  const cases = casesOf(m, decided, isSubject).filter(isNew);
  const turnsOn = ([, given]: [string, Cond]) => m.logic.implies(decided, given) && !m.logic.implies(cond, given);
  return cases.length > 0
    ? { settings: [...m.settings.atoms].filter(turnsOn).map(([name]) => name), cases }
    : undefined;
}
