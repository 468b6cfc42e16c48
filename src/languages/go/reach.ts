// What a function can get at, going by the names in its text and in that of all that it names. Nothing is parsed.
import type { Library, Member } from "../../libraries/define.ts";
import { findLibrary } from "../../libraries/go/index.ts";
import { describe } from "../../libraries/lookup.ts";
import { isStandard, usualName } from "./modules.ts";
import type { Declaration, GoFile, Program } from "./program.ts";
import type { NamedType } from "./types.ts";

export interface Reach {
  /** The names that follow a dot: the fields and methods that it may use. */
  members: Set<string>;
  /** The package's own types whose methods were taken into account. */
  types: Set<NamedType>;
  /** The variables of packages that it reads. */
  variables: [Declaration, string][];
}

/** Libraries with code of their own in the engine, none of which has an effect that outlasts a call. */
const QUIET =
  /^(?:bufio|bytes|cmp|context|errors|fmt|io|iter|maps|path|reflect|regexp|slices|strconv|strings|sync|time|unicode|net\/url|encoding\/\w+)$|\/(?:yaml[.\w]*|mcp-go\/mcp|go-sdk\/mcp|pkg\/errors|samber\/lo|spf13\/cast|ptr)$/;

const quiet = new WeakMap<Library, boolean>();

/** Its functions and objects only compute, or write to a log. */
export function onlyComputes(module: string): boolean {
  const isQuiet = ({ effect, native = "computes", is }: Member) =>
    !effect && is === undefined && /^(?:computes|exit|passes-context|uuids|versions)$/.test(native);
  const library = findLibrary(module);
  if (!quiet.has(library)) quiet.set(library, Object.values(library.members).every(isQuiet));
  return quiet.get(library) || QUIET.test(module);
}

const HARMLESS_NAME = /^(?:Status|Method|Err|Is)[A-Z]|^(?:Base|Dir|Ext|Join|Clean|Header|Response)$/;

/** Whether a library's member may do more than compute. One that is only named is usually a type or a constant. */
function mayAct(module: string, name: string, isCalled: boolean): boolean {
  if (onlyComputes(module)) return false;
  if (isStandard(module)) return !HARMLESS_NAME.test(name);
  const member = describe(findLibrary(module), name);
  // Of a vendor's client, only the methods go out.
  const isHelper = member?.native === "service" && !/^(?:New|Load|Dial|Connect)/.test(name);
  return member?.effect !== undefined || (isCalled && !isHelper);
}

const CALL = /^\s*(?:\[[^\]\n]*\])?\(/;
/** A method that may belong to an object that a service gave. */
const MAY_ACT =
  /^(?:Do|Execute|Exec|Run|Send|Post|Put|Patch|Delete|Remove|Create|Update|Apply|Start|Stop|Store|Swap|Next\w*Page|Elicit|Fatal\w*)$/;
const LITERAL_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*'|\/\/.*|\/\*[\s\S]*?\*\//g;
const NAME = /(\.\s*)?([\p{L}_][\p{L}\p{N}_]*)/gu;
const WRITTEN = /(?<![\w.])(\w+)((?:\.\w+|\[[^\]\n]*\])*)\s*(?:[-+|]?=(?!=)|\+\+|--)|\bdelete\((\w+)/g;
const CONCURRENT = /\bgo\s|<-/;
/** What is set up on first use is set up by whichever call comes first. */
const ONCE = /\.Do\(func\(\) \{([\s\S]{0,4000}?)\n\t\}\)/g;
const MOST_DECLARATIONS = 150;

interface Mentions {
  declarations: [Declaration, string][];
  members: string[];
  /** It does something but compute, whatever those that it names do. */
  acts: boolean;
}

const mentions = new WeakMap<Declaration, Mentions>();

function importNamed(program: Program, { outline, pkg }: GoFile, name: string) {
  return outline.imports.find(
    ({ alias, path }) => name === (alias ?? program.imported(path, pkg)?.name ?? usualName(path)),
  );
}

function mentionsOf(program: Program, declaration: Declaration): Mentions {
  const known = mentions.get(declaration);
  if (known) return known;
  const { file, start, end, kind } = declaration;
  const written = file.source.text.slice(start, end).replace(LITERAL_OR_COMMENT, '""');
  const text = written.replace(ONCE, "$1");
  const found: Mentions = {
    declarations: [],
    members: [],
    acts: kind === "func" && changesState(declaration, written.replace(ONCE, "")),
  };
  const qualifiers = new Map<string, string | undefined>();
  let qualifier: string | undefined;
  for (const { 0: whole, 1: dot, 2: name = "", index } of text.matchAll(NAME)) {
    const path = dot ? qualifier : undefined;
    if (!dot && !qualifiers.has(name)) qualifiers.set(name, importNamed(program, file, name)?.path);
    qualifier = dot ? undefined : qualifiers.get(name);
    const pkg = path === undefined ? (dot ? undefined : file.pkg) : program.imported(path, file.pkg);
    const named = pkg?.byName.get(name);
    if (named) found.declarations.push([named, name]);
    if (dot) found.members.push(name);
    if (!dot || named || kind !== "func") continue;
    const isCalled = CALL.test(text.slice(index + whole.length, index + whole.length + 80));
    found.acts ||= path === undefined ? isCalled && MAY_ACT.test(name) : mayAct(path, name, isCalled);
  }
  // A name that was imported with a dot cannot be told from a local one.
  found.acts ||= kind === "func" && file.outline.imports.some(({ alias }) => alias === ".");
  mentions.set(declaration, found);
  return found;
}

/** It writes to a variable of its package or to its receiver, or talks to another goroutine. */
function changesState({ file, receiver }: Declaration, text: string): boolean {
  const self = receiver === undefined ? undefined : /^func\s*\(\s*(\w+)/.exec(text)?.[1];
  const lasts = ([, root, path, deleted]: RegExpExecArray) =>
    file.pkg.byName.get(root ?? deleted ?? "")?.kind === "var" || ((root ?? deleted) === self && path !== "");
  return CONCURRENT.test(text) || [...text.matchAll(WRITTEN)].some(lasts);
}

/** Undefined where the function may do more than compute. */
export function reachOf(program: Program, start: Declaration): Reach | undefined {
  const reach: Reach = { members: new Set(), types: new Set(), variables: [] };
  const seen = new Set([start]);
  const add = (declaration: Declaration | undefined) => declaration && seen.add(declaration);
  for (const declaration of seen) {
    const { declarations, members, acts } = mentionsOf(program, declaration);
    if (acts || seen.size > MOST_DECLARATIONS) return undefined;
    for (const [named, name] of declarations) {
      if (named.kind === "var" && !reach.variables.some(([, other]) => other === name))
        reach.variables.push([named, name]);
      if (named.kind === "func" || named.kind === "type") add(named);
    }
    // A type's text names the types of its fields, and no member of a value.
    const fresh = declaration.kind === "func" ? members.filter((name) => !reach.members.has(name)) : [];
    for (const name of fresh) reach.members.add(name);
    if (declaration.named) reach.types.add(declaration.named);
    for (const { methods } of reach.types)
      for (const name of declaration.named?.methods === methods ? reach.members : fresh)
        add(program.declarationOf(methods.get(name)?.def));
  }
  return reach;
}
