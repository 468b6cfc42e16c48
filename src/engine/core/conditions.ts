// Path conditions as binary decision diagrams. Equal conditions are the same number, so the two arms of a branch
// join back into exactly the condition that they started from.
import { LIMITS } from "../limits.ts";

/** A node's index times two, plus one if negated. */
export type Cond = number;
export const NEVER: Cond = 0;
export const ALWAYS: Cond = 1;
export const not = (cond: Cond): Cond => cond ^ 1;

const GROUP_SIZE = 1 << 16;
const CACHE_SIZE = 1 << 15;
const TOO_MUCH = -1;

/** Atoms about one value sit together in the order, which keeps `(a1 ∧ b1) ∨ (a2 ∧ b2) ∨ …` linear in size. */
export interface AtomGroup {
  nextLevel: number;
}

export class Conditions<Meaning> {
  /** Nodes visited, for the step budget. */
  work = 0;
  /** How many operations were too large and were approximated. */
  approximations = 0;

  readonly #levels: number[] = [-1];
  readonly #meanings: (Meaning | undefined)[] = [undefined];
  /** For each node: its atom, the edge if the atom is false, the edge if it is true, and the next node in its bucket. */
  #nodes = new Int32Array(4 << 10);
  #buckets = new Int32Array(1 << 10);
  #size = 1;
  #groups = 0;
  #allowance = 0;
  readonly #cache = new Int32Array(CACHE_SIZE * 3);
  readonly #standIns = new Map<Cond, Cond>();

  /** A new unknown truth. */
  atom(meaning?: Meaning, group?: AtomGroup): Cond {
    let level: number;
    if (group && group.nextLevel % GROUP_SIZE !== 0) level = group.nextLevel;
    else level = ++this.#groups * GROUP_SIZE;
    if (group) group.nextLevel = level + 1;
    this.#levels.push(level);
    this.#meanings.push(meaning);
    return this.#node(this.#levels.length - 1, NEVER, ALWAYS);
  }

  and(left: Cond, right: Cond): Cond {
    if (left === ALWAYS || left === right) return right;
    if (right === ALWAYS) return left;
    this.#allowance = LIMITS.conditionWork;
    const result = this.#and(left, right);
    this.work += LIMITS.conditionWork - this.#allowance;
    return result === TOO_MUCH ? this.#approximate(left, right) : result;
  }

  or(left: Cond, right: Cond): Cond {
    return not(this.and(not(left), not(right)));
  }

  implies(premise: Cond, conclusion: Cond): boolean {
    return this.and(premise, not(conclusion)) === NEVER;
  }

  /** The first atom of a condition that is neither `ALWAYS` nor `NEVER`, and what is left for each of its values. */
  split(cond: Cond): { atom: number; meaning: Meaning | undefined; ifFalse: Cond; ifTrue: Cond } {
    const base = (cond >> 1) << 2;
    const atom = this.#nodes[base] as number;
    return {
      atom,
      meaning: this.#meanings[atom],
      ifFalse: (this.#nodes[base + 1] as number) ^ (cond & 1),
      ifTrue: (this.#nodes[base + 2] as number) ^ (cond & 1),
    };
  }

  /** The condition that an atom from `split` is true. */
  holds(atom: number): Cond {
    return this.#node(atom, NEVER, ALWAYS);
  }

  /** Puts a new atom in place of the right side: nothing possible is ruled out, but what it said is forgotten. */
  #approximate(left: Cond, right: Cond): Cond {
    this.approximations++;
    const known = this.#standIns.get(right & ~1);
    if (known !== undefined) {
      this.#allowance = LIMITS.conditionWork;
      const result = this.#and(left, known ^ (right & 1));
      if (result !== TOO_MUCH) return result;
    }
    const standIn = this.atom();
    this.#standIns.set(right & ~1, standIn);
    return this.and(left, standIn ^ (right & 1));
  }

  #and(first: Cond, second: Cond): Cond {
    if (first === second || second === ALWAYS) return first;
    if (first === ALWAYS) return second;
    if (first === NEVER || second === NEVER || first === not(second)) return NEVER;
    const left = first < second ? first : second;
    const right = first < second ? second : first;
    const cache = this.#cache;
    const slot = ((Math.imul(left, 0x9e3779b1) + Math.imul(right, 0x85ebca6b)) >>> 17) * 3;
    if (cache[slot] === left && cache[slot + 1] === right) return cache[slot + 2] as number;
    if (this.#allowance-- <= 0) return TOO_MUCH;

    const nodes = this.#nodes;
    const leftBase = (left >> 1) << 2;
    const rightBase = (right >> 1) << 2;
    const leftAtom = nodes[leftBase] as number;
    const rightAtom = nodes[rightBase] as number;
    const atom = (this.#levels[leftAtom] as number) >= (this.#levels[rightAtom] as number) ? leftAtom : rightAtom;
    const leftLow = leftAtom === atom ? (nodes[leftBase + 1] as number) ^ (left & 1) : left;
    const leftHigh = leftAtom === atom ? (nodes[leftBase + 2] as number) ^ (left & 1) : left;
    const rightLow = rightAtom === atom ? (nodes[rightBase + 1] as number) ^ (right & 1) : right;
    const rightHigh = rightAtom === atom ? (nodes[rightBase + 2] as number) ^ (right & 1) : right;
    const low = this.#and(leftLow, rightLow);
    if (low === TOO_MUCH) return TOO_MUCH;
    const high = this.#and(leftHigh, rightHigh);
    if (high === TOO_MUCH) return TOO_MUCH;

    const result = this.#node(atom, low, high);
    cache[slot] = left;
    cache[slot + 1] = right;
    cache[slot + 2] = result;
    return result;
  }

  #node(atom: number, low: Cond, high: Cond): Cond {
    if (low === high) return low;
    if (low & 1) return not(this.#node(atom, not(low), not(high)));
    if (this.#size === this.#buckets.length) this.#grow();
    const nodes = this.#nodes;
    const bucket = hash(atom, low, high) & (this.#buckets.length - 1);
    for (let index = this.#buckets[bucket] as number; index !== 0; index = nodes[(index << 2) + 3] as number) {
      const base = index << 2;
      if (nodes[base] === atom && nodes[base + 1] === low && nodes[base + 2] === high) return index << 1;
    }
    const index = this.#size++;
    const base = index << 2;
    nodes[base] = atom;
    nodes[base + 1] = low;
    nodes[base + 2] = high;
    nodes[base + 3] = this.#buckets[bucket] as number;
    this.#buckets[bucket] = index;
    return index << 1;
  }

  #grow(): void {
    const nodes = new Int32Array(this.#nodes.length * 4);
    nodes.set(this.#nodes);
    const buckets = new Int32Array(this.#buckets.length * 4);
    for (let index = 1; index < this.#size; index++) {
      const base = index << 2;
      const key = hash(nodes[base] as number, nodes[base + 1] as number, nodes[base + 2] as number);
      const bucket = key & (buckets.length - 1);
      nodes[base + 3] = buckets[bucket] as number;
      buckets[bucket] = index;
    }
    this.#nodes = nodes;
    this.#buckets = buckets;
  }
}

function hash(atom: number, low: Cond, high: Cond): number {
  const mixed = Math.imul(atom, 0x9e3779b1) + Math.imul(low, 0x85ebca6b) + Math.imul(high, 0xc2b2ae35);
  return mixed ^ (mixed >>> 15);
}
