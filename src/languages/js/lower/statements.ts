import type * as Ast from "oxc-parser";
import { assign, constant, declare, get, labelled, NOTHING, operator, run, variable, when } from "../../../ir/build.ts";
import type { Expr, Stmt } from "../../../ir/ir.ts";
import type { Statement } from "../parse.ts";
import { lowerClass } from "./classes.ts";
import type { Context } from "./context.ts";
import { lowerExpression, nameOfKey } from "./expressions.ts";
import { lowerFunction } from "./functions.ts";
import { lowerPattern, namesIn } from "./patterns.ts";
import { walkOr, writesTo } from "./walks.ts";

const BREAK = "break ";
const CONTINUE = "continue ";

/** Function declarations come first, as they are there before their line is reached. */
export function lowerStatements(cx: Context, nodes: readonly Statement[]): Stmt[] {
  const isHoisted = (node: Statement) => node.type === "FunctionDeclaration";
  return [...nodes.filter(isHoisted), ...nodes.filter((node) => !isHoisted(node))].flatMap((node) =>
    lowerStatement(cx, node),
  );
}

const declaresInBlock = (node: Statement) =>
  node.type === "VariableDeclaration" ? node.kind !== "var" : node.type.endsWith("Declaration");

function lowerBlock(cx: Context, nodes: readonly Statement[]): Stmt[] {
  const body = lowerStatements(cx, nodes);
  return nodes.some(declaresInBlock) ? [{ kind: "block", scoped: true, body }] : body;
}

/** `label` is the one written before a loop, which `continue` may name. */
export function lowerStatement(cx: Context, node: Statement, label?: string): Stmt[] {
  const lower = (expression: Ast.Expression) => lowerExpression(cx, expression);
  switch (node.type) {
    case "ExpressionStatement":
      return [run(lower(node.expression))];
    case "VariableDeclaration":
      return node.declare
        ? []
        : node.declarations.flatMap((declarator) => lowerDeclarator(cx, declarator, node.kind === "var"));
    case "FunctionDeclaration":
      return node.id && node.body ? [declare(node.id.name, lowerFunction(cx, node, ""))] : [];
    case "ClassDeclaration":
      return node.id && !node.declare ? [declare(node.id.name, lowerClass(cx, node, ""))] : [];
    case "ReturnStatement":
      return [{ kind: "return", value: node.argument ? lower(node.argument) : NOTHING }];
    case "ThrowStatement":
      return [{ kind: "throw", value: lower(node.argument), at: cx.at(node) }];
    case "IfStatement":
      return [
        when(
          lower(node.test),
          lowerStatement(cx, node.consequent),
          node.alternate ? lowerStatement(cx, node.alternate) : [],
        ),
      ];
    case "BlockStatement":
      return lowerBlock(cx, node.body);
    case "SwitchStatement":
      return [lowerSwitch(cx, node)];
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement":
    case "ForOfStatement":
    case "ForInStatement":
      return [lowerLoop(cx, node, label)];
    case "BreakStatement":
      return [{ kind: "jump", label: BREAK + (node.label?.name ?? "") }];
    case "ContinueStatement":
      return [{ kind: "jump", label: CONTINUE + (node.label?.name ?? "") }];
    case "LabeledStatement":
      return [labelled(BREAK + node.label.name, lowerStatement(cx, node.body, node.label.name))];
    case "TryStatement":
      return [lowerTry(cx, node)];
    case "WithStatement":
      return lowerStatement(cx, node.body);
    case "TSEnumDeclaration":
      return node.declare ? [] : [lowerEnum(cx, node)];
    case "TSModuleDeclaration":
      return lowerNamespace(cx, node);
    case "ExportNamedDeclaration":
      return node.declaration ? lowerStatement(cx, node.declaration) : [];
    default:
      return [];
  }
}

