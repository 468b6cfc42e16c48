// Dear calls that can reach nothing but plain data: what they have in reach, and what stands in for them.

import { anyOfValues, get, set } from "../../../engine/core/heap.ts";
import { append } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks, isInput, marksOf } from "../../../engine/core/marks.ts";
import { type Footprint, noteMember } from "../../../engine/core/stand-ins.ts";
import { mix } from "../../../engine/core/text.ts";
import {
  type Call,
  type Closure,
  hostOf,
  MISSING,
  type Obj,
  type Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { assumeVerified, isPowerful } from "../../../engine/library/unresolved.ts";
import { Textual } from "../natives/support.ts";
import { classOf, isDict } from "./kinds.ts";
import { mentionsOf } from "./mentions.ts";
import { Reach } from "./reach.ts";

/** What the calls that were left out could touch, by the name that their results are marked with. */
const leftOut = (m: Machine) => m.singleton(leftOut, () => new Map<string, Reach[]>());
const refused = (m: Machine) => m.singleton(refused, () => new Set<Closure["def"]>());

export function leaveOut(m: Machine, closure: Closure, { args }: Call): Value | typeof MISSING {
  const { def } = closure;
  if (def.end === undefined || refused(m).has(def)) return MISSING;
  const reach = new Reach(m);
  if (!reach.isQuiet(closure, args)) {
    refused(m).add(def);
    return MISSING;
  }
  // Whether a path, URL or command is refused is just what has to be found out.
  const givenMarks = args.flatMap((value) => marksOf(m, hostOf(value, Textual)?.text(m) ?? value));
  if (reach.raises && givenMarks.some((mark) => isInput(mark) && isPowerful(mark))) return MISSING;
  leftOut(m).set(def.name, [reach, ...(leftOut(m).get(def.name) ?? []).slice(0, 3)]);
  const { marks } = mix(m, [...args, ...reach.holders.keys()], { kind: "unknown-call", name: def.name });
  const made = () => Object.assign(mix(m, []), { marks });
  if (reach.raises) assumeVerified(m, args, def.name);
  if (reach.changed.size > 0) spoil(m, reach, made);
  return made();
}

export function footprintOf(m: Machine, closure: Closure, { args }: Call): Footprint | undefined {
  const reach = new Reach(m);
  if (!reach.isQuiet(closure, args) || reach.meetsSecret) return undefined;
  const { holders, changed, defs } = reach;
  const mayChange = ([holder, name]: [Obj, string]) =>
    classOf(holder) && !isDict(holder) && !holder.items
      ? [...changed].some((field) => holder.slots.has(field))
      : changed.has(name) || (name === "" && defs.some((def) => def.lower().params.some((it) => changed.has(it))));
  if ([...holders].some(mayChange)) return undefined;
  const marks = [...reach.marks, ...deepMarks(m, ...args)];
  const texts = defs.flatMap((def) => mentionsOf(def).texts);
  return { marks, texts, throws: reach.raises, withholds: (name) => reach.withholds(name) };
}

/** Whatever the call could have written to may now hold anything that it was given. */
function spoil(m: Machine, { holders, changed }: Reach, made: () => Unknown): void {
  for (const [holder, name] of holders) {
    const mayGrow = name === "" || changed.has(name);
    if (holder.items && mayGrow) append(m, holder, [{ value: made(), when: m.logic.atom(), many: true }]);
    else if (isDict(holder) && mayGrow) set(m, holder, made(), made());
    else if (classOf(holder))
      for (const field of changed)
        if (holder.slots.has(field)) set(m, holder, field, anyOfValues(m, [get(m, holder, field), made()]));
  }
}

/** A call that was left out may have handed back an object that it was given, and this attribute of it may do something. */
export function noteWithheld(m: Machine, owner: Unknown, name: string): void {
  const { marks } = owner;
  noteMember(m, owner, name);
  const calls = leftOut(m);
  if (calls.size === 0) return;
  const withholds = (call: string) => calls.get(call)?.some((reach) => reach.withholds(name));
  const mark = marks.find(({ chain }) =>
    chain.steps.some((step) => step.kind === "unknown-call" && withholds(step.name)),
  );
  if (!mark) return;
  const parameters = [mark.chain.source.name];
  m.run.noteGap({ kind: "own-code", name, parameters, sensitive: false, location: m.source.locate(m.at) });
}
