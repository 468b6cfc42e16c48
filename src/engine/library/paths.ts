// File paths, as POSIX sees them.
import { posix } from "node:path";
import type { Step } from "../../model/evidence.ts";
import { testText, whether } from "../core/compare.ts";
import { ALWAYS, type Cond } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import { merge } from "../core/merge.ts";
import { applyStep, concat, derive, fromParts, render, startsAtRoot, toText } from "../core/text.ts";
import { filled, identity, isConstant, isNullish, Template, Union, Unknown, type Value } from "../core/values.ts";

export const workingFolder = (m: Machine): Value =>
  m.singleton(workingFolder, () => Object.assign(filled([], "string"), { absolute: true }));

/** Joining a segment that is missing throws, so only the other alternatives go on. */
function withoutMissing(m: Machine, value: Value): Value {
  const present = m.options(value).filter((option) => !isNullish(option.value));
  return present.length === 0 || !(value instanceof Union) ? value : merge(m, present);
}

const isSmallChoice = (text: Value) =>
  text instanceof Union &&
  text.alternatives.length <= 4 &&
  text.alternatives.every((option) => isConstant(option.value));

const fromLastRoot = (segments: Value[]) => segments.slice(Math.max(0, segments.findLastIndex(startsAtRoot)));

/** Joins as Python does: an absolute segment drops those before it, and `..` stays as it is. */
export function appendPaths(m: Machine, values: readonly Value[]): Value {
  const segments = values.map((value) => toText(m, withoutMissing(m, value)));
  const choice = segments.findIndex(isSmallChoice);
  if (choice !== -1) return m.each(segments[choice], (single) => appendPaths(m, segments.with(choice, single)));
  const [first = "", ...others] = fromLastRoot(segments);
  return others.reduce((path: Value, segment) => {
    if (path === "") return segment;
    const base = render(m, path).replace(/\/$/, "");
    const [start, ...later] = segment instanceof Template ? segment.parts : [segment];
    const slash = render(m, path).endsWith("/") ? "" : "/";
    return fromParts(m, [path, slash, applyStep(m, start, { kind: "path-append", base }), ...later]);
  }, first);
}

/** The condition that a path is a folder or lies below it, going by their texts alone. */
export function isWithin(m: Machine, path: Value, folder: Value): Cond {
  return whether(m, toText(m, folder), (root) =>
    whether(m, toText(m, path), (text) => {
      if (identity(text) === identity(root)) return ALWAYS;
      return testText(m, "starts-with", text, render(m, root).endsWith("/") ? root : concat(m, [root, "/"]));
    }),
  );
}

/** With `restarts`, an absolute segment drops those before it, as in Node's `resolve`. */
export function joinPaths(m: Machine, values: readonly Value[], restarts: boolean): Value {
  const segments = values.map((value) => toText(m, withoutMissing(m, value)));
  const choice = segments.findIndex(isSmallChoice);
  if (choice !== -1) return m.each(segments[choice], (single) => joinPaths(m, segments.with(choice, single), restarts));
  const kept = (restarts ? fromLastRoot(segments) : segments).filter((text) => text !== "");
  if (kept.every((text) => typeof text === "string")) {
    const joined = posix.join(...kept);
    if (!restarts || joined.startsWith("/")) return restarts ? posix.resolve(joined) : joined;
    return joined === "." ? workingFolder(m) : concat(m, [workingFolder(m), "/", joined]);
  }
  const [first, ...others] = kept;
  if (first === "/" && !restarts && others.length === 1)
    return pathStep(m, concat(m, kept), { kind: "path-normalize" });
  let path = applyStep(m, first, restarts ? { kind: "path-resolve", base: null } : { kind: "path-normalize" });
  for (const segment of others) {
    const step: Step = {
      kind:
        restarts && !(segment instanceof Template && typeof segment.parts[0] === "string")
          ? "path-resolve"
          : "path-join",
      base: render(m, path),
    };
    const endsInSlash = step.base?.endsWith("/") || render(m, segment).startsWith("/");
    path = fromParts(m, [path, endsInSlash ? "" : "/", applyStep(m, segment, step)]);
  }
  return path;
}

const OF_CONSTANT: Partial<Record<Step["kind"], (path: string) => string>> = {
  "path-normalize": posix.normalize,
  "path-parent": posix.dirname,
  "path-name": posix.basename,
  "path-extension": posix.extname,
};

/** Nothing climbs above the root, so `Clean("/" + name)` has no `..` left. */
const STOPS_AT_ROOT: Step = {
  kind: "replace",
  pattern: "(^|/)\\.\\.(?=/|$)",
  flags: "",
  all: true,
  replacement: "$1.",
};

export function pathStep(m: Machine, value: Value, step: Step): Value {
  return m.each(toText(m, value), (path) => {
    if (isConstant(path)) return OF_CONSTANT[step.kind]?.(String(path)) ?? path;
    if (!(path instanceof Template)) return applyStep(m, path, step);
    if (step.kind === "path-normalize" && path.parts[0] === "/") return applyStep(m, path, STOPS_AT_ROOT);
    const last = path.parts.at(-1);
    const slash = typeof last === "string" ? last.lastIndexOf("/") : -1;
    if (typeof last === "string" && slash !== -1) {
      if (step.kind === "path-parent") return fromParts(m, [...path.parts.slice(0, -1), last.slice(0, slash)]);
      if (step.kind === "path-name" || step.kind === "path-extension") return pathStep(m, last, step);
    }
    const losesFolder = step.kind === "path-name" || step.kind === "path-extension";
    return losesFolder ? derive(m, path, step.kind, step, "string") : applyStep(m, path, step);
  });
}

export function relativePath(m: Machine, from: Value, to: Value): Value {
  return m.each(toText(m, to), (path) => {
    if (typeof path === "string" && typeof from === "string" && startsAtRoot(path) && startsAtRoot(from))
      return posix.relative(from, path);
    if (!(path instanceof Template || path instanceof Unknown)) return new Unknown([], "string");
    return derive(m, path, `relative to ${isConstant(from) ? from : from.id}`, { kind: "path-relative" }, "string");
  });
}
