import type { AST } from "@eslint-community/regexpp";
import { boundedRegex, type CharacterSet, charactersOf, isAnchored, parsePattern } from "../../model/patterns.ts";

/** Inert text that stands for an attack. It is only ever lexed and matched. Each `x` in it stands for any letter. */
export interface Probe {
  text: string;
  /** It does harm only at the start of the value. */
  leading?: boolean;
}

const MAX_VISITS = 20_000;
const LETTERS = (((1n << 26n) - 1n) << 65n) | (((1n << 26n) - 1n) << 97n);

/** Null where the pattern is too costly to run. */
export function matches(source: string, flags: string, text: string): boolean | null {
  return boundedRegex(source, flags, text.length)?.test(text) ?? null;
}

/** A pattern without what a front end adds to say that it matches from the start, or that `$` allows a newline. */
export const asWritten = (source: string): string =>
  source.replace(/^\^\(\?:\^?(.*)\)(\$?)$/s, "^$1$2").replaceAll("\\n?$", "$");

export function coversWholeValue(source: string, flags: string): boolean {
  const alternatives = flags.includes("m") ? undefined : parsePattern(source, flags)?.alternatives;
  return !!alternatives && isAnchored(alternatives, "start") && isAnchored(alternatives, "end");
}

/**
 * Whether some text that matches the pattern holds the probe; null where that cannot be told.
 * It walks the pattern with the set of "how much of the probe is matched so far", one bit a position.
 */
export function canHold(source: string, flags: string, probe: Probe): boolean | null {
  const pattern = parsePattern(source, flags);
  if (!pattern) return null;
  if (flags.includes("m") || matches(source, flags, probe.text)) return true;

  const wanted: CharacterSet[] = [...probe.text].map((char) =>
    char === "x" ? LETTERS : 1n << BigInt(char.charCodeAt(0)),
  );
  const done = 1n << BigInt(wanted.length);
  const staying = probe.leading ? done : done | 1n;
  let visits = 0;
  let unsure = false;

  const sequence = (elements: AST.Element[], from: bigint) => elements.reduce((at, node) => walk(node, at), from);

  function repeat({ element, min, max }: AST.Quantifier, from: bigint): bigint {
    const enough = wanted.length + 1;
    let at = from;
    for (let round = 0; round < Math.min(min, enough); round++) at = walk(element, at);
    let reached = at;
    for (let round = min; round < max; round++) {
      at = walk(element, at) & ~reached;
      if (!at) break;
      reached |= at;
    }
    return reached;
  }

  function walk(node: AST.Element, from: bigint): bigint {
    if (!from) return from;
    unsure ||= ++visits > MAX_VISITS;
    if (visits > MAX_VISITS) return done;
    switch (node.type) {
      case "Group":
      case "CapturingGroup":
        return node.alternatives.reduce((at, { elements }) => at | sequence(elements, from), 0n);
      case "Quantifier":
        return repeat(node, from);
      case "Backreference":
        unsure = true;
        return from | done;
      case "Assertion": {
        if (node.kind !== "lookahead" && node.kind !== "lookbehind") return from;
        // `^(?!…)` is a refusal in the pattern's clothes; so is a lookahead on each character of a run.
        const inner = node.alternatives.map(({ raw }) => raw).join("|");
        const atStart = node.parent.type === "Alternative" && node.parent.parent === pattern;
        const refusal = node.kind === "lookahead" && node.negate;
        const refused =
          refusal && atStart ? matches(`^(?:${inner})`, flags, probe.leading ? probe.text : `x${probe.text}`) : null;
        unsure ||= refused === null;
        return refused ? 0n : from;
      }
      default: {
        const set = charactersOf(node, flags);
        return wanted.reduce(
          (at, char, index) => ((from >> BigInt(index)) & 1n && set & char ? at | (2n << BigInt(index)) : at),
          from & staying,
        );
      }
    }
  }

  const holds = pattern.alternatives.some((alternative) => {
    if (!isAnchored([alternative], "start")) return true;
    const at = sequence(alternative.elements, 1n);
    return isAnchored([alternative], "end") ? (at & done) !== 0n : at !== 0n;
  });
  return holds && unsure ? null : holds;
}
