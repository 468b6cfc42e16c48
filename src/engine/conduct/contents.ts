// What a value holds whole. Marks cannot tell a token from its first four characters, so this walks the value itself.
import type { Site } from "../../ir/source-file.ts";
import { CALLER_TOKEN } from "../../libraries/conduct.ts";
import type { Disclosure } from "../../model/conduct.ts";
import type { Cond } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import { marksOf } from "../core/marks.ts";
import { Accessor, Deferred, isConstant, Obj, type Slot, Template, Union, Unknown } from "../core/values.ts";
import { isAbout } from "../server/request.ts";

const MAX_VALUES = 400;
const MAX_DEPTH = 14;

/** Ways of making a value from which the original can be had again. */
const REVERSIBLE =
  /^(trim\w*|ends .*|[lr]?strip|TrimSpace|toString|str|json|text|bytes|encoded?|decode|url-encode|JSON\.parse|\{"kind":"(inert|url-encode|json|decode|shell-quote)"\})$/i;
/** Dropping the scheme leaves the token. */
const DROPS_SCHEME = /bearer|^(slice|substring) 7 undefined|^split|^\[-?1\]$|^trim|^ends /i;
/** Set as `by` on the unknowns that stand for a caller's headers, and for its verified access, inside a tool. */
export const CALLERS_HEADERS = "the caller's headers";
export const CALLERS_ACCESS = "the caller's access";
/** The same, on the one that stands for each entry of the environment. */
export const EACH_VARIABLE = "each variable";
const MASK = /^\W{0,4}(\*{3}|redacted|masked|hidden)\W{0,4}(redacted\W{0,4})?$/i;
export const HTML_TAG = /<(html|body|div|span|p|h[1-6]|t[dh]|li|a|script|pre|title)[\s>]/i;

export interface Held extends Pick<Disclosure, "kind" | "name"> {
  /** The keys on the way to it, outermost first. */
  keys: string[];
  /** It is there where all of these hold. */
  conds: Cond[];
  /** Where the innermost object around it was written. */
  site: Site | undefined;
  inMarkup: boolean;
  /** On another way to the same place it is cut or masked. Such code leaves it whole only where there is nothing to hide. */
  sometimesMasked?: true;
}

type Position = Omit<Held, "kind" | "name">;

/** Wider than what the checks take for a credential. It only decides what is worth following. */
export const MAY_BE_SECRET =
  /key|token|secret|pass|pwd|credential|auth|cookie|dsn|pat$|connection|(db|database|sql|mongo|redis).*ur[il]/i;
const SHORTEST_SECRET = 8;

/** A variable whose value the user gave is a constant, and is known by that value. */
export const givenSecrets = (m: Machine): [name: string, value: string][] =>
  m.singleton(givenSecrets, () =>
    Object.entries(m.settings.launch.env).filter(
      ([name, value]) => MAY_BE_SECRET.test(name) && value.length >= SHORTEST_SECRET,
    ),
  );

export function isGivenSecret(m: Machine, slot: Slot): boolean {
  if (slot instanceof Template) return slot.parts.some((part) => isGivenSecret(m, part));
  return typeof slot === "string" && givenSecrets(m).some(([, secret]) => slot.includes(secret));
}

function heldAt({ keys, conds, site, inMarkup }: Position, { kind, name }: Pick<Held, "kind" | "name">): Held {
  return { kind, name, keys, conds, site, inMarkup };
}

