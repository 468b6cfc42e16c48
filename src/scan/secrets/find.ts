import type { ShippedSecret } from "../../model/scan.ts";
import { isCode } from "../file-kinds.ts";
import { type Decoded, decodeCodes, decodeWord, joinPieces } from "./decode.ts";
import {
  isPublishable,
  issuedToken,
  looksLikePassword,
  type Match,
  SIGNED_TOKEN,
  signedToken,
  urlPassword,
} from "./formats.ts";
import { nameBefore, namesSecret, servesTelemetry } from "./names.ts";
import { isPlaceholder, looksGenerated } from "./randomness.ts";
import { nextLongWord } from "./words.ts";

export type Sighting = Omit<ShippedSecret, "role" | "location"> & { offset: number };

/** The cheap filters. Each is one linear search, and only what they find is looked at again. */
const PRIVATE_KEY = /-----BEGIN[ A-Z]{0,12}PRIVATE KEY/g;
const URL_LOGIN = /:\/\/[^\s/:@"'`]{0,100}:[^\s/@"'`]{6,200}@/g;
const PASSWORD =
  /(?:assw(?:or)?d|ASSW(?:OR)?D|_PASS|ecret|ECRET)["']?[ \t]{0,4}(?::=|[:=,]|\|\||\?\?)[ \t]{0,4}(["']?)([^\s"'`,;]{8,19})\1(?![^\s,;)}])/g;
const CODES =
  /(?:\\x[a-fA-F\d]{2}|\\u00[a-fA-F\d]{2}){16,4096}|(?:CharCode\(|bytes\(\[|Buffer\.from\(\[|\]byte\{)(?:\s*\w{2,4}\s*,){16,4096}\s*\w*/g;
const PIECES = /["'`][\w.-]{1,80}["'`](?:\s{0,40}\+\s{0,40}["'`][\w.-]{1,200}["'`]){1,40}/g;

/** The start of a service's token: `ghp_`, `sk-`, `SG.`. Only this loads the rule set. */
const MAY_BE_ISSUED = /(?<![A-Za-z\d])(?:[a-z]{2,6}|SG)[_.-][\w+/.-]{20}|dapi[a-f\d]{32}|hooks\.slack/;
const DIGEST = /^(sha\d{1,3}[=:-]|h1:)/;
const LONGEST_TOKEN = 2000;
const LONGEST_KEY = 14_000;
const DEEPEST_ENCODING = 2;

/** The secrets in one file's text. It stops at `most`, and once `budget` has no candidates left. */
export async function findSecrets(
  file: string,
  text: string,
  most: number,
  budget = { candidates: Infinity },
  depth = 0,
): Promise<Sighting[]> {
  const found = new Map<string, Sighting>();
  const note = (match: Match | null, near: number, name?: string) => {
    if (!match || found.has(match.value) || found.size >= most) return;
    const offset = text.indexOf(match.value, near);
    const { kind, knownBy, value, decoded } = match;
    found.set(value, {
      kind,
      knownBy,
      values: decoded ? [decoded.text, value] : [value],
      name: name ?? nameBefore(text, offset),
      encoding: decoded?.encoding ?? null,
      offset,
    });
  };
  const noteDecoded = async (decoded: Decoded | null, offset: number) => {
    if (!decoded || depth >= DEEPEST_ENCODING || found.size >= most) return false;
    const [inner] = await findSecrets(file, decoded.text, 1, budget, depth + 1);
    if (!inner) return false;
    const values = [...inner.values, ...decoded.written];
    found.set(decoded.text, { ...inner, values, name: nameBefore(text, offset), encoding: decoded.encoding, offset });
    return true;
  };

  const keys: [number, number][] = [];
  for (const { index } of text.matchAll(PRIVATE_KEY)) {
    if (keys.length >= most || budget.candidates-- <= 0) break;
    const block = text.slice(index, index + LONGEST_KEY);
    const match = await privateKey(block);
    if (match) keys.push([index, index + block.indexOf("-----END")]);
    if (match) found.set(match.values.join(), { ...match, name: nameBefore(text, index), offset: index });
  }

  for (let word = nextLongWord(text, 0); word && found.size < most; word = nextLongWord(text, word[1])) {
    const [start, end] = word;
    const value = text.slice(start, end);
    // The tail alone, since a token may follow a long path or prefix.
    if (!looksGenerated(value) && !(value.length > 32 && looksGenerated(value.slice(-24)))) continue;
    if (keys.some(([from, to]) => start > from && start < to)) continue;
    const [from, whole] = wholeWord(text, start, end);
    if (DIGEST.test(whole)) continue;
    if (budget.candidates-- <= 0) break;
    if (SIGNED_TOKEN.test(whole)) {
      note(signedToken(whole, Date.now()), from);
      continue;
    }
    const issued = value.length <= LONGEST_TOKEN ? await issuedIn(whole) : null;
    if (issued) {
      const isPublic = issued.knownBy === "public" && servesTelemetry(file, text, start);
      if (!isPlaceholder(issued.value) && !isPublic) note(issued, from);
    } else if (!(await noteDecoded(decodeWord(value), start)) && value.length <= 200) {
      note(namedValue(file, text, start, end), start);
    }
  }

  for (const { index } of text.matchAll(URL_LOGIN)) note(urlPassword(text.slice(index, index + 600)), index);
  for (const { 0: whole, 1: quote, 2: value = "", index } of text.matchAll(PASSWORD)) {
    const offset = index + whole.lastIndexOf(value);
    const name = (quote || !isCode(file)) && looksLikePassword(value) ? nameBefore(text, offset) : null;
    if (name && namesSecret(name)) note({ kind: "a password", value, knownBy: "hint" }, offset, name);
  }
  if (isCode(file)) {
    for (const { 0: written, index } of text.matchAll(CODES)) await noteDecoded(decodeCodes(written), index);
    for (const { 0: written, index } of text.matchAll(PIECES)) await noteDecoded(joinPieces(written), index + 1);
  }
  return [...found.values()].sort((a, b) => a.offset - b.offset);
}

/** With the dots and colons that some tokens hold, and the rest of a URL. */
function wholeWord(text: string, start: number, end: number): [from: number, word: string] {
  let from = start;
  while (from > 0 && start - from < 80 && /[\w.:=/+-]/.test(text.charAt(from - 1))) from--;
  const rest = /^[\w.=-]*/.exec(text.slice(end, end + LONGEST_TOKEN))?.[0] ?? "";
  return [from, text.slice(from, Math.min(end, start + LONGEST_TOKEN)) + rest];
}

async function issuedIn(word: string): Promise<Match | null> {
  const [match] = MAY_BE_ISSUED.test(word) ? (await import("./rule-set.ts")).matchRuleSet(word) : [];
  return match ? { kind: match.kind, value: match.value, knownBy: "issuer" } : issuedToken(word);
}

/** `block` starts at the key's first line. In code, its lines may be separate literals or hold escaped line breaks. */
async function privateKey(block: string): Promise<Omit<Sighting, "name" | "offset"> | null> {
  const [, head, body, foot] = /^(-----BEGIN[ A-Z]+-----)([^-]{60,})(-----END[ A-Z]+-----)/.exec(block) ?? [];
  const lines = body?.replace(/\\+[rn]/g, "\n").match(/[A-Za-z\d+/=]{4,}/g);
  if (!lines || /\.\.\.|EXAMPLE|[Xx]{8}/.test(body ?? "")) return null;
  const { matchRuleSet } = await import("./rule-set.ts");
  // The rule set knows neither PGP's keys nor the short ones of Ed25519.
  const isKey =
    /^(MC4CAQAw|MHcCAQEE|MHQCAQEE|lQ|xc)/.test(lines[0]) ||
    matchRuleSet(`${head}\n${lines.join("\n")}\n${foot}`).length > 0;
  const values = lines.filter((line) => line.length >= 16);
  return isKey ? { kind: "a private key", knownBy: "form", values, encoding: null } : null;
}

function namedValue(file: string, text: string, start: number, end: number): Match | null {
  const value = text.slice(start, end) + (/^[\w.~=+/-]*/.exec(text.slice(end, end + 200))?.[0] ?? "");
  // In code, a bare word is a variable.
  if (isCode(file) && !/["'`&\\]/.test(text.charAt(start + value.length))) return null;
  const name = nameBefore(text, start);
  if (!name || !namesSecret(name) || !looksGenerated(value) || isPlaceholder(value) || isPublishable(value))
    return null;
  const decoded = decodeWord(value);
  if (decoded && (isPlaceholder(decoded.text) || !/\d/.test(decoded.text))) return null;
  if (servesTelemetry(file, text, start)) return null;
  // A program that is installed cannot keep its OAuth client secret, and the providers allow for that.
  return { kind: "a credential", value, decoded, knownBy: /client.?secret/i.test(name) ? "hint" : "name" };
}
