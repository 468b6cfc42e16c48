// Hides the values of the server's own credentials. Nothing is masked by its shape: a reply may well be about tokens.
import path from "node:path";
import type { Node } from "jsonc-parser";
import { escapeRegex } from "../util/escape-regex.ts";
import { percentDecoded } from "../util/messages.ts";
import type { Credential } from "./environment.ts";
import { nodeAt } from "./wire/json-text.ts";

const MASK = "[masked]";
/** What the other side must send back unchanged, in a message or directly in its params or result. */
const OPAQUE = new Set(["id", "method", "jsonrpc", "requestState", "nextCursor", "progressToken", "taskId"]);

const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
/** Such as `postgres`, `true` or `5432`, which ordinary replies hold too. */
const isOrdinary = (value: string) => value.length < 8 || /^([A-Z]?[a-z]{1,11}|\d{1,9})$/.test(value);

export class Masker {
  readonly #plain: RegExp | null;
  readonly #encoded: RegExp | null;
  readonly #inJsonText: RegExp | null;
  /** The most characters that one match covers. */
  readonly longest: number;

  constructor(credentials: Credential[]) {
    const named = credentials.flatMap(([name, value]) => secretsIn(value).map((it) => ({ name, it })));
    const strong = named.map(({ it }) => it).filter((it) => !isOrdinary(it));
    const weak = named.filter(({ it }) => isOrdinary(it));
    const forms = longestFirst(strong.flatMap((it) => [it, inJson(it), encodeURIComponent(it.toWellFormed())]));
    const base64 = longestFirst(strong.flatMap(base64Forms));
    const inContext = weak.flatMap(({ name, it }) => [
      `(?<=${escapeRegex(name)}\\\\?["']?\\s{0,4}[:=]\\s{0,4}\\\\?["']?)${escapeRegex(it)}(?!\\w)`,
      `(?<=://[^\\s/:@]{0,100}:)${escapeRegex(it)}(?=@)`,
    ]);
    const anyOf = (sources: string[], flags: string) => (sources.length ? new RegExp(sources.join("|"), flags) : null);
    this.#plain = anyOf([...forms.map(escapeRegex), ...inContext], "g");
    this.#encoded = anyOf(base64.map(escapeRegex), "g");
    const all = [...forms, ...base64, ...weak.map(({ it }) => it)];
    // These two escapes can spell any of them in another way.
    this.#inJsonText = all.length ? anyOf([...all.map(inJson), "\\u", "\\/"].map(escapeRegex), "") : null;
    this.longest = Math.max(0, ...all.map((it) => it.length));
  }

  text(text: string): string {
    const masked = this.#plain ? text.replace(this.#plain, MASK) : text;
    // Still base64, or a client would refuse the whole reply.
    return this.#encoded ? masked.replace(this.#encoded, (found) => "X".repeat(found.length)) : masked;
  }

  /** One valid JSON-RPC message. Only the strings that hold a credential are written anew. */
  message(text: string): string {
    if (!this.#inJsonText?.test(text)) return text;
    let masked = "";
    let done = 0;
    const visit = (node: Node, depth: number) => {
      if (node.type === "property" && depth <= 3 && OPAQUE.has(node.children?.[0]?.value)) return;
      for (const child of node.children ?? []) visit(child, depth + 1);
      const cleared = node.type === "string" ? this.text(node.value) : node.value;
      if (cleared === node.value) return;
      masked += text.slice(done, node.offset) + JSON.stringify(cleared);
      done = node.offset + node.length;
    };
    const root = nodeAt(text, []);
    if (root) visit(root, 0);
    return masked + text.slice(done);
  }
}

const longestFirst = (texts: string[]) => [...new Set(texts)].sort((a, b) => b.length - a.length);

/** The parts of a value that are secret, and that a server may print alone. */
function secretsIn(written: string): string[] {
  const value = written.trim();
  // The name of a key file is not the key.
  if (value === "" || (path.isAbsolute(value) && /[\\/]\.\w|\.\w{2,5}$/.test(value))) return [];
  const password = /^[\w+]+:\/\/[^\s/:@]*:([^\s/]+)@/.exec(value)?.[1];
  if (password) return [password, percentDecoded(password)];
  if (/^[\w+]+:\/\/[^?#@]*$/.test(value) && !/[\w-]{20}/.test(value)) return [];
  const token = /^(?:Bearer|Basic|Token) +(\S+)$/i.exec(value)?.[1];
  if (token) return [token];
  // The lines of a private key, and the long strings of a key file's JSON.
  const pieces = /[\n{]/.test(value) ? (value.replaceAll("\\n", "\n").match(/[\w+/=-]{32,}/g) ?? []) : [];
  return [value, ...pieces];
}

/** What stands in the base64 of any text that holds `value`, for each of the three places where it can start. */
function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2]
    .map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)).toString("base64"))
    .filter((form) => form.length >= 12);
}

const LONGEST_HELD = 64 * 1024;

/** Masks text that arrives in pieces. It holds back an unfinished line, in which a credential may be cut in two. */
export class StreamMasker {
  #held = "";
  readonly #masker: Masker;

  constructor(masker: Masker) {
    this.#masker = masker;
  }

  push(piece: string): string {
    const { longest } = this.#masker;
    if (longest === 0) return piece;
    const all = this.#held + piece;
    const end = all.lastIndexOf("\n") + 1;
    this.#held = all.slice(end);
    const lines = this.#masker.text(all.slice(0, end));
    if (this.#held.length <= LONGEST_HELD + longest) return lines;
    const rest = this.#masker.text(this.#held);
    this.#held = rest.slice(-longest);
    return lines + rest.slice(0, -longest);
  }

  end(): string {
    const rest = this.#masker.text(this.#held);
    this.#held = "";
    return rest;
  }
}
