// Values that only the name beside them marks as credentials.
import { namesCredential } from "../../checks/secrets.ts";
import { spaced } from "../../checks/wording.ts";

/** `name = "`, `"name": "`, `name: str = "`, `env.NAME || "`, `getenv("NAME", "`, `headers["name"] = "`, `?name=`. */
const NAME_BEFORE =
  /(?<![\w$-])([A-Za-z_$][\w$-]{1,60})(?:\\?["'][\])]{0,2}\s*(?::=|[:=,]|\|\||\?\?|or)|(?::\s*[\w[\]| ]{3,20}| string)?\s*(?::=|={1,3}|!==?|:|\|\||\?\?)|\()\s*(?:[bf]|\[\]byte\()?\\?["'`]?(?:(?:Bearer|Basic|[Tt]oken) )?$/;

const SECRET_KEY =
  /\b(api|access|secret|private|auth|app|signing|encryption|master|service|admin|license|subscription) ?key$/;
const NO_SECRET =
  /\b(pub|publishable|anon|site|search|write|ingest\w*|instrumentation|csrf|xsrf|sync|continuation|hash|sha\d*|ur[il]|dsn|cookie)\b/;
/** Services whose keys only let a program report its use, and are given to every copy of it. */
const TELEMETRY =
  /telemetry|analytics|posthog|segment|mixpanel|amplitude|statsig|sentry|bugsnag|rudder|clearcut|algolia|docsearch|firebase|authDomain|measurement.?id/i;

export function nameBefore(text: string, offset: number): string | null {
  const before = text.slice(Math.max(0, offset - 100), offset);
  return NAME_BEFORE.exec(before)?.[1] ?? (/\bBearer $/.test(before) ? "Authorization" : null);
}

export function namesSecret(name: string): boolean {
  const words = spaced(name);
  if (NO_SECRET.test(words) || !namesCredential(name)) return false;
  // Of the many things called a key, a variable in capitals that ends so is nearly always a credential.
  return !words.endsWith(" key") || SECRET_KEY.test(words) || /^[A-Z\d_]+$/.test(name);
}

/** Judged by the file's name and the code around the value, without its comments. */
export function servesTelemetry(file: string, text: string, offset: number): boolean {
  const around = text.slice(Math.max(0, offset - 160), offset + 160).replace(/(^|\s)(\/\/|#|\/?\*).*/g, "");
  return TELEMETRY.test(file) || TELEMETRY.test(around);
}