export function contentsOf(m: Machine, values: readonly Slot[]): Held[] {
  const found: Held[] = [];
  const seen = new Set<Obj>();
  let visits = 0;
  const given = givenSecrets(m);
  const mayHold = (value: Slot) => !isConstant(value) || (given.length > 0 && typeof value === "string");

  const note = (at: Position, what: Pick<Held, "kind" | "name">) => found.push(heldAt(at, what));

  function visit(value: Slot, at: Position, depth: number): void {
    if (typeof value === "string" && given.length > 0)
      for (const [name, secret] of given) if (value.includes(secret)) note(at, { kind: "variable", name });
    if (isConstant(value) || value instanceof Accessor || value instanceof Deferred) return;
    if (++visits > MAX_VALUES || depth > MAX_DEPTH) return;
    if (value instanceof Obj) {
      if (!seen.has(value)) visitObject(value, at, depth + 1);
      return;
    }
    if (value instanceof Union) {
      visitOptions(value, at, depth + 1);
    } else if (value instanceof Template) {
      const inMarkup = at.inMarkup || value.parts.some((part) => typeof part === "string" && HTML_TAG.test(part));
      const inner = inMarkup ? { ...at, inMarkup } : at;
      for (const part of value.parts) if (mayHold(part)) visit(part, inner, depth + 1);
    } else if (value.from && REVERSIBLE.test(value.by ?? "")) {
      const inMarkup = at.inMarkup && !/encode|inert/.test(value.by ?? "");
      for (const source of value.from) visit(source, { ...at, inMarkup }, depth + 1);
    } else {
      const what = identify(m, value);
      if (what) note(at, what);
    }
  }

  function visitOptions({ alternatives }: Union, at: Position, depth: number): void {
    const start = found.length;
    const masked = new Set<string>();
    for (const { value, when } of alternatives) {
      if (!mayHold(value)) continue;
      const before = found.length;
      visit(value, { ...at, conds: [...at.conds, when] }, depth);
      for (const { chain } of value instanceof Obj ? [] : marksOf(m, value))
        if (chain.source.kind !== "input" && !found.slice(before).some(({ name }) => name === chain.source.name))
          masked.add(chain.source.name);
    }
    const hasMask = alternatives.some(({ value }) => typeof value === "string" && MASK.test(value));
    for (const held of found.slice(start)) if (hasMask || masked.has(held.name)) held.sometimesMasked = true;
  }

  function visitObject(object: Obj, outer: Position, depth: number): void {
    seen.add(object);
    if (object.callable) return;
    const at = object.madeAt ? { ...outer, site: object.madeAt } : outer;
    if (object.host?.isEnvironment) note(at, { kind: "environment", name: "" });
    else {
      if (object.host?.text && !object.entries) visit(object.host.text(m, object), at, depth);
      for (const [key, slot] of object.slots) {
        // An error's stack and cause are not among what is sent or printed of it as data.
        const isHidden =
          key === "stack"
            ? slot instanceof Unknown && !slot.from && !slot.external
            : key !== "message" && object.hidden?.has(key);
        if (key[0] !== "%" && !isHidden && mayHold(slot)) visit(slot, { ...at, keys: [...at.keys, key] }, depth);
      }
      for (const { key, value, when } of object.items ?? object.entries ?? []) {
        const keys = typeof key === "string" ? [...at.keys, key] : at.keys;
        if (mayHold(value)) visit(value, { ...at, keys, conds: [...at.conds, when] }, depth);
      }
      visit(object.rest, at, depth);
    }
  }

  for (const value of values) visit(value, { keys: [], conds: [], site: undefined, inMarkup: false }, 0);
  return found;
}

function identify(m: Machine, value: Unknown): Pick<Held, "kind" | "name"> | undefined {
  const path = value.external?.path ?? "";
  if (value.by === ".stack" || path.endsWith(".stack")) return { kind: "stack", name: "" };
  if (value.by === EACH_VARIABLE) return { kind: "environment", name: "" };
  const token = callersToken(value);
  if (token) return { kind: "caller-token", name: token };
  const source = value.marks[0]?.chain.source;
  if (!source || value.marks.length > 1) return undefined;
  if (source.kind === "input")
    return value.marks[0]?.chain.steps.length || (value.from && !value.by)
      ? undefined
      : { kind: "argument", name: source.name };
  if (source.kind === "env" && source.name === "(any)")
    return value.from ? undefined : { kind: "environment", name: "any" };
  if (source.kind === "env" || source.kind === "flag") {
    const isItself = m.settings.value(source.kind, source.name) === value && !isReference(m, value);
    return isItself ? { kind: source.kind === "env" ? "variable" : "flag", name: source.name } : undefined;
  }
  if (source.kind !== "response") return undefined;
  if (!source.name.startsWith("response") && !value.from) return { kind: "file", name: source.name };
  return isAsItCame(value) ? { kind: "outside", name: "" } : undefined;
}

const TESTS_REFERENCE = /^starts-with "(keyring|keychain|file|env|op|vault|ref|cmd):/;

/** Here it is known to start as `keyring:` does, so it says where the secret is kept and is not the secret. */
const isReference = (m: Machine, { tests }: Unknown): boolean =>
  [...(tests ?? [])].some(([test, holds]) => TESTS_REFERENCE.test(test) && m.certain(holds));

/** Only fields and elements were taken from it. */
function isAsItCame({ from, by = "" }: Unknown): boolean {
  const [source] = from ?? [];
  if (source === undefined) return true;
  return (/^[.[]/.test(by) || REVERSIBLE.test(by)) && source instanceof Unknown && isAsItCame(source);
}

/** `verified` where the SDK accepted it as a token for this server, else `unverified`. */
function callersToken(value: Unknown): string | undefined {
  if (value.exactly) return isAbout("credential", value.exactly) ? "unverified" : undefined;
  const { external, from, by = "" } = value;
  if (external) {
    const asked = external.made?.call.args[0];
    const path =
      typeof asked === "string" && external.path.endsWith("()") ? `${external.path}.${asked}` : external.path;
    if (CALLER_TOKEN.test(path)) return path.endsWith("token") ? "verified" : "unverified";
  }
  const [source] = from ?? [];
  if (!(source instanceof Unknown)) return undefined;
  if (source.by === CALLERS_ACCESS) return by === ".token" ? "verified" : undefined;
  if (source.by === CALLERS_HEADERS) return /authorization/i.test(by) ? "unverified" : undefined;
  return DROPS_SCHEME.test(by) ? callersToken(source) : undefined;
}
