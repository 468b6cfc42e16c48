// Finds and loads modules: each once for a machine.

import { posix } from "node:path";
import { callFunction } from "../../engine/core/calls.ts";
import { ALWAYS, type Cond, not } from "../../engine/core/conditions.ts";
import { catching, execute } from "../../engine/core/execute.ts";
import { get, ownKeys, store } from "../../engine/core/heap.ts";
import { itemsOf } from "../../engine/core/lists.ts";
import type { Machine } from "../../engine/core/machine.ts";
import { anyOf, merge } from "../../engine/core/merge.ts";
import { toText } from "../../engine/core/text.ts";
import { type Alternative, Deferred, externalOf, filled, hostOf, Obj, type Value } from "../../engine/core/values.ts";
import type { SourceFile } from "../../ir/source-file.ts";
import { PACKAGE_ROOT } from "../package-files.ts";
import { type Program, programOf } from "./program.ts";
import { attribute, variablesOf } from "./runtime/attributes.ts";
import { raise } from "./runtime/errors.ts";
import { Delegate, orElse } from "./runtime/kinds.ts";
import { isKnownModule, leadsToKnownModule, libraryModule } from "./runtime/modules.ts";

export const loaderOf = (m: Machine): Loader => m.singleton(Loader, () => new Loader(m, programOf(m)));

/** A module of the package. Its object is also the scope of its code. */
export class Module extends Delegate {
  readonly name: string;
  /** Where a package's modules are. */
  readonly folders: string[];
  /** The libraries that it takes every name from. */
  readonly stars: Value[] = [];
  /** When its code ran to the end, and what it threw otherwise. */
  finished: Cond = ALWAYS;
  thrown: Alternative<Value>[] = [];

  constructor(name: string, folders: string[]) {
    super();
    this.name = name;
    this.folders = folders;
  }

  attribute(m: Machine, self: Obj, name: string): Value {
    if (name === "__dict__") return variablesOf(m, self);
    return orElse(m, get(m, self, name), () => {
      const inner = loaderOf(m).inside(self, name);
      if (inner !== undefined || name.startsWith("__")) return inner;
      const [fallback, star] = [get(m, self, "__getattr__"), this.stars.at(-1)];
      return fallback === undefined ? attribute(m, star, name) : callFunction(m, fallback, name);
    });
  }
}

export class Loader {
  /** `sys.path`, as far as the program adds to it, and `sys.modules`. */
  readonly searchPath: Obj;
  readonly modules: Obj;
  readonly #m: Machine;
  readonly #program: Program;
  readonly #byPlace = new Map<string, Obj>();
  readonly #byFile = new Map<string, Obj>();
  #roots: string[];

  constructor(m: Machine, program: Program) {
    this.#m = m;
    this.#program = program;
    this.searchPath = m.list([]);
    this.modules = m.object();
    this.#roots = [PACKAGE_ROOT, ...new Set(program.files.mounts.values())].flatMap((root) => [root, `${root}/src`]);
  }

  scopeOf(source: SourceFile): Obj | undefined {
    return this.#byFile.get(source.file);
  }

