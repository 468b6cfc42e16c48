// Parsing. A large file is first only outlined: its top-level pieces are parsed one by one, as they are needed.
import { type ParserOptions, type Program, parseSync } from "oxc-parser";
import { once } from "../../ir/build.ts";

export type Statement = Program["body"][number];

/** Above this, turning the whole tree into objects costs more than the analysis. */
const OUTLINE_FROM = 400_000;

export class ParseError extends Error {}

/** A top-level statement, or one declarator of a top-level declaration. */
export interface Piece {
  start: number;
  end: number;
  /** The variable, function or class that it declares, where that is one plain name. */
  name?: string;
  /**
   * `pure`: working out its value later, or never, changes nothing else. `wrapper`: a call that only wraps a function.
   * `call`: any other call of a plain name. `module`: an import or export. `bare`: a variable with no value.
   */
  role: "pure" | "wrapper" | "call" | "module" | "bare" | "other";
  /** The statement, and what to add to its offsets. */
  parse(): { node: Statement; base: number } | undefined;
}

export interface Parsed {
  outlined: boolean;
  isModule: boolean;
  pieces: Piece[];
}

function optionsFor(file: string): ParserOptions {
  const lang = /\.[cm]?ts$/.test(file) ? "ts" : file.endsWith(".tsx") ? "tsx" : file.endsWith(".jsx") ? "jsx" : "js";
  return { lang, sourceType: "unambiguous", preserveParens: false };
}

export function parseFile(file: string, text: string): Parsed {
  const options = optionsFor(file);
  const outline = text.length > OUTLINE_FROM && options.lang === "js" ? outlineOf(file, text, options) : undefined;
  if (outline) return outline;
  let result = parseSync(file, text, options);
  // Top-level `await` alone does not make the parser take a file for a module.
  if (result.errors.length > 0) {
    const asModule = parseSync(file, text, { ...options, sourceType: "module" });
    if (asModule.errors.length < result.errors.length) result = asModule;
  }
  const [error] = result.errors;
  if (error && result.program.body.length === 0) throw new ParseError(describeError(text, error));
  const pieces = result.program.body.map(
    (node): Piece => ({ start: node.start, end: node.end, role: "other", parse: () => ({ node, base: 0 }) }),
  );
  return { outlined: false, isModule: result.program.body.some((node) => isModuleSyntax(node.type)), pieces };
}

const isModuleSyntax = (type: string) => type.startsWith("Import") || type.startsWith("Export");

function describeError(text: string, error: { message: string; labels?: { start: number }[] }): string {
  const line = text.slice(0, error.labels?.[0]?.start ?? 0).split("\n").length;
  return `${error.message} at line ${line}`;
}

/** The parser's lazy tree, which is close to ESTree in the few things read here. */
interface LazyNode {
  type: string;
  start: number;
  end: number;
  id?: { type: string; name?: string } | null;
  init?: LazyNode | null;
  kind?: string;
  callee?: LazyNode;
  expression?: LazyNode;
  declarations?: Iterable<LazyNode>;
  arguments?: Iterable<LazyNode>;
  body?: { statements?: Iterable<LazyNode>; body?: Iterable<LazyNode> };
}

interface LazyResult {
  program: { body: Iterable<LazyNode> };
  errors: { length: number };
  dispose(): void;
}

function outlineOf(file: string, text: string, options: ParserOptions): Parsed | undefined {
  let result: LazyResult;
  try {
    result = parseSync(file, text, { ...options, experimentalLazy: true } as ParserOptions) as unknown as LazyResult;
  } catch {
    // The lazy tree needs gigabytes of address space, which a limit may refuse.
    return undefined;
  }
  try {
    const statements = [...result.program.body];
    if (statements.length === 0) return undefined;
    const slice = (start: number, end: number, prefix = ""): Piece["parse"] =>
      once(() => {
        const code = prefix + text.slice(start, end);
        const parsed = (sourceType: "module" | "script") =>
          parseSync(file, code, { ...options, sourceType }).program.body[0];
        const node = parsed("module") ?? parsed("script");
        return node && { node, base: start - prefix.length };
      });
    const pieces = statements.flatMap((node): Piece[] => {
      const { start, end, type } = node;
      if (type === "VariableDeclaration") {
        return [...(node.declarations ?? [])].map(({ start, end, id, init }) => ({
          start,
          end,
          name: id?.name,
          role: roleOf(init),
          parse: slice(start, end, "var "),
        }));
      }
      const declares = /^(Function|Class)/.test(type);
      return [
        {
          start,
          end,
          name: declares ? node.id?.name : undefined,
          role: declares ? "pure" : isModuleSyntax(type) ? "module" : "other",
          parse: slice(start, end),
        },
      ];
    });
    return { outlined: true, isModule: pieces.some((piece) => piece.role === "module"), pieces };
  } finally {
    result.dispose();
  }
}

const isFunctionNode = (node: LazyNode) => /Function/.test(node.type);

function roleOf(init: LazyNode | null | undefined): Piece["role"] {
  if (!init) return "bare";
  if (isFunctionNode(init) || /Class|Literal|^ObjectExpression|^ArrayExpression/.test(init.type)) return "pure";
  if (init.type !== "CallExpression" || !init.callee?.type.startsWith("Identifier")) return "other";
  const last = [...(init.arguments ?? [])].at(-1);
  return last && isFunctionNode(last) ? "wrapper" : "call";
}
