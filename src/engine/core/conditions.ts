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
const BUCKETS = 2;
const NEARBY = 1 << 10;
const OVERWORK = 1 << 16;
const TOO_MUCH = -1;

/** Atoms about one value sit together in the order, which keeps `(a1 ∧ b1) ∨ (a2 ∧ b2) ∨ …` linear in size. */
export interface AtomGroup {
  nextLevel: number;
}

/** What an atom stands for that was put in place of something too large: for each of its values, one of these holds. */
export interface Definition {
  ifTrue: readonly Cond[];
  ifFalse: readonly Cond[];
}

/** Some atoms matter to whoever reads the results. What holds any is not forgotten when it is replaced. */
export interface Memory<Meaning> {
  matters(meaning: Meaning): boolean;
  meaningFor(definition: Definition): Meaning;
}

type Drops<Meaning> = (atom: number, meaning: Meaning | undefined) => boolean;

/** Most of all calls are made in here, and mostly before V8 inlines any. So it avoids `#` names and `not`. */
export class Conditions<Meaning> {
  /** Nodes visited, for the step budget. */
  work = 0;
  /** Lets the budget stop a caller that combines conditions for long without counting its steps. */
  onOverwork = (): void => {};
  /** Nodes that one operation may visit before it is approximated. */
  effort: number = LIMITS.conditionWork;
  /** The conditions that were too large to combine, and were replaced. */
  readonly approximated: Cond[] = [];
  /** Counts the results that were not exact. */
  inexact = 0;

  private readonly levels: number[] = [-1];
  private readonly meanings: (Meaning | undefined)[] = [undefined];
  /** For each node: its atom, the edge if the atom is false, the edge if it is true, and the next node in its bucket. */
  private nodes = new Int32Array(4 << 10);
  /** A node's bucket is near that of its newest part, so that lookups stay in memory that was just used. */
  private buckets = new Int32Array((BUCKETS << 10) + NEARBY);
  /** For each atom: the first node that was made with it. */
  private readonly bornAt: number[] = [0];
  /** For each condition: the forgetter that last saw it, and its answer. For each atom: the same, as a sign. */
  private forgotten = new Int32Array(4 << 10);
  private readonly isDropped: number[] = [0];
  private stamp = 0;
  private seen = new Int32Array(1 << 10);
  private visit = 0;
  private size = 1;
  private groups = 0;
  private allowance = 0;
  private readonly cache = new Int32Array(CACHE_SIZE * 3);
  /** Pairs that were found to intersect. */
  private readonly meeting = new Int32Array(CACHE_SIZE * 3);
  private readonly standIns = new Map<Cond, Cond>();

  /** For each atom and for each node: whether it holds an atom that matters. */
  private readonly mattering: number[] = [0];
  private holdsMattering = new Int32Array(1 << 10);
  private readonly memory: Memory<Meaning> | undefined;

  constructor(memory?: Memory<Meaning>) {
    this.memory = memory;
  }

  /** A new unknown truth. */
  atom(meaning?: Meaning, group?: AtomGroup): Cond {
    let level: number;
    if (group && group.nextLevel % GROUP_SIZE !== 0) level = group.nextLevel;
    else level = ++this.groups * GROUP_SIZE;
    if (group) group.nextLevel = level + 1;
    this.levels.push(level);
    this.meanings.push(meaning);
    this.bornAt.push(this.size);
    this.isDropped.push(0);
    this.mattering.push(meaning && this.memory?.matters(meaning) ? 1 : 0);
    return this.node(this.levels.length - 1, NEVER, ALWAYS);
  }

  /** A new unknown truth that is put in place of these conditions. */
  atomFor(ifTrue: readonly Cond[], ifFalse: readonly Cond[] = [ALWAYS]): Cond {
    const matters = (cond: Cond) => this.holdsMattering[cond >> 1] === 1;
    const isKept = ifTrue.some(matters) || ifFalse.some(matters);
    return this.atom(isKept ? this.memory?.meaningFor({ ifTrue, ifFalse }) : undefined);
  }

  and(left: Cond, right: Cond): Cond {
    if (left === ALWAYS || left === right) return right;
    if (right === ALWAYS) return left;
    if (left === NEVER || right === NEVER) return NEVER;
    if (this.work > OVERWORK) this.onOverwork();
    this.allowance = this.effort;
    const result = this.conjoin(left, right);
    this.work += this.effort - this.allowance;
    return result === TOO_MUCH ? this.approximate(left, right) : result;
  }

