// Finds the secrets that are written out in an entry, and takes them out of its texts.

import { MASK, maskSecrets, namesCredential } from "../checks/secrets.ts";
import { spaced } from "../checks/wording.ts";
import type { PlainSecret, Word } from "../model/client-config.ts";
import { isPublishable, issuedToken } from "../scan/secrets/formats.ts";
import { looksGenerated } from "../scan/secrets/randomness.ts";
import { escapeRegex } from "../util/escape-regex.ts";
import { percentDecoded } from "../util/messages.ts";
import { ENV_KEYS, type Entry, HEADER_KEYS } from "./entry.ts";
import { splitWords } from "./launch/shell.ts";
import { hasReference, literalPart, referencedNames } from "./references.ts";
import { leavesOf, type Node, textOf } from "./tree.ts";

interface Sighting {
  name: string;
  value: string;
  /** `hidden`: it is kept out of reports, but is no finding. */
  grade: "sure" | "guessed" | "hidden";
}

export interface Secret extends Sighting, Pick<PlainSecret, "place"> {
  node: Node;
}

const FILLER =
  /^(your|my|the|an?|enter|insert|put|paste|replace|add|with|this|me|change(me)?|here|goes|todo|tbd|x+|example|sample|dummy|placeholder|redacted|masked|none|null|undefined|not|needed|required|unused|api|access|personal|key|apikey|token|secret|password|value|sk|ghp|xoxb|pat|github)$/;
const SWITCH = /^(true|false|yes|no|on|off|auto|always|never|required|optional|oauth2?|bearer|basic|\d{1,3})$/i;
const PATH = /^([a-z]:[\\/]|~[\\/]|\.\.?[\\/]|\/[a-z.][\w.-]*(\/|$))|^[\w./-]+\.(json|pem|key|p12|txt|env)$/i;
const ADDRESS = /\b[a-z][\w+.-]{1,30}:\/\/\S+/gi;
/** Under a name that does not tell: one word of some length, with letters and digits. */
const MAY_BE_SECRET = /^(?=.*\d)(?=.*[a-z])[^\s/\\,]{12,}$/i;
const SHORTEST_UNAMBIGUOUS = 6;
const DEEPEST_QUOTING = 4;

/** Nobody has filled it in yet. */
function isFiller(value: string): boolean {
  if (/^<.*>$|^\[.*\]$|^\{\w+\}$|^[*x.…_-]+$|(\.\.\.|…)$|^([a-z]{2,6}[_-])+[xX*]{3,}$|^[A-Z]+(_[A-Z]+)+$/.test(value))
    return true;
  const words = spaced(value).split(" ");
  if (/\d/.test(value) || words[0] === "") return false;
  return words.every((word) => FILLER.test(word)) || words.some((word) => /^(your|here|placeholder)$/.test(word));
}

function namesSecret(name: string): boolean {
  const words = spaced(name);
  if (/\b(publishable|anon|site)\b/.test(words)) return false;
  return namesCredential(name) || /^key$|(^| )(auth|pwd|pw|bearer|jwt|sig|signature|api (keys|tokens))$/.test(words);
}

/** As `API_KEY_STAGING` does. Only the value can tell it from `TOKEN_LIFETIME`. */
const qualifiesSecret = (name: string) =>
  /\b(token|password|secret|api key) (?!(ur[il]|id|name|arn|type|file|path|header|endpoint|expir\w*)$)\w+$/.test(
    spaced(name),
  );

const isRandom = (text: string) => text.length >= 20 && /^[\w+=.~-]+$/.test(text) && looksGenerated(text);

