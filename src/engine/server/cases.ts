// Reads a path condition as the facts that hold of one value on each way through the code.
import type { Cases, Fact } from "../../model/evidence.ts";
import { ALWAYS, type Cond, NEVER } from "../core/conditions.ts";
import type { Machine, Meaning } from "../core/machine.ts";
import type { Source } from "../core/marks.ts";
import { LIMITS } from "../limits.ts";

export function casesOf(m: Machine, cond: Cond, isSubject: (source: Source) => boolean): Cases {
  const facts: Fact[] = [];
  const ids = new Map<string, number>();
  const factsOf = (meaning: Meaning | undefined, outcome: boolean): number[] =>
    (meaning?.facts ?? []).flatMap(({ chain, test, negated = false }) => {
      const holds = outcome !== negated;
      // Knowing what a value is not equal to, or that it is not empty, never makes it safe, and multiplies the cases.
      const idle = !holds && (test.kind === "empty" || (test.kind === "equals" && chain.steps.length === 0));
      if (!isSubject(chain.source) || !meaning?.site || idle) return [];
      const key = `${chain.id} ${holds} ${meaning.site.at} ${JSON.stringify(test)}`;
      if (!ids.has(key)) ids.set(key, facts.push({ test, holds, steps: chain.steps, location: meaning.site.source.locate(meaning.site.at) }) - 1);
      return [ids.get(key) as number];
    });

  const known = new Map<Cond, number[][]>([[ALWAYS, [[]]], [NEVER, []]]);
  const ways = (node: Cond): number[][] => {
    const earlier = known.get(node);
    if (earlier) return earlier;
    const { meaning, ifFalse, ifTrue } = m.logic.split(node);
    const [low, high] = [extend(ways(ifFalse), factsOf(meaning, false)), extend(ways(ifTrue), factsOf(meaning, true))];
    const found = low === high || high.length === 0 ? low : low.length === 0 ? high : distinct([...low, ...high]);
    known.set(node, found);
    return found;
  };
  return ways(cond).map((way) => way.map((id) => facts[id] as Fact));
}

function extend(ways: number[][], ids: number[]): number[][] {
  return ids.length === 0 ? ways : ways.map((way) => [...new Set([...way, ...ids])].sort((left, right) => left - right));
}

/** Where there are too many, the ways with the fewest tests are the ones that matter. */
function distinct(ways: number[][]): number[][] {
  const unique = [...new Map(ways.map((way) => [way.join(), way])).values()];
  return unique.length <= LIMITS.cases ? unique : unique.sort((left, right) => left.length - right.length).slice(0, LIMITS.cases);
}

/** The settings that a condition depends on. */
export function settingsIn(m: Machine, cond: Cond): string[] {
  const names = new Set<string>();
  const seen = new Set<Cond>([NEVER]);
  const pending = [cond];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (seen.has(node & ~1)) continue;
    seen.add(node & ~1);
    const { meaning, ifFalse, ifTrue } = m.logic.split(node);
    if (meaning?.setting) names.add(meaning.setting);
    pending.push(ifFalse, ifTrue);
  }
  return [...names];
}

/** The settings that add tests on the way, beyond those in `usual`, with the cases that then arise. */
export function casesWithSettings(m: Machine, cond: Cond, usual: Cases, isSubject: (source: Source) => boolean): { settings: string[]; cases: Cases } | undefined {
  const key = ({ test, location }: Fact) => `${test.kind} ${location.file}:${location.line}:${location.column}`;
  const seen = new Set(usual.flat().map(key));
  const isNew = (way: Fact[]) => way.some((fact) => fact.test.kind !== "empty" && !seen.has(key(fact)));
  const all = casesOf(m, cond, isSubject).filter(isNew);
  if (all.length === 0) return undefined;
  const found = settingsIn(m, cond).slice(0, LIMITS.constants).flatMap((name) => {
    const given = m.logic.and(cond, m.settings.given(m, name));
    const cases = casesOf(m, m.logic.and(given, m.settings.nearestDefault(m, given).only), isSubject).filter(isNew);
    return cases.length > 0 ? [{ name, cases }] : [];
  });
  return found.length === 0 ? { settings: [], cases: all } : { settings: found.map(({ name }) => name), cases: found.flatMap(({ cases }) => cases).slice(0, LIMITS.cases) };
}