  or(left: Cond, right: Cond): Cond {
    return this.and(left ^ 1, right ^ 1) ^ 1;
  }

  /** Exactly where any of these holds, or undefined where that takes more than `effort`. */
  exactlyAny(conds: readonly Cond[], effort: number): Cond | undefined {
    this.allowance = effort;
    let none = ALWAYS;
    for (let index = 0; index < conds.length && none !== TOO_MUCH; index++)
      none = this.conjoin(none, (conds[index] as Cond) ^ 1);
    this.work += effort - this.allowance;
    return none === TOO_MUCH ? undefined : none ^ 1;
  }

  implies(premise: Cond, conclusion: Cond): boolean {
    return !this.intersects(premise, conclusion ^ 1);
  }

  /** Whether both can hold. It stops at the first way found, and makes no nodes. */
  intersects(left: Cond, right: Cond): boolean {
    this.allowance = this.effort;
    const result = this.meets(left, right);
    this.work += this.effort - this.allowance;
    return result;
  }

  /** The weakest condition that says the same of all atoms but those that `drops` picks. */
  forget(cond: Cond, drops: Drops<Meaning>): Cond {
    return this.forgetter(drops)(cond);
  }

  /** The same for many conditions, sharing the work. `kept` is known to hold no atom that is dropped. */
  forgetter(drops: Drops<Meaning>, kept: Cond = ALWAYS): (cond: Cond) => Cond {
    const stamp = ++this.stamp;
    return (cond) => {
      this.forgotten[kept << 1] = stamp;
      this.forgotten[(kept << 1) + 1] = kept;
      return this.without(cond, drops, stamp);
    };
  }

  private without(cond: Cond, drops: Drops<Meaning>, stamp: number): Cond {
    if (cond <= ALWAYS) return cond;
    if (this.forgotten[cond << 1] === stamp) return this.forgotten[(cond << 1) + 1] as number;
    this.work++;
    const base = (cond >> 1) << 2;
    const atom = this.nodes[base] as number;
    const oldLow = (this.nodes[base + 1] as number) ^ (cond & 1);
    const oldHigh = (this.nodes[base + 2] as number) ^ (cond & 1);
    const low = this.without(oldLow, drops, stamp);
    const high = this.without(oldHigh, drops, stamp);
    if (Math.abs(this.isDropped[atom] as number) !== stamp)
      this.isDropped[atom] = drops(atom, this.meanings[atom]) ? stamp : -stamp;
    let result = cond;
    if (this.isDropped[atom] === stamp) {
      this.allowance = LIMITS.finalConditionWork;
      const neither = this.conjoin(low ^ 1, high ^ 1);
      this.work += LIMITS.finalConditionWork - this.allowance;
      if (neither === TOO_MUCH) this.inexact++;
      result = neither === TOO_MUCH ? ALWAYS : neither ^ 1;
    } else if (low !== oldLow || high !== oldHigh) result = this.node(atom, low, high);
    this.forgotten[cond << 1] = stamp;
    this.forgotten[(cond << 1) + 1] = result;
    return result;
  }

  /** A smaller condition that means the same wherever `given` holds. */
  relativeTo(cond: Cond, given: Cond): Cond {
    if (given === ALWAYS || cond <= ALWAYS) return cond;
    return cond === given ? ALWAYS : this.relative(cond, given, new Map());
  }

  private relative(node: Cond, care: Cond, done: Map<number, Cond>): Cond {
    if (care === ALWAYS || node <= ALWAYS) return node;
    if (node === care || node === (care ^ 1)) return node === care ? ALWAYS : NEVER;
    const key = node * 2 ** 26 + care;
    let result = done.get(key);
    if (result !== undefined || done.size > this.effort) return result ?? node;
    this.work++;
    const own = this.split(node);
    const other = this.split(care);
    const order = (this.levels[own.atom] as number) - (this.levels[other.atom] as number);
    const low = order > 0 ? care : other.ifFalse;
    const high = order > 0 ? care : other.ifTrue;
    if (order < 0) result = low === NEVER || high === NEVER ? this.relative(node, low || high, done) : node;
    else if (low === NEVER) result = this.relative(own.ifTrue, high, done);
    else if (high === NEVER) result = this.relative(own.ifFalse, low, done);
    else result = this.node(own.atom, this.relative(own.ifFalse, low, done), this.relative(own.ifTrue, high, done));
    done.set(key, result);
    return result;
  }