  /** Loads a file as the module that it is in its package, or as the main program. */
  start(path: string, asMain: boolean): Value {
    const { files } = this.#program;
    let root = posix.dirname(path);
    while (files.has(`${root}/__init__.py`) && root !== PACKAGE_ROOT) root = posix.dirname(root);
    if (!this.#roots.includes(root)) this.#roots = [root, ...this.#roots];
    const name = posix
      .relative(root, path)
      .replace(/(\/?__init__)?\.pyw?$/, "")
      .replaceAll("/", ".");
    const parent = name.includes(".") ? this.#package(posix.dirname(path.replace(/\/__init__\.py$/, ""))) : undefined;
    if (!asMain) return this.#load(path, name, parent);
    // A file that its own package imports is not run a second time: only its main block is left to do.
    return this.#finished(this.run(path, name, "__main__"));
  }

  import(name: string, style: string): Value {
    const m = this.#m;
    const dots = /^\.*/.exec(name)?.[0].length ?? 0;
    const segments = name.slice(dots).split(".").filter(Boolean);
    const folder = posix.dirname(this.#program.files.pathOf(m.source.file));
    const top =
      dots > 0
        ? this.#package(posix.join(folder, "../".repeat(dots - 1), "."))
        : style === "library"
          ? libraryModule(m, isKnownModule(name) ? segments.splice(0).join(".") : (segments.shift() ?? ""))
          : this.#top(segments, folder);
    const module = segments.reduce((owner: Value, segment) => {
      if (!(owner instanceof Obj) || !hostOf(owner, Module)) return attribute(m, owner, segment);
      return this.inside(owner, segment) ?? this.#missing(name);
    }, top);
    return style === "top" ? top : module;
  }

  /** A module in a package. */
  inside(owner: Obj, name: string): Value {
    const { name: outer, folders } = owner.host as Module;
    return this.#find(folders, name, outer ? `${outer}.${name}` : name, owner);
  }

  /** Takes the segments that it has used off the list. */
  #top(segments: string[], folder: string): Value {
    const m = this.#m;
    const name = segments[0] ?? "";
    const added = itemsOf(m, this.searchPath).map(({ value }) => toText(m, value));
    const searched = [
      ...added.flatMap((path) => (typeof path === "string" ? [posix.resolve(PACKAGE_ROOT, path)] : [])),
      ...this.#roots,
    ];
    const isLibrary = isKnownModule(name);
    // A script finds its neighbours, and a program may put any folder above it on the search path.
    const above = isLibrary
      ? []
      : [...folder.matchAll(/(?<=.)\/|$/g)].map(({ index }) => folder.slice(0, index)).reverse();
    const { files } = this.#program;
    const holds = (root: string, path: string) =>
      files.has(`${root}/${path}.py`) ||
      (files.has(`${root}/${path}/__init__.py`) && !isLibrary) ||
      (!isLibrary && files.list(`${root}/${path}`));
    // Namespace packages share their first segment with other distributions, and a folder named like a library is not it.
    const isOwn = (root: string) =>
      `${root}/${name}.py` !== files.pathOf(m.source.file) &&
      (files.has(`${root}/${name}/__init__.py`) || files.has(`${root}/${name}.py`)
        ? !isLibrary ||
          (root.startsWith(PACKAGE_ROOT) &&
            ![...files.mounts.values()].includes(root) &&
            (segments.length < 2 ||
              holds(root, `${name}/${segments[1]}`) ||
              files.has(`${root}/${name}/${segments[1]}/__init__.py`)))
        : segments.length > 1
          ? holds(root, `${name}/${segments[1]}`)
          : !leadsToKnownModule(name) &&
            files.list(`${root}/${name}`)?.some((file) => file.endsWith(".py") || !file.includes(".")));
    const own = searched.some(isOwn) ? searched : above.filter(isOwn);
    if (own.length > 0) return this.#find(own, segments.shift() ?? "", name);
    const declared = segments.findLastIndex((_, index) => this.#isDeclared(segments.slice(0, index + 1)));
    const length = leadsToKnownModule(name) ? 1 : Math.max(1, declared + 1);
    return libraryModule(m, segments.splice(0, length).join("."));
  }

  #isDeclared(segments: string[]): boolean {
    return Object.hasOwn(this.#program.package.requirements ?? {}, distributionName(segments.join("-")));
  }

  #find(folders: string[], name: string, fullName: string, owner?: Obj): Value {
    const { files } = this.#program;
    const places = folders.map((folder) => `${folder}/${name}`);
    const path = places.flatMap((place) => [`${place}/__init__.py`, `${place}.py`]).find((file) => files.has(file));
    if (path) return this.#load(path, fullName, owner);
    const [first, ...others] = places.filter((place) => files.list(place));
    if (first === undefined) return undefined;
    const module =
      this.#byPlace.get(first) ?? this.#m.loading(() => this.#make(new Module(fullName, [first, ...others]), fullName));
    this.#byPlace.set(first, module);
    return module;
  }

  #package(given: string): Obj {
    const folder = given.replace(/\/$/, "");
    const parent = posix.dirname(folder);
    const root = this.#roots
      .filter((known) => `${folder}/`.startsWith(`${known}/`))
      .sort((left, right) => right.length - left.length)[0];
    const name = posix.relative(root ?? parent, folder).replaceAll("/", ".");
    const owner = name.includes(".") ? this.#package(parent) : undefined;
    const found = this.#find([parent.replace(/\/$/, "")], posix.basename(folder), name, owner);
    return found instanceof Obj ? found : this.#make(new Module(name, [folder]), name);
  }

