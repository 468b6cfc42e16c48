// Credentials that their form gives away, beyond those of the rule set.
import type { ShippedSecret } from "../../model/scan.ts";
import type { Decoded } from "./decode.ts";
import { isPlaceholder, looksGenerated } from "./randomness.ts";

export type Match = Pick<ShippedSecret, "kind" | "knownBy"> & { value: string; decoded?: Decoded | null };

const ISSUED: [kind: string, form: RegExp, knownBy?: "hint" | "public"][] = [
  ["a Stripe key", /\b[sr]k_live_[A-Za-z\d]{20,}/],
  ["a Stripe test key", /\b[sr]k_test_[A-Za-z\d]{20,}/, "hint"],
  ["a webhook signing secret", /\bwhsec_[A-Za-z\d+/]{24,}/],
  ["an API key", /(?<![\w-])(?:sk-|xai-|pplx-|tvly-|nvapi-|pcsk_|lsv2_)(?:[a-z\d]{1,8}[_-]){0,2}[A-Za-z\d][\w-]{31,}/],
  ["an API key", /(?<![\w-])(?:r8_[A-Za-z\d]{37}|fc-[a-f\d]{32})(?![\w-])/],
  ["a PyPI token", /\bpypi-AgE[\w-]{50,}/],
  ["a Supabase key", /\b(?:sbp_[a-f\d]{40}|sb_secret_[\w-]{22,})/],
  ["a DigitalOcean token", /\bdo[opr]_v1_[a-f\d]{64}/],
  ["a Sentry token", /\bsntry[su]_[\w+/=]{50,}/],
  ["an Atlassian token", /\bATATT3[\w=-]{100,}/],
  ["an Airtable token", /\bpat[A-Za-z\d]{14}\.[a-f\d]{64}/],
  ["a Google access token", /\bya29\.[\w-]{60,}/],
  ["a Telegram bot token", /(?<!\d)\d{8,10}:AA[\w-]{33}(?![\w-])/],
  ["a Discord webhook", /discord(?:app)?\.com\/api\/webhooks\/\d{17,}\/[\w-]{60,}/],
  ["an Azure storage key", /(?<=AccountKey=)(?!Eby8vdM02x)[A-Za-z\d+/]{86}==/],
  // An id opens nothing without its secret; the other two are often given to every user of an app.
  ["an AWS access key id", /\bAKIA[A-Z2-7]{16}\b/, "hint"],
  ["a Google API key", /\bAIza[\w-]{35}(?![\w-])/, "public"],
  ["a Google OAuth client secret", /\bGOCSPX-[\w-]{28}/, "hint"],
];

/** Keys that their services tell you to publish. */
const PUBLISHABLE =
  /^(pk[_.-]|phc_|pub[a-f\d_-]|sb_publishable_|client-|6L[\w-]{38}$|G-|UA-|ssh-|age1|0x[a-f\d]{40}$)/i;

export const isPublishable = (value: string) => PUBLISHABLE.test(value);

export function issuedToken(word: string): Match | null {
  for (const [kind, form, knownBy] of ISSUED) {
    const [value] = form.exec(word) ?? [];
    if (value && looksGenerated(value)) return { kind, value, knownBy: knownBy ?? "issuer" };
  }
  return null;
}

export const SIGNED_TOKEN = /eyJ[\w-]{8,}\.(eyJ[\w-]{8,})\.[\w-]{20,}/;

/** Null for a token that has expired, is meant for anonymous callers, or comes from a tutorial. */
export function signedToken(word: string, now: number): Match | null {
  const [value, payload = ""] = SIGNED_TOKEN.exec(word) ?? [];
  if (!value) return null;
  const claims = Buffer.from(payload, "base64url").toString();
  const expiry = Number(/"exp":\s*(\d+)/.exec(claims)?.[1] ?? Infinity);
  if (expiry * 1000 < now || /"role":\s*"anon"|1234567890|John Doe|example|-demo"/.test(claims)) return null;
  return { kind: "a signed token", value, knownBy: "form" };
}

const URL_WITH_PASSWORD = /^:\/\/([^\s/:@"'`]{0,100}):([^\s/@"'`]{6,200})@([\w.-]+)/;
const NOBODYS_HOST =
  /^[^.]*$|^(127|0)\.|(^|[.-])(example|test|invalid|local(host)?|host(name)?|server|domain|company|my\w*|your\w*|x{3,})([.-]|$)/i;

/** `text` starts at the `://`. */
export function urlPassword(text: string): Match | null {
  const [, user, value, host = ""] = URL_WITH_PASSWORD.exec(text) ?? [];
  // Two keys in hex are the address of an error tracker, which every copy of a program is given.
  if (/^[a-f\d]{32}$/.test(user ?? "")) return null;
  if (!value || value === user || NOBODYS_HOST.test(host) || !looksLikePassword(value)) return null;
  return { kind: "a password in a URL", value, knownBy: looksGenerated(value) ? "form" : "hint" };
}

/** No variable, format string or word that stands for a password. */
export function looksLikePassword(value: string): boolean {
  if (
    /[{}<>[\]()\\\s]|^[$%#./]|^[A-Z_\d]+$|pass(word|wd)?([^a-z]|$)|secret|token|^x-oauth/i.test(
      value.replace(/^[A-Za-z\d]+$/, "a-$&"),
    )
  )
    return false;
  return /\d/.test(value) && /[a-z]/i.test(value) && !isPlaceholder(value);
}