function lowerDeclarator(cx: Context, { id, init }: Ast.VariableDeclarator, hoisted: boolean): Stmt[] {
  if (hoisted && !init) return [];
  const value = init ? lowerExpression(cx, init, id.type === "Identifier" ? id.name : "") : NOTHING;
  return lowerPattern(cx, id, value, hoisted ? "assign" : "declare");
}

function lowerLoop(
  cx: Context,
  node: Ast.ForStatement | Ast.WhileStatement | Ast.DoWhileStatement | Ast.ForOfStatement | Ast.ForInStatement,
  label?: string,
): Stmt {
  const at = cx.at(node);
  const inner = [labelled(CONTINUE, lowerStatement(cx, node.body))];
  const body = label ? [labelled(CONTINUE + label, inner)] : inner;
  if (node.type === "ForOfStatement" || node.type === "ForInStatement") {
    const name = cx.temporary();
    const { left } = node;
    const item =
      node.type === "ForOfStatement" && node.await ? operator("await", [variable(name)], at) : variable(name);
    const pattern = left.type === "VariableDeclaration" ? left.declarations[0]?.id : left;
    const binding = pattern
      ? lowerPattern(
          cx,
          pattern,
          item,
          left.type === "VariableDeclaration" && left.kind !== "var" ? "declare" : "assign",
        )
      : [];
    const subject = lowerExpression(cx, node.right);
    const iterable = node.type === "ForInStatement" ? operator("keys", [subject], at) : subject;
    return labelled(BREAK, [{ kind: "each", name, iterable, body: [...binding, ...body], at }]);
  }
  const isFor = node.type === "ForStatement";
  const init =
    !isFor || !node.init
      ? []
      : node.init.type === "VariableDeclaration"
        ? lowerStatement(cx, node.init)
        : [run(lowerExpression(cx, node.init))];
  const update = isFor && node.update ? [run(lowerExpression(cx, node.update))] : [];
  const test = node.test ? lowerExpression(cx, node.test) : constant(true);
  // Each round has its own copy of a `let` counter, which closures made in the round keep.
  const counters =
    isFor && node.init?.type === "VariableDeclaration" && node.init.kind === "let"
      ? node.init.declarations.flatMap(({ id }) => namesIn(id))
      : [];
  const round =
    counters.length > 0 && capturesOnly(cx, node.body, counters)
      ? [
          {
            kind: "block" as const,
            scoped: true,
            body: [...counters.map((name) => declare(name, variable(name))), ...body],
          },
        ]
      : body;
  const loop: Stmt = { kind: "loop", test, body: round, update, bodyFirst: node.type === "DoWhileStatement" };
  return {
    kind: "block",
    scoped: true,
    label: BREAK,
    body: [...init, isFor ? walkOr(cx, node, body, loop) : loop],
  };
}

/** Whether a loop's body makes closures and leaves the counters alone. */
function capturesOnly(cx: Context, body: Statement, counters: string[]): boolean {
  const { start, end } = cx.span(body);
  const code = cx.source.text.slice(start, end);
  return /=>|function/.test(code) && !new RegExp(counters.map(writesTo).join("|")).test(code);
}

const endsCase = (node: Statement | undefined): boolean =>
  node?.type === "BlockStatement"
    ? endsCase(node.body.at(-1))
    : /^(Break|Continue|Return|Throw)Statement$/.test(node?.type ?? "");

/** Each case is a test and a body. A body that falls through is followed by the next one's. */
function lowerSwitch(cx: Context, node: Ast.SwitchStatement): Stmt {
  const subject = variable(cx.temporary());
  const branches: Stmt[] = [];
  let fallback: Stmt[] = [];
  let following: Stmt[] = [];
  let test: Expr | undefined;
  const flush = () => test && branches.unshift(when(test, [...following, { kind: "jump", label: BREAK }]));
  for (const clause of node.cases.toReversed()) {
    if (clause.consequent.length > 0) {
      flush();
      test = undefined;
      const own = lowerStatements(cx, clause.consequent);
      following = endsCase(clause.consequent.at(-1))
        ? own
        : [...own, { kind: "block", scoped: false, body: following }];
    }
    if (!clause.test) fallback = following;
    else {
      const matches = operator("equal", [subject, lowerExpression(cx, clause.test)], cx.at(clause));
      test = test ? { kind: "logical", operator: "or", left: matches, right: test } : matches;
    }
  }
  flush();
  return {
    kind: "block",
    scoped: true,
    label: BREAK,
    body: [declare(subject.name, lowerExpression(cx, node.discriminant)), ...branches, ...fallback],
  };
}

