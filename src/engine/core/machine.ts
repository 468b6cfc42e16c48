// The state of one abstract run. Branches are not forked: both arms run, one after the other, each under its own
// path condition, and every write is guarded by the condition that it was made under.
import type { FunctionDef } from "../../ir/ir.ts";
import { type Site, SourceFile } from "../../ir/source-file.ts";
import type { Test } from "../../model/evidence.ts";
import type { Language } from "../language.ts";
import { BudgetSpent, LIMITS } from "../limits.ts";
import { Registry } from "../server/registry.ts";
import { Run } from "../server/run.ts";
import type { Settings } from "../server/settings.ts";
import { ALWAYS, type Cond, Conditions, type Definition, NEVER, not } from "./conditions.ts";
import { Journal } from "./journal.ts";
import type { Chain } from "./marks.ts";
import { merge } from "./merge.ts";
import type { History } from "./repeats.ts";
import { isCheck, rejoined } from "./summary.ts";
import {
  type Alternative,
  type Host,
  type Item,
  type Native,
  now,
  Obj,
  Scope,
  type Single,
  Union,
  Unknown,
  type Value,
} from "./values.ts";

/** What an atom of a condition stands for. */
export interface Meaning {
  /** The tests of marked values that it is the outcome of. A `negated` one holds where the atom is false. */
  facts?: { chain: Chain; test: Test; negated?: boolean }[];
  site?: Site;
  /** It is false unless the user gives this setting. */
  setting?: string;
  /** It was put in place of checks that were too many to carry along. They are read again for the results. */
  definition?: Definition;
}

export interface Frame {
  def: FunctionDef | null;
  calledAt: Site;
  time: number;
  entry: Cond;
  returns: Alternative<Value>[];
  yields: Item[] | undefined;
  /** For each open label, the conditions under which it has been jumped to. */
  jumps: Map<string, Cond[]> | undefined;
  /** The path condition was weakened inside it, so its returns may overlap. */
  blurred: boolean;
  caller: Frame | null;
  depth: number;
}

export interface Catcher {
  thrown: Alternative<Value>[];
  /** Shared up to the nearest written `try`: how many more outside calls may throw. Null outside any. */
  allowance: { left: number; lastAt: Cond } | null;
}

const NOWHERE = new SourceFile("", "");

export class Machine {
  readonly language: Language;
  readonly settings: Settings;
  readonly logic = new Conditions<Meaning>({ matters: isCheck, meaningFor: (definition) => ({ definition }) });
  withoutIdleAtoms: ((cond: Cond) => Cond) | undefined = undefined;
  readonly registry = new Registry();
  readonly journal = new Journal();
  readonly globals = new Scope(null, ALWAYS, 0);

  /** The path condition: when the code now running is reached. `NEVER` after a return, jump or throw. */
  pc: Cond = ALWAYS;
  /** The condition that the whole run takes for granted. */
  floor: Cond = ALWAYS;
  /** While a module loads: when the import that asked for it is reached. */
  outer: Cond = ALWAYS;
  /** The file that the program was started with, as the program knows it. */
  mainPath = "";
  source: SourceFile = NOWHERE;
  at = 0;
  frame: Frame = this.newFrame(null, null);
  catcher: Catcher | null = null;
  run = new Run("startup");
  /** What was made after both the last open branch and the last jump or return is seen by no other path. */
  forkedAt = 0;
  divertedAt = 0;
  /** The id of the oldest thing that the running call has changed. */
  oldestWritten = Number.POSITIVE_INFINITY;
  readonly history = new Map<FunctionDef, History>();
  /** The functions that were running when a handler ran out of steps. */
  readonly overran = new Set<FunctionDef>();
  /** Counts throws and exits. If a call leaves it unchanged, all its paths came back. */
  escapes = 0;
  /** How many loops with an unknown number of rounds enclose the code now running. */
  unknownLoops = 0;
  /** Objects with a lower id were made before the innermost of those loops. */
  loopStartedAt = 0;
  /** Orders the steps of a trace. */
  clock = 0;
  steps = 0;
  /** The share of `steps` that went into conditions. */
  logicSteps = 0;
  /** The steps of all runs so far. */
  spent = 0;
  /** The work of reading conditions for the results. */
  caseWork = 0;
  /** How many handlers are to have their first trial here. */
  offered = 0;
  /** Errors of the engine itself, each of which stopped one run. */
  readonly faults: unknown[] = [];
  budget: number = LIMITS.startupSteps;
  loadingSteps = 0;
  #loadingDepth = 0;
  readonly #singletons = new Map<unknown, unknown>();

