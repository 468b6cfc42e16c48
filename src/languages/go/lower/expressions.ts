// Expressions, apart from calls.
import { constant, get, intrinsic, listOf, operator, variable } from "../../../ir/build.ts";
import type { Expr } from "../../../ir/ir.ts";
import { type Node, unquote } from "../syntax.ts";
import { ANY, fieldsOf, pointee, type Type, underlying } from "../types.ts";
import { lowerCall, lowerConversion } from "./calls.ts";
import { type Context, packageValue } from "./context.ts";
import { currentScope, lowerLiteral } from "./functions.ts";
import { asType, bracketed, typeOf } from "./types.ts";

export const NIL = constant(null);

export function lowerExpression(c: Context, node: Node | undefined): Expr {
  if (!node) return constant(undefined);
  const part = (field: string) => lowerExpression(c, node.child(field));
  const { at } = node;
  switch (node.type) {
    case "identifier":
    case "type_identifier":
      return lowerName(c, node);
    case "interpreted_string_literal":
    case "raw_string_literal":
      return constant(unquote(node.text));
    case "rune_literal":
      return constant(unquote(node.text).codePointAt(0) ?? 0);
    case "int_literal":
    case "float_literal":
      return constant(Number(node.text.replaceAll("_", "").replace(/^0(?=\d+$)/, "0o")) || 0);
    case "true":
    case "false":
      return constant(node.type === "true");
    case "nil":
      return NIL;
    case "iota":
      return constant(c.iota);
    case "selector_expression":
    case "qualified_type":
      return lowerSelector(c, node);
    case "call_expression":
      return lowerCall(c, node);
    case "type_conversion_expression":
      return lowerConversion(c, node);
    case "func_literal":
      return lowerLiteral(c, node);
    case "composite_literal":
      return lowerComposite(c, typeOf(c, node.child("type")), node.listed("body"), at);
    case "index_expression":
    case "generic_type":
    case "type_instantiation_expression": {
      const element = c.elements.size > 0 && c.elements.get(node.text);
      return element ? variable(element) : lowerIndex(c, node.first, bracketed(node), false, at);
    }
    case "slice_expression":
      return intrinsic("slice", [part("operand"), part("start"), part("end")], at);
    case "type_assertion_expression":
      return intrinsic("assert", [part("operand"), c.typeValue(typeOf(c, node.child("type")))], at);
    case "type_elem":
      return lowerExpression(c, node.first);
    case "pointer_type":
    case "unary_expression":
      return lowerUnary(c, node.operator || "*", node.first, at);
    case "binary_expression":
      return lowerBinary(c, node);
    default:
      return opaque(c, node);
  }
}

/** Syntax that is not known still makes the calls in it, and keeps the marks of all that it names. */
export function opaque(c: Context, node: Node): Expr {
  const operands = node.children.map((child) => lowerExpression(c, child));
  return node.type === "ERROR" ? intrinsic("unread", [listOf(operands)], node.at) : { kind: "opaque", operands };
}

function lowerName(c: Context, { text, at }: Node): Expr {
  const dotted = c.isBuiltin(text) ? c.dotted(text) : undefined;
  return dotted ? get(packageValue(dotted, at), text, at) : variable(c.local(text)?.variable ?? text);
}

/** Fields and methods are reached through a pointer, so `(*p).x` is `p.x`. */
export function lowerOwner(c: Context, node: Node | undefined): Expr {
  const imported = c.imported(node);
  if (node && imported) return packageValue(imported, node.at);
  return node?.operator === "*" && node.type === "unary_expression"
    ? intrinsic("pointee", [lowerExpression(c, node.first)], node.at)
    : lowerExpression(c, node);
}

function lowerSelector(c: Context, { first, children: [, member], at }: Node): Expr {
  const name = member?.text ?? "";
  if (first && asType(c, first)) return intrinsic("method-expression", [constant(name)], at);
  const owner = lowerOwner(c, first);
  const mayBeMethod = owner.kind !== "import" && (c.program.methods.has(name) || name === "ServeHTTP");
  return mayBeMethod ? intrinsic("member", [owner, constant(name)], at) : get(owner, name, at);
}

/** `operand[…]` picks an element, or gives a generic function its types. */
export function lowerIndex(c: Context, operand: Node | undefined, inside: Node[], isCalled: boolean, at: number): Expr {
  const value = lowerExpression(c, operand);
  const [key] = inside;
  const ofLibrary = value.kind === "get" && value.object.kind === "import" && value.object.style === "library";
  const isGeneric = inside.length > 1 || (key && asType(c, key, isCalled && (ofLibrary || namesFunction(c, operand))));
  if (!isGeneric) return intrinsic("index", [value, lowerExpression(c, key)], at);
  return intrinsic("instantiate", [value, ...inside.map((argument) => c.typeValue(typeOf(c, argument)))], at);
}

function namesFunction(c: Context, node: Node | undefined): boolean {
  const [pkg, name] = node?.first ? [c.imported(node.first)?.pkg, node.children[1]] : [c.file.pkg, node];
  return name !== undefined && !c.local(name.text) && pkg?.byName.get(name.text)?.kind === "func";
}

