// Secretlint's recommended rules. They are called directly, because its runner keeps a record of every call for its
// profiler, and obeys `secretlint-disable` comments in what it reads.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

export interface RuleMatch {
  kind: string;
  value: string;
}

interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file?(source: { content: string; filePath: string }): void };
}

const KINDS: Record<string, string> = {
  "1password": "a 1Password token",
  anthropic: "an Anthropic API key",
  aws: "an AWS secret key",
  github: "a GitHub token",
  gitlab: "a GitLab token",
  "hashicorp-vault": "a Vault token",
  huggingface: "a Hugging Face token",
  npm: "an npm token",
  openai: "an OpenAI API key",
  privatekey: "a private key",
  sendgrid: "a SendGrid key",
};

/** The first obeys comments, and the second opens files. Passwords in URLs are judged in formats.ts, with their hosts. */
const LEFT_OUT = new Set(["filter-comments", "gcp", "basicauth", "database-connection-string"]);

let matches: RuleMatch[] = [];

const scanners = (rules as unknown as Rule[]).flatMap((rule) => {
  const id = rule.meta.id.replace("@secretlint/secretlint-rule-", "");
  if (LEFT_OUT.has(id)) return [];
  const kind = KINDS[id] ?? `a ${id.charAt(0).toUpperCase()}${id.slice(1)} token`;
  const context = {
    createTranslator: () => (_message: string, data: Record<string, string>) =>
      data.TOKEN ?? data.KEY ?? data.URL ?? data.ID,
    report({ message }: { message?: string }) {
      if (message) matches.push({ kind, value: message });
    },
  };
  return [rule.create(context, {})];
});

export function matchRuleSet(content: string): RuleMatch[] {
  matches = [];
  for (const scanner of scanners) scanner.file?.({ content, filePath: "text" });
  return matches;
}
