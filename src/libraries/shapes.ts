// Shapes that many descriptions share.
import { arg, defineLibrary, type Library, type Member, rest, type Selector } from "./define.ts";

export type Members = Library["members"];
type Action = NonNullable<Member["action"]>;

export const inert: Member = {};
export const mixes: Member = { mixes: true };
export const passes: Member = { carries: arg(0) };
export const callsNow: Member = { callbacks: "now" };
export const itself: Member = { is: "" };

export const file = (action: Action, text: Selector = arg(0), more: Member = {}): Member => ({
  effect: "file",
  action,
  text,
  ...more,
});
export const copies = (from = arg(0), to = arg(1)) => file("read", from, { also: [{ text: to, action: "write" }] });
export const moves = (from = arg(0), to = arg(1)) => file("delete", from, { also: [{ text: to, action: "write" }] });

export const service = (action?: Action, more: Member = {}): Member => ({
  effect: "service",
  ...(action && { action }),
  data: rest(0),
  ...more,
});

/** The members of a type, or of several as `A#|B#`. The key "" is the value itself being called. */
export const under = (type: string, members: Members): Members =>
  Object.fromEntries(Object.entries(members).map(([key, member]) => [key ? `${type}.${key}` : type, member]));

/** For a module whose instances offer all that it does. */
export const alsoUnder = (type: string, members: Members): Members => ({ ...members, ...under(type, members) });

export const emitter = (type: string): Members => ({
  "on|once|off|addListener|removeListener|removeAllListeners|setMaxListeners": { returns: type },
  // What a listener is given is data.
  "on()|once()|addListener().**": mixes,
});

/** A library in which nothing has an effect, and whatever a call returns is as harmless as the library. */
export const harmless = (modules: string[], members: Members = {}, fingerprints: Library["fingerprints"] = []) =>
  defineLibrary(modules, { "**": { returns: "#" }, ...members }, fingerprints);

/** A library that only computes: its results are made from its arguments. */
export const pure = (modules: string[], members: Members = {}, fingerprints: Library["fingerprints"] = []) =>
  defineLibrary(modules, { "**": mixes, ...members }, fingerprints);

/** Splits a list of names that is too long to read as an array. */
export const names = (list: string) => list.trim().split(/\s+/);

/** The same list as the alternatives of one segment. */
export const anyOf = (list: string) => names(list).join("|");
