// Shapes that the descriptions of Go libraries share.
import { defineLibrary, type Library, type Member } from "../define.ts";
import { inert, type Members, mixes, names } from "../shapes.ts";

export { anyOf, file, inert, type Members, mixes, names, passes, under } from "../shapes.ts";

/** `~` stands for `github.com/`. */
export const library = (modules: string, members: Members): Library =>
  defineLibrary(
    names(modules).map((path) => (path.startsWith("~") ? `github.com/${path.slice(1)}` : path)),
    members,
  );

/** A library that only computes: its results are made from its arguments. */
export const pure = (modules: string, members: Members = {}) =>
  library(modules, { "**": { native: "computes", ...mixes, callbacks: "never" }, ...members });

/** A library in which nothing has an effect, and no text of the caller's comes back. */
export const harmless = (modules: string, members: Members = {}) =>
  library(modules, { "**": { ...inert, callbacks: "never" }, ...members });

/** A library whose members are looked for in this native first. The others only compute. */
export const native = (modules: string, name: string, members: Members = {}) =>
  library(modules, { "**": { native: name, mixes: true, callbacks: "never" }, ...members });

/** A field of one of its structs that was not written out has its zero value. */
export const zeroed: Members = { "%zeroed": inert };
/** Its middleware lets every request through. */
export const passesRequests: Members = { "%passesRequests": inert };

export const constants = (values: Record<string, string | number>): Members =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));

/** No syntax of the arguments survives in the result. */
export const scrambles: Member = { mixes: true, step: { kind: "inert" } };
export const exits: Member = { native: "exit" };

/** A path that is relative, and has no `..` in it. */
export const STAYS_LOCAL = "^(?!/)(?!(.*/)?\\.\\.(/|$))";