  meaningOf(atom: number): Meaning | undefined {
    return this.meanings[atom];
  }

  atomsOf(conds: Cond | readonly Cond[]): Set<number> {
    const atoms = new Set<number>();
    this.visit++;
    for (const cond of typeof conds === "number" ? [conds] : conds) this.count(cond, Number.POSITIVE_INFINITY, atoms);
    return atoms;
  }

  /** Whether these conditions together take more than `extra` nodes beyond as many as `base` takes for each. */
  isLarger(conds: readonly Cond[], base: Cond, extra: number): boolean {
    const fits = (allowed: number): boolean => {
      let left = allowed;
      for (const cond of conds) left -= this.count(cond, left + 1);
      return left >= 0;
    };
    this.visit++;
    // Mostly they are `base` with a few nodes on top.
    this.seen[base >> 1] = this.visit;
    if (fits(extra)) return false;
    this.visit++;
    return !fits(extra + this.count(base, Number.POSITIVE_INFINITY) * Math.min(conds.length, 2));
  }

  /** Counts the nodes not yet seen in this visit, up to `limit`. */
  private count(cond: Cond, limit: number, atoms?: Set<number>): number {
    const index = cond >> 1;
    if (index === 0 || limit <= 0 || this.seen[index] === this.visit) return 0;
    this.seen[index] = this.visit;
    atoms?.add(this.nodes[index << 2] as number);
    const ifFalse = this.nodes[(index << 2) + 1] as number;
    const ifTrue = this.nodes[(index << 2) + 2] as number;
    const low = ifFalse <= ALWAYS ? 0 : this.count(ifFalse, limit - 1, atoms);
    return 1 + low + (ifTrue <= ALWAYS ? 0 : this.count(ifTrue, limit - 1 - low, atoms));
  }

  private meets(first: Cond, second: Cond): boolean {
    if (first === NEVER || second === NEVER || first === (second ^ 1)) return false;
    if (first === ALWAYS || second === ALWAYS || first === second) return true;
    const left = first < second ? first : second;
    const right = first < second ? second : first;
    const cache = this.cache;
    const slot = slotFor(left, right);
    if (cache[slot] === left && cache[slot + 1] === right) return cache[slot + 2] !== NEVER;
    if (this.meeting[slot] === left && this.meeting[slot + 1] === right) return true;
    if (this.allowance-- <= 0) return true;
    const nodes = this.nodes;
    const leftBase = (left >> 1) << 2;
    const rightBase = (right >> 1) << 2;
    const order =
      (this.levels[nodes[leftBase] as number] as number) - (this.levels[nodes[rightBase] as number] as number);
    for (let edge = 1; edge <= 2; edge++) {
      const leftChild = order >= 0 ? (nodes[leftBase + edge] as number) ^ (left & 1) : left;
      if (this.meets(leftChild, order <= 0 ? (nodes[rightBase + edge] as number) ^ (right & 1) : right)) {
        this.meeting[slot] = left;
        this.meeting[slot + 1] = right;
        return true;
      }
    }
    cache[slot] = left;
    cache[slot + 1] = right;
    cache[slot + 2] = NEVER;
    return false;
  }

  /** The first atom of a condition that is neither `ALWAYS` nor `NEVER`, and what is left for each of its values. */
  split(cond: Cond): { atom: number; meaning: Meaning | undefined; ifFalse: Cond; ifTrue: Cond } {
    const base = (cond >> 1) << 2;
    const atom = this.nodes[base] as number;
    return {
      atom,
      meaning: this.meanings[atom],
      ifFalse: (this.nodes[base + 1] as number) ^ (cond & 1),
      ifTrue: (this.nodes[base + 2] as number) ^ (cond & 1),
    };
  }

  /** The condition that an atom from `split` is true. */
  holds(atom: number): Cond {
    return this.node(atom, NEVER, ALWAYS);
  }

