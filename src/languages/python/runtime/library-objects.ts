// What is taken to hold for the objects of any library: what they keep, what they call back, and what they are like.
import type { Machine } from "../../../engine/core/machine.ts";
import { combine, deepMarks, isInput } from "../../../engine/core/marks.ts";
import { mix } from "../../../engine/core/text.ts";
import {
  type Call,
  closureOf,
  type External,
  externalOf,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { callLater } from "../../../engine/library/callbacks.ts";
import { importLibrary, instanceOf } from "../../../engine/library/externals.ts";
import { describe } from "../../../libraries/lookup.ts";
import { library } from "../../../libraries/python/shapes.ts";
import { anyDriver } from "../../../libraries/python/third-party/databases.ts";
import { attribute, namesOf } from "./attributes.ts";
import { findInClass } from "./classes.ts";
import { classOf, givenIn } from "./kinds.ts";

const PUTS = /^(set|add|append|extend|insert|update|attach|put|feed)(_|[A-Z]|$)/;
const PLACE_FIELDS = /^(url|uri|host|path)$/;
const DRIVES = /^(feed|visit|generic_visit|onecmd|parse)$/;
const HOOKS = /^((handle|visit|do|unknown)_\w+|default)$/;

const onlyComputes = (external: External) => describe(external.library, external.path)?.mixes === true;

/** An element, a graph or a mail that the tool has made holds the input that is put into it. */
export function keepIn(m: Machine, owner: Value, values: Value[]): void {
  if (!(owner instanceof Unknown) || !owner.external?.made || m.run.phase !== "handler") return;
  if (owner.id < m.run.startedAt || !onlyComputes(owner.external)) return;
  const input = deepMarks(m, ...values).filter(isInput);
  if (input.length > 0) owner.marks = combine(m, [owner.marks, input]);
}

/** `Request(url=a, params=b).url` is `a`, and holds nothing of `b`. */
export function fieldGiven({ external }: Unknown, name: string): Value {
  const isMade = external?.made && /(^|\.)[A-Z]\w*\(\)$/.test(external.path) && onlyComputes(external.made.by);
  return isMade && PLACE_FIELDS.test(name) ? external.made?.call.named?.get(name) : undefined;
}

export function keepArguments(m: Machine, owner: Value, name: string, call: Call): void {
  if (PUTS.test(name)) keepIn(m, owner, givenIn(call));
}

/** A parser or a visitor that a library gives as a base calls the subclass's hooks with parts of what it is fed. */
export function driveHooks(m: Machine, self: Obj, type: Obj, name: string, call: Call): void {
  if (m.run.phase !== "handler" || !DRIVES.test(name) || call.args.length === 0) return;
  // A visitor's hook calls `visit` again, and one round through the hooks stands for all.
  if (HOOKS.test(m.frame.def?.name ?? "")) return;
  const isHook = (key: string) => HOOKS.test(key) && closureOf(findInClass(m, type, key) as Value);
  for (const hook of namesOf(m, self).filter(isHook)) {
    const args = [0, 1].map(() => mix(m, call.args, { kind: "part" }));
    callLater(m, attribute(m, self, hook), { self: undefined, args });
  }
}

const LEVELS = /^(debug|info|warn(ing)?|error|exception|critical)$/;
const LOGGER = /(^|[._])(get_?)?log(ger)?(\(\))?$/i;

/** An object of a library that is not described, as the standard one whose conventions it follows. */
export function byConvention(m: Machine, owner: Value, name: string): Value {
  const external = externalOf(owner);
  if (!external || external.library || classOf(owner)) return owner;
  if (LEVELS.test(name) && LOGGER.test(external.path))
    return instanceOf(m, importLibrary(m, "logging").external as External, "Logger#");
  if (name !== "cursor" || !external.made) return owner;
  return instanceOf(m, { ...external, library: anyDriver }, "Connection#");
}

const ERRORS = library("", {});

/** Making an exception does nothing, also in a library that is not described. */
export function withErrors(member: Value, name: string): Value {
  const external = externalOf(member);
  if (external && !external.made && /.(Error|Exception)$/.test(name)) external.library ??= ERRORS;
  return member;
}

const MARKER = /^(?!__\w+__$)_/;

/** At start-up, `getattr(x, "_is_tool", False)` looks for a marker of the program's own, which no library's object has. */
export function lacksMarker(m: Machine, value: Value, name: Value): boolean {
  if (m.run.phase === "handler" || typeof name !== "string" || !MARKER.test(name)) return false;
  const isNative = value instanceof Obj && typeof value.callable === "function" && !value.host && !value.parent;
  return isNative || externalOf(value)?.owner !== undefined;
}
