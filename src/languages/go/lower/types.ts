// Types as they are written. The parser cannot always tell a type from an expression, so both forms are read.
import { once } from "../../../ir/build.ts";
import type { Declaration, Program } from "../program.ts";
import { type Node, unquote } from "../syntax.ts";
import { ANY, builtinType, type Field, type FunctionType, type NamedType, type Type } from "../types.ts";
import { Context, type Imported } from "./context.ts";

export function declaredType(program: Program, declaration: Declaration): NamedType {
  const { names } = declaration;
  const definition = once(() => definitionOf(new Context(program, declaration), declaration.node()?.first));
  return { name: names[0] ?? "", methods: new Map(), definition };
}

export function definitionOf(c: Context, spec: Node | undefined): ReturnType<NamedType["definition"]> {
  return c.inBlock(() => ({
    params: declareTypeParameters(c, spec),
    type: typeOf(c, spec?.child("type")),
    isAlias: spec?.type === "type_alias",
  }));
}

export function declareTypeParameters(c: Context, owner: Node | undefined): string[] {
  const names = owner?.listed("type_parameters").flatMap((group) => group.all("name").map(({ text }) => text)) ?? [];
  for (const name of names) c.declareType(name, { kind: "parameter", name });
  return names;
}

const instances = new WeakMap<Declaration, Type>();

function instanceOf(declaration: Declaration | undefined): Type | undefined {
  if (!declaration?.named) return undefined;
  let type = instances.get(declaration);
  if (!type) {
    const { named, file, start, end } = declaration;
    type = { kind: "named", declared: named, args: [] };
    // Set first, so that an alias of itself ends.
    instances.set(declaration, type);
    if (/^\w+\s*=/.test(file.source.text.slice(start, Math.min(end, start + 200)))) type = named.definition().type;
    instances.set(declaration, type);
  }
  return type;
}

function memberType({ path, pkg }: Imported, name: string, surelyType: boolean): Type | undefined {
  if (pkg) return instanceOf(pkg.byName.get(name));
  return surelyType ? { kind: "foreign", module: path, name } : undefined;
}

export const typeOf = (c: Context, node: Node | undefined): Type => (node && asType(c, node, true)) ?? ANY;

/** The type that a node names, if it names one. Unless it `surely` does, a library's member is taken not to. */
export function asType(c: Context, node: Node, surely = false): Type | undefined {
  const inner = (field: string) => typeOf(c, node.child(field));
  switch (node.type) {
    case "identifier":
    case "type_identifier": {
      const { text } = node;
      const local = c.local(text);
      if (local) return local.variable === undefined ? local.type : undefined;
      if (!c.isBuiltin(text)) return instanceOf(c.file.pkg.byName.get(text));
      const dotted = c.dotted(text);
      return dotted ? memberType(dotted, text, surely) : builtinType(text);
    }
    case "qualified_type":
    case "selector_expression": {
      const imported = c.imported(node.first);
      return imported && memberType(imported, node.children[1]?.text ?? "", surely);
    }
    case "pointer_type":
    case "unary_expression": {
      const element = node.first && (node.operator || "*") === "*" ? asType(c, node.first, surely) : undefined;
      return element && { kind: "pointer", element };
    }
    case "generic_type":
    case "index_expression":
    case "type_instantiation_expression":
      return instantiated(c, node, surely);
    case "type_elem":
      return node.children.length === 1 && node.first ? asType(c, node.first, surely) : ANY;
    case "slice_type":
    case "implicit_length_array_type":
      return { kind: "slice", element: inner("element") };
    case "array_type":
      return { kind: "slice", element: inner("element"), length: Number(node.child("length")?.text) || 0 };
    case "map_type":
      return { kind: "map", element: inner("value") };
    case "channel_type":
      return { kind: "channel", element: inner("value") };
    case "function_type":
      return signatureOf(c, node);
    case "struct_type":
      return { kind: "struct", fields: (node.first?.children ?? []).flatMap((field) => fieldsIn(c, field)) };
    case "interface_type": {
      const methods = node.children.flatMap((child) => child.child("name")?.text ?? []);
      const embedded = node.children.filter((child) => child.type === "type_elem").map((child) => typeOf(c, child));
      return node.children.length === 0 ? ANY : { kind: "interface", methods, embedded };
    }
    default:
      return undefined;
  }
}

/** What stands between the brackets of `name[…]`. */
export const bracketed = ({ children: [, ...rest] }: Node): Node[] =>
  rest[0]?.type === "type_arguments" ? rest[0].children : rest;

function instantiated(c: Context, node: Node, surely: boolean): Type | undefined {
  const base = node.first && asType(c, node.first, surely);
  if (base?.kind !== "named") return base;
  const args = bracketed(node).map((argument) => typeOf(c, argument));
  return { kind: "named", declared: base.declared, args };
}

function fieldsIn(c: Context, node: Node): Field[] {
  const [names, written] = [node.all("name"), node.child("type")];
  const type = typeOf(c, written);
  const tag = unquote(node.child("tag")?.text ?? '""');
  if (names.length > 0) return names.map(({ text }) => ({ name: text, type, tag, embedded: false }));
  const name = /(\w+)(?:\[.*)?$/s.exec(written?.text ?? "")?.[1] ?? "";
  return [{ name, type: node.operator === "*" ? { kind: "pointer", element: type } : type, tag, embedded: true }];
}

export interface Parameter {
  name: string;
  type: Type;
  variadic: boolean;
}

/** The parameters in a list, or the one result that is written without a list. */
export function parametersOf(c: Context, list: Node | undefined): Parameter[] {
  if (!list) return [];
  if (list.type !== "parameter_list") return [{ name: "_", type: typeOf(c, list), variadic: false }];
  return list.children.flatMap((group) => {
    const variadic = group.type === "variadic_parameter_declaration";
    const element = typeOf(c, group.child("type"));
    const type: Type = variadic ? { kind: "slice", element } : element;
    const names = group.all("name").map(({ text }) => text);
    return (names.length > 0 ? names : ["_"]).map((name) => ({ name, type, variadic }));
  });
}

export function signatureOf(c: Context, node: Node | undefined): FunctionType {
  const typesIn = (field: string) => parametersOf(c, node?.child(field)).map(({ type }) => type);
  return { kind: "function", params: typesIn("parameters"), results: typesIn("result") };
}
