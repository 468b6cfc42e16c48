// Structs of a library's types. Unlike the engine's handles they show their fields, so the marks in them are seen.
import { invoke } from "../../../engine/core/calls.ts";
import { ALWAYS } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import {
  type Call,
  type External,
  Host,
  hostOf,
  type Item,
  MISSING,
  type Native,
  type Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { handleFor } from "../../../engine/library/externals.ts";
import { table } from "../../table.ts";

export class Foreign extends Host {
  readonly module: string;
  readonly name: string;
  /** It was only declared. If its type is not a struct at all, it is nil, zero or empty. */
  blank = false;

  constructor(module: string, name: string) {
    super();
    this.module = module;
    this.name = name;
  }

  override get(m: Machine, self: Obj, key: string): Value | typeof MISSING {
    if (key[0] === "%") return undefined;
    if (self.rest !== undefined)
      return get(
        m,
        self.rest,
        key.replace(/^./, (letter) => letter.toLowerCase()),
      );
    const external = this.#member(m, self, key);
    // A library that is not known well may have filled the field in.
    return external.library?.members["%zeroed"] ? undefined : Object.assign(new Unknown(), { external });
  }

  override method(name: string): Native | undefined {
    return (m, call) => invoke(m, handleFor(m, this.#member(m, call.self, name)), call);
  }

  #member(m: Machine, owner: Value, key: string): External {
    return { module: this.module, library: m.language.library(this.module), path: `${this.name}#.${key}`, owner };
  }
}

export const foreign = (m: Machine, module: string, name: string, fields?: Record<string, Value>): Obj =>
  m.object(fields, new Foreign(module, name));

export const isForeign = (value: Value, name: string): boolean => hostOf(value, Foreign)?.name === name;

/** An object whose inside is the library's own business, and holds no marks that a call could lose. */
export const handle = (m: Machine, module: string, name: string, host?: Host): Obj =>
  Object.assign(handleFor(m, { module, library: m.language.library(module), path: `${name}#` }), { host });

export type MemberNative = (m: Machine, args: Value[], call: Call, external: External) => Value | typeof MISSING;

export type Members = Record<string, MemberNative>;

function spellOut(key: string): string {
  const [types = "", methods] = key.split(".");
  if (methods === undefined) return key;
  return types
    .split("|")
    .flatMap((type) => methods.split("|").map((name) => `${type}.${name}`))
    .join("|");
}

/**
 * One native for many members of a library. A key is a path, `a|b` for several, and `A#.b|c` for a type's methods.
 * Members that come from other files are given by a function, since those files may not have loaded yet.
 */
export function byMember(members: Members | (() => Members), otherwise?: MemberNative): LibraryNative {
  let natives: Map<string, MemberNative> | undefined;
  return (m, call, external) => {
    natives ??= table(
      Object.fromEntries(
        Object.entries(typeof members === "function" ? members() : members).map(([key, native]) => [
          spellOut(key),
          native,
        ]),
      ),
    );
    const native = natives.get(external.path) ?? otherwise;
    return native ? native(m, call.args, { ...call, self: call.self ?? external.owner }, external) : MISSING;
  };
}

export const memberName = ({ path }: External): string => path.slice(path.lastIndexOf(".") + 1).replace(/\(\)$/, "");

/** The arguments from `start` on, each with the condition under which it is there. */
export const itemsFrom = ({ items, args }: Call, start: number): Item[] =>
  (items ?? args.map((value) => ({ value, when: ALWAYS }))).slice(start);
