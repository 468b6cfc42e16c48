import type { PlainSecret } from "../../model/client-config.ts";
import { failOn, notChecked, pass } from "../answers/answer.ts";
import { cut, defineEntryRule } from "./entry-rule.ts";

function whatOf({ name, place }: PlainSecret): string {
  if (place === "url") return `The ${cut(name)} in its URL`;
  if (place !== "argument") return `The ${place} ${cut(name)}`;
  return name ? `The ${cut(name)} in its arguments` : "A token in its arguments";
}

export default defineEntryRule({
  id: "config/plaintext-secret",
  title: "A secret is written out in the config",
  answers: ["H3"],
  cwe: [312, 214],
  guide: {
    impact: "Whoever reads the file has the secret, and so has every server that can read your files.",
    owasp: ["MCP01:2025", "LLM02:2025", "A07:2025"],
    why: "Configs are committed, synced, backed up and pasted into bug reports. An argument is also shown to every user in the list of processes.",
    severity:
      "High in a file that Git tracks. Medium in an argument or URL, in a project, or in a file that others can read. Low otherwise.",
    example: {
      language: "json",
      before: '{ "env": { "NOTES_TOKEN": "the token itself" } }',
      // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the clients' own syntax
      after: '{ "env": { "NOTES_TOKEN": "${NOTES_TOKEN}" } }',
    },
    limits: [
      "A secret is known by its name, its place in a URL or its issuer's form. One with none of these is missed.",
      "References and unfilled placeholders are no findings.",
    ],
  },
  *run({ secrets, exposure: { committed, readableByOthers }, scope }) {
    for (const secret of secrets) {
      const { name, place, guessed, location } = secret;
      const seenBy = [
        committed && "The file is tracked by Git.",
        place === "argument" && "Every user can read a process's arguments.",
        readableByOthers && "Other users can read the file.",
      ].filter(Boolean);
      const isExposed = seenBy.length > 0 || place === "url" || scope === "project";
      yield {
        identity: `${place} ${name}`,
        severity: committed && !guessed ? "high" : isExposed ? "medium" : "low",
        confidence: guessed ? "medium" : "high",
        location,
        note: "is written here",
        message: [`${whatOf(secret)} ${guessed ? "looks like" : "is"} a secret in plain text.`, ...seenBy].join(" "),
        fix: `${committed ? "Revoke it. " : ""}Refer to a variable where the client allows that, and let only you read the file.`,
      };
    }
  },
  answer(entry, { findings, doubts }) {
    const failure = failOn(findings);
    if (failure) return failure;
    if (entry.env.length === 0) return pass("It holds no secret in plain text, and sets no variable.", [entry]);
    if (entry.unmentioned === null || doubts[0])
      return notChecked("It holds no secret in plain text, but which variables the server reads could not be told.");
    return pass("It holds no secret in plain text, and no variable that the server has no use for.", [entry]);
  },
});
