// `path` and `url`, where a description as data is not enough.
import { posix } from "node:path";
import { asCond, asValue, testOpen } from "../../../engine/core/compare.ts";
import { ALWAYS } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { concat, fromParts, startsAtRoot, toText } from "../../../engine/core/text.ts";
import { type Call, Obj, Template, type Value } from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { fromJson } from "../../../engine/library/json.ts";
import { isWithin, joinPaths, pathStep, relativePath } from "../../../engine/library/paths.ts";
import { urlConstructor } from "../runtime/urls.ts";

/** An optional segment that is left out joins as nothing. */
const segmentsOf = (m: Machine, { args, items }: Call): Value[] =>
  items?.map((item) => m.narrow(m.choose(item.when, item.value, ""))) ?? args;

function isAbsolute(m: Machine, { args }: Call): Value {
  return m.each(toText(m, args[0]), (path) => {
    return asValue(m, startsAtRoot(path) ? ALWAYS : testOpen(m, path, { kind: "is-absolute" }, () => asCond(false)));
  });
}

export const PATH_NATIVES: Record<string, LibraryNative> = {
  "path-join": (m, call) => joinPaths(m, segmentsOf(m, call), false),
  "path-resolve": (m, call) => joinPaths(m, call.args.length > 0 ? segmentsOf(m, call) : ["."], true),
  "path-relative": (m, { args }) => relativePath(m, args[0], args[1]),
  "path-is-absolute": isAbsolute,
  "path-is-inside": (m, { args: [path, folder] }) => asValue(m, isWithin(m, joinPaths(m, [path], true), folder)),
  "path-name": (m, { args: [path, suffix] }) =>
    typeof path === "string" && typeof suffix === "string"
      ? posix.basename(path, suffix)
      : pathStep(m, path, { kind: "path-name" }),
  "path-parse": (m, { args: [path] }) => {
    if (typeof path === "string") return fromJson(m, posix.parse(path));
    const base = pathStep(m, path, { kind: "path-name" });
    return m.object({
      root: "/",
      dir: pathStep(m, path, { kind: "path-parent" }),
      base,
      name: base,
      ext: pathStep(m, path, { kind: "path-extension" }),
    });
  },
  "path-format": (m, { args: [parts] }) => {
    const part = (key: string) => get(m, parts, key);
    return joinPaths(m, [part("dir") ?? "", part("base") ?? concat(m, [part("name") ?? "", part("ext") ?? ""])], false);
  },
  "url-to-path": (m, { args }) =>
    m.each(toText(m, args[0]), (url) => {
      const [start, ...others] = url instanceof Template ? url.parts : [url];
      return typeof start === "string" ? fromParts(m, [start.replace(/^file:\/\//, ""), ...others]) : url;
    }),
  "path-to-url": (m, { args }) => urlConstructor(m, { self: undefined, args: [concat(m, ["file://", args[0]])] }),
  "url-parse": (m, { args: [url] }) => {
    const parsed = urlConstructor(m, {
      self: undefined,
      args: typeof url === "string" && url.startsWith("/") ? [url, "http://localhost"] : [url],
    });
    const given = get(m, get(m, parsed, "%query"), "%given");
    if (given !== undefined && parsed instanceof Obj) parsed.slots.set("query", given);
    return parsed;
  },
};
