// Picks the built-in method of a value. Of an unknown, the name has to say what it is.
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks, isInput } from "../../../engine/core/marks.ts";
import { Outcome } from "../../../engine/core/promises.ts";
import { derive, mix } from "../../../engine/core/text.ts";
import {
  type Call,
  hostOf,
  isFunction,
  MISSING,
  type Native,
  Obj,
  type Single,
  Template,
  Unknown,
} from "../../../engine/core/values.ts";
import { describe, isSpelledOut } from "../../../libraries/lookup.ts";
import { hasNative } from "../../../libraries/python/shapes.ts";
import { pathMethod } from "../natives/pathlib.ts";
import { TASK_METHODS } from "./concurrency.ts";
import { DICT_METHODS } from "./dicts.ts";
import { givenIn, isDict, isText, Valued } from "./kinds.ts";
import { LIST_METHODS } from "./lists.ts";
import { STRING_METHODS } from "./strings.ts";

/** A library's object may well have methods of these names that are not the built-in ones. */
const ONLY_OF_TEXTS = /^([lr]?strip|lower|upper|casefold|(starts|ends)with|splitlines|remove(pre|suf)fix)$/;
const ALSO_REQUESTS = /^(get|send|update|insert|remove|find)$/;
const OF_NUMBERS = /^(isoformat|strftime|timestamp|total_seconds|is_integer|bit_length|to_bytes|quantize)$/;
const KEEPS_DATA = /^(json|text|read|model_dump|dict|to_dict|get_secret_value|unicode_string|result)$/;

export const isBuiltinName = (name: string): boolean =>
  STRING_METHODS.has(name) || LIST_METHODS.has(name) || DICT_METHODS.has(name);

function textMethod(text: Single, name: string): Native | undefined {
  const method = STRING_METHODS.get(name);
  return method && ((m, call) => method(m, text as string, call, name));
}

function listMethod(list: Single, name: string): Native | undefined {
  const method = LIST_METHODS.get(name);
  return method && ((m, call) => method(m, /^(append|add|extend)$/.test(name) ? [] : itemsOf(m, list), call));
}

function dictMethod(dict: Single, name: string): Native | undefined {
  const method = DICT_METHODS.get(name);
  return method && ((m, call) => method(m, dict, call));
}

/** An unknown may be a `pathlib.Path`. */
export function methodOfPath(name: string): Native | undefined {
  const method = pathMethod(name);
  return method === MISSING ? undefined : method;
}

export function builtinMethod(m: Machine, receiver: Single, name: string, call?: Call): Native | undefined {
  if (typeof receiver === "string") return textMethod(receiver, name);
  if (receiver instanceof Template) return textMethod(receiver, name) ?? methodOfPath(name);
  if (receiver instanceof Unknown) return methodOfUnknown(m, receiver, name, call);
  if (!(receiver instanceof Obj)) return OF_NUMBERS.test(name) ? () => mix(m, []) : undefined;
  if (receiver.items) return listMethod(receiver, name);
  if (receiver.host instanceof Outcome) return TASK_METHODS.get(name);
  const member = hostOf(receiver, Valued);
  if (member && isText(member.value)) return textMethod(member.value, name);
  return isDict(receiver) ? dictMethod(receiver, name) : undefined;
}

function methodOfUnknown(m: Machine, receiver: Unknown, name: string, call?: Call): Native | undefined {
  const { external, type } = receiver;
  if (external) {
    const path = `${external.path}.${name}`;
    const given = call ? givenIn(call) : [];
    const takesInput = () => deepMarks(m, ...given).some(isInput) || given.some(isFunction);
    // A described call that names no type for its result gives plain data.
    const isData = external.path.endsWith("()") && describe(external.library, external.path.slice(0, -2));
    const member = describe(external.library, path);
    if (isSpelledOut(external.library, path) || member?.effect || hasNative(member)) return undefined;
    if (!ONLY_OF_TEXTS.test(name) && !isData && (takesInput() || !external.made)) return undefined;
  }
  // What cannot be told to be data may be a client that was not resolved, and its `get` a request.
  const isOpaque = !external && !type && receiver.marks.length === 0;
  if (isOpaque && ALSO_REQUESTS.test(name) && call && deepMarks(m, ...givenIn(call)).some(isInput)) return undefined;
  if (name === "strftime" && call && deepMarks(m, ...givenIn(call)).some(isInput))
    return () => mix(m, givenIn(call), undefined, "string");
  if (OF_NUMBERS.test(name)) return () => derive(m, receiver, name, { kind: "inert" });
  if (type === "list") return listMethod(receiver, name);
  const ofText = type === "object" ? undefined : textMethod(receiver, name);
  const popsKey = name !== "pop" || typeof call?.args[0] === "string" || type === "object";
  return (
    ofText ??
    (type === "string"
      ? undefined
      : ((popsKey ? dictMethod(receiver, name) : undefined) ?? listMethod(receiver, name))) ??
    (external ? undefined : KEEPS_DATA.test(name) ? () => receiver : methodOfPath(name))
  );
}
