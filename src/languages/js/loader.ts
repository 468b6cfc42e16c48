// Loads modules: each once for a machine, with the bindings that Node gives it.
import { posix } from "node:path";
import { ALWAYS, type Cond, not } from "../../engine/core/conditions.ts";
import { execute } from "../../engine/core/execute.ts";
import { anyOfValues, get, ownKeys, readVariable } from "../../engine/core/heap.ts";
import type { Machine } from "../../engine/core/machine.ts";
import { isInput, marksOf } from "../../engine/core/marks.ts";
import { anyOf } from "../../engine/core/merge.ts";
import { render, toText } from "../../engine/core/text.ts";
import {
  Deferred,
  externalOf,
  filled,
  Host,
  hostOf,
  MISSING,
  Obj,
  type Scope,
  type Single,
  type Value,
} from "../../engine/core/values.ts";
import { runApart } from "../../engine/library/callbacks.ts";
import { importLibrary } from "../../engine/library/externals.ts";
import { addTextFlows } from "../../engine/library/flows.ts";
import { fromJson } from "../../engine/library/json.ts";
import { LIMITS } from "../../engine/limits.ts";
import { HOLE } from "../../model/evidence.ts";
import type { LoweredModule } from "./lower/module.ts";
import { ParseError } from "./parse.ts";
import { findLibrary, type Program } from "./program.ts";
import { packageNameOf } from "./resolve.ts";
import { globalObject } from "./runtime/globals.ts";
import { processObject } from "./runtime/process.ts";

/** An ES module's exports. Those of `export *` are looked up when they are asked for. */
export class Namespace extends Host {
  readonly stars: Value[] = [];
  #searching = false;

  override get(m: Machine, _self: Obj, key: string): Value | typeof MISSING {
    if (key === "__esModule") return true;
    if (key === "default") return MISSING;
    // A library seems to have every member, so the package's own modules are asked first.
    const ordered = () =>
      this.stars.toSorted((left, right) => Number(!!externalOf(left)) - Number(!!externalOf(right)));
    return this.#search(() => ordered().reduce((found: Value, star) => found ?? get(m, star, key), undefined));
  }

  override keys(m: Machine): string[] {
    return this.#search(() => this.stars.flatMap((star) => (star instanceof Obj ? ownKeys(m, star) : []))) ?? [];
  }

  #search<Result>(action: () => Result): Result | undefined {
    if (this.#searching) return undefined;
    this.#searching = true;
    try {
      return action();
    } finally {
      this.#searching = false;
    }
  }
}

interface Loaded {
  module: Obj;
  /** When its top level ran to the end. */
  finished: Cond;
}

export class Loader {
  readonly program: Program;
  readonly #m: Machine;
  readonly #loaded = new Map<string, Loaded>();
  /** The file that Node was started with. It changes where the program starts another of its files as a process. */
  main = "";

  constructor(m: Machine, program: Program) {
    this.#m = m;
    this.program = program;
  }

  start(path: string): Value {
    this.main = path;
    return this.#load(path);
  }

  import(specifier: Value, style: string, from: string): Value {
    const m = this.#m;
    return m.each(toText(m, specifier), (name) =>
      typeof name === "string" ? this.#importByName(name, style, from) : this.#importComputed(name, from),
    );
  }