  constructor(language: Language, settings: Settings) {
    this.language = language;
    this.settings = settings;
    this.logic.onOverwork = () => this.tick(0);
  }

  tick(steps = 1): void {
    const { logic } = this;
    const spent = logic.work >> 2;
    this.steps += steps + spent;
    if (spent > 0) {
      logic.work &= 3;
      this.logicSteps += spent;
      if (this.logicSteps > LIMITS.patientSteps) logic.effort = LIMITS.hurriedConditionWork;
    }
    if (this.steps > this.budget) throw new BudgetSpent(this.site());
  }

  enterUnknownLoop(): void {
    this.unknownLoops++;
    this.loopStartedAt = now();
  }

  site(): Site {
    return { source: this.source, at: this.at };
  }

  newFrame(def: FunctionDef | null, caller: Frame | null): Frame {
    return {
      def,
      calledAt: this.site(),
      time: this.clock++,
      entry: this.pc,
      returns: [],
      yields: undefined,
      jumps: undefined,
      blurred: false,
      caller,
      depth: caller ? caller.depth + 1 : 0,
    };
  }

  /** One value for each key and machine, such as the `process` object. */
  singleton<Kind>(key: unknown, make: () => Kind): Kind {
    if (!this.#singletons.has(key)) this.#singletons.set(key, this.loading(make));
    return this.#singletons.get(key) as Kind;
  }

  scope(parent: Scope | null): Scope {
    return new Scope(parent, this.pc, this.journal.epoch);
  }

  object(fields?: Record<string, Value>, host?: Host): Obj {
    const object = new Obj(null, this.pc, this.journal.epoch);
    if (fields) for (const key in fields) object.slots.set(key, fields[key]);
    object.host = host;
    return object;
  }

  list(items: Item[]): Obj {
    const list = this.object();
    list.items = items;
    return list;
  }

  listOf(values: readonly Value[]): Obj {
    return this.list(values.map((value) => ({ value, when: ALWAYS })));
  }

  native(native: Native): Obj {
    const object = this.object();
    object.callable = native;
    return object;
  }

  possible(cond: Cond): boolean {
    return cond === ALWAYS ? this.pc !== NEVER : this.logic.intersects(this.pc, cond);
  }

  certain(cond: Cond): boolean {
    return cond === ALWAYS || this.logic.implies(this.pc, cond);
  }

  assume(cond: Cond): void {
    const narrowed = this.logic.and(this.pc, cond);
    if (narrowed !== this.pc) this.escapes++;
    this.pc = narrowed;
  }

  /** When the code now running is reached, counted from the start of the program. */
  reached(): Cond {
    return this.logic.and(this.pc, this.outer);
  }

  /** Drops the alternatives that cannot hold here. */
  narrow(value: Value): Value {
    if (typeof value !== "object" || this.pc === ALWAYS || !(value instanceof Union)) return value;
    return value.narrowedAt === this.pc ? value.narrowed : this.#narrowAfresh(value);
  }

  #narrowAfresh(value: Union): Value {
    const live = value.alternatives.filter((option) => this.possible(option.when));
    value.narrowedAt = this.pc;
    if (live.length === value.alternatives.length || live.length === 0) value.narrowed = value;
    else value.narrowed = live.length === 1 ? live[0]?.value : new Union(live);
    return value.narrowed;
  }

  /** The values that this one can be here. */
  options(value: Value): readonly Alternative[] {
    const narrowed = this.narrow(value);
    return narrowed instanceof Union ? narrowed.alternatives : [{ value: narrowed, when: ALWAYS }];
  }

  /** Runs `action` for each alternative, under its condition, and joins the results. */
  each(value: Value, action: (single: Single) => Value): Value {
    const narrowed = this.narrow(value);
    return narrowed instanceof Union ? this.#eachOf(narrowed, action) : action(narrowed);
  }

