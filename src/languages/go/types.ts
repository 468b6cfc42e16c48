// Go's types, as far as running a program needs them: for zero values, methods, assertions and decoding.
import type { FunctionDef } from "../../ir/ir.ts";
import type { GoPackage } from "./program.ts";

export type Type = (
  | { kind: "string" | "boolean" | "any" | "error" }
  | { kind: "number"; name: string }
  | { kind: "named"; declared: NamedType; args: Type[] }
  /** A type of a package whose code is not read. */
  | { kind: "foreign"; module: string; name: string }
  | { kind: "pointer" | "slice" | "channel"; element: Type; length?: number }
  | { kind: "map"; element: Type }
  | { kind: "struct"; fields: Field[] }
  | FunctionType
  | { kind: "interface"; methods: string[]; embedded: Type[] }
  | { kind: "parameter"; name: string }
) & { ref?: string };

export interface FunctionType {
  kind: "function";
  params: Type[];
  results: Type[];
}

export interface Field {
  name: string;
  type: Type;
  tag: string;
  embedded: boolean;
}

export interface Method {
  def: FunctionDef;
  pkg: GoPackage;
  owner: NamedType;
  byPointer: boolean;
  /** It tests its receiver for nil, so it is meant to be called on one. */
  takesNil: boolean;
}

export interface NamedType {
  name: string;
  /** Its type parameters, and what it is declared as. */
  definition(): { params: string[]; type: Type; isAlias: boolean };
  methods: Map<string, Method>;
}

export const ANY: Type = { kind: "any" };
export const STRING: Type = { kind: "string" };
const NESTING = 12;

export function builtinType(name: string): Type | undefined {
  if (name === "string" || name === "error" || name === "any") return { kind: name };
  if (name === "bool") return { kind: "boolean" };
  if (name === "comparable") return ANY;
  return /^(?:u?int(?:8|16|32|64|ptr)?|float(?:32|64)|complex(?:64|128)|byte|rune)$/.test(name)
    ? { kind: "number", name }
    : undefined;
}

export function substitute(type: Type, find: (parameter: string) => Type | undefined): Type {
  if (parametersIn(type).length === 0) return type;
  const inner = (part: Type) => substitute(part, find);
  switch (type.kind) {
    case "parameter":
      return find(type.name) ?? type;
    case "named":
      return { kind: "named", declared: type.declared, args: type.args.map(inner) };
    case "struct":
      return { kind: "struct", fields: type.fields.map((field) => ({ ...field, type: inner(field.type) })) };
    case "function":
      return { kind: "function", params: type.params.map(inner), results: type.results.map(inner) };
    default:
      return "element" in type ? { ...type, element: inner(type.element), ref: undefined } : type;
  }
}

function partsOf(type: Type): Type[] {
  if (type.kind === "named") return type.args;
  if (type.kind === "struct") return type.fields.map((field) => field.type);
  if (type.kind === "function") return [...type.params, ...type.results];
  return "element" in type ? [type.element] : [];
}

export const parametersIn = (type: Type): string[] =>
  type.kind === "parameter" ? [type.name] : partsOf(type).flatMap(parametersIn);

/** What stands in `actual` where `pattern` has this type parameter. */
export function infer(parameter: string, pattern: Type, actual: Type): Type | undefined {
  if (pattern.kind === "parameter") return pattern.name === parameter ? actual : undefined;
  if (pattern.kind === "pointer" && actual.kind !== "pointer") return infer(parameter, pattern.element, actual);
  const isSame = pattern.kind === "named" && actual.kind === "named" && pattern.declared === actual.declared;
  const [wanted, given] = isSame ? [pattern, actual] : [underlying(pattern), underlying(actual)];
  if (wanted.kind !== given.kind || (!isSame && wanted.kind === "struct")) return undefined;
  const parts = partsOf(given);
  for (const [index, part] of partsOf(wanted).entries()) {
    const found = parts[index] && parametersIn(part).includes(parameter) && infer(parameter, part, parts[index]);
    if (found) return found;
  }
  return undefined;
}

const underlyingTypes = new WeakMap<Type, Type>();

export function underlying(type: Type): Type {
  if (type.kind !== "named") return type;
  let found = underlyingTypes.get(type);
  if (found) return found;
  found = type;
  for (let depth = 0; found.kind === "named"; depth++) {
    const { args }: { args: Type[] } = found;
    const { params, type: defined }: ReturnType<NamedType["definition"]> = found.declared.definition();
    if (depth === NESTING) found = ANY;
    else found = params.length === 0 ? defined : substitute(defined, (name) => args[params.indexOf(name)] ?? ANY);
  }
  underlyingTypes.set(type, found);
  return found;
}

export const pointee = (type: Type): Type => (type.kind === "pointer" ? type.element : type);

export function fieldsOf(type: Type): Field[] {
  const shape = underlying(pointee(type));
  return shape.kind === "struct" ? shape.fields : [];
}

/** The embedded fields to go through to reach the nearest struct of which `has` holds. */
export function promotion(type: Type, has: (embedded: Type) => boolean): string[] | undefined {
  let level = [{ type, path: [] as string[] }];
  for (let depth = 0; depth < NESTING / 2 && level.length > 0; depth++) {
    level = level.flatMap(({ type: outer, path }) =>
      fieldsOf(outer)
        .filter((field) => field.embedded)
        .map((field) => ({ type: pointee(field.type), path: [...path, field.name] })),
    );
    const found = level.find((embedded) => has(embedded.type));
    if (found) return found.path;
  }
  return undefined;
}

export function methodNames(type: Type, depth = 0): string[] {
  const shape = underlying(type);
  if (shape.kind === "error") return ["Error"];
  if (shape.kind !== "interface" || depth > NESTING) return [];
  return [...shape.methods, ...shape.embedded.flatMap((inner) => methodNames(inner, depth + 1))];
}

export function isBytes(type: Type): boolean {
  const shape = underlying(type);
  return shape.kind === "slice" && shape.element.kind === "number" && /^(?:byte|uint8|rune)$/.test(shape.element.name);
}

/** One key's value in a struct tag. */
export function tagValue(tag: string, key: string): string | undefined {
  for (const [, name, value = ""] of tag.matchAll(/([^\s:"]+):"((?:[^"\\]|\\.)*)"/g))
    if (name === key) return value.replace(/\\(.)/g, (_, escaped: string) => (escaped === "n" ? "\n" : escaped));
  return undefined;
}

/** IR holds only constants, so a type goes into it, and into variables, as a reference. */
export class TypeTable {
  readonly #types: Type[] = [];

  refOf(type: Type): string {
    const known = type.ref === undefined ? undefined : this.typeAt(type.ref);
    if (known !== type) type.ref = `%${this.#types.push(type) - 1}`;
    return type.ref as string;
  }

  typeAt(ref: unknown): Type {
    return (typeof ref === "string" && this.#types[Number(ref.slice(1))]) || ANY;
  }
}
