// The entry with its findings corrected, in the syntax of its own client.

import { approvedActors } from "../../checks/config/auto-approve.ts";
import { broadFolder } from "../../checks/config/broad-access.ts";
import { offeredTools } from "../../checks/config/entry-rule.ts";
import { plainHost } from "../../checks/config/insecure-url.ts";
import { unusedVariables } from "../../checks/config/unused-variable.ts";
import { MASK } from "../../checks/secrets.ts";
import { listed, spaced } from "../../checks/wording.ts";
import type { Download } from "../../model/client-config.ts";
import type { Recommendation } from "../../model/review.ts";
import type { Json, ServerMap } from "../../model/server-map.ts";
import { escapeRegex } from "../../util/escape-regex.ts";
import { at, type Fields, isFields, textsIn } from "../../util/json.ts";
import type { Setup } from "../configured.ts";
import type { Format } from "../document.ts";
import { ENV_KEYS, HEADER_KEYS } from "../entry.ts";
import { replaceSecrets, type Secret } from "../secrets.ts";
import { type Node, plainOf } from "../tree.ts";

export const SOME_FOLDER = "/path/to/one/folder";

const WRITERS: Record<Format, (value: Json) => Promise<string>> = {
  json: async (value) => JSON.stringify(value, null, 2).replace(/\[\n[^[\]{}]*?\n *\]/g, onOneLine),
  toml: async (value) => (await import("smol-toml")).stringify(value),
  yaml: async (value) => (await import("yaml")).stringify(value, { lineWidth: 0 }),
};

const onOneLine = (list: string) => list.replace(/,\n */g, ", ").replace(/\n */g, "");

/** `rules` are those that found something. Null where no edit of the entry would help. */
export async function correctedEntry(
  setup: Setup,
  server: ServerMap,
  rules: Set<string>,
): Promise<Recommendation | null> {
  const { entry, config, configured, secrets } = setup;
  const changes = new Set<string>();
  const variables = new Set<string>();
  const unused = rules.has("config/unused-variable") ? unusedVariables(configured).map(({ name }) => name) : [];

  const refer = (secret: Secret) => {
    const syntax =
      config.client.reference ?? (config.client.id === "goose" && secret.place === "header" ? `$\{NAME}` : null);
    if (secret.grade === "hidden" || !syntax || unused.includes(secret.name)) return MASK;
    const name = variableFor(secret, entry.name);
    variables.add(name);
    return syntax.replace("NAME", name);
  };
  const value = plainOf(entry.node, (text, node) =>
    correctedText(replaceSecrets(text, node, secrets, refer), node, setup, rules, changes),
  ) as Fields;
  maskNumbers(value, secrets, refer);
  for (const part of [value, value.transport, value.command].filter(isFields)) {
    for (const env of ENV_KEYS.map((key) => part[key]).filter(isFields))
      for (const name of unused) if (Object.hasOwn(env, name) && delete env[name]) changes.add(`drops ${name}`);
    byName(part, setup, variables);
    for (const key of [...ENV_KEYS, ...HEADER_KEYS]) if (JSON.stringify(part[key]) === "{}") delete part[key];
  }
  if (rules.has("config/auto-approve") && withoutApprovals(value, setup, server))
    changes.add("asks before a tool acts");
  if (variables.size > 0) changes.add(`takes ${listed([...variables])} from outside the file`);
  if (changes.size === 0) return null;

  const { format, label } = config.document;
  const nested = entry.path.reduceRight<Json>(
    (inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }),
    value as Json,
  );
  const snippet = (await WRITERS[format](nested)).trimEnd();
  const rest = snippet.includes(MASK) ? ` Put your own value back for each ${MASK}.` : "";
  return {
    title: `Replace the entry in ${label}`,
    why: `It ${listed([...changes], 6)}.${rest}`,
    language: format,
    snippet,
  };
}

function variableFor({ name, place }: Secret, server: string): string {
  if (place === "variable" && /^\w+$/.test(name)) return name;
  return spaced(`${server} ${/^authorization$|^$/i.test(name) ? "token" : name}`)
    .replace(/^(?=\d)/, "mcp ")
    .replaceAll(" ", "_")
    .toUpperCase();
}

