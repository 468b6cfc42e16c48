// The package's code, parsed and lowered once for all the runs over it.
import type { Node, Parser, Tree } from "web-tree-sitter";
import type { Machine } from "../../engine/core/machine.ts";
import type { Language } from "../../engine/language.ts";
import type { Stmt } from "../../ir/ir.ts";
import { SourceFile } from "../../ir/source-file.ts";
import type { AnalysisHooks, AnalysisRequest } from "../../model/analysis.ts";
import type { NotChecked, Package } from "../../model/package.ts";
import { PackageFiles } from "../package-files.ts";
import { parseWithinBudget } from "../tree-sitter.ts";
import { childrenOf, contextFor } from "./lower/context.ts";
import { block } from "./lower/statements.ts";
import { docstringOf } from "./lower/strings.ts";

export interface LoweredModule {
  source: SourceFile;
  doc: string | null;
  body: Stmt[];
  /** Why some or all of it could not be read. */
  problem?: string;
}

export interface Python extends Language {
  program: Program;
}

export const programOf = (m: Machine): Program => (m.language as Python).program;

export class Program {
  readonly package: Package;
  readonly files: PackageFiles;
  /** What the current entry point has loaded, and what it asked for and could not have. */
  loaded = new Set<string>();
  missed = new Map<string, NotChecked & { hidesTools: boolean }>();
  /** The libraries that a server was handed to, or taken from. */
  readonly wanted = new Set<string>();
  readonly #modules = new Map<string, LoweredModule>();
  readonly #trees: Tree[] = [];
  readonly #parser: Parser;
  readonly #unparseable: readonly string[];
  readonly #hooks: AnalysisHooks;

  constructor(request: AnalysisRequest, parser: Parser, hooks: AnalysisHooks) {
    this.package = request.package;
    this.files = new PackageFiles(request.package);
    this.#parser = parser;
    this.#unparseable = request.unparseable;
    this.#hooks = hooks;
  }

  module(path: string): LoweredModule {
    const module = this.#modules.get(path) ?? this.#lower(path);
    this.#modules.set(path, module);
    this.loaded.add(path);
    return module;
  }

  /** `hidesTools` makes the review inconclusive. */
  miss(what: string, why: string, hidesTools: boolean): void {
    if (!this.missed.get(what)?.hidesTools) this.missed.set(what, { what, why, hidesTools });
  }

  /** The trees live outside the garbage collector's reach. */
  close(): void {
    for (const tree of this.#trees.splice(0)) tree.delete();
  }

  #parse(text: string): Node | undefined {
    const tree = parseWithinBudget(this.#parser, text);
    if (tree) this.#trees.push(tree);
    return tree?.rootNode;
  }

  #lower(path: string): LoweredModule {
    const name = this.files.nameOf(path);
    const text = this.files.read(path);
    const source = new SourceFile(name, text ?? "");
    const unread = (problem: string): LoweredModule => ({ source, doc: null, body: [], problem });
    if (this.#unparseable.includes(name)) return unread("the parser could not get through it");
    if (text === undefined) return unread("it could not be read");
    this.#hooks.onParse?.(name);
    try {
      const root = this.#parse(source.text);
      if (!root) return unread("the parser could not get through it");
      const parseExpression = (code: string) => childrenOf(childrenOf(this.#parse(code.trim()))[0])[0];
      const cx = contextFor({ source, parseExpression }, text.length);
      const problem = problemOf(root, text);
      return { source, doc: docstringOf(cx, root), body: block(cx, root), problem };
    } catch (error) {
      if (error instanceof RangeError) return unread("it is nested too deeply");
      throw error;
    } finally {
      this.#hooks.onParse?.(null);
    }
  }
}

function firstError(root: Node): Node {
  let node = root;
  for (let inner: Node | undefined = root; inner; inner = node.children.find((child) => child.hasError)) node = inner;
  return node;
}

const DECLARED_ENCODING = /^(?:.*\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([\w.-]+)/;
/** Under any other encoding, such as UTF-7, what reads as a comment can be code. */
const KEEPS_ASCII =
  /^(utf[-_]?8(-sig)?|(us-)?ascii|latin[-_]?\d+|iso[-_]?8859[-_]\d+|(cp|windows-)125\d|koi8[-_][ru]|euc[-_]?(jp|kr)|gb2312)$/i;
/** In these, the second byte of a character may be a backslash or a bracket when it is read alone. */
const TWO_BYTES = /^(gbk|gb18030|big5|shift[-_]?jis|sjis|cp(932|936|949|950))$/i;
const SYNTAX_AFTER_WIDE = /\P{ASCII}[@[\\\]^`{|}~]/u;

function problemOf(root: Node, text: string): string | undefined {
  const encoding = DECLARED_ENCODING.exec(text.slice(0, 1_000))?.[1];
  const readsAlike =
    !encoding || KEEPS_ASCII.test(encoding) || (TWO_BYTES.test(encoding) && !SYNTAX_AFTER_WIDE.test(text));
  if (!readsAlike) return `it declares the encoding ${encoding}, and was read as UTF-8`;
  return root.hasError ? `it does not parse at line ${firstError(root).startPosition.row + 1}` : undefined;
}
