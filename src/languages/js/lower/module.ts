// A whole file: its imports and exports, and for a bundle, which parts to put off or to leave to their descriptions.
import type * as Ast from "oxc-parser";
import {
  assign,
  constant,
  declare,
  get,
  intrinsic,
  NOTHING,
  once,
  run,
  sequence,
  variable,
} from "../../../ir/build.ts";
import type { Expr, Stmt } from "../../../ir/ir.ts";
import type { SourceFile } from "../../../ir/source-file.ts";
import type { Library } from "../../../libraries/define.ts";
import { isSpelledOut } from "../../../libraries/lookup.ts";
import type { Parsed, Piece, Statement } from "../parse.ts";
import { lowerClass } from "./classes.ts";
import { Context } from "./context.ts";
import { lowerExpression, nameOfKey } from "./expressions.ts";
import { lowerFunction, makeDef } from "./functions.ts";
import { packageAfter, Recogniser } from "./inlined.ts";
import { declaredBy, hoistedVariables, lowerStatement } from "./statements.ts";

export interface LoweredModule {
  source: SourceFile;
  isModule: boolean;
  /** Only those of its top-level statements run that set up a name which is read. */
  isVendored: boolean;
  body: Stmt[];
  /** The local name behind each exported one. */
  exports: Map<string, string>;
}

export interface Libraries {
  all: readonly Library[];
  find(module: string): Library | undefined;
  /** Inlined packages whose code is to be read after all, because it holds the tools. */
  followed: ReadonlySet<string>;
}

const DEFAULT = "%default";
const VENDORED_FROM = 3_000_000;
const STARTS_ITSELF = /^#!/;

export function lowerModule(source: SourceFile, parsed: Parsed, libraries: Libraries): LoweredModule {
  const lowering = new ModuleLowering(source, libraries);
  // Megabytes that only export, and start no server, are other people's libraries rolled into one file.
  const isVendored =
    source.text.length > VENDORED_FROM &&
    parsed.pieces.at(-1)?.role === "module" &&
    !STARTS_ITSELF.test(source.text.slice(0, 80)) &&
    !lowering.registersTools();
  let inlined: string | null = null;
  let previousEnd = 0;
  for (const piece of parsed.pieces) {
    const marked = packageAfter(source.text.slice(previousEnd, piece.start));
    if (marked !== undefined) inlined = marked !== null && libraries.followed.has(marked) ? null : marked;
    previousEnd = piece.end;
    if (inlined !== null) lowering.addInlined(piece, inlined);
    else if (parsed.outlined && isVendored) lowering.addOnDemand(piece);
    else if (parsed.outlined) lowering.addFromOutline(piece);
    else lowering.add(piece);
  }
  const { hoisted, imports, body, exports } = lowering;
  return { source, isModule: parsed.isModule, isVendored, body: [...hoisted, ...imports, ...body], exports };
}

class ModuleLowering {
  readonly hoisted: Stmt[] = [];
  readonly imports: Stmt[] = [];
  readonly body: Stmt[] = [];
  readonly exports = new Map<string, string>();
  readonly #source: SourceFile;
  readonly #libraries: Libraries;
  readonly #recogniser: Recogniser;
  /** Names bound to a wrapped module, which a call only loads. */
  readonly #wrappers = new Set<string>();
  readonly #setUps = new Map<string, Piece[]>();
  readonly #declared = new Set<string>();

  constructor(source: SourceFile, libraries: Libraries) {
    this.#source = source;
    this.#libraries = libraries;
    this.#recogniser = new Recogniser(source.text, libraries.all);
  }

  add(piece: Piece): void {
    const parsed = piece.parse();
    if (!parsed) return;
    const { node } = parsed;
    const cx = this.#context(parsed.base);
    for (const name of hoistedVariables([node])) this.#hoist(name, declare(name, NOTHING));
    if (node.type === "ImportDeclaration") this.#addImport(cx, node);
    else if (node.type === "ExportAllDeclaration") this.#addExportAll(cx, node);
    else if (node.type === "ExportDefaultDeclaration") this.#addDefault(cx, node.declaration);
    else if (node.type === "ExportNamedDeclaration") this.#addExport(cx, node);
    else if (node.type === "TSExportAssignment")
      this.body.push(
        run(assign(get(variable("module"), "exports", cx.at(node)), lowerExpression(cx, node.expression), cx.at(node))),
      );
    else if (node.type === "TSImportEqualsDeclaration" && node.moduleReference.type === "TSExternalModuleReference") {
      this.imports.push(
        declare(node.id.name, {
          kind: "import",
          specifier: constant(node.moduleReference.expression.value),
          style: "require",
          at: cx.at(node),
        }),
      );
    } else this.#addPlain(cx, node);
  }