  #eachOf({ alternatives }: Union, action: (single: Single) => Value): Value {
    const results: Alternative<Value>[] = [];
    for (const option of alternatives) {
      this.under(option.when, () => {
        const result = action(option.value);
        if (this.pc !== NEVER) results.push({ value: result, when: option.when });
      });
    }
    return merge(this, results);
  }

  /** Goes on with some of the paths, while others wait. */
  enter(cond: Cond): void {
    this.pc = cond;
    this.forkedAt = now();
  }

  /** Runs `action` only where `cond` holds. Paths that end inside it stay ended. */
  under(cond: Cond, action: () => void): void {
    const before = this.pc;
    const start = this.logic.and(before, cond);
    if (start === NEVER) return;
    const { forkedAt } = this;
    if (start !== before) this.enter(start);
    action();
    this.forkedAt = forkedAt;
    this.pc = this.pc === start ? before : rejoined(this, before, [this.logic.and(before, not(cond)), this.pc]);
  }

  branch(cond: Cond, ifTrue: () => Value, ifFalse: () => Value): Value {
    if (cond === ALWAYS) return ifTrue();
    if (cond === NEVER) return ifFalse();
    const before = this.pc;
    const trueStart = this.logic.and(before, cond);
    if (trueStart === before) return ifTrue();
    if (trueStart === NEVER) return ifFalse();
    const falseStart = this.logic.and(before, not(cond));
    const { forkedAt } = this;
    this.enter(trueStart);
    const trueValue = ifTrue();
    const trueEnd = this.pc;
    this.enter(falseStart);
    const falseValue = ifFalse();
    const falseEnd = this.pc;
    this.forkedAt = forkedAt;
    this.pc = trueEnd === trueStart && falseEnd === falseStart ? before : rejoined(this, before, [trueEnd, falseEnd]);
    if (trueEnd === NEVER) return falseValue;
    return falseEnd === NEVER ? trueValue : this.choose(cond, trueValue, falseValue);
  }

  choose(cond: Cond, ifTrue: Value, ifFalse: Value): Value {
    if (cond === ALWAYS || ifTrue === ifFalse) return ifTrue;
    if (cond === NEVER) return ifFalse;
    return merge(this, [
      { value: ifFalse, when: not(cond) },
      { value: ifTrue, when: cond },
    ]);
  }

  /** Runs something that may or may not happen, such as a callback. */
  maybe(action: () => void): void {
    this.under(this.logic.atom(), action);
  }

  raise(error: Value): void {
    if (this.pc === NEVER) return;
    this.catcher?.thrown.push({ value: error, when: this.pc });
    this.exit();
  }

  exit(): void {
    if (!this.catcher?.thrown.length) this.run.refusal ??= this.site();
    this.pc = NEVER;
    this.escapes++;
  }

  /** An outside call can fail, which matters where a `catch` then carries on. Start-up is taken to succeed. */
  mayThrow(): void {
    const allowance = this.catcher?.allowance;
    if (!allowance || this.run.phase === "startup" || allowance.left === 0 || allowance.lastAt === this.pc) return;
    allowance.left--;
    this.maybe(() => this.raise(new Unknown()));
    allowance.lastAt = this.pc;
  }

  /** Runs code that happens once whoever asks first, such as a module: unconditionally, for good, on its own budget. */
  loading<Result>(action: () => Result): Result {
    const { pc, floor, outer, source, at, frame, catcher, unknownLoops, steps, budget, escapes, forkedAt, divertedAt } =
      this;
    const resume = this.journal.suspend();
    const outermost = this.#loadingDepth++ === 0;
    this.outer = this.reached();
    this.pc = this.floor = ALWAYS;
    this.forkedAt = this.divertedAt = 0;
    this.frame = this.newFrame(null, null);
    this.catcher = null;
    this.unknownLoops = 0;
    if (outermost) {
      this.steps = this.loadingSteps;
      this.budget = Math.max(this.settings.steps, this.steps + LIMITS.stepsPerChoice);
    }
    try {
      return action();
    } finally {
      this.#loadingDepth--;
      if (outermost) {
        this.loadingSteps = this.steps;
        this.steps = steps;
        this.budget = budget;
      }
      resume();
      this.pc = pc;
      this.floor = floor;
      this.outer = outer;
      this.source = source;
      this.at = at;
      this.frame = frame;
      this.catcher = catcher;
      this.unknownLoops = unknownLoops;
      this.escapes = escapes;
      this.forkedAt = forkedAt;
      this.divertedAt = divertedAt;
    }
  }
}
