// Turns tests on values into conditions. A test on a marked value becomes an atom that remembers the fact.
import type { Constant } from "../../ir/ir.ts";
import { HOLE, type Operand, type Origin, type Step, type Test } from "../../model/evidence.ts";
import { ALWAYS, type Cond, NEVER, not } from "./conditions.ts";
import { hasContent } from "./heap.ts";
import { longerThan } from "./lists.ts";
import type { Machine, Meaning } from "./machine.ts";
import { isJudged, isJudgedMark, marksOf } from "./marks.ts";
import { render, startsAtRoot } from "./text.ts";
import { identity, isConstant, isNullish, Obj, type Single, Template, Union, Unknown, type Value } from "./values.ts";

type Open = Unknown | Template;

export function asValue(m: Machine, cond: Cond): Value {
  return m.narrow(m.choose(cond, true, false));
}

export const asCond = (truth: boolean): Cond => (truth ? ALWAYS : NEVER);

/** The condition that `test` holds of whichever alternative the value is. */
export function whether(m: Machine, value: Value, test: (single: Single, m: Machine) => Cond): Cond {
  const narrowed = m.narrow(value);
  if (!(narrowed instanceof Union)) return test(narrowed, m);
  let holds = NEVER;
  let always = true;
  for (const option of narrowed.alternatives) {
    const result = test(option.value, m);
    always &&= result === ALWAYS;
    holds = m.logic.or(holds, m.logic.and(option.when, result));
  }
  return always ? ALWAYS : holds;
}

/** The outcome of a test that cannot be decided. The same `key` on the same value gives the same outcome. */
export function undecided(
  m: Machine,
  subject: Open,
  key: string,
  test?: Test,
  other?: { subject: Open; test: Test },
): Cond {
  subject.tests ??= new Map();
  let cond = subject.tests.get(key);
  if (cond !== undefined) return cond;
  // What is not a text carries no syntax, just as a number does not.
  const isText = key === "typeof string";
  const meaning = meaningOf(m, subject, isText ? { kind: "is-number" } : test);
  if (isText) for (const fact of meaning.facts ?? []) fact.negated = true;
  if (other) meaning.facts?.push(...(meaningOf(m, other.subject, other.test).facts ?? []));
  cond = m.logic.atom(meaning, meaning.facts?.[0]?.chain.source);
  subject.tests.set(key, cond);
  if (test?.kind === "is-link") m.run.linkTests.add(meaning);
  return cond;
}

function meaningOf(m: Machine, subject: Open, test: Test | undefined): Meaning {
  const facts: NonNullable<Meaning["facts"]> = [];
  for (const { chain, when } of test ? marksOf(m, subject) : []) {
    if (!test || !isJudged(chain.source) || isNoise(chain.steps, test) || !m.possible(when)) continue;
    const last = chain.steps.at(-1);
    // The truth of what an undescribed call made of a value is that call's verdict on it.
    if (test.kind === "empty" && last?.kind === "unknown-call") {
      facts.push({ chain, test: { kind: "unrecognised", name: last.name }, negated: true });
    } else facts.push({ chain, test });
  }
  return { facts, site: m.site() };
}

/** Tests that path helpers make on the way, and that keep no path inside any folder. */
function isNoise(steps: Step[], test: Test): boolean {
  if (test.kind === "contains" && test.operand.text === "\0") return true;
  const last = steps.findLast((step) => step.kind.startsWith("path-"))?.kind;
  const isWhole = last === "path-resolve" || last === "path-real";
  return (
    isWhole &&
    (test.kind === "is-absolute" ||
      test.kind === "empty" ||
      (test.kind === "equals" && !test.operand.text.includes(HOLE) && test.operand.text.length < 3))
  );
}

