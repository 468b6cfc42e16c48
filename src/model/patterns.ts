import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";

const MAX_STEPS = 1e7;
const MAX_SOURCE_LENGTH = 20_000;
const MAX_CACHED = 5_000;

/** Bit n stands for the ASCII character n; two more bits stand for all other spaces and all other characters. */
export type CharacterSet = bigint;
export type CharacterNode = AST.Character | AST.CharacterClass | AST.CharacterSet | AST.ExpressionCharacterClass;

const ANY_CHARACTER: CharacterSet = (1n << 130n) - 1n;
const OTHER_SPACE = 1n << 128n;
const OTHER = 1n << 129n;
const LINE_ENDS = (1n << 10n) | (1n << 13n) | OTHER_SPACE;

const patterns = new Map<string, AST.Pattern | null>();
const characterSets = new Map<string, CharacterSet>();
const affordable = new Map<string, boolean>();

function cached<T>(cache: Map<string, T>, key: string, compute: () => T): T {
  if (cache.has(key)) return cache.get(key) as T;
  if (cache.size >= MAX_CACHED) cache.clear();
  const value = compute();
  cache.set(key, value);
  return value;
}

/**
 * Compiles a pattern from the reviewed code, or gives null where it is invalid or could backtrack for long
 * on a subject of that length. Each call gives a new object, so `lastIndex` is never shared.
 */
export function boundedRegex(source: string, flags: string, subjectLength: number): RegExp | null {
  // Rounding up lets subjects of similar length share one estimate.
  const length = Math.ceil(subjectLength / 4) * 4;
  const allowed = cached(affordable, `${length}/${flags}/${source}`, () => {
    const pattern = parsePattern(source, flags);
    try {
      if (!pattern || !(worstCaseSteps(pattern, flags, length) < MAX_STEPS)) return false;
      // Compiling is lazy, and can still fail on first use.
      new RegExp(source, flags).test("");
      return true;
    } catch {
      return false;
    }
  });
  return allowed ? new RegExp(source, flags) : null;
}

export function parsePattern(source: string, flags: string): AST.Pattern | null {
  if (source.length > MAX_SOURCE_LENGTH) return null;
  return cached(patterns, `${flags}/${source}`, () => {
    try {
      // 2024 leaves out inline modifiers, so the flags hold for the whole pattern.
      const mode = { unicode: flags.includes("u"), unicodeSets: flags.includes("v") };
      return new RegExpParser({ ecmaVersion: 2024 }).parsePattern(source, 0, source.length, mode);
    } catch {
      return null;
    }
  });
}

/** The whole pattern, then each capturing group, in the order of their numbers. */
export function groupsOf(source: string, flags: string): { name: string | null; pattern: string }[] | undefined {
  const pattern = parsePattern(source, flags);
  if (!pattern) return undefined;
  const groups = [{ name: null as string | null, pattern: source }];
  visitRegExpAST(pattern, {
    onCapturingGroupEnter: ({ name, alternatives }) =>
      groups.push({ name, pattern: alternatives.map(({ raw }) => raw).join("|") }),
  });
  return groups;
}

/** Exact for ASCII, and errs towards more beyond it. */
export function charactersOf(node: CharacterNode, flags: string): CharacterSet {
  if (node.type === "Character" && !flags.includes("i")) {
    return node.value < 128 ? 1n << BigInt(node.value) : OTHER | OTHER_SPACE;
  }
  const source =
    node.type === "Character" && node.value < 128 ? `\\x${node.value.toString(16).padStart(2, "0")}` : node.raw;
  const kept = flags.replace(/[^isuv]/g, "");
  return cached(characterSets, `${kept}/${source}`, () => {
    try {
      const one = new RegExp(`^${source}$`, kept);
      let set = /[^ -~]|\\[upPx\d]/.test(node.raw) ? OTHER | OTHER_SPACE : 0n;
      for (let code = 0; code < 128; code++) if (one.test(String.fromCharCode(code))) set |= 1n << BigInt(code);
      return set | (one.test("\u00a0") ? OTHER_SPACE : 0n) | (one.test("\u00e9") ? OTHER : 0n);
    } catch {
      return ANY_CHARACTER;
    }
  });
}

/** Whether every way through begins with `^`, or ends with `$`. */
export function isAnchored(alternatives: AST.Alternative[], edge: "start" | "end"): boolean {
  return alternatives.every(({ elements }) => {
    const element = elements.at(edge === "start" ? 0 : -1);
    if (element?.type === "Group" || element?.type === "CapturingGroup") return isAnchored(element.alternatives, edge);
    return element?.type === "Assertion" && element.kind === edge;
  });
}

/** The cost of matching the rest of a pattern. */
interface Rest {
  /** The characters that it can consume next. */
  first: CharacterSet;
  /** How often it can arrive at its end. */
  ways: number;
  work: number;
  /** The work when the next character is not in `first`. */
  miss: number;
}

