// Marks say where a value came from and what was done to it since.
import type { Site } from "../../ir/source-file.ts";
import type { Origin, Step } from "../../model/evidence.ts";
import { LIMITS } from "../limits.ts";
import { ALWAYS, type AtomGroup, type Cond, NEVER } from "./conditions.ts";
import type { Machine } from "./machine.ts";
import { onlyChecks } from "./summary.ts";
import {
  Accessor,
  Deferred,
  isConstant,
  Obj,
  type Slot,
  Template,
  Union,
  Unknown,
  type Value,
  type ValueType,
} from "./values.ts";

export class Source implements AtomGroup {
  /** `wire` is a protocol message that the reviewed code has yet to parse. */
  readonly kind: Origin["kind"] | "wire";
  readonly name: string;
  /** The handler whose argument this is. */
  readonly owner: string | undefined;
  readonly root: Chain;
  firstRead: Site | undefined = undefined;
  nextLevel = 0;
  #children: Map<string, Source> | undefined;

  constructor(kind: Source["kind"], name: string, owner?: string) {
    this.kind = kind;
    this.name = name;
    this.owner = owner;
    this.root = new Chain(this, []);
  }

  /** `key` is a field's name, `[]` for any element or `{}` for any key. */
  child(key: string): Source {
    this.#children ??= new Map();
    let child = this.#children.get(key);
    if (!child) {
      const joined = this.name === "" || key === "[]" || key === "{}" ? this.name + key : `${this.name}.${key}`;
      child = new Source(this.kind, joined, this.owner);
      this.#children.set(key, child);
    }
    return child;
  }
}

let nextChainId = 0;

/** A source with a series of steps. There is one object for each, so they compare by identity. */
export class Chain {
  readonly id = nextChainId++;
  readonly source: Source;
  readonly steps: Step[];
  #next: Map<string, Chain> | undefined;

  constructor(source: Source, steps: Step[]) {
    this.source = source;
    this.steps = steps;
  }

  after(step: Step): Chain {
    if (!isJudged(this.source) || addsNothing(this.steps, step)) return this;
    const key = Object.keys(step).length === 1 ? step.kind : JSON.stringify(step);
    this.#next ??= new Map();
    let next = this.#next.get(key);
    if (!next) {
      next = new Chain(this.source, [...this.steps, step]);
      this.#next.set(key, next);
    }
    return next;
  }
}

const NORMALISING = new Set(["path-normalize", "path-resolve", "path-join", "path-real"]);
const IDEMPOTENT = new Set(["inert", "part", "first", "path-real", "path-parent", "path-name", "url-parse"]);

function addsNothing(steps: Step[], step: Step): boolean {
  const last = steps.at(-1);
  if (!last) return false;
  if (step.kind === last.kind && IDEMPOTENT.has(step.kind)) return !("pattern" in step);
  // Tidying the slashes of a path changes nothing that is judged.
  if (
    step.kind === "replace" &&
    /^\/?$/.test(step.replacement ?? "?") &&
    !step.pattern.includes(".") &&
    NORMALISING.has(last.kind)
  )
    return true;
  if (step.kind === "path-normalize") return NORMALISING.has(last.kind);
  if (step.kind === "path-resolve" && step.base === null)
    return last.kind === "path-resolve" || last.kind === "path-real";
  return steps.length >= LIMITS.stepsPerMark && (step.kind === "replace" || steps.length >= 2 * LIMITS.stepsPerMark);
}

/** The places that a marked value has been, latest first. */
export interface Trail {
  site: Site;
  time: number;
  earlier: Trail | null;
}

export interface Mark {
  chain: Chain;
  /** The value carries this mark only under this condition. */
  when: Cond;
  trail: Trail | null;
}

/** Whether tests and steps on values from this source matter to any check. */
export const isJudged = (source: Source): boolean => source.kind === "input" || source.kind === "request";
export const isJudgedMark = (mark: Mark): boolean => isJudged(mark.chain.source);
export const isInput = (mark: Mark): boolean => mark.chain.source.kind === "input";
export const markOf = (source: Source): Mark => ({ chain: source.root, when: ALWAYS, trail: null });

/** The value that is exactly this source. */
export function exactly(source: Source, type?: ValueType): Unknown {
  const value = new Unknown([markOf(source)], type);
  value.exactly = source;
  return value;
}

const NONE: readonly Mark[] = [];