function* inValue(name: string, written: string, depth = 0): Generator<Sighting> {
  const literal = literalPart(written).trim();
  const value = literal.replace(/^(bearer|basic|token|apikey)(\s+|$)/i, "");
  const inner = depth > DEEPEST_QUOTING ? [] : [...inText(name, written, depth + 1)];
  const isCompound = /^[[{]|:\/\/|^[\w ]+=[^=]+;/.test(value);
  const isNamed = namesSecret(name) || (qualifiesSecret(name) && MAY_BE_SECRET.test(value));
  if (!value || isCompound || !isNamed || SWITCH.test(value) || PATH.test(value) || isFiller(value)) {
    yield* inner;
    return;
  }
  // Beside a reference, a few characters are a prefix or a user's name.
  if (hasReference(written) && value.length < 12 && !/^\$\{\w+:?-/.test(written)) return;
  // Many things are called a key, and a word such as `customer-id` opens nothing.
  const isWord =
    /keys?$|auth$/i.test(name) &&
    !/api.?key|(secret|access|private).?key/i.test(name) &&
    /^[a-z_.:-]{1,15}$/i.test(value);
  yield { name, value, grade: isWord || isPublishable(value) ? "hidden" : "sure" };
}

/** Secrets that a text holds among other things: in a URL, a connection string, JSON or a token's own form. */
function* inText(name: string, written: string, depth: number): Generator<Sighting> {
  const text = literalPart(written).trim();
  for (const [address] of written.matchAll(ADDRESS)) yield* inAddress(address, depth);
  const pairs = /"([\w-]{1,80})"\s*:\s*"((?:[^"\\]|\\.)*)"|(?:^|[;, ])([\w-]{1,80})=([^;\s]+)/g;
  for (const [, key, quoted, bare = "", plain = ""] of written.matchAll(pairs))
    yield* inValue(key ?? bare, quoted ?? plain, depth);
  if (/-----BEGIN [A-Z ]*PRIVATE KEY/.test(text)) yield { name, value: text, grade: "sure" };
  for (const value of text.match(/[\w.+=-]{16,}/g) ?? []) {
    const isIssued = !value.includes("=") && (maskSecrets(value) !== value || issuedToken(value));
    if (isIssued && !isFiller(value)) yield { name, value, grade: "sure" };
  }
  const [, bearer] = /\bBearer\s+([\w.~+/=-]{8,})/.exec(text) ?? [];
  if (bearer && !isFiller(bearer) && !PATH.test(bearer))
    yield { name: name || "Authorization", value: bearer, grade: "sure" };
  if (isRandom(text) && !/[@.]/.test(text)) yield { name, value: text, grade: "hidden" };
}