const ACCEPT: Rest = { first: 0n, ways: 1, work: 1, miss: 1 };

/** A choice multiplies the work only where the next character cannot settle it. */
function worstCaseSteps(pattern: AST.Pattern, flags: string, length: number): number {
  const multiline = flags.includes("m");
  // A lookbehind runs backwards, where the next character settles nothing.
  let lookbehinds = 0;
  const openings = new Map<AST.Element, { first: CharacterSet; optional: boolean }>();

  function opening(node: AST.Element): { first: CharacterSet; optional: boolean } {
    let known = openings.get(node);
    if (!known) {
      const end = 1n << 130n;
      const { first } = element(node, { ...ACCEPT, first: end });
      known = { first: first & ANY_CHARACTER, optional: first >= end };
      openings.set(node, known);
    }
    return known;
  }

  function choice(alternatives: AST.Alternative[], rest: Rest): Rest {
    const total: Rest = { first: 0n, ways: 0, work: 0, miss: 0 };
    for (const { elements } of alternatives) {
      const branch = elements.reduceRight((after, node) => element(node, after), rest);
      const overlaps = (total.first & branch.first) !== 0n;
      total.ways = overlaps ? total.ways + branch.ways : Math.max(total.ways, branch.ways);
      total.work = overlaps ? total.work + branch.work : Math.max(total.work + branch.miss, total.miss + branch.work);
      total.miss += branch.miss;
      total.first |= branch.first;
    }
    return total;
  }

  function repeat({ element: body, min, max }: AST.Quantifier, rest: Rest): Rest {
    const { first, optional } = opening(body);
    const next = {
      first: max > 1 ? first | rest.first : rest.first,
      ways: 1,
      work: 1,
      miss: rest.miss + body.raw.length,
    };
    const single = body.type.startsWith("Character");
    const once = single ? { ways: 1, work: 1, miss: 1 } : element(body, next);
    const skippable = min === 0 || optional;
    // A run that ends the pattern cannot fail, and what it consumes is not searched again.
    const final = single && rest === ACCEPT;
    const rounds = final ? min + 1 : Math.min(max, length + (optional ? min : 0) + 1);
    const exits = optional || (first & rest.first) !== 0n ? Math.max(rounds - min, 0) + 1 : 1;
    const growth = once.ways ** rounds;
    return {
      first: skippable ? first | rest.first : first,
      ways: growth * exits * rest.ways,
      work: growth * (rounds * (once.work + rest.miss) + exits * rest.work),
      miss: optional ? growth * (min + 1) * (once.miss + rest.miss) : once.miss + (skippable ? rest.miss : 0),
    };
  }

  function element(node: AST.Element, rest: Rest): Rest {
    const costing = (steps: number): Rest => ({ ...rest, work: rest.work + steps, miss: rest.miss + steps });
    switch (node.type) {
      case "Group":
      case "CapturingGroup":
        return choice(node.alternatives, rest);
      case "Quantifier":
        return repeat(node, rest);
      case "Backreference":
        return { ...costing(length), first: rest.first | ANY_CHARACTER };
      case "Assertion": {
        if (node.kind === "end" && !lookbehinds) {
          return { ...costing(1), first: rest.first & (multiline ? LINE_ENDS | ~ANY_CHARACTER : ~ANY_CHARACTER) };
        }
        if (node.kind !== "lookahead" && node.kind !== "lookbehind") return costing(1);
        const backwards = Number(node.kind === "lookbehind");
        lookbehinds += backwards;
        // A copy of ACCEPT, because what a lookaround reads is searched again.
        const { work } = choice(node.alternatives, { ...ACCEPT, first: lookbehinds ? ANY_CHARACTER : 0n });
        lookbehinds -= backwards;
        return costing(work);
      }
      default: {
        // A class of strings is a choice that this estimate cannot see into.
        if (flags.includes("v") && /\\q|Emoji/.test(node.raw)) throw new RangeError("class of strings");
        return {
          first: lookbehinds ? ANY_CHARACTER : charactersOf(node, flags),
          ways: rest.ways,
          work: rest.work + 1,
          miss: 1,
        };
      }
    }
  }

  if (depthOf(pattern.raw) > 12) return Number.POSITIVE_INFINITY;
  const { work, miss } = choice(pattern.alternatives, ACCEPT);
  const once = !multiline && isAnchored(pattern.alternatives, "start");
  return Math.max(work, miss) * (once ? 1 : length + 1) + length;
}

/** Each level of nesting is estimated again by the levels around it, so depth is bounded too. */
function depthOf(source: string): number {
  let depth = 0;
  let deepest = 0;
  for (const [token] of source.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|[()]/gs)) {
    if (token === "(") deepest = Math.max(deepest, ++depth);
    else if (token === ")") depth--;
  }
  return deepest;
}
