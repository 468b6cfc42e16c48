// Which settings and files are credentials, and where each of them goes.
import type { Disclosure } from "../../model/conduct.ts";
import { HOLE, type TraceStep } from "../../model/evidence.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { disclosuresOf, effectsOf, type Seen } from "../conduct.ts";
import { perObject } from "../memo.ts";
import { namesCredential } from "../secrets.ts";
import { spaced } from "../wording.ts";

/** Named like credentials, and meant to be seen or no more than the name of a file. */
const NOT_SECRET =
  /\b(publishable|anon|per token|(skip|delta|page|next)token|sentry dsn|application credentials|(ssh|ssl|tls|client|host|space|file|idempotency|object|row|routing) key|allow|has|show)\b/;
const SECRET_KEY = /\b(api|secret|access|private|auth|license|master|admin|role|signing|encryption) key$/;
/** Files that hold the user's keys for other programs. */
export const KEY_FILE =
  /^\.(ssh\/(?!.*\.pub$|config$|known_hosts)|aws\/|kube\/|docker\/|(env|netrc|npmrc|pypirc|pgpass|git-credentials)$)/;

const pathsOf = perObject(
  (server: ServerMap) =>
    new Set(
      effectsOf(server).flatMap(({ kind, action, text, variables }) =>
        kind === "file" && action === "read" && text === HOLE ? variables : [],
      ),
    ),
);

export function isCredential(server: ServerMap, name: string): boolean {
  const words = spaced(name);
  // `ACME_KEY` is a credential, and `fileKey` or `--sort-key` is none.
  if (words.endsWith(" key") && /[a-z]/.test(name) && !SECRET_KEY.test(words)) return false;
  return namesCredential(name) && !NOT_SECRET.test(words) && !pathsOf(server).has(name);
}

/** Where the server's own credentials, and the user's key files, arrive whole. */
export const credentialUses = perObject((server: ServerMap) =>
  disclosuresOf(server).filter(({ kind, name }) =>
    kind === "file" ? KEY_FILE.test(name) : (kind === "variable" || kind === "flag") && isCredential(server, name),
  ),
);

/** Its own being set goes without saying, and so does that of the other credentials. */
export const otherSettings = ({ name, settings }: Disclosure): string[] =>
  settings.filter((setting) => setting !== name && !namesCredential(setting) && setting !== "arguments");

export function whereRead({ environment }: ServerMap, { name }: Disclosure): TraceStep[] {
  return environment.flatMap((variable) =>
    variable.name === name ? { ...variable.location, note: `${name} is read` } : [],
  );
}

export function nameOf({ kind, name }: Seen<Disclosure>): string {
  if (kind === "environment") return "every environment variable";
  if (kind === "caller-token") return "the caller's token";
  return kind === "file" ? `the contents of ${name}` : kind === "argument" ? `the argument \`${name}\`` : name;
}

/** A connection string may or may not hold a password. */
export const isAddress = ({ name }: Disclosure): boolean => /\b(ur[il]|dsn|connection string)$/.test(spaced(name));