export function operandOf(m: Machine, value: Value): Operand {
  const origins: Origin[] = [];
  for (const { chain } of marksOf(m, value)) {
    const { kind, name } = chain.source;
    if (kind !== "wire" && !origins.some((origin) => origin.kind === kind && origin.name === name))
      origins.push({ kind, name });
  }
  return { text: render(m, value), origins };
}

/** Equality with a constant. A value equals at most one constant, which is what makes a `switch` exact. */
function isConstantCond(m: Machine, subject: Open, constant: Constant): Cond {
  const key = `=${isNullish(constant) ? "null" : identity(constant)}`;
  const known = subject.tests?.get(key);
  if (known !== undefined) return known;
  const empty = isNullish(constant) || constant === "";
  const test: Test = empty ? { kind: "empty" } : { kind: "equals", operand: { text: String(constant), origins: [] } };
  const atom = undecided(m, subject, key, test);
  const cond = m.logic.and(subject.unmatched, atom);
  subject.unmatched = m.logic.and(subject.unmatched, not(atom));
  subject.tests?.set(key, cond);
  return cond;
}

export function isNullishCond(m: Machine, value: Value): Cond {
  return isConstant(value) ? asCond(isNullish(value)) : whether(m, value, isNullishSingle);
}

function isNullishSingle(single: Single, m: Machine): Cond {
  if (!(single instanceof Unknown)) return asCond(isNullish(single));
  return single.known || single.lengthOf !== undefined || single.position
    ? NEVER
    : isConstantCond(m, single, undefined);
}

export function truthy(m: Machine, value: Value): Cond {
  return isConstant(value) ? asCond(Boolean(value)) : whether(m, value, isTruthySingle);
}

function isTruthySingle(single: Single, m: Machine): Cond {
  if (isConstant(single)) return asCond(Boolean(single));
  if (single instanceof Obj) return ALWAYS;
  if (single instanceof Template)
    return single.parts.reduce(
      (any: Cond, part) => (any === ALWAYS ? any : m.logic.or(any, truthy(m, part))),
      single.parts.some((part) => typeof part === "string") ? ALWAYS : NEVER,
    );
  if (single.known === "filled") return ALWAYS;
  if (single.lengthOf !== undefined) return exceeds(m, single, 0);
  const present = not(isNullishCond(m, single));
  if (single.type === "list" || single.type === "object") return present;
  return m.logic.and(present, not(isConstantCond(m, single, "")));
}

/** The condition that a number is greater than `bound`. */
function exceeds(m: Machine, number: Unknown, bound: number): Cond {
  if (number.position && bound === -1) return number.position.found;
  if (number.position && bound === 0) return m.logic.and(number.position.found, not(number.position.atStart()));
  const owner = number.lengthOf;
  if (owner === undefined) return undecided(m, number, `>${bound}`);
  if (bound < 0) return ALWAYS;
  if (owner instanceof Obj)
    return (
      longerThan(m, owner.items ?? [], Math.floor(bound)) ??
      m.logic.and(exceeds(m, number, 0), undecided(m, number, `>${bound}`))
    );
  const filled = owner instanceof Unknown && owner.type !== "string" ? hasContent(m, owner) : truthy(m, owner);
  return bound < 1 ? filled : m.logic.and(filled, undecided(m, number, `>${bound}`));
}

export function less(m: Machine, left: Value, right: Value): Cond {
  return whether(m, left, (low) =>
    whether(m, right, (high) => {
      if (isConstant(low) && isConstant(high)) return asCond((low as number) < (high as number));
      if (typeof low === "number" && high instanceof Unknown) return exceeds(m, high, low);
      if (typeof high === "number" && low instanceof Unknown)
        return not(exceeds(m, low, Number.isInteger(high) ? high - 1 : high));
      // A loop's counter is below the length only if there is something to count.
      const filled = high instanceof Unknown && high.lengthOf !== undefined ? exceeds(m, high, 0) : ALWAYS;
      return m.logic.and(filled, m.logic.atom());
    }),
  );
}

