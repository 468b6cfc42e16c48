// Alternatives of a value that no later code can tell apart in any way that matters. One stands for each kind.
import { describe } from "../../libraries/lookup.ts";
import { givenTo } from "../library/select.ts";
import { LIMITS } from "../limits.ts";
import type { Machine } from "./machine.ts";
import { combine, deepMarks, guard, isJudged, isJudgedMark, marksOf, signature } from "./marks.ts";
import { anyOf } from "./merge.ts";
import {
  type Alternative,
  type External,
  externalOf,
  identity,
  isConstant,
  isOpen,
  Obj,
  type Single,
  type Slot,
  Union,
  Unknown,
} from "./values.ts";

const OUTLINE_DEPTH = 2;
const OUTLINE_PARTS = 40;

export function joinAlike(m: Machine, options: Alternative[]): Alternative[] {
  const fewer = joinUnknowns(m, options);
  return fewer.length > LIMITS.numbers ? joinCopies(m, joinLibraryResults(m, fewer)) : fewer;
}

/** `kindOf` gives undefined for a value that is like no other. */
function byKind(options: Alternative[], kindOf: (value: Single) => string | undefined): Alternative[][] {
  const groups = new Map<string | Alternative, Alternative[]>();
  for (const option of options) {
    const kind = kindOf(option.value) ?? option;
    const group = groups.get(kind);
    if (group) group.push(option);
    else groups.set(kind, [option]);
  }
  return [...groups.values()];
}

const kindOfUnknown = ({ type, known, absolute, marks }: Unknown) =>
  `${type} ${known} ${absolute} ${signature(marks.filter(isJudgedMark))}`;

function asOneUnknown(m: Machine, group: Alternative[]): Alternative {
  const last = group.at(-1) as Alternative<Unknown>;
  if (group.length === 1) return last;
  const marks = group.map(({ value, when }) => guard(m, (value as Unknown).marks, when));
  const joined = new Unknown(combine(m, marks), last.value.type);
  joined.known = last.value.known;
  joined.absolute = last.value.absolute;
  joined.external = last.value.external && { ...last.value.external, members: undefined };
  return { value: joined, when: anyOf(m, group) };
}

function joinUnknowns(m: Machine, options: Alternative[]): Alternative[] {
  // Among many, it is no longer worth knowing which list a number is the length of.
  const isFew = options.length <= LIMITS.numbers;
  const isPlain = (value: Single): value is Unknown =>
    value instanceof Unknown &&
    !value.external &&
    !value.exactly &&
    !(isFew ? value.compare || value.position || value.lengthOf !== undefined : value.compare);
  if (options.filter(({ value }) => isPlain(value)).length < 2) return options;
  const groups = byKind(options, (value) => (isPlain(value) ? kindOfUnknown(value) : undefined));
  return groups.map((group) => asOneUnknown(m, group));
}

/** What a library has handed back again and again, where nothing of the caller's has set it up. */
function joinLibraryResults(m: Machine, options: Alternative[]): Alternative[] {
  const kindOf = (value: Single) =>
    value instanceof Unknown && value.external?.made && m.run.phase === "handler"
      ? `${value.external.module} ${memberOf(value.external)} ${kindOfUnknown(value)}`
      : undefined;
  const isCallers = ({ value }: Alternative) => {
    const { marks, external } = value as Unknown;
    const given = external?.made ? deepMarks(m, ...givenTo(external.made.call)) : [];
    return given.some(({ chain }) => isJudged(chain.source) && !marks.some((own) => own.chain.source === chain.source));
  };
  return byKind(options, kindOf).flatMap((group) =>
    group.length <= LIMITS.openTexts || group.some(isCallers) ? group : asOneUnknown(m, group),
  );
}

/** Ways into a library that end alike, and that one line of its description covers, lead on alike. */
function memberOf({ library, path }: External): string {
  const member = describe(library, path);
  return member && member === library?.members["**"] && path.includes("().") ? "**" : path;
}

/** Objects that a handler makes again and again, with no input in them: the latest stands for the rest. */
function joinCopies(m: Machine, options: Alternative[]): Alternative[] {
  const isMadeHere = (value: Single): value is Obj => value instanceof Obj && value.epoch !== 0;
  if (options.filter(({ value }) => isMadeHere(value)).length <= LIMITS.openTexts) return options;
  const kindOf = (value: Single) => (isMadeHere(value) ? outlineOf(m, value, 0) : undefined);
  return byKind(options, kindOf).flatMap((group) =>
    group.length <= LIMITS.openTexts || deepMarks(m, ...group.map(({ value }) => value)).some(isJudgedMark)
      ? group
      : [{ value: group.at(-1)?.value, when: anyOf(m, group) }],
  );
}

/** Its class, its constants and where the rest came from. Undefined where it holds a function that the run has made, or too much to compare. */
function outlineOf(m: Machine, slot: Slot, depth: number): string | undefined {
  if (isOpen(slot)) return `${externalOf(slot)?.module} ${signature(marksOf(m, slot))}`;
  if (isConstant(slot) || (slot instanceof Obj && slot.epoch === 0)) return identity(slot);
  if (slot instanceof Union)
    return outlineOfAll(
      m,
      slot.alternatives.map(({ value }) => value),
      depth,
    );
  if (!(slot instanceof Obj) || slot.callable || slot.external || slot.host || depth > OUTLINE_DEPTH) return undefined;
  const items = slot.items ?? slot.entries ?? [];
  const held = [slot.rest, ...slot.slots.values(), ...items.flatMap(({ key, value }) => [key, value])];
  const inner = outlineOfAll(m, held, depth + 1);
  return inner && `${slot.parent?.id} ${[...slot.slots.keys()]} ${inner}`;
}

function outlineOfAll(m: Machine, slots: Slot[], depth: number): string | undefined {
  if (slots.length > OUTLINE_PARTS) return undefined;
  const outlines = slots.map((slot) => outlineOf(m, slot, depth));
  return outlines.includes(undefined) ? undefined : `(${outlines})`;
}
