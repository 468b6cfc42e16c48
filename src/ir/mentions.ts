// What a function's code names, whichever way it runs. The functions written inside it count as part of it.
import type { Entry, Expr, FunctionDef, Get, Stmt } from "./ir.ts";

export interface Mentions {
  /** The names that it does not declare itself. */
  variables: Set<string>;
  /** The fields that it reads or writes, and those of them that it calls. */
  fields: Set<string>;
  methods: Set<string>;
  /** It reads a field whose name is worked out, or all the fields of something. */
  readsAnyField: boolean;
  /** It calls something that it was given or has picked, and whose name therefore says nothing. */
  callsAnything: boolean;
  /** The undeclared names that it assigns or changes something in. `OWN` is for what its own names may share with others. */
  changed: Set<string>;
  /** It imports, or has syntax that the front end does not know. */
  reachesOut: boolean;
  usesReceiver: boolean;
  throws: boolean;
  texts: Set<string>;
}

export const OWN = "";

/** How a declared name came by its value. */
type Held = "made" | "function" | "given";

interface Names {
  own: Map<string, Held>;
  outer: Names | null;
}

const CHANGES = /^(push|pop|shift|unshift|splice|fill|set|add|append|delete|clear|assign|definePropert(y|ies))$/;
const COPIES = /^(map|flatMap|flat|filter|slice|split|concat|keys|values|entries|from|fromEntries|parse|create)$/;

const known = new WeakMap<FunctionDef, Mentions>();

export function mentionsOf(def: FunctionDef): Mentions {
  const mentions = known.get(def) ?? new Reader(def).mentions;
  known.set(def, mentions);
  return mentions;
}

const nameOf = (key: Expr) => (key.kind === "const" ? String(key.value) : undefined);
const lastOf = (expr: Expr): Expr => (expr.kind === "sequence" ? lastOf(expr.result) : expr);

function heldBy(value: Expr): Held {
  if (value.kind === "function") return "function";
  if (value.kind !== "call") return /^(const|object|array|concat)$/.test(value.kind) ? "made" : "given";
  const { callee, mode } = value;
  return mode === "new" || (callee.kind === "get" && COPIES.test(nameOf(callee.key) ?? "")) ? "made" : "given";
}

const takesAllFields = (expr: Expr) =>
  (expr.kind === "object" && expr.entries.some(({ kind }) => kind === "spread")) ||
  (expr.kind === "operator" && expr.operator === "without") ||
  (expr.kind === "get" && /^(stringify|entries|values|assign)$/.test(nameOf(expr.key) ?? "")) ||
  (expr.kind === "var" && /^(console|structuredClone)$/.test(expr.name));

class Reader {
  readonly mentions: Mentions = {
    variables: new Set(),
    fields: new Set(),
    methods: new Set(),
    readsAnyField: false,
    callsAnything: false,
    changed: new Set(),
    reachesOut: false,
    usesReceiver: false,
    throws: false,
    texts: new Set(),
  };
  #names: Names | null = null;
  /** A name may be declared further down than it is used, so what each use means is settled at the end. */
  readonly #uses: { name: string; names: Names | null; how: "read" | "called" | "assigned" | "changed" }[] = [];

  constructor(def: FunctionDef) {
    this.#function(def);
    const { mentions } = this;
    for (const { name, names, how } of this.#uses) {
      let home = names;
      while (home && !home.own.has(name)) home = home.outer;
      const held = home?.own.get(name);
      if (!held) mentions.variables.add(name);
      mentions.usesReceiver ||= name === def.self;
      if (how === "called") mentions.callsAnything ||= held !== undefined && held !== "function";
      else if (how !== "read" && !held) mentions.changed.add(name);
      else if (how === "changed" && held === "given") mentions.changed.add(OWN);
    }
  }

