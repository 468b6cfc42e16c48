// Who issues a credential, by its name, and which hosts are theirs.
import { spaced } from "../wording.ts";

export interface Issuer {
  name: string;
  /** Tried on the words of a variable's or a file's name. */
  credentials: RegExp;
  domains: string[];
  revoke: string;
  /** Other services copy its API, so its variable often holds their key. */
  imitated?: true;
}

const issuer = (name: string, credentials: RegExp, domains: string, revoke: string): Issuer => ({
  name,
  credentials,
  domains: domains.split(" "),
  revoke,
});

const ISSUERS: Issuer[] = [
  issuer(
    "GitHub",
    /^(github|gh)\b/,
    "github.com githubusercontent.com githubcopilot.com github.ai ghcr.io ghe.com models.inference.ai.azure.com",
    "at https://github.com/settings/tokens",
  ),
  issuer("GitLab", /^gitlab\b/, "gitlab.com", "in GitLab, under Preferences, Access tokens"),
  issuer(
    "AWS",
    /^aws\b/,
    "amazonaws.com amazonaws.com.cn amazon.com api.aws on.aws",
    "in the IAM console, under the user's security credentials",
  ),
  issuer(
    "Google",
    /^(google|gcp|gemini|youtube|gmail)\b/,
    "googleapis.com google.com",
    "at https://console.cloud.google.com/apis/credentials",
  ),
  issuer(
    "Microsoft",
    /^(azure|microsoft)\b/,
    "azure.com azure.net microsoft.com microsoftonline.com windows.net visualstudio.com microsofttranslator.com",
    "in the Azure portal",
  ),
  {
    ...issuer("OpenAI", /^openai\b/, "openai.com azure.com", "at https://platform.openai.com/api-keys"),
    imitated: true,
  },
  {
    ...issuer("Anthropic", /^anthropic\b/, "anthropic.com claude.com", "in the Anthropic console, under API keys"),
    imitated: true,
  },
  issuer("Slack", /^slack\b/, "slack.com", "at https://api.slack.com/apps"),
  issuer("Stripe", /^stripe\b/, "stripe.com", "at https://dashboard.stripe.com/apikeys"),
  issuer("Notion", /^notion\b/, "notion.com notion.so", "in Notion, under Settings, Connections"),
  issuer(
    "Atlassian",
    /^(atlassian|jira|confluence|bitbucket|trello)\b/,
    "atlassian.com atlassian.net bitbucket.org trello.com",
    "in your Atlassian account, under Security, API tokens",
  ),
  issuer("npm", /^npm(rc)?\b/, "npmjs.org npmjs.com pkg.github.com", "with `npm token revoke`"),
  issuer("PyPI", /^(pypi(rc)?|twine)\b/, "pypi.org", "in your PyPI account settings"),
  issuer(
    "Hugging Face",
    /^(hf|hugging ?face)\b/,
    "huggingface.co hf.co hf.space huggingface.cloud",
    "at https://huggingface.co/settings/tokens",
  ),
  issuer("Cloudflare", /^cloudflare\b/, "cloudflare.com", "at https://dash.cloudflare.com/profile/api-tokens"),
  issuer("Discord", /^discord\b/, "discord.com discordapp.com", "in Discord's developer portal"),
  issuer("Telegram", /^telegram\b/, "telegram.org", "with @BotFather"),
  issuer("Twilio", /^(twilio|sendgrid)\b/, "twilio.com sendgrid.com", "in the Twilio or SendGrid console"),
  issuer(
    "your database",
    /^(database|db|postgres(ql)?|pg(password|pass)?|mysql|mongo(db)?|redis)\b(?! api)/,
    "mongodb.com mongodb.net",
    "by changing the password of that database user",
  ),
  issuer("SSH", /^ssh\b/, "", "by removing its public key from every account and host that trusts it"),
];

const KIND_OF_CREDENTIAL =
  /^(api|key|token|secret|access|auth|oauth|personal|private|bot|user|app|client|pat|session|refresh|integration|enterprise|hub|face|maps|cloud|openai|xox\w|password|pass|ur[il]|dsn|connection|string)$/;

/** Only a name that says no more than whose it is counts: `YOUTUBE_TRANSCRIPT_KEY` may be anyone's. */
export function issuerOf(credential: string): Issuer | undefined {
  const words = spaced(credential);
  const isPlain =
    credential.startsWith(".") ||
    words
      .split(" ")
      .slice(1)
      .every((word) => KIND_OF_CREDENTIAL.test(word));
  return isPlain ? ISSUERS.find(({ credentials }) => credentials.test(words)) : undefined;
}

const COMMON_WORD =
  /^(api|key|token|secret|access|auth|bearer|client|password|pass|mcp|server|user|personal|private|app|url|com|www|bot|the|session|service)$/;

/** The host is its issuer's, or bears a word of its name. */
export function belongsTo(credential: string, host: string): boolean {
  const named = ISSUERS.find(({ credentials }) => credentials.test(spaced(credential)));
  if (named?.domains.some((domain) => domain && `.${host}`.endsWith(`.${domain}`))) return true;
  // A well-known name inside another domain, as in `github-stats.example`, proves nothing. A host of one's own is named whole.
  const labels = host.split(".");
  const words = spaced(credential)
    .split(" ")
    .filter((word) => word.length > 2 && !COMMON_WORD.test(word));
  if (issuerOf(credential))
    return domainOf(host) === `${words[0]}.com` || (SELF_HOSTED.test(labels[0] ?? "") && words[0] === labels[0]);
  return words.some((word) => host.replaceAll("-", "").includes(word));
}

const SELF_HOSTED = /^(gitlab|jira|confluence|bitbucket)$/;

export const isLocal = (host: string): boolean =>
  /^(localhost|127\.|10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|0\.0\.0\.0$|\[::1\])|\.(local|localhost|internal|svc)$/.test(
    host,
  );

/** The last two labels, or three under a suffix such as `co.uk`. */
export function domainOf(host: string): string {
  return /[^.]+\.((com?|org|net|ac|gov)\.[a-z]{2}|[^.]+)$/.exec(host)?.[0] ?? host;
}
