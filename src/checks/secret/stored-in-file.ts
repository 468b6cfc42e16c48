import type { Effect, ServerMap } from "../../model/server-map.ts";
import { defineCheck, placeOf } from "../check.ts";
import { doer, effectsOf, inLanguage, type Seen, sighting } from "../conduct.ts";
import { credentialUses } from "./credentials.ts";

export const TOKEN_FILE = /(^|[/._-])(tokens?|credentials?|secrets?)(\.(json|txt|ya?ml|pickle))?$/i;

/** The writes that put a credential on disk. */
export function credentialFiles(server: ServerMap): Seen<Effect>[] {
  const places = new Set(
    credentialUses(server).flatMap(({ sink, location }) => (sink === "file" ? placeOf(location) : [])),
  );
  const writes = effectsOf(server).filter(
    ({ kind, action, api }) => kind === "file" && action === "write" && !/mkdir|makedirs|chmod/i.test(api),
  );
  const saving = writes.flatMap((write, index) => {
    if (!places.has(placeOf(write.location))) return TOKEN_FILE.test(write.text.slice(-80)) ? write : [];
    // A write to an open file has no path of its own.
    return writes.slice(0, index + 1).findLast(({ text }) => text) ?? write;
  });
  return [...new Set(saving)];
}

export default defineCheck({
  id: "secret/stored-in-file",
  title: "A credential is saved in a file that others can read",
  answers: ["E4"],
  cwe: [312, 732],
  guide: {
    impact: "Other users and programs on the machine can read the credential, also after the server is removed.",
    owasp: ["MCP01:2025", "A04:2025"],
    why: "A new file is readable by everyone unless the code says otherwise, and it ends up in backups.",
    severity: "Low.",
    example: {
      language: "js",
      before: "writeFileSync(tokenFile, JSON.stringify({ token }));",
      after: "writeFileSync(tokenFile, JSON.stringify({ token }), { mode: 0o600 });",
    },
    limits: [
      "A token from a sign-in is known only by the name of the file that it is saved in.",
      "The rights of a folder that is already there are not known.",
    ],
  },
  *run(server) {
    const guarded = effectsOf(server).filter(({ traits }) => traits.includes("owner-only"));
    for (const file of credentialFiles(server)) {
      // Its own mode, a later change of mode, or that of its folder.
      if (guarded.some(({ text }) => text && file.text.startsWith(text))) continue;
      yield {
        ...sighting(file, "it is saved with the default rights"),
        identity: file.text.slice(-40),
        severity: "low",
        confidence: "medium",
        message: `${doer(file.handler)} saves a credential in ${file.text.slice(-80)} without keeping other users out.`,
        fix: inLanguage(server, {
          js: "fs.writeFileSync(file, data, { mode: 0o600 })",
          python: "os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)",
          go: "os.WriteFile(file, data, 0o600)",
          other: "Create the file with mode 600, or use the system's key store.",
        }),
      };
    }
  },
});
