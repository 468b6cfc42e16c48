// Shapes that the descriptions of Python libraries share.
import { defineLibrary, everything, type Library, type Member, param, type Selector } from "../define.ts";
import { anyOf, file, inert, type Members, mixes, names } from "../shapes.ts";

export { alsoUnder, anyOf, file, inert, type Members, mixes, under } from "../shapes.ts";

export type Action = NonNullable<Member["action"]>;

const UNLISTED = "unlisted";

/** Whether code was written for this very member. */
export const hasNative = (member: Member | undefined): boolean => !!member?.native && member.native !== UNLISTED;

/**
 * Making one of a library's exceptions does nothing, wherever the class is kept. A catch-all vouches for members that
 * nobody listed, so each call that it covers is looked over for signs of an effect.
 */
export function library(modules: string, members: Members): Library {
  const rest = members["**"];
  const isBlanket = rest === mixes || rest === inert;
  return defineLibrary(names(modules), {
    "**.*Error|*Exception|*Warning": mixes,
    ...members,
    ...(isBlanket && { "**": { ...rest, native: UNLISTED } }),
  });
}

/** A library that only computes: its results are made from its arguments. */
export const pure = (modules: string, members: Members = {}) => library(modules, { "**": mixes, ...members });

/** A library in which nothing has an effect, and no text of the caller's comes back. */
export const harmless = (modules: string, members: Members = {}) => library(modules, { "**": inert, ...members });

/** An argument that names a file. The same place often takes an open file or a buffer instead. */
export const pathAt = (index: number, name: string): Selector => ({
  from: "argument",
  index,
  name,
  path: [],
  type: "text",
});

export const reads = (name: string, more?: Member) => file("read", pathAt(0, name), more);
export const writes = (name: string, more?: Member) => file("write", pathAt(0, name), more);
/** Reads a file into an object whose members are described below this type. */
export const loads = (name: string, type: string) => reads(name, { returns: type });

export const native = (name: string, more: Member = {}): Member => ({ native: name, ...more });
export const submodule = (module: string): Member => ({ is: "", module });
export const passes = (name: string): Member => ({ carries: param(0, name) });
/** No syntax of the argument survives in the result. */
export const scrambles: Member = { mixes: true, step: { kind: "inert" } };
/** Raises `ValueError` unless the argument matches, so that what goes on has been checked. */
export const parses = (name: string, matches: string): Member =>
  native("parse-or-raise", { tests: { value: param(0, name), matches } });

export const service = (action?: Action, more: Member = {}): Member => ({
  effect: "service",
  ...(action && { action }),
  data: everything,
  ...more,
});

const verbs = (list: string) =>
  anyOf(
    names(list)
      .flatMap((verb) => [verb, `${verb}_*`])
      .join(" "),
  );
const VERBS: Record<Action, string> = {
  read: verbs("get list describe head search query scan find fetch retrieve read count exists lookup scroll download"),
  write: verbs(`create update put patch add insert upsert set send publish upload append modify replace attach start
    stop restart edit move copy merge assign tag`),
  delete: verbs("delete remove terminate destroy purge drop trash revoke"),
};

/** A vendor's client: every call goes to its service, and the verb in its name says what it does there. */
export const client = (type: string, more: Member = {}): Members => ({
  [`${type}.**`]: service(undefined, native(UNLISTED, more)),
  [`${type}.**.${VERBS.read}`]: service("read", native(UNLISTED, more)),
  [`${type}.**.${VERBS.write}`]: service("write", native(UNLISTED, more)),
  [`${type}.**.${VERBS.delete}`]: service("delete", more),
  [`${type}.close|aclose`]: inert,
});

export const evaluates = (text: Selector, more: Member = {}): Member => ({ effect: "code", text, ...more });
export const compiles = (text: Selector, more: Member = {}): Member => ({ effect: "template", text, ...more });
export const unpickles = (text: Selector): Member => ({ effect: "deserialize", text });
export const requests = (text: Selector, more: Member = {}): Member => ({ effect: "http", text, ...more });

/** For a class that is only made and then handed to the library again. */
export const settings = (list: string): Members => ({ [`**.${anyOf(list)}.**`]: mixes });