  #use(name: string, how: "read" | "called" | "assigned" | "changed"): void {
    this.#uses.push({ name, names: this.#names, how });
  }

  #within(given: (string | undefined)[], body: Stmt[]): void {
    const outer = this.#names;
    this.#names = { own: new Map(given.flatMap((name) => (name === undefined ? [] : [[name, "given"]]))), outer };
    this.#all(body);
    this.#names = outer;
  }

  #function(def: FunctionDef): void {
    const { params, rest, all, body } = def.lower();
    this.#within([...params, rest, all, def.self], body);
  }

  #all(body: Stmt[] = []): void {
    for (const stmt of body) this.#statement(stmt);
  }

  #statement(stmt: Stmt): void {
    switch (stmt.kind) {
      case "expr":
        this.#expression(stmt.expr);
        break;
      case "declare":
        this.#names?.own.set(stmt.name, heldBy(stmt.value));
        this.#expression(stmt.value);
        break;
      case "defer":
        this.mentions.reachesOut = true;
        break;
      case "if":
        this.#expression(stmt.test);
        this.#all([...stmt.consequent, ...stmt.alternate]);
        break;
      case "loop":
        this.#expression(stmt.test);
        this.#all([...stmt.body, ...stmt.update]);
        break;
      case "each":
        this.#expression(stmt.iterable);
        this.#within([stmt.name, stmt.keyName], stmt.body);
        break;
      case "block":
        if (stmt.scoped) this.#within([], stmt.body);
        else this.#all(stmt.body);
        break;
      case "throw":
      case "return":
        this.mentions.throws ||= stmt.kind === "throw";
        this.#expression(stmt.value);
        break;
      case "try":
        this.#all([...stmt.body, ...(stmt.finalizer ?? [])]);
        if (stmt.caught) this.#within([stmt.caught.name], stmt.caught.body);
        break;
    }
  }

  #expression(expr: Expr): void {
    const { mentions } = this;
    if (expr.kind === "const" && typeof expr.value === "string") mentions.texts.add(expr.value);
    else if (expr.kind === "var") this.#use(expr.name, "read");
    else if (expr.kind === "function") this.#function(expr.def);
    else if (expr.kind === "sequence") this.#all(expr.body);
    else if (expr.kind === "call") this.#call(lastOf(expr.callee), expr.args[0]?.value);
    else if (expr.kind === "assign" && expr.target.kind === "var") this.#use(expr.target.name, "assigned");
    else if (expr.kind === "assign") this.#change((expr.target as Get).object);
    else if (expr.kind === "intrinsic" && expr.name === "delete" && expr.operands[0]) this.#change(expr.operands[0]);
    else if (/^(import|library|opaque|class)$/.test(expr.kind)) mentions.reachesOut = true;
    else if (expr.kind === "get") {
      const field = nameOf(expr.key);
      if (field === undefined) mentions.readsAnyField = true;
      else mentions.fields.add(field);
    }
    mentions.readsAnyField ||= takesAllFields(expr);
    for (const part of partsOf(expr)) this.#expression(part);
  }

  #call(callee: Expr, first: Expr | undefined): void {
    const method = callee.kind === "get" ? nameOf(callee.key) : undefined;
    if (callee.kind === "var") this.#use(callee.name, "called");
    else if (callee.kind !== "get" || method === undefined) this.mentions.callsAnything ||= callee.kind !== "function";
    else {
      this.mentions.methods.add(method);
      const isStatic = callee.object.kind === "var" && /^(Object|Reflect)$/.test(callee.object.name);
      if (CHANGES.test(method)) this.#change(isStatic && first ? first : callee.object);
    }
  }

  #change(target: Expr): void {
    // What is inside an object that it has made may still have come from elsewhere.
    if (target.kind !== "var" && heldBy(target) === "given") this.mentions.changed.add(OWN);
    if (target.kind === "get") this.#change(target.object);
    else if (target.kind === "var") this.#use(target.name, "changed");
  }
}

const partsOfEntry = (entry: Entry) => (entry.kind === "spread" ? [entry.value] : [entry.key, entry.value]);

function partsOf(expr: Expr): Expr[] {
  switch (expr.kind) {
    case "get":
      return [expr.object, expr.key];
    case "call":
      return [expr.callee, ...expr.args.map(({ value }) => value), ...(expr.receiver ? [expr.receiver] : [])];
    case "object":
      return expr.entries.flatMap(partsOfEntry);
    case "array":
      return expr.items.map(({ value }) => value);
    case "concat":
      return expr.parts;
    case "operator":
    case "intrinsic":
      return expr.operands;
    case "logical":
      return [expr.left, expr.right];
    case "conditional":
      return [expr.test, expr.consequent, expr.alternate];
    case "assign":
      return [expr.target, expr.value];
    case "sequence":
      return [expr.result];
    default:
      return [];
  }
}
