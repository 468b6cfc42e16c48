// Statements.
import type { Node } from "web-tree-sitter";
import {
  constant,
  declare,
  intrinsic,
  labelled,
  listOf,
  NOTHING,
  operator,
  run,
  variable,
  when,
} from "../../../ir/build.ts";
import type { Expr, Stmt } from "../../../ir/ir.ts";
import { both, type Context, childrenOf, MODULE, partOf, perform, temporary, writeName } from "./context.ts";
import { argumentsOf, expression, test } from "./expressions.ts";
import { annotation, definition } from "./functions.ts";
import { matchStatement } from "./match.ts";
import { assignment, augmentedAssignment, bindTarget, deletion } from "./targets.ts";

const ERROR = variable("%error");

export const block = (cx: Context, node: Node | null | undefined): Stmt[] =>
  childrenOf(node).flatMap((child) => statement(cx, child));

function statement(cx: Context, node: Node): Stmt[] {
  const at = node.startIndex;
  switch (node.type) {
    case "expression_statement":
      return block(cx, node);
    case "assignment":
      return assignment(cx, node);
    case "augmented_assignment":
      return augmentedAssignment(cx, node);
    case "return_statement": {
      const [value] = childrenOf(node);
      return [{ kind: "return", value: value ? expression(cx, value) : NOTHING }];
    }
    case "if_statement":
      return branches(cx, [node, ...node.childrenForFieldName("alternative")]);
    case "for_statement":
    case "while_statement":
      return loop(cx, node);
    case "break_statement":
    case "continue_statement": {
      if (!cx.loop) return [];
      const how = node.type === "break_statement" ? "breaks" : "continues";
      cx.loop[how] = true;
      return [{ kind: "jump", label: `${cx.loop.label} ${how}` }];
    }
    case "function_definition":
    case "class_definition":
    case "decorated_definition":
      return definition(cx, node);
    case "import_statement":
    case "import_from_statement":
      return imports(cx, node);
    case "try_statement":
      return attempt(cx, node);
    case "with_statement":
      return within(cx, childrenOf(childrenOf(node)[0]), partOf(node, "body"));
    case "match_statement":
      return matchStatement(cx, node);
    case "raise_statement": {
      const [error] = childrenOf(node);
      return [{ kind: "throw", value: error ? intrinsic("error", [expression(cx, error)], at) : ERROR, at }];
    }
    case "assert_statement": {
      const failure = intrinsic("error", [variable("AssertionError")], at);
      return [when(test(cx, childrenOf(node)[0]), [], [{ kind: "throw", value: failure, at }])];
    }
    case "delete_statement":
      return childrenOf(node).flatMap((target) => deletion(cx, target));
    case "global_statement":
    case "nonlocal_statement":
      for (const name of childrenOf(node))
        cx.outer.set(name.text, node.type === "global_statement" ? "global" : "nonlocal");
      return [];
    case "type_alias_statement":
      return typeAlias(cx, node);
    case "pass_statement":
    case "future_import_statement":
      return [];
    case "string":
      return /^r?["']/.test(node.text) ? [] : [run(expression(cx, node))];
    default:
      return [run(expression(cx, node))];
  }
}

/** The grammar also takes `type(x).name = value` for an alias. */
function typeAlias(cx: Context, node: Node): Stmt[] {
  const [name, right] = [/^type\s+(\w+)/.exec(node.text)?.[1], partOf(node, "right")];
  if (!right) return [];
  return [run(name ? writeName(cx, name, annotation(cx, right), node.startIndex) : expression(cx, right))];
}

function branches(cx: Context, [clause, ...others]: Node[]): Stmt[] {
  if (!clause) return [];
  if (clause.type === "else_clause") return block(cx, partOf(clause, "body"));
  return [when(test(cx, partOf(clause, "condition")), block(cx, partOf(clause, "consequence")), branches(cx, others))];
}

function loop(outer: Context, node: Node): Stmt[] {
  const state = { label: temporary(node), breaks: false, continues: false };
  const cx = { ...outer, loop: state };
  const round = (): Stmt[] => {
    const body = block(cx, partOf(node, "body"));
    return state.continues ? [labelled(`${state.label} continues`, body)] : body;
  };
  let main: Stmt[];
  if (node.type === "while_statement") main = whileLoop(cx, node, test(cx, partOf(node, "condition")), round());
  else {
    const iterable = roundsOf(cx, node);
    const later = cx.source.text.slice(partOf(node, "body")?.endIndex, cx.end);
    const isOwn = (name: string) => !cx.outer.has(name) && !isReadIn(later, name);
    const bound = bindTarget(cx, partOf(node, "left"), variable(state.label), isOwn);
    main = [{ kind: "each", name: state.label, iterable, body: [...bound, ...round()], at: node.startIndex }];
  }
  const otherwise = partOf(node, "alternative");
  const whole = [...main, ...(otherwise ? block(outer, partOf(otherwise, "body")) : [])];
  return state.breaks ? [labelled(`${state.label} breaks`, whole)] : whole;
}

/** A counted loop with a long body tries a call again or fetches pages, and its rounds are all alike. */
const COUNTS = /^range\((?!.*\blen\()/s;
const RETRIES = /^[\w.]*(attempt|retr|tries)\w* *<[^\n]*$/;
const LONG_BODY = 160;
/** One round cannot show what a test of each character accepts, where it goes by those before it. */
const SCANS = /\+=.*\b(return|raise)\b|\b(return|raise)\b.*\+=/s;

function roundsOf(cx: Context, node: Node): Expr {
  const [right, body] = [partOf(node, "right"), partOf(node, "body")?.text ?? ""];
  const iterable = expression(cx, right);
  if (body.length > LONG_BODY && COUNTS.test(right?.text ?? ""))
    return intrinsic("any-round", [iterable], node.startIndex);
  return body.length < LONG_BODY * 8 && SCANS.test(body) ? intrinsic("scan", [iterable], node.startIndex) : iterable;
}

function whileLoop(cx: Context, node: Node, holds: Expr, body: Stmt[]): Stmt[] {
  const { text, startIndex: at } = node;
  // Tasks run at once here, so one that works in the background for ever has to give way.
  const isSwitched =
    /^(not )?[\w.]+(\.is_set\(\))?$/.test(partOf(node, "condition")?.text ?? "") && holds.kind !== "const";
  const isBackground = /\b(sleep|wait)\(/.test(text) && (isSwitched || !/\b(return|break)\b/.test(text));
  const goesOn = isBackground ? both(holds, { kind: "opaque", operands: [] }) : holds;
  const main: Stmt = { kind: "loop", test: goesOn, body, update: [], bodyFirst: false };
  if (RETRIES.test(partOf(node, "condition")?.text ?? "") && text.length > LONG_BODY)
    return [when(holds, [{ kind: "each", name: "%round", iterable: intrinsic("any-round", [], at), body, at }])];
  if (!/\bstdin\b|\binput\(\)/.test(cx.source.text)) return [main];
  // If the loop turns out to read standard input, a round of it is the handler of a message.
  return [
    { kind: "each", name: "%message", iterable: intrinsic("reader", [], at), body: [when(holds, body)], at },
    main,
  ];
}

/** Whether this code mentions a name before a loop of its own binds it again. */
function isReadIn(code: string, name: string): boolean {
  const first = new RegExp(`(\\bfor (?:\\w+, )?)?(?<![\\w.])${name}(?!\\w)`).exec(code);
  return first !== null && first[1] === undefined;
}

function imports(cx: Context, node: Node): Stmt[] {
  const at = node.startIndex;
  const spelled = (name: Node | null | undefined) => name?.text.replace(/[\s\\]/g, "") ?? "";
  const load = (name: string, style = "static"): Expr => ({ kind: "import", specifier: constant(name), style, at });
  const from = partOf(node, "module_name");
  const names = node.childrenForFieldName("name");
  if (from && names.length === 0) return [perform("import-all", [MODULE, load(spelled(from))], at)];
  const module = variable("%imported");
  const bound = names.map((given) => {
    const alias = given.type === "aliased_import" ? partOf(given, "alias")?.text : undefined;
    const name = spelled(alias ? partOf(given, "name") : given);
    const value = from ? intrinsic("import-name", [module, constant(name)], at) : load(name, alias ? "static" : "top");
    return run(writeName(cx, alias ?? name.replace(/\..*/, ""), value, at));
  });
  return from ? [declare(module.name, load(spelled(from))), ...bound] : bound;
}

/** A server that is serving, and a context manager that has yielded, have yet to clean up. */
function withCleanUp(body: Stmt[], cleanUp: Stmt[], at: number): Stmt[] {
  return [{ kind: "try", body, finalizer: [when(operator("not", [intrinsic("still-open", [], at)], at), cleanUp)] }];
}

function attempt(cx: Context, node: Node): Stmt[] {
  const clauses = childrenOf(node);
  const bodyOf = (type: string) => childrenOf(clauses.find((clause) => clause.type === type))[0];
  const label = temporary(node);
  let body = block(cx, partOf(node, "body"));
  const handlers = clauses.filter((clause) => clause.type.startsWith("except"));
  const otherwise = bodyOf("else_clause");
  if (handlers.length > 0) {
    const caught = [
      ...handling(cx, handlers, node.startIndex),
      ...(otherwise ? [{ kind: "jump", label } as const] : []),
    ];
    body = [{ kind: "try", body, caught: { name: ERROR.name, body: caught } }];
  }
  if (otherwise) body = [labelled(label, [...body, ...block(cx, otherwise)])];
  const cleanUp = bodyOf("finally_clause");
  return cleanUp ? withCleanUp(body, block(cx, cleanUp), node.startIndex) : body;
}

const catches = (types: Expr, handled: Stmt[], otherwise: Stmt[], at: number): Stmt[] => [
  when(intrinsic("catches", [ERROR, types], at), handled, otherwise),
];
const passOn = (at: number): Stmt[] => [perform("pass-on", [ERROR], at)];

function handling(outer: Context, [clause, ...others]: Node[], at: number): Stmt[] {
  if (!clause) return passOn(at);
  const cx = { ...outer };
  const parts = childrenOf(clause);
  const code = parts.pop();
  const [first] = parts;
  if (!first) return block(cx, code);
  const [type, alias] = first.type === "as_pattern" ? childrenOf(first) : [];
  const types = listOf((type ? [type] : parts).map((part) => expression(cx, part)));
  const bound = alias ? bindTarget(cx, alias, ERROR, () => true) : [];
  return catches(types, [...bound, ...block(cx, code)], handling(outer, others, at), clause.startIndex);
}

function within(cx: Context, [item, ...others]: Node[], code: Node | null): Stmt[] {
  if (!item) return block(cx, code);
  const at = item.startIndex;
  let given = partOf(item, "value") ?? item;
  while (given.type === "parenthesized_expression") given = childrenOf(given)[0] ?? item;
  if (given.type === "tuple") return within(cx, [...childrenOf(given), ...others], code);
  const [value, alias] = given.type === "as_pattern" ? childrenOf(given) : [given];
  if (value?.type === "call" && /^(contextlib\.)?suppress\(/.test(value.text)) {
    const types: Expr = { kind: "array", items: argumentsOf(cx, partOf(value, "arguments")) };
    const caught = { name: ERROR.name, body: catches(types, [], passOn(at), at) };
    return [{ kind: "try", body: within(cx, others, code), caught }];
  }
  const manager = variable(temporary(item));
  return [
    declare(manager.name, expression(cx, value)),
    ...bindTarget(cx, alias, intrinsic("enter", [manager], at)),
    ...withCleanUp(within(cx, others, code), [perform("exit", [manager], at)], at),
  ];
}