  /** A module that the package lacks may be compiled, or made when the package is built. */
  #missing(name: string): Value {
    const m = this.#m;
    if (m.catcher?.allowance) return raise(m, "ModuleNotFoundError");
    const isVersion = /(^|\.)_*version_*$/.test(name);
    this.#program.miss(
      name,
      `${m.source.file} imports it, but it is not in the package`,
      m.run.phase === "startup" && !isVersion,
    );
    return filled();
  }

  #load(path: string, name: string, owner?: Obj): Obj {
    const known = this.#byPlace.get(path);
    const module = known ?? this.run(path, name, name);
    const last = name.slice(name.lastIndexOf(".") + 1);
    if (owner && !known && !owner.slots.has(last)) owner.slots.set(last, module);
    return this.#finished(module);
  }

  #finished(module: Obj): Obj {
    const m = this.#m;
    const { finished, thrown } = module.host as Module;
    if (finished === ALWAYS) return module;
    m.under(anyOf(m, thrown), () => m.raise(merge(m, thrown)));
    m.under(not(finished), () => m.exit());
    return module;
  }

  #make(info: Module, name: string): Obj {
    const m = this.#m;
    const module = m.object(
      { __name__: name, __package__: info.folders.length > 0 ? info.name : info.name.replace(/\.?[^.]*$/, "") },
      info,
    );
    module.slots.set("%module", new Deferred(() => module));
    if (info.folders.length > 0) module.slots.set("__path__", m.listOf(info.folders));
    module.hidden = new Set(["__name__", "__package__", "__path__", "__file__", "__doc__"]);
    this.modules.slots.set(name, module);
    return module;
  }

  /** Runs a file's code as a new module, which calls itself `runAs`. */
  run(path: string, name: string, runAs: string): Obj {
    const m = this.#m;
    return m.loading(() => {
      const info = new Module(name, path.endsWith("/__init__.py") ? [posix.dirname(path)] : []);
      const module = this.#make(info, runAs);
      const { source, doc, body, problem } = this.#program.module(path);
      if (problem) this.#program.miss(source.file, problem, true);
      module.slots.set("__file__", path).set("__doc__", doc);
      if (!this.#byPlace.has(path)) this.#byPlace.set(path, module);
      this.#byFile.set(source.file, module);
      m.source = source;
      info.thrown = catching(m, false, () => execute(m, module, body));
      info.finished = m.pc;
      return module;
    });
  }
}

export const distributionName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

export function importName(m: Machine, module: Value, name: string): Value {
  return m.each(module, (single) =>
    orElse(m, attribute(m, single, name), () =>
      m.catcher?.allowance && m.run.phase === "startup" ? raise(m, "ImportError") : undefined,
    ),
  );
}

export function importAll(m: Machine, target: Obj, given: Value): undefined {
  const { stars } = target.host as Module;
  m.each(given, (module) => {
    const info = hostOf(module, Module);
    if (!(module instanceof Obj) || !info) return void (externalOf(module) && stars.push(module));
    stars.push(...info.stars);
    const listed = itemsOf(m, get(m, module, "__all__")).flatMap(({ value }) =>
      typeof value === "string" ? [value] : [],
    );
    const names = listed.length > 0 ? listed : ownKeys(m, module).filter((name) => !name.startsWith("_"));
    for (const name of names) store(m, target, name, attribute(m, module, name));
    return undefined;
  });
}
