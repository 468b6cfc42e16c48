// `os.path`, and the arithmetic on texts that `pathlib` shares with it.
import { posix } from "node:path";
import { asCond, asValue, testOpen, testText } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond } from "../../../engine/core/conditions.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { concat, fromParts, mix, startsAtRoot, toText } from "../../../engine/core/text.ts";
import { type Call, isNullish, Template, type Value } from "../../../engine/core/values.ts";
import {
  appendPaths,
  isWithin,
  joinPaths,
  pathStep,
  relativePath,
  workingFolder,
} from "../../../engine/library/paths.ts";
import { given, isCallers, type Natives } from "./support.ts";

export const homeFolder = (m: Machine): Value => m.settings.variable(m, "HOME");
export const nameOfPath = (m: Machine, path: Value) => pathStep(m, path, { kind: "path-name" });
export const parentOf = (m: Machine, path: Value) => pathStep(m, path, { kind: "path-parent" });
export const extensionOf = (m: Machine, path: Value) => pathStep(m, path, { kind: "path-extension" });
export const absolutePath = (m: Machine, path: Value) => joinPaths(m, [path === "" ? "." : path], true);

/** Python resolves as much of a path as exists, dangling links too, so this never fails. */
export const realPath = (m: Machine, path: Value): Value =>
  m.each(toText(m, path), (text) =>
    typeof text === "string" ? absolutePath(m, text) : pathStep(m, text, { kind: "path-real" }),
  );

export function expandUser(m: Machine, path: Value): Value {
  return m.each(toText(m, path), (text) => {
    const [start, ...others] = text instanceof Template ? text.parts : [text];
    return typeof start === "string" && /^~(\/|$)/.test(start)
      ? fromParts(m, [homeFolder(m), start.slice(1), ...others])
      : text;
  });
}

/** An unknown path keeps its extension, which no rule minds. */
export function withoutExtension(m: Machine, path: Value): Value {
  const cut = (text: string) => text.slice(0, text.length - posix.extname(text).length);
  return m.each(toText(m, path), (text) => {
    if (typeof text === "string") return cut(text);
    const last = text instanceof Template ? text.parts.at(-1) : undefined;
    return typeof last === "string"
      ? fromParts(m, [...(text as Template).parts.slice(0, -1), cut(`x${last}`).slice(1)])
      : text;
  });
}

export const isAbsolute = (m: Machine, path: Value): Value =>
  m.each(toText(m, path), (text) =>
    asValue(m, startsAtRoot(text) ? ALWAYS : testOpen(m, text, { kind: "is-absolute" }, () => asCond(false))),
  );

/** An optional segment that is left out joins as nothing. */
export const segmentsOf = (m: Machine, { args, items }: Call): Value[] =>
  items?.map((item) => m.narrow(m.choose(item.when, item.value, ""))) ?? args;

/** What a root and a path of the caller's share is the root, exactly where the path is inside it. */
function shared(m: Machine, list: Value, isInside: (path: Value, root: Value) => Cond): Value {
  const paths = itemsOf(m, list).map(({ value }) => toText(m, value));
  const [one, other] = paths;
  if (paths.length === 1) return one;
  if (paths.length !== 2) return mix(m, paths, undefined, "string");
  const [path, root] = isCallers(m, one) && !isCallers(m, other) ? [one, other] : [other, one];
  return m.narrow(m.choose(isInside(path, root), root, "/"));
}

const onPath =
  (change: (m: Machine, path: Value) => Value) =>
  (m: Machine, { args, named }: Call): Value =>
    change(m, args.length > 0 ? args[0] : named?.values().next().value);

export const PATH_NATIVES: Natives = {
  "path-text": onPath(toText),
  "path-append": (m, call) => appendPaths(m, segmentsOf(m, call)),
  "path-absolute": onPath(absolutePath),
  "path-real": onPath(realPath),
  "path-normalize": onPath((m, path) => pathStep(m, path, { kind: "path-normalize" })),
  "path-expand-user": onPath(expandUser),
  "path-name": onPath(nameOfPath),
  "path-parent": onPath((m, path) =>
    m.each(toText(m, path), (text) => (typeof text === "string" && !text.includes("/") ? "" : parentOf(m, text))),
  ),
  "path-is-absolute": onPath(isAbsolute),
  "path-split": onPath((m, path) => m.listOf([parentOf(m, path), nameOfPath(m, path)])),
  "path-split-extension": onPath((m, path) => m.listOf([withoutExtension(m, path), extensionOf(m, path)])),
  "path-split-drive": onPath((m, path) => m.listOf(["", toText(m, path)])),
  "path-relative": (m, call) => {
    const start = given(m, call, 1, "start");
    return m.each(isNullish(start) ? workingFolder(m) : toText(m, start), (root) =>
      relativePath(m, root, given(m, call, 0, "path")),
    );
  },
  "path-common": (m, { args }) => shared(m, args[0], (path, root) => isWithin(m, path, root)),
  // It compares characters, not folders.
  "path-common-prefix": (m, { args }) => shared(m, args[0], (path, root) => testText(m, "starts-with", path, root)),
  "working-folder": workingFolder,
  "user-folder": (m, call) => concat(m, [homeFolder(m), "/.local/", given(m, call, 0, "appname") ?? "app"]),
  /** Werkzeug's: None for a path that climbs out or is absolute. */
  "safe-join": (m, { args: [folder, ...names] }) => {
    const path = joinPaths(m, [folder, ...names], true);
    return m.narrow(m.choose(isWithin(m, path, absolutePath(m, folder)), path, null));
  },
};
