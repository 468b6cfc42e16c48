// Formatting an answer can cost more than all the rest of a tool. Where that provably only computes, its types stand in.
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { combine, deepMarks, type Mark, marksOf } from "../../../engine/core/marks.ts";
import type { History } from "../../../engine/core/repeats.ts";
import {
  type Call,
  type Closure,
  externalOf,
  filled,
  hostOf,
  isConstant,
  isOpen,
  MISSING,
  Obj,
  type Slot,
  Union,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { FunctionDef } from "../../../ir/ir.ts";
import { isContext } from "../natives/contexts.ts";
import { onlyComputes, type Reach, reachOf } from "../reach.ts";
import { type Type, underlying } from "../types.ts";
import { decodeUnknown } from "./decoding.ts";
import { mayFail, tuple } from "./errors.ts";
import { Foreign } from "./foreign.ts";
import { packageObject, programOf } from "./packages.ts";
import { Pointer } from "./pointers.ts";
import { Struct } from "./structs.ts";

/** Steps from which a call is worth leaving out, and steps of a server from which its first call is left out too. */
const DEAR_CALL = 100;
const BUSY_SERVER = 60_000;
const ROUTINE = 6;
const DEPTH = 8;

const reaches = new WeakMap<FunctionDef, Reach | undefined>();
const isAnswer = ({ chain }: Mark) => chain.source.kind === "response";
/** Links in a result are made from it. Any other setting may be a secret, whose way has to be followed exactly. */
const isAddress = ({ chain: { source } }: Mark) =>
  /^(?:env|flag)$/.test(source.kind) &&
  /(?:url|host|endpoint)$/i.test(source.name) &&
  !/db|database|redis|mongo|sql|postgres|hook/i.test(source.name);

/** Gathers the marks of values, for as long as they are plain data that holds nothing but answers from outside. */
class PlainData {
  readonly marks: (readonly Mark[])[] = [];
  readonly #seen = new Set<Obj>();
  readonly #m: Machine;
  readonly #reach: Reach;

  constructor(m: Machine, reach: Reach) {
    this.#m = m;
    this.#reach = reach;
  }

  /** With `onlyNamed`, the fields that the code never names are not looked at. */
  holds(value: Slot, onlyNamed: boolean, depth = 0): boolean {
    const m = this.#m;
    if (isConstant(value)) return true;
    if (value instanceof Union) return value.alternatives.every((one) => this.holds(one.value, onlyNamed, depth));
    if (!(value instanceof Obj) && !isOpen(value)) return false;
    if (isContext(m, value)) return true;
    const module = externalOf(value)?.module ?? hostOf(value, Foreign)?.module;
    const isClient = module !== undefined && !onlyComputes(module);
    if (!(value instanceof Obj)) {
      const marks = marksOf(m, value);
      this.marks.push(marks);
      return marks.every((mark) => isAnswer(mark) || isAddress(mark)) && (!isClient || marks.some(isAnswer));
    }
    if (this.#seen.has(value)) return true;
    this.#seen.add(value);
    if (value.callable || depth > DEPTH || (isClient && value.rest === undefined && !value.madeAt)) return false;
    const inner = (part: Slot) => this.holds(part, onlyNamed, depth + 1);
    if (value.host instanceof Pointer) return inner(value.host.read(m));
    const type = hostOf(value, Struct)?.type;
    const { types, members } = this.#reach;
    const unread = type?.kind === "named" && !types.has(type.declared) ? [...type.declared.methods.keys()] : [];
    if (unread.some((name) => members.has(name) && !/^(?:Error|String|Unwrap)$/.test(name))) return false;
    const isUsed = (key: string) => !onlyNamed || !type || members.has(key) || isEmbedded(type, key);
    return (
      inner(value.rest) &&
      [...value.slots].every(([key, slot]) => !isUsed(key) || inner(slot)) &&
      (value.items ?? value.entries ?? []).every((item) => inner(item.value) && inner(item.key))
    );
  }
}

function isEmbedded(type: Type, key: string): boolean {
  const shape = underlying(type);
  return shape.kind === "struct" && shape.fields.some(({ name, embedded }) => embedded && name === key);
}

function resultOf(m: Machine, type: Type, marks: readonly Mark[]): Value {
  if (type.kind === "error") return mayFail(m);
  return decodeUnknown(m, type.kind === "pointer" ? filled(marks) : new Unknown(marks), type);
}

/** At start-up a first call may be the one that fills in the defaults, so only a routine is left out. */
function isWorthIt(m: Machine, past: History | undefined): boolean {
  if (!past) return m.run.phase === "handler" && m.spent + m.steps >= BUSY_SERVER;
  return past.cost >= DEAR_CALL && !past.changesState && (m.run.phase === "handler" || past.count >= ROUTINE);
}

/** A test that start-up puts each of its definitions to, and that they have passed so far. */
const isSelfCheck = (m: Machine, past: History | undefined, { self, args }: Call) =>
  m.run.phase === "startup" && past?.result === null && !past.stirs && deepMarks(m, self, ...args).length === 0;

/** What a call gives without being run, or `MISSING` if it has to run. */
export function standIn(m: Machine, { def }: Closure, call: Call): Value | typeof MISSING {
  const [past, program] = [m.history.get(def), programOf(m)];
  const declaration = isWorthIt(m, past) && !call.args.every(isConstant) && program.declarationOf(def);
  if (!declaration) return MISSING;
  if (!reaches.has(def)) reaches.set(def, reachOf(program, declaration));
  const reach = reaches.get(def);
  const results = reach && program.signatures.get(def)?.().results;
  const isData = (type: Type) => !/^(?:function|channel|interface|parameter)$/.test(underlying(type).kind);
  // With no result, its work is in what it writes to its arguments.
  if (!reach || !results?.length || !results.every(isData)) return MISSING;
  if (results.every(({ kind }) => kind === "error")) return isSelfCheck(m, past, call) ? null : MISSING;
  const marks = answersIn(m, reach, call);
  if (!marks) return MISSING;
  const values = results.map((type) => resultOf(m, type, marks));
  return values.length === 1 ? values[0] : tuple(m, ...values);
}

/** The marks of a call's arguments, if those hold an answer and all that the call can get at is plain data. */
function answersIn(m: Machine, reach: Reach, { self, args }: Call): readonly Mark[] | undefined {
  const data = new PlainData(m, reach);
  if (!args.every((value) => data.holds(value, false)) || !data.holds(self, true)) return undefined;
  const marks = combine(m, data.marks);
  const isPlain = ([{ file }, name]: Reach["variables"][number]) =>
    data.holds(get(m, packageObject(m, file.pkg), name), true);
  return marks.some(isAnswer) && reach.variables.every(isPlain) ? marks : undefined;
}
