// Values that only the name beside them marks as credentials.
import { namesCredential } from "../../checks/secrets.ts";
import { spaced } from "../../checks/wording.ts";

/** `name = "`, `"name": "`, `name: str = "`, `env.NAME || "`, `getenv("NAME", "`, `headers["name"] = "`, `?name=`. */
const NAME_BEFORE =
  /(?<![\w$-])([A-Za-z_$][\w$-]{1,60})(?:\\?["'][\])]{0,2}\s*(?::=|[:=,]|\|\||\?\?|or)|(?::\s*[\w[\]| ]{3,20}| string)?\s*(?::=|={1,3}|!==?|:|\|\||\?\?)|\()\s*(?:[bf]|\[\]byte\()?\\?["'`]?(?:(?:Bearer|Basic|[Tt]oken) )?$/;

const DECODER = /(?<![\w.])[\w.]*(?:atob|decode|DecodeString|from|fromhex|unhexlify)\(\s*b?(["'`])$/;

const SECRET_KEY =
  /\b(api|access|secret|private|auth|app|signing|encryption|master|service|admin|license|subscription) ?key$/;
const NO_SECRET =
  /\b(pub|publishable|anon|site|search|write|ingest\w*|instrumentation|csrf|xsrf|sync|continuation|hash|sha\d*|ur[il]|dsn|cookie)\b/;
/** Services whose keys only let a program report its use or search a public index, and are given to every copy of it. */
const TELEMETRY =
  /telemetry|analytics|posthog|segment|mixpanel|amplitude|statsig|sentry|bugsnag|rudder|clearcut|algolia|docsearch|index_?name|firebase|authDomain|measurement.?id/i;

const COMMENT = /(?<=^|[\s;,])(?:\/\/.*|#.*|\/\*[\s\S]*?(?:\*\/|$))/g;

export function nameBefore(text: string, offset: number): string | null {
  const before = text
    .slice(Math.max(0, offset - 100), offset)
    .replace(DECODER, "$1")
    .replace(", _ :=", " :=");
  const match = NAME_BEFORE.exec(before);
  if (!match) return /\bBearer $/.test(before) ? "Authorization" : null;
  // After a comma it is the name's value only in a call, and in a list the next name.
  const isListed = /^[^"']*["'],/.test(match[0]) && !/\(\s*["']$/.test(before.slice(0, match.index));
  return isListed ? null : (match[1] ?? null);
}

export function namesSecret(name: string): boolean {
  const words = spaced(name);
  if (NO_SECRET.test(words) || !namesCredential(name)) return false;
  // Of the many things called a key, a variable in capitals that ends so is nearly always a credential.
  return !words.endsWith(" key") || SECRET_KEY.test(words) || /^[A-Z\d_]+$/.test(name);
}

/** Judged by the file's name and the code around the value, without its comments. */
export function servesTelemetry(file: string, text: string, offset: number): boolean {
  // Comments go first, from a wider stretch, so that none is cut off from its marker.
  const code = (from: number, to: number) => text.slice(Math.max(0, from), to).replace(COMMENT, "");
  const around = code(offset - 2000, offset).slice(-160) + code(offset, offset + 2000).slice(0, 160);
  return TELEMETRY.test(file) || TELEMETRY.test(around);
}