function* inAddress(address: string, depth: number): Generator<Sighting> {
  const rest = address.slice(address.indexOf("://") + 3);
  // A password may hold a slash or an @ that its owner did not escape.
  const login = /^([^/:@?#]*:(?!\d+([/?#]|$))[^?]*|[^/?#]*)@/.exec(rest)?.[1] ?? /^([^/:@?#]*:\D.*)@/.exec(rest)?.[1];
  const [user = "", ...password] = literalPart(login ?? "").split(":");
  const value = password.join(":");
  if (value) yield { name: "password", value, grade: isFiller(value) || value === "pass" ? "hidden" : "sure" };
  else if (isRandom(user)) yield { name: "token", value: user, grade: "guessed" };

  const [location = "", query = ""] = rest.slice(login === undefined ? 0 : login.length + 1).split(/[?#;](.*)/s);
  for (const [, key = "", given = ""] of query.matchAll(/([^&;=#]+)=([^&;#]*)/g))
    yield* inValue(percentDecoded(key), given, depth);
  // A commit or a digest is no secret, and has to stay readable.
  for (const part of location.split("/").slice(1).filter(isRandom)) {
    const isId = /^[\da-f-]+$/i.test(part) || /\.\w{1,4}$/.test(part);
    if (!/\.git\b|^git\+/.test(address)) yield { name: "token", value: part, grade: isId ? "hidden" : "guessed" };
  }
}

function* inWords(words: { text: string; node: Node }[], depth = 0): Generator<Sighting & { node: Node }> {
  for (const [index, { text, node }] of words.entries()) {
    const before = words[index - 1]?.text ?? "";
    const flag = /^--?[a-z][\w-]*$/i.test(before) && !text.startsWith("-") ? before : "";
    const [, name, value = ""] =
      /^(?:--?[\w-]+=(?=[\w-]+[=:](?!\/)))?(-{0,2}[\w.-]+)(?:=|:(?!\/\/) ?)(.*)$/s.exec(text) ?? [];
    // `node:22` and `server@sha256:…` name no secret, and neither does a package called `mcp-auth:1.0`.
    const isPair =
      name !== undefined && (text.includes(`${name}=`) || /header|^-H/i.test(`${flag}${text}`) || text.includes(": "));
    // In `KEY=value npx server`, the value ends at the space. Such a script is read word by word below.
    const isScript = /^\w+=\S*\s/.test(text) && (words.length === 1 || /^(-[a-z]*c|\/c)$/i.test(before)) && depth === 0;
    const seen = isPair && !isScript && !namesSecret(flag) ? inValue(name, value) : inValue(flag, text);
    for (const sighting of seen) yield { ...sighting, node };
    const pieces = /\s/.test(text) && depth < DEEPEST_QUOTING ? splitWords(text) : [];
    if (pieces.length > 1)
      yield* inWords(
        pieces.map((piece) => ({ text: piece, node })),
        depth + 1,
      );
  }
}

/** Each value once for each place that holds it. */
export function secretsIn(entry: Entry): Secret[] {
  const line = [...entry.words, ...entry.helpers];
  const found: Secret[] = [...inWords(line)].map((it) => ({ ...it, place: "argument" }));
  const named = new Map([...entry.env, ...entry.headers].map((field) => [field.node, field]));
  const inLine = new Set(line.map(({ node }) => node));
  // As `T` in `--header "Authorization: Bearer ${T}"`.
  const inCredentials = line.flatMap(({ text }) =>
    namesSecret(/^[\w-]+(?=[:=])/.exec(text)?.[0] ?? "") ? referencedNames(text) : [],
  );
  for (const [keys, node] of leavesOf(entry.node)) {
    // These hold the names of variables.
    if (inLine.has(node) || keys.some((key) => /^(env_(vars|keys|http_headers)|bearer_token_env_var)$/.test(key)))
      continue;
    const { name = keys.at(-1) ?? "", text = textOf(node) ?? "" } = named.get(node) ?? {};
    const under = (names: string[]) => keys.some((key) => names.includes(key));
    const place = under(ENV_KEYS)
      ? "variable"
      : under(HEADER_KEYS)
        ? "header"
        : node === entry.url?.node
          ? "url"
          : "field";
    for (const seen of inValue(inCredentials.includes(name) ? "token" : name, text))
      found.push({ ...seen, name: place === "url" ? seen.name : name, place, node });
    if (place !== "url" && place !== "field" && MAY_BE_SECRET.test(text) && !hasReference(text))
      found.push({ name, value: text, grade: "hidden", place, node });
  }
  const rank = ({ grade }: Secret) => ["sure", "guessed", "hidden"].indexOf(grade);
  const kept = new Map<Node, Secret[]>();
  for (const secret of found.sort((a, b) => rank(a) - rank(b) || b.value.length - a.value.length)) {
    const others = kept.get(secret.node) ?? [];
    if (!others.some(({ value }) => value.includes(secret.value))) kept.set(secret.node, [...others, secret]);
  }
  return [...kept.values()].flat().sort((a, b) => a.node.start - b.node.start);
}

/** Those of the server's own arguments that could be secrets, though nothing says so. */
export function opaqueArguments(args: Word[], { words }: Entry): Secret[] {
  return args.flatMap(({ text, from }): Secret[] => {
    const value = text.replace(/^--[\w-]+=/, "");
    const node = words[from]?.node;
    const isOpaque = MAY_BE_SECRET.test(value) && !/^-|[[\]$%{]|\.\w{1,6}$/.test(value);
    return node && isOpaque ? [{ name: "", value, grade: "hidden", place: "argument", node }] : [];
  });
}

/** It can be masked wherever it stands, since no ordinary word looks like it. */
export const isDistinctive = (value: string): boolean => value.length >= 16 || (value.length >= 8 && /\d/.test(value));

/** The text of `node`, or a part of it, with what `put` gives in place of each secret. */
export function replaceSecrets(text: string, node: Node, secrets: Secret[], put = (_: Secret) => MASK): string {
  const own = secrets
    .filter((it) => it.node === node || (it.grade !== "hidden" && isDistinctive(it.value) && text.includes(it.value)))
    .sort((a, b) => b.value.length - a.value.length);
  return own.reduce((rest, secret) => {
    const { value } = secret;
    // It is written with escapes, or around a reference.
    if (!text.includes(value)) return MASK;
    // A short one is taken out only where it stands by itself.
    const isShort = value.length < SHORTEST_UNAMBIGUOUS;
    const at = isShort ? rest.search(new RegExp(`(?<![\\w/])${escapeRegex(value)}(?![\\w:/])`)) : -1;
    if (at < 0) return rest.replaceAll(value, () => put(secret));
    return rest.slice(0, at) + put(secret) + rest.slice(at + value.length);
  }, text);
}
