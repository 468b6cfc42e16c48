import { HOLE } from "../model/evidence.ts";
import { spaced } from "./wording.ts";

export const MASK = "[masked]";

const TOKEN_SHAPES = new RegExp(
  `(?<![\\w-])(?:${[
    /gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}/,
    /sk-(?=[\w-]{0,80}\d)[\w-]{20,}|[sr]k_(?:live|test)_[A-Za-z\d]{16,}|whsec_[A-Za-z\d]{16,}/,
    /xox[abeprs]-[\w-]{10,}|xapp-\d[\w-]{10,}/,
    /(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}|ya29\.[\w-]{20,}/,
    /(?:npm|hf|ntn|sbp|secret|lin_api|shpat|dop_v1)_[A-Za-z\d]{30,}|(?:figd_|sntry[su]_|pypi-Ag)[\w-]{30,}/,
    /SG\.[\w-]{16,}\.[\w-]{16,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
  ]
    .map((shape) => shape.source)
    .join("|")})`,
  "g",
);
const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:[\w+/=\s]|\\[rn]){16,}/g;
const URL_PASSWORD = /(:\/\/[^\s/:@]{0,200}:)([^\s/]{1,200})(?=@)/g;
const BEARER = /\b((?:Bearer|Basic) +)([\w.~+/=-]{8,})/g;
const ASSIGNED =
  /(?<![\w-])(--[\w-]{1,58}|[\w-]{3,60}(?! [^ \t:=!|?]))(["']?[ \t]{0,4}(?:[:=]|={2,3}|!==?|\|\||\?\?)[ \t]{0,4}|[ ])(["'`]?)(?=([^\s"'`&,;]{4,400}))/g;

/** Whether a variable, field or flag of this name holds a credential. `MAX_TOKENS` and `TOKEN_URL` do not. */
export function namesCredential(name: string): boolean {
  const words = spaced(name);
  if (
    /\b(max|min|page|next|cursor|public|sort|cache|primary|foreign|partition|project|issue|use|enable|disable|require|skip|no)\b/.test(
      words,
    )
  )
    return false;
  return /(token|secret|password|passwd|passphrase|credentials?|apikey|\b(pass|pat|dsn|cookie|authorization|connection string)|\w key|\b(database|db|postgres|mongo|mongodb|mysql|redis) ur[il])$/.test(
    words,
  );
}

const isPlaceholder = (value: string) =>
  /^[$<{%[(*…]|^(your|my|example|xxx)|\.\.\.|^[A-Z]+(_[A-Z]+)+$/.test(value) || value.includes(HOLE);
const looksRandom = (value: string) =>
  value.length >= 8 && /\d/.test(value) && /[a-z]/i.test(value) && /^[\w+/=.~-]+$/.test(value);

function isSecret(name: string, value: string, quoted: boolean): boolean {
  if (isPlaceholder(value) || value.includes("://")) return false;
  if (/^key$/i.test(name)) return value.length >= 16 && looksRandom(value);
  if (!namesCredential(name)) return false;
  // Unquoted text may be code or prose, as in `token = config.token`.
  if (!quoted) return looksRandom(value) && !/^[a-z_$][\w$]*(\.[a-z_$][\w$]*)+$/i.test(value);
  if (/^(string|number|boolean|object|undefined|include|omit|same-origin|Bearer|Basic)$/.test(value)) return false;
  return /pass|secret/i.test(name) || /\d/.test(value) || value.length >= 16;
}

function maskAssigned(text: string): string {
  let masked = "";
  let done = 0;
  for (const match of text.matchAll(ASSIGNED)) {
    const [head, name = "", operator = "", quote = "", word = ""] = match;
    const start = match.index + head.length;
    if (start < done || (operator === " " && !name.startsWith("--"))) continue;
    const close = quote ? text.indexOf(quote, start) : -1;
    const value = close > 0 ? text.slice(start, close) : word;
    const prose = value.split(" ", 3).length > 2;
    const literal = quote !== "" || (operator === "=" && /^[A-Z_]+$/.test(name) && !/[.(]/.test(value));
    if (prose || !isSecret(name, value, literal)) continue;
    masked += text.slice(done, start) + MASK;
    done = start + value.length;
  }
  return masked + text.slice(done);
}

export function maskSecrets(text: string): string {
  return text.length < 10 || !MAY_HOLD_SECRET.test(text) ? text : maskAll(text);
}

/** Each shape above holds one of these. Most keys and much prose hold none. */
const MAY_HOLD_SECRET = /[:=|?_-]|\d|Bearer|Basic|A[KS]IA|AIza|SG\.|eyJ/;

function maskAll(text: string): string {
  return maskAssigned(
    text
      .replace(PRIVATE_KEY, `$1${MASK}`)
      .replace(TOKEN_SHAPES, MASK)
      .replace(URL_PASSWORD, (whole, head, value) =>
        isPlaceholder(value) || /^pass(word)?$/.test(value) ? whole : head + MASK,
      )
      .replace(BEARER, (whole, head, value) => (looksRandom(value) || /^\w{24,}=*$/.test(value) ? head + MASK : whole)),
  );
}

const MAY_NAME_SECRET = /token|secret|pass|credential|key|pat|dsn|cookie|authorization|string|ur[il]/i;

/** A copy that is fit to print: secrets masked, and an ellipsis for each part of a text that is not known. */
export function printable<T>(value: T, name = ""): T {
  if (typeof value === "string") {
    const secret = MAY_NAME_SECRET.test(name) && /^\S{4,}$/.test(value) && isSecret(name, value, true);
    return (secret ? MASK : maskSecrets(value).replaceAll(HOLE, "…")) as T;
  }
  if (Array.isArray(value)) return value.map((item) => printable(item, name)) as T;
  if (value === null || typeof value !== "object") return value;
  // In a schema, the default of `apiKey` is a value of `apiKey`.
  const nameOf = (key: string) => (key === "default" || key === "const" ? name : key);
  const entries = Object.entries(value);
  for (const entry of entries) {
    entry[1] = printable(entry[1], nameOf(entry[0]));
    // No secret is as short as an ordinary key.
    if (entry[0].length >= 16) entry[0] = maskSecrets(entry[0]);
  }
  return Object.fromEntries(entries) as T;
}

const SHORTEST_PIECE = 12;
const SHORTEST_VALUE = 6;

/** Our own words, which a "secret" made to match them must not erase. */
const OWN_FIELDS = new Set(["verdict", "rule", "status", "fingerprint", "capabilities", "hash", "question"]);
/** These hold one plain word of ours. A header of `X-Priority: medium` must not take a finding's severity away. */
const OWN_WORDS = new Set(
  "severity confidence baseline coverage claim input risk area kind scope access stage source storage lifetime versionFrom mode transport outcome".split(
    " ",
  ),
);
const isOwn = (key: string, field: unknown) =>
  OWN_FIELDS.has(key) || (OWN_WORDS.has(key) && typeof field === "string" && /^[a-z-]+$/.test(field));
const REVIEWED_DATA = new Set(["inputSchema", "annotations"]);

/** A copy in which none of these secrets stands, nor a long piece of one: a line of code may be cut in the middle. */
export function withoutSecrets<T>(value: T, secrets: string[]): T {
  const pieces = new Set<string>();
  const short = new Set<string>();
  // Of a webhook's URL, only the end is secret.
  for (const secret of secrets.map((it) => it.replace(/^(https:\/\/)?[a-z.]+\.com\/.*\//, ""))) {
    if (secret.length >= SHORTEST_VALUE && secret.length < SHORTEST_PIECE) short.add(secret);
    for (let at = 0; at + SHORTEST_PIECE <= secret.length; at++) pieces.add(secret.slice(at, at + SHORTEST_PIECE));
  }

  function clear(text: string): string {
    let cleared = "";
    let done = 0;
    for (let at = 0; at + SHORTEST_PIECE <= text.length; at++) {
      if (!pieces.has(text.slice(at, at + SHORTEST_PIECE))) continue;
      if (at >= done) cleared += text.slice(done, at) + MASK;
      done = at + SHORTEST_PIECE;
    }
    cleared += text.slice(done);
    for (const secret of short) cleared = cleared.replaceAll(secret, MASK);
    return cleared;
  }

  function visit(item: unknown, isData: boolean): unknown {
    if (typeof item === "string") return clear(item);
    if (Array.isArray(item)) return item.map((element) => visit(element, isData));
    if (item === null || typeof item !== "object") return item;
    const entries = Object.entries(item).map(([key, field]) => {
      if (isData) return [clear(key), visit(field, true)];
      return [key, isOwn(key, field) ? field : visit(field, REVIEWED_DATA.has(key))];
    });
    return Object.fromEntries(entries);
  }

  return pieces.size + short.size === 0 ? value : (visit(value, false) as T);
}
