// The package's code, parsed and lowered once for all the runs over it.
import { SourceFile } from "../../ir/source-file.ts";
import libraries from "../../libraries/js/index.ts";
import { indexLibraries } from "../../libraries/lookup.ts";
import type { AnalysisHooks } from "../../model/analysis.ts";
import type { NotChecked } from "../../model/package.ts";
import type { PackageFiles } from "../package-files.ts";
import { type LoweredModule, lowerModule } from "./lower/module.ts";
import { ParseError, parseFile } from "./parse.ts";
import { Resolver } from "./resolve.ts";

export const findLibrary = indexLibraries(libraries);

export class Program {
  readonly files: PackageFiles;
  readonly resolver: Resolver;
  /** What the current entry point has loaded, and what it asked for and could not have. */
  loaded = new Set<string>();
  missed = new Map<string, NotChecked & { hidesTools: boolean }>();
  readonly #modules = new Map<string, LoweredModule | ParseError>();
  readonly #unparseable: ReadonlySet<string>;
  readonly #followed: ReadonlySet<string>;
  readonly #hooks: AnalysisHooks;

  constructor(
    files: PackageFiles,
    unparseable: ReadonlySet<string>,
    followed: ReadonlySet<string>,
    hooks: AnalysisHooks,
  ) {
    this.files = files;
    this.resolver = new Resolver(files);
    this.#unparseable = unparseable;
    this.#followed = followed;
    this.#hooks = hooks;
  }

  module(path: string): LoweredModule | ParseError {
    let module = this.#modules.get(path);
    if (!module) {
      module = this.#lower(path);
      this.#modules.set(path, module);
    }
    this.loaded.add(path);
    return module;
  }

  miss(what: string, why: string, hidesTools: boolean): void {
    this.missed.set(what, { what, why, hidesTools: hidesTools || (this.missed.get(what)?.hidesTools ?? false) });
  }

  #lower(path: string): LoweredModule | ParseError {
    const name = this.files.nameOf(path);
    if (this.#unparseable.has(name)) return new ParseError("the parser could not get through it");
    const text = this.files.read(path);
    if (text === undefined) return new ParseError("it could not be read");
    this.#hooks.onParse?.(name);
    try {
      return lowerModule(new SourceFile(name, text), parseFile(name, text), {
        all: libraries,
        find: findLibrary,
        followed: this.#followed,
      });
    } catch (error) {
      if (error instanceof ParseError) return error;
      if (error instanceof RangeError) return new ParseError("it is nested too deeply");
      throw error;
    } finally {
      this.#hooks.onParse?.(null);
    }
  }
}