function correctedText(
  text: string,
  node: Node,
  { entry, configured }: Setup,
  rules: Set<string>,
  changes: Set<string>,
): string {
  const { line, version } = configured;
  const from = entry.words.findIndex((word) => word.node === node);
  let corrected = text;
  const replace = (old: string, fresh: string, change: string) => {
    // As a word by itself, since a script may hold it inside a longer one too.
    const whole = new RegExp(`(?<![^\\s"'=])${escapeRegex(old)}(?![^\\s"':,])`);
    if (!whole.test(corrected)) return;
    corrected = corrected.replace(whole, () => fresh);
    changes.add(change);
  };

  const loose = line?.downloads.find(({ pin, helper, word }) => pin === "none" && !helper && word.from === from);
  const spec = loose && version && /^[\w.+!-]+$/.test(version) && pinned(loose, version);
  if (loose && spec) replace(loose.word.text, spec, `pins the reviewed version ${version}`);
  const isAddress = node === entry.url?.node || (line?.code.kind === "remote" && line.code.url.from === from);
  if (isAddress && plainHost(text)) replace(text, text.replace(/^(http|ws)/i, "$1s"), "asks for TLS");
  if (!line || !rules.has("config/broad-access")) return corrected;
  const inArguments = line.container ? line.container.mounts.map(({ source }) => source) : line.args;
  const folders = inArguments
    .filter((word) => word.from === from)
    .map((word) => /^(--[\w-]+)=(.*)/.exec(word.text)?.slice(1) ?? ["", word.text]);
  for (const [name = "", folder = ""] of folders)
    if (broadFolder(name, folder) && !folder.endsWith(".sock"))
      replace(folder, SOME_FOLDER, "leaves one folder for you to name");
  return corrected;
}

function pinned({ kind, name, word }: Download, version: string): string | null {
  if (kind === "npm")
    return `${word.text.slice(0, word.text.lastIndexOf(name, word.text.indexOf("npm:") + 4 + name.length))}${name}@${version}`;
  if (kind === "go") return `${name}@${version}`;
  return kind === "pypi" ? `${/^[\w.-]+(\[[^\]]*\])?/.exec(word.text)?.[0] ?? name}==${version}` : null;
}

/** A PIN may be written without quotes. */
function maskNumbers(value: unknown, secrets: Secret[], refer: (secret: Secret) => string): void {
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    const secret = typeof item === "number" && secrets.find(({ node }) => node.value === item);
    if (secret) (value as Fields)[key] = refer(secret);
    else maskNumbers(item, secrets, refer);
  }
}

/** Codex and Goose expand nothing in a variable's value, and take secrets by their names instead. */
function byName(part: Fields, { config: { client }, secrets, entry }: Setup, variables: Set<string>): void {
  const list = { codex: "env_vars", goose: "env_keys" }[client.id];
  if (!list) return;
  for (const secret of secrets.filter(({ grade }) => grade !== "hidden")) {
    const { name, place } = secret;
    const holder = place === "header" ? part.http_headers : (part.env ?? part.envs);
    const written = at(holder, name);
    if (!isFields(holder) || written === undefined || (place !== "variable" && place !== "header")) continue;
    const variable = variableFor(secret, entry.name);
    delete holder[name];
    variables.add(variable);
    if (place === "variable") part[list] = [...textsIn(part[list]), name];
    else if (/^authorization$/i.test(name) && /^bearer /i.test(String(written))) part.bearer_token_env_var = variable;
    else part.env_http_headers = { ...(isFields(part.env_http_headers) && part.env_http_headers), [name]: variable };
  }
}

function withoutApprovals(value: Fields, { configured }: Setup, server: ServerMap): boolean {
  const before = JSON.stringify(value);
  const known = offeredTools(server, configured.filter);
  const acts = (tool: string) => tool === "*" || approvedActors({ tools: [tool] }, known).length > 0;
  if (value.trust === true) delete value.trust;
  if (value.default_tools_approval_mode === "approve") value.default_tools_approval_mode = "prompt";
  for (const key of ["autoApprove", "alwaysAllow"])
    if (value[key]) value[key] = textsIn(value[key]).filter((it) => !acts(it));
  for (const [tool, setting] of Object.entries(isFields(value.tools) ? value.tools : {}))
    if (isFields(setting) && setting.approval_mode === "approve" && acts(tool)) setting.approval_mode = "prompt";
  return JSON.stringify(value) !== before;
}
