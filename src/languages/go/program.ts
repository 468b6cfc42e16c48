// The package's Go code: outlined a folder at a time, and parsed a declaration at a time, once for all the runs over it.
import type { Parser } from "web-tree-sitter";
import { once } from "../../ir/build.ts";
import type { FunctionDef } from "../../ir/ir.ts";
import { SourceFile } from "../../ir/source-file.ts";
import type { AnalysisHooks } from "../../model/analysis.ts";
import type { NotChecked } from "../../model/package.ts";
import type { PackageFiles } from "../package-files.ts";
import { BUILDS, isBuilt, isSourceName } from "./constraints.ts";
import { declaredFunction } from "./lower/functions.ts";
import { declaredType } from "./lower/types.ts";
import { Modules } from "./modules.ts";
import { type Outline, type Outlined, outlineOf } from "./outline.ts";
import { type Node, parseSpan } from "./syntax.ts";
import { type FunctionType, type Method, type NamedType, TypeTable } from "./types.ts";

export interface GoFile {
  source: SourceFile;
  outline: Outline;
  pkg: GoPackage;
}

export interface Declaration extends Outlined {
  file: GoFile;
  node(): Node | undefined;
  def?: FunctionDef;
  named?: NamedType;
}

export interface GoPackage {
  folder: string;
  name: string;
  files: GoFile[];
  byName: Map<string, Declaration>;
  /** In the order in which they are written. */
  declarations: Declaration[];
  /** What could not be read of it. */
  missed: Map<string, NotChecked & { hidesTools: boolean }>;
}