function lowerTry(cx: Context, { block, handler, finalizer }: Ast.TryStatement): Stmt {
  const name = cx.temporary();
  const binding = handler?.param ? lowerPattern(cx, handler.param, variable(name), "declare") : [];
  return {
    kind: "try",
    body: lowerBlock(cx, block.body),
    caught: handler ? { name, body: [...binding, ...lowerStatements(cx, handler.body.body)] } : undefined,
    finalizer: finalizer ? lowerBlock(cx, finalizer.body) : undefined,
  };
}

function lowerEnum(cx: Context, node: Ast.TSEnumDeclaration): Stmt {
  let next = 0;
  const entries = node.body.members.map(({ id, initializer }) => {
    const value = initializer ? lowerExpression(cx, initializer) : constant(next);
    if (value.kind === "const" && typeof value.value === "number") next = value.value + 1;
    return { kind: "value" as const, key: constant(nameOfKey(id)), value };
  });
  return declare(node.id.name, { kind: "object", entries, at: cx.at(node) });
}

function lowerNamespace(cx: Context, node: Ast.TSModuleDeclaration | Ast.TSGlobalDeclaration): Stmt[] {
  if (node.declare || node.id.type !== "Identifier" || !node.body) return [];
  const [name, at] = [node.id.name, cx.at(node)];
  const exported = node.body.body.flatMap((inner) =>
    inner.type === "ExportNamedDeclaration" && inner.declaration ? declaredBy(inner.declaration) : [],
  );
  const publish = exported.map((member) => run(assign(get(variable(name), member, at), variable(member), at)));
  return [
    declare(name, { kind: "object", entries: [], at }),
    { kind: "block", scoped: true, body: [...lowerStatements(cx, node.body.body), ...publish] },
  ];
}

export function declaredBy(node: Statement): string[] {
  if (node.type === "VariableDeclaration") return node.declarations.flatMap(({ id }) => namesIn(id));
  const isValue = /^(Function|Class|TSEnum|TSModule)Declaration$/.test(node.type);
  return isValue && "id" in node && node.id?.type === "Identifier" ? [node.id.name] : [];
}

/** The names that `var` declares in these statements, outside any nested function. */
export function hoistedVariables(
  nodes: readonly (Statement | Ast.Expression | Ast.AssignmentTarget | null | undefined)[],
): string[] {
  return nodes.flatMap((node): string[] => {
    switch (node?.type) {
      case "VariableDeclaration":
        return node.kind === "var" ? declaredBy(node) : [];
      case "ExportNamedDeclaration":
        return hoistedVariables([node.declaration]);
      case "BlockStatement":
        return hoistedVariables(node.body);
      case "IfStatement":
        return hoistedVariables([node.consequent, node.alternate]);
      case "ForStatement":
        return hoistedVariables([node.init, node.body]);
      case "ForInStatement":
      case "ForOfStatement":
        return hoistedVariables([node.left, node.body]);
      case "WhileStatement":
      case "DoWhileStatement":
      case "LabeledStatement":
        return hoistedVariables([node.body]);
      case "SwitchStatement":
        return hoistedVariables(node.cases.flatMap((clause) => clause.consequent));
      case "TryStatement":
        return hoistedVariables([node.block, node.handler?.body, node.finalizer]);
      default:
        return [];
    }
  });
}
