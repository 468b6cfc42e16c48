// The one form that every language is lowered to. `at` is an offset into the enclosing function's source file.
import type { SourceFile } from "./source-file.ts";

export type Constant = string | number | boolean | null | undefined;

export type Expr =
  | { kind: "const"; value: Constant }
  | Variable
  | Get
  | CallExpr
  | { kind: "function"; def: FunctionDef }
  | ClassExpr
  | { kind: "object"; entries: Entry[]; at: number }
  | { kind: "array"; items: Argument[] }
  | { kind: "concat"; parts: Expr[]; at: number }
  | { kind: "operator"; operator: Operator; operands: Expr[]; at: number }
  /** An operation that only one language has, carried out by that language's runtime. */
  | { kind: "intrinsic"; name: string; operands: Expr[]; at: number }
  /** Yields one of its operands, as in JavaScript and Python. */
  | { kind: "logical"; operator: "and" | "or" | "nullish"; left: Expr; right: Expr }
  | { kind: "conditional"; test: Expr; consequent: Expr; alternate: Expr }
  | { kind: "assign"; target: Variable | Get; value: Expr; at: number }
  /** Statements inside an expression. They run in the enclosing scope. */
  | { kind: "sequence"; body: Stmt[]; result: Expr }
  | { kind: "import"; specifier: Expr; style: string; at: number }
  /** A member of a library that a bundler copied in, to be taken by its description. */
  | { kind: "library"; module: string; path: string }
  /** Syntax that the front end does not know. Its value keeps the marks of its operands. */
  | { kind: "opaque"; operands: Expr[] };

export interface Variable {
  kind: "var";
  name: string;
}

export interface Get {
  kind: "get";
  object: Expr;
  key: Expr;
  at: number;
}

export interface CallExpr {
  kind: "call";
  /** A `get` here makes it a method call. */
  callee: Expr;
  args: Argument[];
  /** `new` makes an instance; `base` runs a base class's constructor on `receiver`; `optional` skips a missing callee. */
  mode: "plain" | "new" | "base" | "optional";
  receiver?: Expr;
  at: number;
}

export interface Argument {
  value: Expr;
  spread?: boolean;
  /** A keyword argument. */
  name?: string;
}

export type Entry = { kind: "value" | "getter" | "setter"; key: Expr; value: Expr } | { kind: "spread"; value: Expr };

export interface ClassExpr {
  kind: "class";
  base: Expr | null;
  /** Runs on each new instance. */
  initializer: FunctionDef;
  members: Entry[];
  statics: Entry[];
}

export type Operator =
  | "not"
  | "equal"
  | "less"
  | "is-nullish"
  | "add"
  | "await"
  | "yield"
  | "keys"
  /** Operands: an object, then the keys to leave out. */
  | "without"
  /** Operands: a list, then the index to start from. */
  | "drop";

export type Stmt =
  | { kind: "expr"; expr: Expr }
  | { kind: "declare"; name: string; value: Expr }
  /** Declares a name whose value is worked out when it is first read. A `live` one is worked out at every read. */
  | { kind: "defer"; name: string; value(): Expr; live: boolean }
  | { kind: "if"; test: Expr; consequent: Stmt[]; alternate: Stmt[] }
  /** To leave or continue a loop, jump to a block around it or around its body. */
  | { kind: "loop"; test: Expr; body: Stmt[]; update: Stmt[]; bodyFirst: boolean }
  | { kind: "each"; name: string; keyName?: string; iterable: Expr; body: Stmt[]; at: number }
  | { kind: "block"; body: Stmt[]; label?: string; scoped: boolean }
  /** Goes to the end of the enclosing block with this label. */
  | { kind: "jump"; label: string }
  | { kind: "return"; value: Expr }
  | { kind: "throw"; value: Expr; at: number }
  | { kind: "try"; body: Stmt[]; caught?: { name: string; body: Stmt[] }; finalizer?: Stmt[] };

export interface FunctionDef {
  name: string;
  source: SourceFile;
  at: number;
  /** Absent for a function that the front end made up. */
  end?: number;
  /** The variable that holds the receiver. Absent where the function sees its enclosing one's. */
  self?: string;
  async: boolean;
  generator: boolean;
  /** Its text looks as if it registers tools, so it is worth entering even if start-up never does. */
  registers: boolean;
  /** Lowered on the first call, since most of a bundle is never called. */
  lower(): FunctionBody;
}

export interface FunctionBody {
  params: string[];
  /** Takes the arguments after `params`. */
  rest?: string;
  /** Takes all the arguments. */
  all?: string;
  body: Stmt[];
}
