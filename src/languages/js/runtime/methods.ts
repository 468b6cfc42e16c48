// Picks the built-in method or property of a value. Of an unknown, the name has to say what it is.
import { invoke } from "../../../engine/core/calls.ts";
import { get } from "../../../engine/core/heap.ts";
import { lengthOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks, isInput, isJudgedMark } from "../../../engine/core/marks.ts";
import { Outcome } from "../../../engine/core/promises.ts";
import { concat, derive, joinItems, mix, toText } from "../../../engine/core/text.ts";
import {
  type Call,
  closureOf,
  isFunction,
  isList,
  isOpen,
  MISSING,
  type Native,
  Obj,
  type Single,
  Template,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { describe, isSpelledOut } from "../../../libraries/lookup.ts";
import { some } from "../../table.ts";
import { arrayMethod } from "./arrays.ts";
import { FUNCTION_METHODS, OBJECT_METHODS } from "./objects.ts";
import { PROMISE_METHODS } from "./promises.ts";
import { stringMethod } from "./strings.ts";

const NUMBER_METHODS =
  /^(toFixed|toPrecision|toLocaleString|toExponential|toISOString|getTime|toLocale(Date|Time)String)$/;
/** A library's object may well have methods of these names that are not the built-in ones. */
const ALSO_VERBS =
  /^(search|find|map|match|replace|push|keys|values|entries|filter|sort|slice|concat|next|fill|join|at)$/;

export function builtinMethod(m: Machine, receiver: Single, name: string, call: Call): Native | undefined {
  if (typeof receiver === "string" || receiver instanceof Template)
    return name === "%iterator"
      ? arrayMethod(name)
      : (stringMethod(name) ?? OBJECT_METHODS.get(name) ?? PROMISE_METHODS.get(name));
  if (receiver instanceof Unknown) return methodOfUnknown(m, receiver, name, call);
  if (!(receiver instanceof Obj))
    return typeof receiver === "number"
      ? numberMethod(receiver, name)
      : (OBJECT_METHODS.get(name) ?? PROMISE_METHODS.get(name));
  const { external } = receiver;
  if (external && isSpelledOut(external.library, external.path === "" ? name : `${external.path}.${name}`))
    return undefined;
  const isCallable = receiver.callable || (external && !external.path.endsWith("#"));
  return (
    (receiver.items && arrayMethod(name)) ??
    (isCallable ? FUNCTION_METHODS.get(name) : undefined) ??
    (receiver.host instanceof Outcome || external || name === "then" ? PROMISE_METHODS.get(name) : undefined) ??
    OBJECT_METHODS.get(name) ??
    // A call that is described by its result may have been a promise of it.
    (receiver.items || receiver.host ? PROMISE_METHODS.get(name) : undefined)
  );
}

function numberMethod(number: number, name: string): Native | undefined {
  if (name !== "toString" && !NUMBER_METHODS.test(name)) return OBJECT_METHODS.get(name);
  return (_, { args: [digits] }) =>
    name === "toFixed" && typeof digits === "number" && digits >= 0 && digits <= 20
      ? number.toFixed(digits)
      : digits === undefined
        ? String(number)
        : some("string");
}

function methodOfUnknown(m: Machine, receiver: Unknown, name: string, call: Call): Native | undefined {
  const { external, type } = receiver;
  if (external) {
    const path = `${external.path}.${name}`;
    const isLibrarys = () => {
      const member = describe(external.library, path);
      return member ? member.effect !== undefined : deepMarks(m, ...call.args).some(isInput);
    };
    // A described call that names no type for its result gives plain data.
    const isData = external.path.endsWith("()") && describe(external.library, external.path.slice(0, -2));
    if (
      isSpelledOut(external.library, path) ||
      (ALSO_VERBS.test(name) && !isData && !call.args.some(isFunction) && isLibrarys())
    )
      return undefined;
  }
  if (name === "toString")
    return (_, { args: [encoding] }) =>
      /^(base64|hex|base64url)$/.test(String(encoding))
        ? derive(m, receiver, "encoded", { kind: "inert" }, "string")
        : receiver;
  if (NUMBER_METHODS.test(name)) return () => derive(m, receiver, name, { kind: "inert" }, "string");
  // `allowed.includes(input)` asks a list, and `input.includes("..")` a text.
  const isJudgedText = receiver.marks.some(isJudgedMark) || !deepMarks(m, call.args[0]).some(isJudgedMark);
  const preferText =
    type === "string" || (type !== "list" && (isJudgedText || !/^(includes|indexOf)$/.test(name)) && name !== "concat");
  if (name === "slice" && !type)
    return () => derive(m, receiver, `slice ${call.args.join()}`, call.args[0] ? { kind: "part" } : undefined);
  return (
    (preferText ? (stringMethod(name) ?? arrayMethod(name)) : (arrayMethod(name) ?? stringMethod(name))) ??
    PROMISE_METHODS.get(name) ??
    OBJECT_METHODS.get(name) ??
    (external ? FUNCTION_METHODS.get(name) : undefined) ??
    (!external && /^(json|text|arrayBuffer|blob|buffer)$/.test(name) ? () => derive(m, receiver, name) : undefined)
  );
}

export function builtinProperty(m: Machine, receiver: Single, name: string): Value | typeof MISSING {
  if (name === "length") return lengthProperty(m, receiver);
  if (name === "%iterator" && (typeof receiver === "string" || isOpen(receiver) || isList(receiver)))
    return m.native(arrayMethod(name) as Native);
  if (!(receiver instanceof Obj)) return MISSING;
  const closure = closureOf(receiver);
  if (closure && name === "name") return closure.def.name;
  if (closure && name === "prototype") {
    const prototype = m.object({ constructor: receiver });
    prototype.hidden = new Set(["constructor"]);
    receiver.slots.set("prototype", prototype);
    receiver.hidden = (receiver.hidden ?? new Set()).add("prototype");
    return prototype;
  }
  if (name === "constructor")
    return m.language.global(m, receiver.items ? "Array" : receiver.callable ? "Function" : "Object");
  const method =
    receiver.host?.method?.(name) ??
    (receiver.items && arrayMethod(name)) ??
    (receiver.callable && FUNCTION_METHODS.get(name)) ??
    (receiver.host instanceof Outcome ? PROMISE_METHODS.get(name) : undefined) ??
    OBJECT_METHODS.get(name);
  return method ? m.native(method) : MISSING;
}

function lengthProperty(m: Machine, receiver: Single): Value | typeof MISSING {
  if (typeof receiver === "string") return receiver.length;
  if (receiver instanceof Obj)
    return receiver.items ? lengthOf(m, receiver) : (closureOf(receiver)?.def.lower().params.length ?? MISSING);
  if (!(receiver instanceof Unknown || receiver instanceof Template)) return MISSING;
  receiver.derived ??= new Map();
  if (!receiver.derived.has("length"))
    receiver.derived.set("length", Object.assign(new Unknown([], "number"), { lengthOf: receiver }));
  return receiver.derived.get("length");
}

export function objectToText(m: Machine, object: Obj): Value {
  if (object.items)
    return object.items.some((item) => item.value instanceof Obj)
      ? mix(m, [object], undefined, "string")
      : joinItems(m, object.items, ",");
  const own = object.external ? undefined : get(m, object, "toString");
  if (closureOf(own))
    return m.each(invoke(m, own, { self: object, args: [] }), (text) =>
      text instanceof Obj ? some("string") : toText(m, text),
    );
  const message = object.hidden?.has("message") || object.parent ? get(m, object, "message") : undefined;
  return message === undefined || message instanceof Obj ? some("string") : concat(m, ["Error: ", message]);
}
