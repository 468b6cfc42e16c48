// Reads a path condition as the facts that hold of one value on each way through the code.
import type { Site } from "../../ir/source-file.ts";
import type { Cases, Fact } from "../../model/evidence.ts";
import { ALWAYS, type Cond, NEVER, not } from "../core/conditions.ts";
import type { Machine, Meaning } from "../core/machine.ts";
import type { Source } from "../core/marks.ts";
import { LIMITS } from "../limits.ts";

export const casesOf = (m: Machine, cond: Cond, isSubject: (source: Source) => boolean): Cases =>
  new CaseReader(m, isSubject).casesOf(cond);

/** The outcomes of the tests on one way, one bit for each. */
type Way = bigint;

/** Reads many conditions for one subject, sharing the work. */
export class CaseReader {
  readonly #m: Machine;
  readonly #isSubject: (source: Source) => boolean;
  readonly #relevant: (cond: Cond) => Cond;
  readonly #outcomes: Fact[][] = [];
  readonly #bits = new Map<string, Way>();
  /** Flows share their ways, which keeps the map small. */
  readonly #facts = new Map<string, Fact[]>();
  readonly #edges = new Map<number, { no: Way[]; yes: Way[] }>();
  readonly #ways = new Map<Cond, Way[]>([
    [ALWAYS, [0n]],
    [NEVER, []],
  ]);

  #work = 0;

  constructor(m: Machine, isSubject: (source: Source) => boolean) {
    this.#m = m;
    this.#isSubject = isSubject;
    const isAbout = (meaning: Meaning | undefined) => meaning?.facts?.some(({ chain }) => isSubject(chain.source));
    this.#relevant = m.logic.forgetter((_, meaning) => !meaning?.definition && !isAbout(meaning));
  }

  casesOf(cond: Cond): Cases {
    return this.#waysOf(this.#relevant(cond)).map((way) => this.#factsOn(way));
  }

  #factsOn(way: Way): Fact[] {
    const digits = way.toString(2);
    const known = this.#facts.get(digits);
    if (known) return known;
    const facts: Fact[] = [];
    for (let at = digits.lastIndexOf("1"); at !== -1; at = at === 0 ? -1 : digits.lastIndexOf("1", at - 1))
      facts.push(...(this.#outcomes[digits.length - 1 - at] ?? []));
    this.#facts.set(digits, facts);
    return facts;
  }

  #waysOf(node: Cond): Way[] {
    const known = this.#ways.get(node);
    if (known) return known;
    const { atom, meaning, ifFalse, ifTrue } = this.#m.logic.split(node);
    const edges = this.#edges.get(atom) ?? { no: this.#edgeOf(meaning, false), yes: this.#edgeOf(meaning, true) };
    this.#edges.set(atom, edges);
    const ways = fewest([...this.#along(edges.no, ifFalse), ...this.#along(edges.yes, ifTrue)]);
    this.#ways.set(node, ways);
    return ways;
  }

  #along(edge: Way[], next: Cond): Way[] {
    const ways = this.#waysOf(next);
    const isDear = edge.length > 1 && this.#work > LIMITS.caseWork;
    const steps = isDear ? [edge.reduce((common, way) => common & way)] : edge;
    this.#work += 1 + steps.length * ways.length;
    this.#m.caseWork += 1 + steps.length * ways.length;
    return ways.flatMap((way) => steps.map((step) => way | step));
  }

  #edgeOf(meaning: Meaning | undefined, outcome: boolean): Way[] {
    if (meaning?.definition) {
      if (this.#work > LIMITS.caseWork || this.#m.caseWork > LIMITS.serverCaseWork) return [0n];
      const conds = outcome ? meaning.definition.ifTrue : meaning.definition.ifFalse;
      return withoutLonger(fewest(conds.flatMap((cond) => this.#waysOf(this.#relevant(cond)))));
    }
    const facts = factsOf(meaning, outcome, this.#isSubject);
    if (facts.length === 0) return [0n];
    const key = facts
      .map(
        ({ test, holds, steps, location }) =>
          `${holds} ${location.line}:${location.column} ${test.kind} ${steps.map((step) => step.kind)} ${"operand" in test ? test.operand.text : ""}`,
      )
      .join();
    if (!this.#bits.has(key)) this.#bits.set(key, 1n << BigInt(this.#outcomes.push(facts) - 1));
    return [this.#bits.get(key) as Way];
  }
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
function fewest(all: Way[]): Way[] {
  // V8 hashes a large integer by its lowest digit alone.
  const ways = all.length < 2 ? all : [...new Map(all.map((way) => [way.toString(32), way])).values()];
  if (ways.length <= LIMITS.cases) return ways;
  const counted = ways.map((way) => ({ way, tests: testsOn(way) }));
  return counted
    .sort((left, right) => left.tests - right.tests)
    .slice(0, LIMITS.cases)
    .map(({ way }) => way);
}

function testsOn(way: Way): number {
  let count = 0;
  for (let rest = way; rest > 0n; rest >>= 32n)
    for (let word = Number(BigInt.asIntN(32, rest)); word !== 0; word &= word - 1) count++;
  return count;
}

/** A way that only adds tests to another is no less safe. Beside one with none, it shows what limit is meant. */
const withoutLonger = (ways: Way[]) =>
  ways.filter((way) => !ways.some((other) => other !== way && other !== 0n && (other & way) === other));

/** Tells whether a way has a test that none of the `usual` ones has. */
export function addsTestTo(usual: Cases): (way: Fact[]) => boolean {
  const key = ({ test, location }: Fact) => `${test.kind} ${location.file}:${location.line}:${location.column}`;
  const seen = new Set(usual.flat().map(key));
  return (way) => way.some((fact) => fact.test.kind !== "empty" && !seen.has(key(fact)));
}

/** The settings that add tests on the way, beyond those in `usual`, with the cases that then arise. */
export function casesWithSettings(
  m: Machine,
  cond: Cond,
  usual: Cases,
  isSubject: (source: Source) => boolean,
): { settings: string[]; cases: Cases } | undefined {
  const isNew = addsTestTo(usual);
  const added = new Set(
    [...m.logic.atomsOf(cond)].filter((atom) => isNew(factsOf(m.logic.meaningOf(atom), true, isSubject))),
  );
  if (added.size === 0) return undefined;
  const isRelevant = (meaning: Meaning | undefined) =>
    meaning?.setting !== undefined ||
    factsOf(meaning, true, isSubject).length + factsOf(meaning, false, isSubject).length > 0;
  const relevant = m.logic.forget(cond, (_, meaning) => !isRelevant(meaning));
  const settings = [...m.logic.atomsOf(relevant)].filter((atom) => m.logic.meaningOf(atom)?.setting !== undefined);
  const reader = new CaseReader(m, isSubject);
  const found = (
    m.logic.isLarger([relevant], ALWAYS, LIMITS.checksSize) ? [] : settings.slice(0, LIMITS.entries)
  ).flatMap((atom) => {
    const meaning = m.logic.meaningOf(atom);
    const given = m.logic.and(relevant, m.logic.holds(atom));
    const cases =
      given === NEVER ? [] : reader.casesOf(m.logic.and(given, m.settings.nearestDefault(m, given).only)).filter(isNew);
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
  const cases = reader.casesOf(decided).filter(isNew);
  const turnsOn = ([, given]: [string, Cond]) => m.logic.implies(decided, given) && !m.logic.implies(cond, given);
  return cases.length > 0
    ? { settings: [...m.settings.atoms].filter(turnsOn).map(([name]) => name), cases }
    : undefined;
}
