// What names mean at the place that is being lowered.
import { constant, intrinsic, variable } from "../../../ir/build.ts";
import type { Expr } from "../../../ir/ir.ts";
import { usualName } from "../modules.ts";
import type { Declaration, GoFile, GoPackage, Program } from "../program.ts";
import type { Node } from "../syntax.ts";
import { parametersIn, type Type } from "../types.ts";

/** A variable, under a name that is its alone in the whole declaration, or a type. */
export type Local = { variable: string; type?: Type } | { variable?: undefined; type: Type };

export interface Imported {
  path: string;
  /** Absent where its code is not read. */
  pkg: GoPackage | undefined;
}

export interface Enclosing {
  results: Type[];
  /** The variables of named results. */
  names: string[];
  defers: boolean;
  /** Loops, switches and selects, innermost last. */
  breakable: { label: string | undefined; exit: string; next?: string; used: Set<string> }[];
  /** The labels that lie ahead, and that a `goto` can reach. */
  ahead: Set<string>;
}

const importsByFile = new WeakMap<GoFile, Map<string, Imported>>();

export class Context {
  readonly program: Program;
  readonly file: GoFile;
  enclosing: Enclosing = { results: [], names: [], defers: false, breakable: [], ahead: new Set() };
  iota = 0;
  /** Inside a loop over positions, the variable that holds what `list[i]` is. */
  readonly elements = new Map<string, string>();
  /** The error of the statement being lowered is only passed on to the caller. */
  passesErrorOn = false;
  /** Inside a loop with no end of its own, which an error such as `io.EOF` may be the way out of. */
  inOpenLoop = false;
  /** Variables whose fields may be written, and which therefore need a struct of their own. */
  readonly changed: ReadonlySet<string>;
  readonly #blocks: Map<string, Local>[] = [new Map()];
  readonly #taken = new Set<string>();
  #count = 0;

  constructor(program: Program, { file, start, end }: Declaration) {
    this.program = program;
    this.file = file;
    const writes = file.source.text.slice(start, end).matchAll(/(?<![\w.])(\w+)(?:\.\w+)+ *[-+|]?=(?!=)|[( ]&(\w+)/g);
    this.changed = new Set([...writes].map(([, written, addressed]) => written ?? addressed ?? ""));
  }

  inBlock<Result>(action: () => Result): Result {
    this.#blocks.push(new Map());
    const result = action();
    this.#blocks.pop();
    return result;
  }

  temporary(): string {
    return `%${this.#count++}`;
  }

  declare(name: string, type?: Type): string {
    if (name === "_") return this.temporary();
    const clashes = this.#taken.has(name) || this.file.pkg.byName.has(name);
    const unique = clashes ? `${name}${this.temporary()}` : name;
    this.#taken.add(name);
    this.#blocks.at(-1)?.set(name, { variable: unique, type });
    return unique;
  }

  declareType(name: string, type: Type): void {
    this.#blocks.at(-1)?.set(name, { type });
  }

  isInThisBlock(name: string): boolean {
    return this.#blocks.at(-1)?.has(name) ?? false;
  }

  local(name: string): Local | undefined {
    return this.#blocks.findLast((block) => block.has(name))?.get(name);
  }

  /** Whether the name means what the language itself gives it. */
  isBuiltin(name: string): boolean {
    return !this.local(name) && !this.file.pkg.byName.has(name);
  }

  /** The package that this node names, if it is an import's name. */
  imported(node: Node | undefined): Imported | undefined {
    if (!node?.type.endsWith("identifier") || !this.isBuiltin(node.text)) return undefined;
    const [name, imports] = [node.text, this.#imports()];
    const unnamed = this.file.outline.imports.filter(({ alias, path }) => !alias && path.includes("."));
    const similar = () => unnamed.findLast(({ path }) => path.toLowerCase().replace(/[-_/]/g, "").includes(name));
    const path = imports.has(name) || this.dotted(name)?.pkg ? undefined : similar()?.path;
    return path ? { path, pkg: this.program.imported(path, this.file.pkg) } : imports.get(name);
  }

  /** The package, imported with a dot, that may declare this name. */
  dotted(name: string): Imported | undefined {
    const all = this.file.outline.imports
      .filter(({ alias }) => alias === ".")
      .map(({ path }) => ({ path, pkg: this.program.imported(path, this.file.pkg) }));
    return all.find(({ pkg }) => pkg?.byName.has(name)) ?? all.find(({ pkg }) => !pkg && /^[A-Z]/.test(name));
  }

  /** A type as a value, with the type parameters in it filled in when it is evaluated. */
  typeValue(type: Type): Expr {
    const ref = constant(this.program.types.refOf(type));
    const parameters = [...new Set(parametersIn(type))];
    if (parameters.length === 0) return ref;
    return intrinsic("type", [ref, ...parameters.flatMap((name) => [constant(name), variable(`%${name}`)])], 0);
  }

  #imports(): Map<string, Imported> {
    let imports = importsByFile.get(this.file);
    if (!imports) {
      imports = new Map();
      for (const { path, alias } of this.file.outline.imports) {
        const pkg = this.program.imported(path, this.file.pkg);
        const name = alias ?? pkg?.name ?? usualName(path);
        // Kubernetes names its packages after their versions.
        const version = alias ?? /\/(v\d\w*)$/.exec(path)?.[1];
        if (version && !imports.has(version)) imports.set(version, { path, pkg });
        if (alias || !imports.has(name) || !version) imports.set(name, { path, pkg });
      }
      importsByFile.set(this.file, imports);
    }
    return imports;
  }
}

export const packageValue = ({ path, pkg }: Imported, at: number): Expr => ({
  kind: "import",
  specifier: constant(pkg?.folder ?? path),
  style: pkg ? "own" : "library",
  at,
});