  /** Puts a new atom in place of the right side: nothing possible is ruled out, but how the two sides bear on each other is lost. */
  private approximate(left: Cond, right: Cond): Cond {
    this.approximated.push(right);
    this.inexact++;
    const known = this.standIns.get(right & ~1);
    if (known !== undefined) {
      this.allowance = this.effort;
      const result = this.conjoin(left, known ^ (right & 1));
      if (result !== TOO_MUCH) return result;
    }
    const standIn = this.atomFor([right & ~1], [right | 1]);
    this.standIns.set(right & ~1, standIn);
    return this.and(left, standIn ^ (right & 1));
  }

  private conjoin(first: Cond, second: Cond): Cond {
    if (first === second || second === ALWAYS) return first;
    if (first === ALWAYS) return second;
    if (first === NEVER || second === NEVER || first === (second ^ 1)) return NEVER;
    const left = first < second ? first : second;
    const right = first < second ? second : first;
    const cache = this.cache;
    const slot = slotFor(left, right);
    if (cache[slot] === left && cache[slot + 1] === right) return cache[slot + 2] as number;
    if (this.allowance-- <= 0) return TOO_MUCH;

    const nodes = this.nodes;
    const leftBase = (left >> 1) << 2;
    const rightBase = (right >> 1) << 2;
    const leftAtom = nodes[leftBase] as number;
    const rightAtom = nodes[rightBase] as number;
    const atom = (this.levels[leftAtom] as number) >= (this.levels[rightAtom] as number) ? leftAtom : rightAtom;
    const leftLow = leftAtom === atom ? (nodes[leftBase + 1] as number) ^ (left & 1) : left;
    const leftHigh = leftAtom === atom ? (nodes[leftBase + 2] as number) ^ (left & 1) : left;
    const rightLow = rightAtom === atom ? (nodes[rightBase + 1] as number) ^ (right & 1) : right;
    const rightHigh = rightAtom === atom ? (nodes[rightBase + 2] as number) ^ (right & 1) : right;
    const low = this.conjoin(leftLow, rightLow);
    if (low === TOO_MUCH) return TOO_MUCH;
    const high = this.conjoin(leftHigh, rightHigh);
    if (high === TOO_MUCH) return TOO_MUCH;

    const result = this.node(atom, low, high);
    cache[slot] = left;
    cache[slot + 1] = right;
    cache[slot + 2] = result;
    return result;
  }

  private node(atom: number, low: Cond, high: Cond): Cond {
    if (low === high) return low;
    if (low & 1) return this.node(atom, low ^ 1, high ^ 1) ^ 1;
    if (this.size + 1 >= this.seen.length) this.grow();
    const nodes = this.nodes;
    const newest = Math.max(this.bornAt[atom] as number, low >> 1, high >> 1);
    const bucket = newest * BUCKETS + (hash(atom, low, high) & (NEARBY - 1));
    for (let index = this.buckets[bucket] as number; index !== 0; index = nodes[(index << 2) + 3] as number) {
      const base = index << 2;
      if (nodes[base] === atom && nodes[base + 1] === low && nodes[base + 2] === high) return index << 1;
    }
    const index = this.size++;
    const base = index << 2;
    nodes[base] = atom;
    nodes[base + 1] = low;
    nodes[base + 2] = high;
    nodes[base + 3] = this.buckets[bucket] as number;
    this.buckets[bucket] = index;
    const held = this.holdsMattering;
    held[index] = (this.mattering[atom] as number) | (held[low >> 1] as number) | (held[high >> 1] as number);
    return index << 1;
  }

  private grow(): void {
    this.nodes = enlarged(this.nodes);
    this.buckets = enlarged(this.buckets);
    this.forgotten = enlarged(this.forgotten);
    this.seen = enlarged(this.seen);
    this.holdsMattering = enlarged(this.holdsMattering);
  }
}

/** Pages cost nothing until they are touched, and each copy touches them all again. */
function enlarged(old: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(old.length * 4);
  larger.set(old);
  return larger;
}

const slotFor = (left: Cond, right: Cond) => ((Math.imul(left, 0x9e3779b1) + Math.imul(right, 0x85ebca6b)) >>> 17) * 3;

function hash(atom: number, low: Cond, high: Cond): number {
  const mixed = Math.imul(atom, 0x9e3779b1) + Math.imul(low, 0x85ebca6b) + Math.imul(high, 0xc2b2ae35);
  return mixed ^ (mixed >>> 15);
}