/** A call that may add tools to a server. */
export const REGISTERS = /\b(?:Add|Register)(?:Session)?Tools?(?:\[[^\]]*\])?\(/;

/** Even in its own repository, where its examples are, an SDK is taken by its description. */
const SDK = /^github\.com\/(?:mark3labs\/mcp-go|modelcontextprotocol\/go-sdk)\/(?!examples\/)/;

export class Program {
  readonly files: PackageFiles;
  readonly modules: Modules;
  readonly types = new TypeTable();
  readonly signatures = new WeakMap<FunctionDef, () => FunctionType>();
  /** The methods of all the packages loaded so far, by name. */
  readonly methods = new Map<string, Method[]>();
  readonly #declarations = new Map<FunctionDef | undefined, Declaration>();
  readonly #packages = new Map<string, GoPackage | undefined>();
  readonly #texts = new Map<string, string | undefined>();
  readonly #parser: Parser;
  readonly #unparseable: ReadonlySet<string>;
  readonly #hooks: AnalysisHooks;

  constructor(files: PackageFiles, parser: Parser, unparseable: ReadonlySet<string>, hooks: AnalysisHooks) {
    this.files = files;
    this.modules = new Modules(files);
    this.#parser = parser;
    this.#unparseable = unparseable;
    this.#hooks = hooks;
  }

  read(path: string): string | undefined {
    if (!this.#texts.has(path)) this.#texts.set(path, this.files.read(path));
    return this.#texts.get(path);
  }

  /** `entry` is a file that counts whatever its build constraints say, and whose `main` is the one. */
  package(folder: string, entry?: string): GoPackage | undefined {
    const key = entry ?? folder;
    if (!this.#packages.has(key)) this.#packages.set(key, this.#load(folder, entry));
    return this.#packages.get(key);
  }

  imported(path: string, from: GoPackage): GoPackage | undefined {
    if (SDK.test(path)) return undefined;
    const folder = this.modules.folderOf(path, from.folder);
    return folder === undefined ? undefined : this.package(folder);
  }

  /** Whether any file of the packages loaded so far has such code. */
  mentions(pattern: RegExp): boolean {
    return [...this.#packages.values()].some((pkg) => pkg?.files.some(({ source }) => pattern.test(source.text)));
  }

  /** Undefined for a function literal. */
  declarationOf(def: FunctionDef | undefined): Declaration | undefined {
    return this.#declarations.get(def);
  }

  /** A package and all that it imports, each after its own imports. */
  closureOf(main: GoPackage): GoPackage[] {
    const [seen, ordered] = [new Set([main]), [] as GoPackage[]];
    const visit = (pkg: GoPackage): void => {
      for (const path of new Set(pkg.files.flatMap(({ outline }) => outline.imports.map((one) => one.path)).sort())) {
        const next = this.imported(path, pkg);
        if (next && !seen.has(next)) {
          seen.add(next);
          visit(next);
        }
      }
      ordered.push(pkg);
    };
    visit(main);
    return ordered;
  }

  #load(folder: string, entry: string | undefined): GoPackage | undefined {
    const pkg: GoPackage = { folder, name: "", files: [], byName: new Map(), declarations: [], missed: new Map() };
    const candidates = (this.files.list(folder) ?? [])
      .filter((name) => isSourceName(name) || `${folder}/${name}` === entry)
      .sort()
      .map((name) => ({ name, path: `${folder}/${name}`, text: this.read(`${folder}/${name}`) }));
    const builds = BUILDS.map((build) =>
      once(() => candidates.filter(({ name, path, text }) => path === entry || isBuilt(name, text ?? "", build))),
    );
    const built = builds.find((taken) => taken().length > 0)?.() ?? [];
    for (const candidate of candidates) {
      const { path, text } = candidate;
      const name = this.files.nameOf(path);
      if (!built.includes(candidate)) {
        if (REGISTERS.test(text ?? ""))
          miss(pkg, name, "a build constraint leaves it out of a plain Linux build", false);
      } else if (text === undefined) miss(pkg, name, "it could not be read", true);
      else if (this.#unparseable.has(name)) miss(pkg, name, "the parser could not get through it", true);
      else pkg.files.push({ source: new SourceFile(name, text), outline: outlineOf(text), pkg });
    }
    const main = pkg.files.find(({ source }) => entry !== undefined && source.file === this.files.nameOf(entry));
    const hasMain = ({ outline }: GoFile) =>
      outline.declarations.some(({ names, receiver }) => names[0] === "main" && !receiver);
    const names = pkg.files.map(({ outline }) => outline.packageName);
    pkg.name = main?.outline.packageName ?? names.find((name) => name && name !== "main") ?? "main";
    pkg.files = pkg.files.filter(
      (file) => file === main || ((file.outline.packageName ?? pkg.name) === pkg.name && !(main && hasMain(file))),
    );
    for (const file of pkg.files) this.#declare(file);
    this.#attachMethods(pkg);
    return pkg.files.length + pkg.missed.size > 0 ? pkg : undefined;
  }

  #declare(file: GoFile): void {
    const { pkg, outline, source } = file;
    if (!outline.sound) miss(pkg, source.file, "it is not valid Go, and was read only in part", true);
    for (const outlined of outline.declarations) {
      const declaration: Declaration = { ...outlined, file, node: once(() => this.#parse(declaration)) };
      if (outlined.kind === "func") declaration.def = declaredFunction(this, declaration);
      if (declaration.def) this.#declarations.set(declaration.def, declaration);
      if (outlined.kind === "type") declaration.named = declaredType(this, declaration);
      pkg.declarations.push(declaration);
      for (const name of outlined.receiver ? [] : outlined.names)
        if (!pkg.byName.has(name) && name !== "_" && name !== "init") pkg.byName.set(name, declaration);
    }
  }

  #attachMethods(pkg: GoPackage): void {
    const { declarations, byName } = pkg;
    for (const { receiver, def, file, start, end } of declarations) {
      const owner = receiver === undefined ? undefined : byName.get(receiver)?.named;
      if (!owner || !def) continue;
      const text = file.source.text.slice(start, end);
      const [, self, star] = /^func\s*\(\s*(\w*)\s*(\*?)/.exec(text) ?? [];
      const takesNil = !!star && !!self && (text.includes(` ${self} == nil`) || text.includes(` ${self} != nil`));
      const method: Method = { def, pkg, owner, byPointer: !!star, takesNil };
      owner.methods.set(def.name, method);
      const namesakes = this.methods.get(def.name);
      if (namesakes) namesakes.push(method);
      else this.methods.set(def.name, [method]);
    }
  }

  #parse({ file: { source, pkg }, kind, start, end }: Declaration): Node | undefined {
    this.#hooks.onParse?.(source.file);
    const keyword = kind === "var" || kind === "type" ? `${kind} ` : "";
    const { root, broken } = parseSpan(this.#parser, source.text, start, end, keyword);
    this.#hooks.onParse?.(null);
    if (broken)
      miss(
        pkg,
        source.file,
        `the code at line ${source.locate(start).line} does not parse, and was read only in part`,
        true,
      );
    return root.children.find((node) => node.type.endsWith("_declaration")) ?? root.first;
  }
}

function miss(pkg: GoPackage, what: string, why: string, hidesTools: boolean): void {
  if (!pkg.missed.has(what)) pkg.missed.set(what, { what, why, hidesTools });
}