  /** In a large bundle, a declaration that does nothing else is not even parsed until it is read. */
  addFromOutline(piece: Piece): void {
    const { name, role } = piece;
    if (name !== undefined && role === "bare") this.#hoist(name, declare(name, NOTHING));
    else if (name === undefined || this.#declared.has(name) || !this.#canWait(piece)) this.add(piece);
    else {
      if (role === "wrapper") this.#wrappers.add(name);
      this.#defer(name, () => this.#valueOf(piece));
    }
  }

  /** A statement such as `Type.create = …` or `(function (E) {…})(E || (E = {}))` runs when its name is first read. */
  addOnDemand(piece: Piece): void {
    const { name, start, end } = piece;
    const { text } = this.#source;
    if (name === undefined) {
      const owner = (/^(?:[\w$.]+\()?([\w$]+)\s*[.,=[]/.exec(text.slice(start, start + 80)) ??
        /\(([\w$]+) ?\|\| ?\([\w$]+ ?= ?\{\}\)\);?$/.exec(text.slice(Math.max(start, end - 160), end)))?.[1];
      if (piece.role === "module" || /^[{[]/.test(text[start] ?? "")) this.addFromOutline(piece);
      else if (owner !== undefined) this.#setUps.get(owner)?.push(piece);
      return;
    }
    const setUps: Piece[] = [];
    this.#setUps.set(name, setUps);
    this.#defer(name, () => {
      const later = setUps
        .flatMap((one) => one.parse() ?? [])
        .flatMap(({ node, base }) => lowerStatement(this.#context(base), node));
      return sequence([declare(name, this.#valueOf(piece)), ...later], variable(name));
    });
  }

  registersTools(): boolean {
    const { text } = this.#source;
    const isComment = (at: number) => /^\s*\*/.test(text.slice(text.lastIndexOf("\n", at) + 1, at).slice(0, 40));
    return [...text.matchAll(/\.(?:registerTool|addTool|tool)\(\s*["'][\w-]+["']/g)].some(
      (match) => !isComment(match.index),
    );
  }

  /** Code copied in from a package: each name that it declares stands for that member of the package. */
  addInlined(piece: Piece, module: string): void {
    const node =
      piece.name === undefined &&
      (piece.role === "module" ||
        /^[a-z]+\b\s*[\w${[]|^[{[]/.test(this.#source.text.slice(piece.start, piece.start + 24)))
        ? piece.parse()?.node
        : undefined;
    const names = piece.name !== undefined ? [piece.name] : node ? declaredBy(node) : [];
    // The bundler's own helpers and links between modules are written among the packages' code.
    if ((node && /^(Import|Export)/.test(node.type)) || names.some((name) => /^(import_|__)/.test(name)))
      this.addFromOutline(piece);
    else for (const name of names) this.#defer(name, () => this.#memberOf(module, name, piece));
  }

  #canWait({ role, start, end }: Piece): boolean {
    if (role === "pure") return true;
    if (this.#recogniser.registersTools({ start, end }) && role !== "wrapper") return false;
    if (role === "wrapper") return true;
    const code = end - start < 200 ? this.#source.text.slice(start, end) : "";
    const loaded = /^[\w$]+\s*=\s*(?:\/\*[^*]*\*\/\s*)?(?:[\w$]+\((?:\/\*[^*]*\*\/\s*)?)?([\w$]+)\(\)/.exec(code)?.[1];
    return (
      (loaded !== undefined && this.#wrappers.has(loaded)) ||
      /^[\w$]+\s*=\s*\/\*\s*[@#]__PURE__/.test(this.#source.text.slice(start, start + 120))
    );
  }

  #valueOf(piece: Piece): Expr {
    const parsed = piece.parse();
    if (!parsed) return { kind: "opaque", operands: [] };
    const { node } = parsed;
    const cx = this.#context(parsed.base);
    if (node.type === "FunctionDeclaration") return lowerFunction(cx, node, "");
    if (node.type === "ClassDeclaration") return lowerClass(cx, node, "");
    const init = node.type === "VariableDeclaration" ? node.declarations[0]?.init : undefined;
    return init ? lowerExpression(cx, init, piece.name) : NOTHING;
  }

  #memberOf(module: string, local: string, piece: Piece): Expr {
    const library = this.#libraries.find(module);
    const bare = local.replace(/\$\d+$/, "");
    const name = isSpelledOut(library, bare) ? bare : bare.replace(/\d+$/, "");
    const whole: Expr = { kind: "library", module, path: "" };
    if (/^(require|init)_/.test(name)) {
      const value = name.startsWith("init") ? NOTHING : whole;
      return {
        kind: "function",
        def: makeDef(this.#context(0), piece, "", () => ({ params: [], body: [{ kind: "return", value }] })),
      };
    }
    const stem = name.replace(/_default$/, "");
    const isWhole = /^exports_|_exports$/.test(name) || (stem !== name && !isSpelledOut(library, stem));
    return isWhole ? whole : { kind: "library", module, path: stem };
  }

  #context(base: number): Context {
    return new Context(this.#source, this.#recogniser, base);
  }

  #hoist(name: string, stmt: Stmt): void {
    if (!this.#declared.has(name)) this.hoisted.push(stmt);
    this.#declared.add(name);
  }

  #defer(name: string, value: () => Expr): void {
    this.#hoist(name, { kind: "defer", name, value: once(value), live: false });
  }

  #addPlain(cx: Context, node: Statement): void {
    (node.type === "FunctionDeclaration" ? this.hoisted : this.body).push(...lowerStatement(cx, node));
  }

  /** Loads a module, and returns the variable that holds it. */
  #load(cx: Context, specifier: Ast.StringLiteral): Expr {
    const name = cx.temporary();
    this.imports.push(
      declare(name, { kind: "import", specifier: constant(specifier.value), style: "static", at: cx.at(specifier) }),
    );
    return variable(name);
  }

  #link(name: string, module: Expr, member: string | undefined, at: number): void {
    const value =
      member === undefined
        ? module
        : member === "default"
          ? intrinsic("default-export", [module], at)
          : get(module, member, at);
    this.imports.push({ kind: "defer", name, value: () => value, live: true });
  }

  #addImport(cx: Context, node: Ast.ImportDeclaration): void {
    const specifiers = node.specifiers.filter(
      (specifier) => specifier.type !== "ImportSpecifier" || specifier.importKind !== "type",
    );
    if (node.importKind === "type" || (node.specifiers.length > 0 && specifiers.length === 0)) return;
    const module = this.#load(cx, node.source);
    for (const specifier of specifiers) {
      const member =
        specifier.type === "ImportSpecifier"
          ? nameOfKey(specifier.imported)
          : specifier.type === "ImportDefaultSpecifier"
            ? "default"
            : undefined;
      this.#link(specifier.local.name, module, member, cx.at(specifier));
    }
  }

  #addExportAll(cx: Context, node: Ast.ExportAllDeclaration): void {
    if (node.exportKind === "type") return;
    const module = this.#load(cx, node.source);
    if (!node.exported) this.imports.push(run(intrinsic("export-all", [variable("%exports"), module], cx.at(node))));
    else if (module.kind === "var") this.exports.set(nameOfKey(node.exported), module.name);
  }

  #addExport(cx: Context, node: Ast.ExportNamedDeclaration): void {
    if (node.exportKind === "type") return;
    if (node.declaration) {
      for (const name of declaredBy(node.declaration)) this.exports.set(name, name);
      this.#addPlain(cx, node.declaration);
    }
    const module = node.source ? this.#load(cx, node.source) : undefined;
    for (const specifier of node.specifiers) {
      if (specifier.exportKind === "type") continue;
      const local = module ? cx.temporary() : nameOfKey(specifier.local);
      if (module) this.#link(local, module, nameOfKey(specifier.local), cx.at(specifier));
      this.exports.set(nameOfKey(specifier.exported), local);
    }
  }

  #addDefault(cx: Context, node: Ast.ExportDefaultDeclarationKind): void {
    if (node.type === "TSInterfaceDeclaration" || node.type === "TSDeclareFunction") return;
    const isDeclaration = node.type === "FunctionDeclaration" || node.type === "ClassDeclaration";
    const name = (isDeclaration && node.id?.name) || DEFAULT;
    this.exports.set("default", name);
    if (node.type === "FunctionDeclaration") this.hoisted.push(declare(name, lowerFunction(cx, node, "default")));
    else
      this.body.push(
        declare(name, node.type === "ClassDeclaration" ? lowerClass(cx, node, "default") : lowerExpression(cx, node)),
      );
  }
}
