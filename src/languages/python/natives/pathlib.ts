// A `pathlib.Path` is a text with methods. Those that touch the disk are in its description.
import { posix } from "node:path";
import { invokeMethod } from "../../../engine/core/calls.ts";
import { asValue, equal } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { contains, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { concat, splitText, toText } from "../../../engine/core/text.ts";
import {
  type External,
  Host,
  type Item,
  isOpen,
  MISSING,
  type Native,
  type Obj,
  Template,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { importLibrary, instanceOf } from "../../../engine/library/externals.ts";
import { appendPaths, isWithin, relativePath, workingFolder } from "../../../engine/library/paths.ts";
import { callUnresolved } from "../../../engine/library/unresolved.ts";
import { some, table } from "../../table.ts";
import {
  absolutePath,
  expandUser,
  extensionOf,
  homeFolder,
  isAbsolute,
  nameOfPath,
  parentOf,
  realPath,
  segmentsOf,
  withoutExtension,
} from "./paths.ts";
import { given, isCallers, type Natives, raiseUnless, Textual } from "./support.ts";

const CLIMBS = "(^|/)\\.\\.(/|$)";

class PurePath extends Textual {
  override get(m: Machine, _self: Obj, key: string): Value | typeof MISSING {
    const read = PROPERTIES.get(key);
    return read ? read(m, this.text(m)) : MISSING;
  }

  override method(name: string): Native | undefined {
    const method = METHODS.get(name);
    return method && ((m, call) => method(m, this.text(m), call.args, call));
  }
}

const tidied = (text: string) => text.replace(/\/(\.?\/)+/g, "/").replace(/^\.\/(?=.)|(?<=.)\/\.?$/g, "") || ".";

export function newPath(m: Machine, text: Value): Obj {
  const path = instanceOf(m, importLibrary(m, "pathlib").external as External, "Path#");
  path.host = new PurePath(typeof text === "string" ? tidied(text) : text);
  return path;
}

/** A list whose `in` says more than a comparison with each element would. */
class Searchable extends Host {
  readonly #has: (value: Value) => Cond;

  constructor(has: (value: Value) => Cond) {
    super();
    this.#has = has;
  }

  override method(name: string): Native | undefined {
    return name === "__contains__" ? (m, { args }) => asValue(m, this.#has(args[0])) : undefined;
  }
}

const searchable = (m: Machine, items: Item[], has: (value: Value) => Cond): Obj =>
  Object.assign(m.list(items), { host: new Searchable(has) });

function parentsOf(m: Machine, path: Value): Obj {
  const items: Item[] = [];
  let folder = path;
  for (; typeof folder === "string" && folder !== posix.dirname(folder); folder = posix.dirname(folder))
    items.push({ value: newPath(m, posix.dirname(folder)), when: ALWAYS });
  if (typeof path !== "string") items.push({ value: newPath(m, parentOf(m, path)), when: ALWAYS, many: true });
  return searchable(m, items, (root) => isWithin(m, path, root));
}

function partsOf(m: Machine, path: Value): Value {
  return m.each(path, (text) => {
    if (!isOpen(text)) return m.listOf(String(text).match(/^\/|[^/]+/g) ?? []);
    const items = splitText(m, text, "/", (constant) => constant.split("/"));
    return searchable(m, items, (part) => (part === ".." ? matches(m, text, CLIMBS, "") : contains(m, items, part)));
  });
}

const PROPERTIES = table<(m: Machine, path: Value) => Value>({
  name: nameOfPath,
  stem: (m, path) => withoutExtension(m, nameOfPath(m, path)),
  suffix: extensionOf,
  suffixes: (m, path) => m.listOf([extensionOf(m, path)]),
  parent: (m, path) => newPath(m, parentOf(m, path)),
  parents: parentsOf,
  parts: partsOf,
  "anchor|root": (m, path) => m.each(isAbsolute(m, path), (absolute) => (absolute ? "/" : "")),
  drive: () => "",
  // An entry of `os.scandir` is a path here too.
  path: (_, path) => path,
});

function relativeTo(m: Machine, path: Value, root: Value, walksUp: boolean): Value {
  // A path that the server found for itself is taken to be where the server expects it.
  if (!walksUp && (isCallers(m, path) || (typeof path === "string" && typeof root === "string")))
    raiseUnless(m, isWithin(m, path, root), "ValueError");
  return newPath(
    m,
    m.each(root, (folder) => relativePath(m, folder, path)),
  );
}

const joined = (m: Machine, segments: Value[]) => newPath(m, appendPaths(m, segments));

const METHODS = table<(m: Machine, path: Value, args: Value[], call: Parameters<Native>[1]) => Value>({
  __truediv__: (m, path, [other]) => joined(m, [path, other]),
  __rtruediv__: (m, path, [other]) => joined(m, [other, path]),
  joinpath: (m, path, _, call) => joined(m, [path, ...segmentsOf(m, call)]),
  __eq__: (m, path, [other]) => asValue(m, other === null ? NEVER : equal(m, path, toText(m, other))),
  "%isinstance": (_, __, [type]) => /Path(Like)?#?$/.test(String(type)) && !/Windows/.test(String(type)),
  "__str__|__fspath__|as_posix": (_, path) => path,
  as_uri: (m, path) => concat(m, ["file://", path]),
  resolve: (m, path) => newPath(m, realPath(m, path)),
  // Unlike `os.path.abspath`, it leaves `..` where it is.
  absolute: (m, path) => newPath(m, typeof path === "string" ? absolutePath(m, path) : path),
  expanduser: (m, path) => newPath(m, expandUser(m, path)),
  is_absolute: isAbsolute,
  is_relative_to: (m, path, [root]) => asValue(m, isWithin(m, path, root)),
  relative_to: (m, path, [root], call) => relativeTo(m, path, toText(m, root), given(m, call, 2, "walk_up") === true),
  with_suffix: (m, path, [suffix]) => newPath(m, concat(m, [withoutExtension(m, path), suffix])),
  // A name with a slash in it is refused.
  with_name: (m, path, [name]) => joined(m, [parentOf(m, path), nameOfPath(m, name)]),
  with_stem: (m, path, [stem]) =>
    joined(m, [parentOf(m, path), concat(m, [nameOfPath(m, stem), extensionOf(m, path)])]),
  "match|full_match|is_reserved": () => some("boolean"),
});

export const ON_DISK = /^((read|write)_(text|bytes)|iterdir|r?glob|mkdir|unlink|exists|is_(file|dir|symlink))$/;

/** A method that only a path has, called on a value that is not known: an argument or a setting typed as `Path`. */
export function pathMethod(name: string): Native | typeof MISSING {
  if (!ON_DISK.test(name) && (!METHODS.has(name) || /^(__eq__|__str__|%isinstance|match)$/.test(name))) return MISSING;
  return (m, call) => {
    const { self } = call;
    const isText = self instanceof Template || (self instanceof Unknown && !self.external);
    return isText ? invokeMethod(m, newPath(m, self), name, call) : callUnresolved(m, get(m, self, name), call);
  };
}

/** Only of what is known to be a text, since any record may have a `name` or a `parent`. */
export function pathProperty(m: Machine, value: Value, name: string): Value | typeof MISSING {
  const isText = value instanceof Template || (value instanceof Unknown && value.type === "string");
  const read = isText && name !== "path" ? PROPERTIES.get(name) : undefined;
  return read ? read(m, value) : MISSING;
}

export const PATHLIB_NATIVES: Natives = {
  "new-path": (m, call) => joined(m, segmentsOf(m, call)),
  "path-of-working-folder": (m) => newPath(m, workingFolder(m)),
  "path-of-home": (m) => newPath(m, homeFolder(m)),
};

export const pathsIn = (m: Machine, list: Value): Obj =>
  m.list(itemsOf(m, list).map((item) => ({ ...item, value: newPath(m, item.value) })));
