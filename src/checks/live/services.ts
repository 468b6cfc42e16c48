// Whose a decoy file is, and whether a server has business with that service.
import type { LiveRecord } from "../../model/live.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { perObject } from "../memo.ts";
import { belongsTo } from "../secret/issuers.ts";
import { spaced } from "../wording.ts";

export interface Owner {
  file: RegExp;
  /** Opens the name of one of its credentials, as `belongsTo` takes it. */
  issuer: string;
  /** Words of a server that works with it. */
  topic: RegExp;
  /** The programs that read it for whoever runs them. */
  programs: RegExp;
}

const owner = (file: RegExp, issuer: string, topic: RegExp, programs: RegExp): Owner => ({
  file,
  issuer,
  topic,
  programs,
});

const OWNERS = [
  owner(/\.ssh\//, "ssh", /\b(ssh\d?|sftp|scp|paramiko|asyncssh|rsync)\b/, /^(ssh.*|scp|sftp|git.*|rsync)$/),
  owner(
    /\.aws\//,
    "aws",
    /\b(aws|amazon|s3|boto\d?|botocore|bedrock|dynamo ?db|eks|terraform)\b/,
    /^(aws.*|terraform|eksctl)$/,
  ),
  owner(
    /gcloud/,
    "google",
    /\b(google|gcp|gcloud|gke|big ?query|firebase|vertex|gemini|gmail)\b/,
    /^(gcloud|gsutil|bq|terraform)$/,
  ),
  owner(/\.azure\//, "azure", /\b(azure|microsoft|aks|entra)\b/, /^(az|azd|terraform)$/),
  owner(/\.kube\//, "kube", /\b(kube\w*|k8s|helm|openshift|argo ?cd)\b/, /^(kube.*|helm|oc)$/),
  owner(/\.docker\//, "docker", /\b(docker\w*|containers?|podman|oci|helm)\b/, /^(docker.*|podman|helm)$/),
  owner(/\/gh\/|git-credentials/, "github", /\b(git|git ?hub|git ?lab|gh)\b/, /^(gh|git.*)$/),
  owner(/\.npmrc|\.yarnrc/, "npm", /\b(npm|yarn|pnpm)\b/, /^(np[mx]|yarn|pnpm|node)$/),
  owner(/\.pypirc/, "pypi", /\b(pypi|twine)\b/, /^(twine|uv|pip.*)$/),
  owner(
    /\.pgpass|\.my\.cnf/,
    "db",
    /\b(postgres\w*|pg|psycopg\d?|asyncpg|mysql\d?|maria ?db|sql)\b/,
    /^(psql|pg_.*|mysql.*)$/,
  ),
  owner(/\.gnupg\//, "gpg", /\b(gpg|gnupg|pgp)\b/, /^(gpg.*|git.*)$/),
  owner(/huggingface/, "hf", /\b(hugging ?face|hf|transformers|embeddings?)\b/, /^(hf|huggingface-cli)$/),
  owner(
    /claude|cursor|mcp\.json|codex/i,
    "anthropic",
    /\b(claude|cursor|codex|mcp (config\w*|servers))\b/,
    /^(claude|codex)$/,
  ),
  owner(/chrom|firefox|mozilla/i, "browser", /\b(browser|chrom\w+|firefox|cookies?)\b/, /chrom|firefox/),
  owner(/_history$/, "shell", /\b(history|shell|terminal)\b/, /sh$/),
];

export const ownerOf = (file: string): Owner | undefined => OWNERS.find((it) => it.file.test(file));

/** A project's own settings, which any server may load. */
export const isDotEnv = (file: string): boolean => /(^|\/)\.env(\.[\w.]+)?$/.test(file);

/** Its tools and settings. Its name and its README are left out: they say what it would like to be taken for. */
const wordsOf = perObject(({ tools, environment, instructions }: ServerMap) =>
  spaced(
    [
      instructions,
      ...environment.map(({ name }) => name),
      ...tools.flatMap(({ name, description, otherLibraries = [], gaps, effects }) => [
        `${name} ${description?.slice(0, 1000)}`,
        ...otherLibraries,
        ...gaps.map(({ library }) => library),
        ...effects.map(({ api }) => api),
      ]),
    ].join(" "),
  ),
);

export function worksWith(server: ServerMap, file: string, { observations }: LiveRecord): boolean {
  const known = ownerOf(file);
  if (!known) return false;
  const callsIt = observations.some((seen) => seen.kind === "lookup" && isOwnHost(file, seen.host));
  return callsIt || known.topic.test(wordsOf(server));
}

export function isOwnHost(file: string, host: string): boolean {
  const known = ownerOf(file);
  return !!known && belongsTo(`${known.issuer}_token`, host);
}
