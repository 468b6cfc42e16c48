// Access paths into libraries.
import { describe, isSpelledOut } from "../../libraries/lookup.ts";
import { get } from "../core/heap.ts";
import type { Machine } from "../core/machine.ts";
import { advance } from "../core/marks.ts";
import { type External, filled, Obj, Unknown, type Value } from "../core/values.ts";
import { fromJson } from "./json.ts";

export function importLibrary(m: Machine, module: string): Obj {
  return m.singleton(`library ${module}`, () =>
    handleFor(m, { module, library: m.language.library(module), path: "" }),
  );
}

export function handleFor(m: Machine, external: External): Obj {
  const handle = m.object();
  handle.external = external;
  return handle;
}

export function externalAt(m: Machine, root: Value, path: string): Value {
  return path === "" ? root : path.split(".").reduce((owner: Value, key) => get(m, owner, key), root);
}

export function nameOf({ module, path }: External): string {
  if (module === "globalThis" || module === "builtins") return path;
  // What a table was indexed with on the way is no part of the call's name.
  return `${module}${/^\w/.test(path) ? "." : ""}${path}`.replace(/#|\.(true|false|\d+)(?=\.)/g, "");
}

/** An object of a type of the same library. `Type#[]` is a list of them. */
export function instanceOf(m: Machine, { module, library }: External, type: string, made?: External["made"]): Obj {
  if (!type.endsWith("[]")) return handleFor(m, { module, library, path: type, made });
  const value = handleFor(m, { module, library, path: type.slice(0, -2), made });
  return m.list([{ value, when: m.logic.atom(), many: true }]);
}

/** What a member that is another name for something stands for. */
export function resolveAlias(m: Machine, external: External, target: string, module: string | undefined): Value {
  if (module === undefined && /#(\[\])?$/.test(target)) return instanceOf(m, external, target, external.made);
  if (module === undefined && target !== "") return handleFor(m, { ...external, path: target, members: undefined });
  return externalAt(m, m.language.importModule(m, module ?? external.module, "library"), target);
}

export function externalMember(m: Machine, owner: Obj | Unknown, key: string): Value {
  const external = owner.external as External;
  if (external.path === "" && key === "default") return importLibrary(m, external.module);
  if (external.path === "" && key === "__esModule") return true;
  external.members ??= new Map();
  if (!external.members.has(key)) external.members.set(key, makeMember(m, owner, external, key));
  return external.members.get(key);
}

function makeMember(m: Machine, owner: Obj | Unknown, external: External, key: string): Value {
  const { module, library, made } = external;
  if (key === "prototype")
    return instanceOf(m, external, describe(library, external.path)?.returns ?? `${external.path}#`);
  const path = external.path === "" ? key : `${external.path}.${key}`;
  const member = describe(library, path);
  const inner: External = { module, library, path, made, owner };
  if (member?.value !== undefined) return fromJson(m, member.value);
  if (member?.is !== undefined) return resolveAlias(m, inner, member.is === "*" ? key : member.is, member.module);
  if (isSpelledOut(library, path)) return handleFor(m, inner);
  const marks = owner instanceof Unknown ? advance(m, owner.marks) : [];
  // An export is there, whatever it is. A field of an object may be anything.
  const value = external.path === "" && owner instanceof Obj ? filled(marks) : new Unknown(marks);
  value.external = inner;
  return value;
}
