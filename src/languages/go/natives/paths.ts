import { asValue, testOpen } from "../../../engine/core/compare.ts";
import { ALWAYS, NEVER } from "../../../engine/core/conditions.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isInput, marksOf } from "../../../engine/core/marks.ts";
import { concat, startsAtRoot } from "../../../engine/core/text.ts";
import type { Value } from "../../../engine/core/values.ts";
import { joinPaths, pathStep, relativePath } from "../../../engine/library/paths.ts";
import { outsideFailure, succeeds, tuple } from "../runtime/errors.ts";
import { byMember, itemsFrom } from "../runtime/foreign.ts";
import { walk } from "./files.ts";
import { textOf } from "./strings.ts";
import { localizes } from "./validators.ts";

const isAbsolute = (m: Machine, path: Value): Value =>
  m.each(path, (one) =>
    asValue(m, startsAtRoot(one) ? ALWAYS : testOpen(m, one, { kind: "is-absolute" }, () => NEVER)),
  );

/** Go's paths never end in a slash. */
const cleaned = (m: Machine, path: Value): Value =>
  m.each(path, (one) => (typeof one === "string" ? one.replace(/(?<=.)\/$/, "") : one));

export const PATHS = byMember({
  Join: (m, _, call) => {
    const segments = itemsFrom(call, 0).map(({ value, when }) => m.narrow(m.choose(when, textOf(m, value), "")));
    return segments.every((segment) => segment === "") ? "" : cleaned(m, joinPaths(m, segments, false));
  },
  Clean: (m, [path]) => cleaned(m, pathStep(m, textOf(m, path), { kind: "path-normalize" })),
  Abs: (m, [path]) => succeeds(m, joinPaths(m, [path === "" ? "." : textOf(m, path)], true)),
  Rel: (m, [from, to]) =>
    succeeds(
      m,
      m.each(relativePath(m, from, textOf(m, to)), (path) => path || "."),
    ),
  Localize: localizes,
  IsAbs: (m, [path]) => isAbsolute(m, textOf(m, path)),
  Split: (m, [path]) =>
    tuple(m, concat(m, [pathStep(m, path, { kind: "path-parent" }), "/"]), pathStep(m, path, { kind: "path-name" })),
  EvalSymlinks: (m, [given]) => {
    const path = textOf(m, given);
    // A file that is not there has no real path, and code that writes one must cope.
    const there = marksOf(m, path).some(isInput) ? testOpen(m, path, { kind: "exists" }, () => ALWAYS) : ALWAYS;
    return m.branch(
      there,
      () => succeeds(m, pathStep(m, path, { kind: "path-real" })),
      () => tuple(m, "", outsideFailure(m, "missing")),
    );
  },
  "Walk|WalkDir": (m, [root, visit], _, external) => walk(m, { path: textOf(m, root) }, visit, external),
});