export function equal(m: Machine, left: Value, right: Value): Cond {
  if (isConstant(left) && isConstant(right)) return asCond(left === right);
  return whether(m, left, (one) =>
    whether(m, right, (other) => (isConstant(one) ? equalSingles(m, other, one) : equalSingles(m, one, other))),
  );
}

/** `left` is a constant only if both are. */
function equalSingles(m: Machine, left: Single, right: Single): Cond {
  if (left === right) return ALWAYS;
  if (isConstant(left)) return NEVER;
  if (left instanceof Obj)
    return right instanceof Unknown && !right.type && !(right.external && !right.external.made)
      ? undecided(m, right, `=#${left.id}`)
      : NEVER;
  if (right instanceof Obj) return equalSingles(m, right, left);
  if (isConstant(right))
    return left instanceof Template ? templateEquals(m, left, right) : unknownEquals(m, left, right);
  if (identity(left) === identity(right)) return ALWAYS;
  if (left instanceof Unknown && left.compare && !marksOf(m, left).length) return NEVER;
  if (right instanceof Unknown && right.compare && !marksOf(m, right).length) return NEVER;
  const isExport = (value: Open) => value instanceof Unknown && value.external !== undefined && !value.external.made;
  if (isExport(left) && isExport(right)) return NEVER;
  const [first, second] = left.id < right.id ? [left, right] : [right, left];
  const against = (other: Open): Test => ({ kind: "equals", operand: operandOf(m, other) });
  return undecided(m, first, `=${identity(second)}`, against(second), { subject: second, test: against(first) });
}

/** Only a user writes a wildcard: no host name or address of the machine is one. */
export const isNoWildcard = (m: Machine, value: Value, wanted: Value): boolean =>
  wanted === "*" &&
  (value instanceof Unknown || value instanceof Template) &&
  m.run.phase !== "handler" &&
  marksOf(m, value).length === 0;

function unknownEquals(m: Machine, value: Unknown, constant: Constant): Cond {
  if (isNullish(constant)) return isNullishCond(m, value);
  if (typeof constant === "string" && value.compare) return value.compare(constant);
  // A root folder is taken not to be the whole disk, or no confinement could ever hold.
  if (value.absolute && typeof constant === "string" && !constant.startsWith("/")) return NEVER;
  if (constant === "/" && m.run.phase === "handler" && !value.marks.some(isJudgedMark)) return NEVER;
  if (isNoWildcard(m, value, constant)) return NEVER;
  if (value.type && value.type !== typeof constant) return NEVER;
  if (typeof constant === "number" && (value.position || value.lengthOf !== undefined)) {
    const beyond =
      constant > 0 && value.lengthOf instanceof Obj ? undecided(m, value, `>${constant}`) : exceeds(m, value, constant);
    return m.logic.and(constant === -1 && value.position ? ALWAYS : exceeds(m, value, constant - 1), not(beyond));
  }
  if (typeof constant === "boolean" && value.type === "boolean") {
    return constant ? truthy(m, value) : m.logic.and(not(isNullishCond(m, value)), not(truthy(m, value)));
  }
  return constant === "" && value.known === "filled" ? NEVER : isConstantCond(m, value, constant);
}

function templateEquals(m: Machine, text: Template, constant: Constant): Cond {
  if (typeof constant !== "string") return NEVER;
  const [only] = text.parts;
  if (constant === "") return not(truthy(m, text));
  if (constant === "/" && m.run.phase === "handler" && !marksOf(m, text).some(isJudgedMark)) return NEVER;
  if (text.parts.length === 1 && only instanceof Union && !marksOf(m, only).length) return equal(m, only, constant);
  const last = text.parts.at(-1);
  const differs =
    (typeof only === "string" && !constant.startsWith(only)) || (typeof last === "string" && !constant.endsWith(last));
  return differs && keepsItsEnds(m, text) ? NEVER : isConstantCond(m, text, constant);
}