  makeRequire(from: string): Obj {
    const m = this.#m;
    const require = m.native((_, { args }) => this.import(args[0], "require", from));
    require.slots.set("main", new Deferred(() => this.#loaded.get(this.main)?.module));
    require.slots.set(
      "resolve",
      m.native((_, { args }) => this.program.resolver.resolve(render(m, args[0]), from) ?? filled([], "string")),
    );
    return require;
  }

  #importByName(specifier: string, style: string, from: string): Value {
    const m = this.#m;
    const name = findLibrary(specifier) ? specifier : specifier.replace(/^node:/, "");
    if (name === "globalThis") return globalObject(m);
    if (name === "process") return processObject(m);
    const isDescribed =
      name !== specifier ||
      style === "library" ||
      (findLibrary(name) && !this.program.files.mounts.has(packageNameOf(name)));
    const path = isDescribed ? undefined : this.program.resolver.resolve(specifier, from);
    if (path) return style === "static" && this.#isInsideVendored(from) ? this.#lazily(path) : this.#load(path);
    if (!/^(\.|\/|#|file:|[@~]\/)/.test(name)) return importLibrary(m, name);
    const what = name.startsWith(".") ? this.program.files.nameOf(posix.resolve(posix.dirname(from), name)) : name;
    const isOptional = style !== "static" && m.catcher?.allowance;
    if (isOptional && name.endsWith(".json")) m.raise(filled());
    else if (!name.endsWith(".json"))
      this.program.miss(
        what,
        `${m.source.file} imports it, but it is not in the package`,
        !isOptional && m.run.phase === "startup",
      );
    return filled();
  }

  #isInsideVendored(path: string): boolean {
    const code = this.program.module(path);
    return !(code instanceof ParseError) && code.isVendored;
  }

  /** A module that is loaded only when one of its exports is read. */
  #lazily(path: string): Obj {
    const namespace = new Namespace();
    namespace.get = (m, _, key) => get(m, this.#load(path), key);
    return this.#m.object(undefined, namespace);
  }

  #importComputed(specifier: Single, from: string): Value {
    const m = this.#m;
    const text = render(m, specifier);
    if (marksOf(m, specifier).some(isInput)) {
      const event = m.run.noteEffect(m, {
        kind: "code",
        api: "import",
        site: m.site(),
        text,
        traits: [],
        variables: [],
      });
      addTextFlows(m, event, specifier, "text");
    }
    const [prefix = "", suffix = "", ...more] = posix
      .resolve(posix.dirname(from), text.replace(/^file:\/\//, ""))
      .split(HOLE);
    const candidates =
      text.startsWith(HOLE) || more.length > 0
        ? []
        : [...this.program.files.paths()].filter(
            (path) => path.startsWith(prefix) && path.endsWith(suffix) && /(?<!\.d)\.[cm]?[jt]s$/.test(path),
          );
    if (candidates.length > 0 && candidates.length <= LIMITS.alternatives) {
      return anyOfValues(
        m,
        candidates.map((path) => this.#loadApart(path)),
      );
    }
    const { file, line } = m.source.locate(m.at);
    this.program.miss(`The module loaded at ${file}:${line}`, "its name is not known until the server runs", false);
    return filled();
  }

  /** One of several modules that a name may stand for. Its failing does not stop the others. */
  #loadApart(path: string): Value {
    return runApart(
      this.#m,
      this.#m.native(() => this.#load(path)),
      { self: undefined, args: [] },
    );
  }

  #load(path: string): Value {
    const m = this.#m;
    const loaded = this.#loaded.get(path) ?? m.loading(() => this.#run(path));
    if (loaded.finished !== ALWAYS) m.under(not(loaded.finished), () => m.raise(filled()));
    return get(m, loaded.module, "exports");
  }

  #run(path: string): Loaded {
    const m = this.#m;
    const loaded: Loaded = {
      module: m.object({ exports: m.object(), filename: path, parent: path === this.main ? null : m.object() }),
      finished: ALWAYS,
    };
    this.#loaded.set(path, loaded);
    const isCode = !/\.(json|node|wasm|css|html|md|txt|ya?ml)$/.test(path);
    const code = isCode ? this.program.module(path) : undefined;
    if (code instanceof ParseError)
      this.program.miss(
        this.program.files.nameOf(path),
        `it does not parse: ${code.message}`,
        m.run.phase !== "handler",
      );
    if (!code || code instanceof ParseError) {
      const data = path.endsWith(".json") ? fromJson(m, this.program.resolver.json(path)) : undefined;
      loaded.module.slots.set(
        "exports",
        data ?? (/\.(md|txt|html)$/.test(path) ? this.program.files.read(path) : undefined) ?? filled(),
      );
      return loaded;
    }
    if (code.isVendored)
      this.program.miss(
        `Top-level code in ${code.source.file}`,
        "it is a bundle of libraries, and only the parts that the server uses were followed",
        false,
      );
    m.source = code.source;
    execute(m, this.#scopeFor(path, code, loaded.module), code.body);
    loaded.finished = m.logic.or(m.pc, anyOf(m, m.frame.returns));
    return loaded;
  }

  #scopeFor(path: string, code: LoweredModule, module: Obj): Scope {
    const m = this.#m;
    const outer = m.scope(m.globals);
    const scope = m.scope(outer);
    const exports = module.slots.get("exports") as Obj;
    const require = this.makeRequire(path);
    const meta = m.object({
      url: `file://${path}`,
      dirname: posix.dirname(path),
      filename: path,
      main: path === this.main,
      require,
    });
    meta.slots.set("resolve", require.slots.get("resolve"));
    const bindings = {
      module,
      exports,
      require,
      __filename: path,
      __dirname: posix.dirname(path),
      this: exports,
      "%meta": meta,
      "%exports": exports,
    };
    for (const [name, value] of Object.entries(bindings)) outer.slots.set(name, value);
    if (code.isModule) exports.host = new Namespace();
    for (const [name, local] of code.exports) {
      const read = () => readVariable(m, scope, local);
      exports.slots.set(name, new Deferred(code.isVendored ? () => asDependency(m, code, name, read()) : read));
    }
    return scope;
  }
}

/** What tools call in a bundle of libraries is a dependency like any other, unless it is a library that is described. */
function asDependency(m: Machine, { source }: LoweredModule, name: string, value: Value): Value {
  const isOpaque = m.run.phase === "handler" && value instanceof Obj && !value.external && !value.host;
  return isOpaque ? get(m, importLibrary(m, source.file), name) : value;
}

/** What a default import gives: of a CommonJS module, the whole of it, unless it was compiled from an ES module. */
export function defaultExport(m: Machine, module: Value): Value {
  if (hostOf(module, Namespace) || externalOf(module)) return get(m, module, "default");
  return (module instanceof Obj && module.slots.has("__esModule") ? get(m, module, "default") : undefined) ?? module;
}