/** The holder and the key of something that can be assigned to, where it is a variable or a field. */
export function lowerPlace(c: Context, node: Node | undefined): [holder: Expr, key: string] | undefined {
  if (node?.type === "selector_expression") return [lowerHolder(c, node.first), node.children[1]?.text ?? ""];
  const name = node?.type === "identifier" ? lowerName(c, node) : undefined;
  if (name?.kind === "get") return [name.object, node?.text ?? ""];
  return name?.kind === "var" ? [currentScope(c), name.name] : undefined;
}

/** A library's struct may have inner structs that were never written out, and that are made by writing to them. */
export function lowerHolder(c: Context, node: Node | undefined): Expr {
  if (node?.type === "index_expression") {
    const read = lowerOwner(c, node);
    return read.kind === "intrinsic" && read.name === "index" ? { ...read, name: "inner-element" } : read;
  }
  if (node?.type !== "selector_expression" || c.imported(node.first)) return lowerOwner(c, node);
  return intrinsic("inner", [lowerHolder(c, node.first), constant(node.children[1]?.text)], node.at);
}

function lowerUnary(c: Context, sign: string, operand: Node | undefined, at: number): Expr {
  if (sign === "&") {
    const place = lowerPlace(c, operand);
    if (!place) return intrinsic("pointer-to", [lowerExpression(c, operand)], at);
    const type = operand?.type === "identifier" ? c.local(operand.text)?.type : undefined;
    return intrinsic("address", [place[0], constant(place[1]), type ? c.typeValue(type) : NIL], at);
  }
  const value = lowerExpression(c, operand);
  if (sign === "!") return operator("not", [value], at);
  if (sign === "*") return intrinsic("dereference", [value], at);
  if (sign === "<-") return intrinsic("receive", [value], at);
  if (sign === "-" && value.kind === "const") return constant(-Number(value.value));
  return sign === "+" ? value : arithmetic(sign, constant(sign === "^" ? -1 : 0), value, at);
}

export const arithmetic = (sign: string, left: Expr, right: Expr, at: number): Expr =>
  sign === "+" ? intrinsic("add", [left, right], at) : intrinsic("arithmetic", [constant(sign), left, right], at);

export function equality(c: Context, left: Expr, right: Node | undefined, at: number): Expr {
  return intrinsic(right?.type === "rune_literal" ? "is-character" : "equal", [left, lowerExpression(c, right)], at);
}

function lowerBinary(c: Context, node: Node): Expr {
  const { operator: sign, at } = node;
  const left = lowerExpression(c, node.child("left"));
  if (sign === "==" || sign === "!=") {
    const same = equality(c, left, node.child("right"), at);
    return sign === "==" ? same : operator("not", [same], at);
  }
  const right = lowerExpression(c, node.child("right"));
  if (sign === "&&" || sign === "||") return { kind: "logical", operator: sign === "&&" ? "and" : "or", left, right };
  if (!/^[<>]=?$/.test(sign)) return arithmetic(sign, left, right, at);
  const less = operator("less", sign === "<" || sign === ">=" ? [left, right] : [right, left], at);
  return sign.endsWith("=") ? operator("not", [less], at) : less;
}

function lowerComposite(c: Context, type: Type, elements: Node[], at: number): Expr {
  const shape = underlying(type);
  const element = (node: Node | undefined, of: Type): Expr => {
    if (node?.type !== "literal_value") return lowerExpression(c, node);
    const value = lowerComposite(c, pointee(of), node.children, node.at);
    return of.kind === "pointer" ? intrinsic("pointer-to", [value], node.at) : value;
  };
  const isKeyed = (node: Node) => node.type === "keyed_element";
  const isField = (node: Node) => isKeyed(node) && node.first?.type === "identifier";
  const inner = "element" in shape ? shape.element : ANY;
  const made = (name: string, operands: Expr[]) => intrinsic(name, [c.typeValue(type), ...operands], at);
  // Of a library's type, only the literal itself shows what it is.
  const isOpen = shape.kind !== "struct" && shape.kind !== "map" && shape.kind !== "slice";
  if (shape.kind === "slice" || (isOpen && elements.length > 0 && !elements.some(isKeyed))) {
    const values = listOf(elements.map((node) => element(isKeyed(node) ? node.children[1] : node, inner)));
    return type.kind === "named" || shape.kind === "slice" ? made("slice-of", [values]) : values;
  }
  if (shape.kind === "map" || (isOpen && !elements.every(isField)))
    return made(
      "map-of",
      elements.flatMap(({ children: [key, value] }) => [element(key, ANY), element(value, inner)]),
    );
  const fields = fieldsOf(type);
  const values = elements.flatMap((node, index) =>
    isKeyed(node)
      ? [constant(node.first?.text), element(node.children[1], ANY)]
      : [constant(fields[index]?.name ?? ""), element(node, ANY)],
  );
  return made("struct-of", values);
}