/** Normalising a path lets a hole eat the text before it. */
export function keepsItsEnds(m: Machine, text: Template): boolean {
  return !marksOf(m, text).some(({ chain }) => chain.steps.some((step) => step.kind.startsWith("path-")));
}

/** Any one character of the caller's text. */
export function isCharacter(value: Value): value is Unknown {
  const step = value instanceof Unknown ? value.marks.find(isJudgedMark)?.chain.steps.at(-1) : undefined;
  return step?.kind === "split" && step.separator === "";
}

export function isOneOf(m: Machine, character: Unknown, listed: string): Cond {
  const pattern = `^[${listed.replace(/[\\\]^-]/g, "\\$&")}]$`;
  return undecided(m, character, pattern, { kind: "matches", pattern, flags: "" });
}

export type TextTest = "starts-with" | "ends-with" | "contains";

export function testText(m: Machine, kind: TextTest, subject: Value, operand: Value): Cond {
  return whether(m, subject, (text) =>
    whether(m, operand, (piece) => {
      if (isNullish(text) || text instanceof Obj) return NEVER;
      if (isConstant(piece)) {
        const decided = decideText(m, kind, isConstant(text) ? String(text) : text, String(piece));
        if (decided !== undefined) return decided;
      }
      if (kind === "ends-with" && piece === "/" && isOwnFolder(m, text)) return NEVER;
      if (kind === "contains" && typeof text === "string" && isCharacter(piece)) return isOneOf(m, piece, text);
      if (isConstant(text))
        return piece instanceof Obj || isConstant(piece) ? NEVER : undecided(m, piece, `${kind} of ${text}`);
      return undecided(m, text, `${kind} ${identity(piece)}`, { kind, operand: operandOf(m, piece) });
    }),
  );
}

/** A folder of the user's is taken to have no separator at its end, so that code which adds one is seen to. */
function isOwnFolder(m: Machine, text: Single): boolean {
  if (isConstant(text) || text instanceof Obj) return false;
  const kinds = marksOf(m, text).map(({ chain }) => chain.source.kind);
  if (!kinds.every((kind) => kind === "env" || kind === "flag")) return false;
  return startsAtRoot(text) || (kinds.length > 0 && m.run.phase === "handler");
}

function decideText(m: Machine, kind: TextTest, text: string | Open, piece: string): Cond | undefined {
  if (piece === "") return ALWAYS;
  if (kind === "starts-with" && (piece === "/" || piece[0] !== "/") && startsAtRoot(text)) return asCond(piece === "/");
  if (text instanceof Unknown) return kind === "starts-with" && piece[0] === "-" ? text.compare?.(piece) : undefined;
  if (text instanceof Template && !keepsItsEnds(m, text)) return undefined;
  const shown =
    typeof text === "string" ? text : text.parts.map((part) => (typeof part === "string" ? part : HOLE)).join("");
  if (kind === "contains") return shown.includes(piece) ? ALWAYS : typeof text === "string" ? NEVER : undefined;
  const end = kind === "starts-with" ? shown.slice(0, piece.length) : shown.slice(-piece.length);
  if (end === piece) return ALWAYS;
  if (!end.includes(HOLE)) return NEVER;
  const fixed = kind === "starts-with" ? end.slice(0, end.indexOf(HOLE)) : end.slice(end.lastIndexOf(HOLE) + 1);
  return (kind === "starts-with" ? piece.startsWith(fixed) : piece.endsWith(fixed)) ? undefined : NEVER;
}

/** A test that the engine can state but not decide, on any value that is not constant. */
export function testOpen(m: Machine, subject: Value, test: Test, ofConstant: (constant: Constant) => Cond): Cond {
  return whether(m, subject, (single) => {
    if (isConstant(single)) return ofConstant(single);
    return single instanceof Obj ? m.logic.atom() : undecided(m, single, JSON.stringify(test), test);
  });
}
