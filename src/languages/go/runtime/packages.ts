// Packages at run time. Each is the scope of its own functions, and works out a name when it is first read.

import { posix } from "node:path";
import { callFunction } from "../../../engine/core/calls.ts";
import { evaluate, makeClosure } from "../../../engine/core/evaluate.ts";
import { execute } from "../../../engine/core/execute.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { Deferred, filled, type Obj, type Value } from "../../../engine/core/values.ts";
import type { Language } from "../../../engine/language.ts";
import { runApart } from "../../../engine/library/callbacks.ts";
import type { FunctionDef } from "../../../ir/ir.ts";
import type { Site } from "../../../ir/source-file.ts";
import { type Spec, specsOf } from "../lower/assignments.ts";
import { Context } from "../lower/context.ts";
import type { Declaration, GoPackage, Program } from "../program.ts";
import type { Type } from "../types.ts";
import { foreign } from "./foreign.ts";

export interface GoLanguage extends Language {
  program: Program;
  /** The import paths of undescribed libraries that seem to hold tools. */
  wanted: Set<string>;
  /** Calls of undescribed libraries that were handed the server, and may have added tools to it. */
  unseenRegistrations: Map<string, Site>;
  /** Whether the server is built with this release of a module, or a later one. */
  hasRelease(module: string, release: string): boolean;
}

export const programOf = (m: Machine): Program => (m.language as GoLanguage).program;
export const typeAt = (m: Machine, ref: Value): Type => programOf(m).types.typeAt(ref);

/** A variable is otherwise left until it is read, which a registration would never be. */
const RUNS_AT_LOAD = /^_\s*=.*\(|^[^{"]*=[^{"]*\b(?:[rR]egister|[aA]dd[A-Z])\w*\(/s;
export const MAKES_SERVER = /\b(?:mcp\.NewServer|NewMCPServer)\(/;
const specs = new WeakMap<Declaration, Spec[]>();
const packagesByObject = new WeakMap<Obj, GoPackage>();

function specsIn(program: Program, declaration: Declaration): Spec[] {
  const node = declaration.node();
  if (!specs.has(declaration)) specs.set(declaration, node ? specsOf(new Context(program, declaration), node) : []);
  return specs.get(declaration) ?? [];
}

export function declaredTypeOf(m: Machine, holder: Obj, name: string): Type | undefined {
  const declaration = packagesByObject.get(holder)?.byName.get(name);
  return declaration?.kind === "var" ? specsIn(programOf(m), declaration)[0]?.type : undefined;
}

export function packageObject(m: Machine, pkg: GoPackage): Obj {
  return m.singleton(pkg, () => {
    const object = m.object();
    packagesByObject.set(object, pkg);
    for (const [name, declaration] of pkg.byName)
      if (declaration.kind !== "type") object.slots.set(name, new Deferred(() => read(m, declaration, name), true));
    return object;
  });
}

export const functionOf = (m: Machine, def: FunctionDef, pkg: GoPackage): Obj =>
  m.singleton(def, () => makeClosure(m, def, packageObject(m, pkg)));

function read(m: Machine, declaration: Declaration, name: string): Value {
  const { def, file, embeds } = declaration;
  if (def) return functionOf(m, def, file.pkg);
  const spec = specsIn(programOf(m), declaration).find(({ names }) => names.some(({ text }) => text === name));
  if (!spec) return undefined;
  if (embeds) return m.singleton(spec, () => embedded(m, file.pkg.folder, embeds, spec.type));
  const state = m.singleton(spec, () => ({ values: undefined as Value[] | undefined }));
  if (!state.values) {
    // Set first, so that a value that needs itself reads as missing instead of looping.
    state.values = [];
    state.values = m.loading(() => {
      const [scope, { before, values }] = [m.scope(packageObject(m, file.pkg)), spec.lower()];
      m.source = file.source;
      m.at = declaration.start;
      execute(m, scope, before);
      return values.map((value) => evaluate(m, scope, value));
    });
  }
  return state.values[spec.names.findIndex(({ text }) => text === name)];
}

function embedded(m: Machine, folder: string, [pattern = ""]: string[], type: Type | undefined): Value {
  if (type?.kind === "foreign") return foreign(m, "embed", "FS", { "%folder": folder });
  return programOf(m).read(posix.join(folder, pattern));
}

/** Initialises each package after those that it imports, then calls `main`. */
export function start(m: Machine, main: GoPackage): undefined {
  for (const pkg of programOf(m).closureOf(main)) {
    const initializers: FunctionDef[] = [];
    for (const declaration of pkg.declarations) {
      const { kind, names, def, receiver, file, start, end } = declaration;
      if (def?.name === "init" && !receiver) initializers.push(def);
      // Making it is what lets the engine find it, should start-up never call it.
      else if (def?.registers) functionOf(m, def, pkg);
      else if (kind === "var" && RUNS_AT_LOAD.test(file.source.text.slice(start, Math.min(end, start + 200))))
        read(m, declaration, names[0] ?? "");
    }
    for (const def of initializers) callFunction(m, functionOf(m, def, pkg));
  }
  const def = main.byName.get("main")?.def;
  if (def) callFunction(m, functionOf(m, def, main));
  for (const { def: maker, file, start, end, receiver } of def ? [] : main.declarations) {
    // A library is entered through each exported function that makes a server.
    if (maker && !receiver && /^[A-Z]/.test(maker.name) && MAKES_SERVER.test(file.source.text.slice(start, end)))
      runApart(m, functionOf(m, maker, main), { self: undefined, args: maker.lower().params.map(() => filled()) });
  }
}
