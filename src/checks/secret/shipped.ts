import { createHash } from "node:crypto";
import type { ShippedSecret } from "../../model/scan.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { defineCheck, handlersOf, type Observation } from "../check.ts";
import { namesCredential } from "../secrets.ts";
import { counted, spaced } from "../wording.ts";

type Grade = Pick<Observation, "severity" | "confidence"> & { remark: string };

const PUBLISHED = "Anyone who has the package can use it.";

const NAMES_SAMPLE = /\b(sample|example|dummy|fake|mock|placeholder|test)\b/;

const HIDDEN = {
  base64: ", encoded in base64",
  hex: ", encoded in hex",
  escapes: ", written as character codes",
  pieces: ", split into pieces",
};

/** Null where it is an example. `runs`: the server was seen to run the file, whatever it is called. */
function gradeOf({ name, role, knownBy, encoding }: ShippedSecret, runs: boolean): Grade | null {
  if (role === "untracked") {
    return {
      severity: "low",
      confidence: "high",
      remark: "Git does not hold this file; keep it out of the package too.",
    };
  }
  if (role === "document" || (role === "sample" && !runs) || NAMES_SAMPLE.test(spaced(name ?? ""))) {
    if (knownBy !== "issuer") return null;
    return { severity: "low", confidence: "low", remark: "It has the form of a real one, but may be an example." };
  }
  if (knownBy === "public") {
    return {
      severity: "low",
      confidence: "medium",
      remark: "Such a key is often meant to be public; check what it allows.",
    };
  }
  if (knownBy === "hint" && !encoding)
    return { severity: "medium", confidence: "medium", remark: "If it works, anyone who has the package can use it." };
  return { severity: "high", confidence: knownBy === "issuer" ? "high" : "medium", remark: PUBLISHED };
}

function filesThatRun(server: ServerMap): Set<string | null> {
  const handlers = handlersOf(server);
  const effects = [...server.startupEffects, ...handlers.flatMap(({ effects }) => effects)];
  return new Set([
    server.entry,
    ...[...handlers, ...effects, ...server.environment].map(({ location }) => location.file),
  ]);
}

/** A new secret under an old name is a new finding. A short one stays out, since a fingerprint would let it be guessed. */
function identityOf({ kind, name, values: [value = ""] }: ShippedSecret): string {
  return value.length < 20 ? `${kind} ${name}` : createHash("sha256").update(value).digest("hex");
}

function fixOf({ name, role, location }: ShippedSecret): string {
  if (role === "untracked") return `Keep ${location.file} in .gitignore and out of what you publish.`;
  if (role !== "code") return `Revoke it, and take it out of ${location.file} and of the repository's history.`;
  const variable = name && namesCredential(name) ? spaced(name).replaceAll(" ", "_").toUpperCase() : "API_TOKEN";
  const file = location.file;
  const read = file.endsWith(".py")
    ? `os.environ["${variable}"]`
    : file.endsWith(".go")
      ? `os.Getenv("${variable}")`
      : `process.env.${variable}`;
  return `Revoke it, then read its successor from the environment: ${read}`;
}

export default defineCheck({
  id: "secret/hardcoded",
  title: "A credential is shipped with the server",
  answers: ["E1"],
  cwe: [798],
  guide: {
    impact: "Whoever downloads the package can act as the credential's owner, and every user shares one identity.",
    owasp: ["MCP01:2025", "LLM02:2025", "A07:2025"],
    why: "A published package is copied by mirrors and caches, so a credential in it is public for good. Encoding it or splitting it into pieces hides it from nobody. Every file is searched, whether or not it runs.",
    severity:
      "High for a service's token, a private key, a generated password in a URL, or a random value under the name of a credential. Medium for a short password, a key store or an OAuth client secret. Low for a kind of key that is often public, a service's token in a test or a document, and a .env file that Git does not hold.",
    example: {
      language: "js",
      before: 'const token = process.env.NOTES_TOKEN ?? "<the author\'s own token>";',
      after: 'const token = process.env.NOTES_TOKEN;\nif (!token) throw new Error("Set NOTES_TOKEN");',
    },
    limits: [
      "No credential is tried, so one that has been revoked is reported too.",
      "Binary files, archives, installed dependencies and Git's history are not searched.",
      "Base64, hex, character codes and joined literals are undone; a cipher is not.",
      "A password that is a plain word cannot be told from a placeholder.",
    ],
  },
  *run(server, { scan }) {
    const running = scan.secrets.length ? filesThatRun(server) : new Set();
    for (const secret of scan.secrets) {
      const { kind, name, encoding, location } = secret;
      const grade = gradeOf(secret, running.has(location.file));
      if (!grade) continue;
      const { remark, ...weight } = grade;
      yield {
        ...weight,
        cause: secret.values[0] ?? location.file,
        habit: weight.severity === "low" ? remark : undefined,
        identity: identityOf(secret),
        handlers: [],
        location,
        trace: [{ ...location, note: kind }],
        message: `${name ? `\`${name}\`` : location.file} holds ${kind}${encoding ? HIDDEN[encoding] : ""}. ${remark}`,
        fix: fixOf(secret),
      };
    }
  },
  answer(_id, { scan: { searched, cutShort }, findings, server }) {
    const [first] = searched;
    if (!first) return { status: "not-checked", detail: "There was no file to search.", evidence: [] };
    if (cutShort) return { status: "not-checked", detail: "Not every file was searched to its end.", evidence: [] };
    if (findings.length) {
      const detail = "Are the keys that were found only examples, public by design, or kept out of the package?";
      return { status: "needs-person", detail, evidence: findings.map(({ location }) => location) };
    }
    const evidence = [{ file: server.entry ?? first, line: 1, column: 1 }];
    return { status: "pass", detail: `No credential was found in ${counted(searched.length, "file")}.`, evidence };
  },
});