/** The marks of a text or a scalar. It does not look inside objects. */
export function marksOf(m: Machine, value: Value): readonly Mark[] {
  if (isConstant(value)) return NONE;
  if (value instanceof Unknown) return value.marks;
  if (value instanceof Obj) return value.host?.text ? marksOf(m, value.host.text(m, value)) : NONE;
  if (value instanceof Template) {
    value.marks ??= combine(
      m,
      value.parts.map((part) => marksOf(m, part)),
    );
    return value.marks;
  }
  value.marks ??= combine(
    m,
    value.alternatives.map(({ value, when }) => guard(m, marksOf(m, value), when)),
  );
  return value.marks;
}

export function guard(m: Machine, marks: readonly Mark[], when: Cond): readonly Mark[] {
  if (when === ALWAYS || !marks.some(isJudgedMark)) return marks;
  // Only what was found out about the input itself makes a difference to a mark.
  const small = (cond: Cond) => (m.logic.isLarger([cond], ALWAYS, LIMITS.markConditionSize) ? ALWAYS : cond);
  const relevant = small(onlyChecks(m, when));
  return relevant === ALWAYS
    ? marks
    : marks.map((mark) => (isJudgedMark(mark) ? { ...mark, when: small(m.logic.and(relevant, mark.when)) } : mark));
}

export function combine(m: Machine, lists: readonly (readonly Mark[])[]): readonly Mark[] {
  let only = NONE;
  for (let index = 0; index < lists.length; index++) {
    const list = lists[index] as readonly Mark[];
    if (list.length === 0 || list === only) continue;
    if (only !== NONE) return combineSeveral(m, lists);
    only = list;
  }
  return only;
}

function combineSeveral(m: Machine, lists: readonly (readonly Mark[])[]): readonly Mark[] {
  const byChain = new Map<Chain, Mark>();
  for (const list of lists) {
    for (const mark of list) {
      if (mark.when === NEVER) continue;
      const same = byChain.get(mark.chain);
      if (!same) byChain.set(mark.chain, mark);
      else if (same.when !== mark.when) byChain.set(mark.chain, { ...same, when: m.logic.or(same.when, mark.when) });
    }
  }
  const marks = [...byChain.values()];
  if (marks.length <= LIMITS.marksPerValue) return marks;
  // The least processed marks of input are the ones that a check would find fault with.
  const weight = (mark: Mark) => (isInput(mark) ? mark.chain.steps.length : Number.MAX_SAFE_INTEGER);
  return marks.sort((left, right) => weight(left) - weight(right)).slice(0, LIMITS.marksPerValue);
}

/** The marks of a value and of all that it holds, leaving out functions and library handles. */
export function deepMarks(m: Machine, ...values: Value[]): readonly Mark[] {
  if (values.length === 1 && isConstant(values[0])) return NONE;
  if (values.length === 1 && values[0] instanceof Unknown) return values[0].marks;
  const seen = new Map<Obj, readonly Mark[]>();
  const under = (marks: readonly Mark[], when: Cond) =>
    marks.length === 0 || (marks.some(isJudgedMark) && !m.possible(when)) ? NONE : guard(m, marks, when);
  const visit = (value: Slot, depth: number): readonly Mark[] => {
    if (isConstant(value)) return NONE;
    if (value instanceof Unknown) return value.marks;
    if (value instanceof Accessor || value instanceof Deferred) return NONE;
    if (value instanceof Union)
      return combine(
        m,
        value.alternatives.map((option) => under(visit(option.value, depth), option.when)),
      );
    if (!(value instanceof Obj) || value.host?.text) return marksOf(m, value);
    if (value.callable || value.external || depth >= LIMITS.markDepth) return NONE;
    const known = seen.get(value);
    if (known) return known;
    m.steps++;
    seen.set(value, NONE);
    const lists = [visit(value.rest, depth + 1)];
    for (const slot of value.slots.values()) if (!isConstant(slot)) lists.push(visit(slot, depth + 1));
    for (const item of value.items ?? value.entries ?? [])
      lists.push(under(visit(item.value, depth + 1), item.when), under(visit(item.key, depth + 1), item.when));
    const marks = combine(m, lists);
    seen.set(value, marks);
    return marks;
  };
  return combine(
    m,
    values.map((value) => visit(value, 0)),
  );
}

/** The same marks, one step further on. */
export function advance(m: Machine, marks: readonly Mark[], step?: Step): readonly Mark[] {
  if (!marks.some(isJudgedMark)) return marks;
  const site = m.site();
  return marks.map((mark) => ({
    chain: step ? mark.chain.after(step) : mark.chain,
    when: mark.when,
    trail: { site, time: m.clock++, earlier: mark.trail },
  }));
}

export function signature(marks: readonly Mark[]): string {
  return marks
    .map((mark) => mark.chain.id)
    .sort()
    .join();
}
