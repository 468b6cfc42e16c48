// An entry with the guard put in, and with it taken out again, in each client's spelling.
import type { Client } from "../clients/clients.ts";
import { COMMANDS, ENV_KEYS, HEADER_KEYS, URLS } from "../clients/entry.ts";
import { readGuardLine } from "../clients/launch/guard.ts";
import { valuesOf } from "../clients/launch/options.ts";
import { dialectOf, parseScript } from "../clients/launch/shell.ts";
import { referencedNames } from "../clients/references.ts";
import type { Json } from "../model/server-map.ts";
import { textsIn } from "../util/json.ts";
import { isValues, type Values } from "./patch.ts";

/** Why an entry stays as it is, with the way out. */
export class LeftAlone extends Error {}

export interface Guard {
  /** The words before `guard`. */
  program: string[];
  /** All but those for headers. */
  options: string[];
  /** Variables that it needs. */
  env: Record<string, string>;
}

const OWN_VARIABLE = /^MCPASSAY_(STATE|HEADER_\w+)$/;
const SIGN_IN_KEYS = ["oauth", "auth", "authProviderType", "scopes", "oauth_resource"];
const HELPER_KEYS = ["headersHelper", "http_headers_helper"];
const TYPE_KEYS = ["type", "transportType", "transport"];

const USUAL = { command: "command", env: "env", url: "url", headers: "headers", local: "stdio", remote: "http" };
const SPELLINGS: Record<string, Partial<typeof USUAL>> = {
  goose: { command: "cmd", env: "envs", url: "uri", remote: "streamable_http" },
  opencode: { env: "environment", local: "local", remote: "remote" },
  codex: { headers: "http_headers" },
  windsurf: { url: "serverUrl" },
  cline: { remote: "streamableHttp" },
  continue: { remote: "streamable-http" },
};
const spellingOf = ({ id }: Client) => ({ ...USUAL, ...SPELLINGS[id] });

const keyIn = (part: Values, keys: string[]) =>
  keys.find((key) => part[key] !== undefined && part[key] !== null && part[key] !== "");
const valuesAt = (part: Values, key: string): Values => {
  const value = part[key];
  return isValues(value) ? value : {};
};

/** The map that names the command or the URL: Cline nests it under `transport`, and Zed did under `command`. */
function partOf(entry: Values): Values {
  return (
    [entry.transport, entry.command].find(
      (it): it is Values => isValues(it) && !!keyIn(it, [...COMMANDS, "path", ...URLS]),
    ) ?? entry
  );
}

const commandKey = (part: Values, client: Client) => keyIn(part, [spellingOf(client).command, ...COMMANDS, "path"]);

/** The command and its arguments, as the client takes them. Empty for a remote server. */
function wordsIn(part: Values, client: Client): Json[] {
  const key = commandKey(part, client);
  return key ? [part[key] ?? [], part.args ?? []].flat() : [];
}

function setWords(part: Values, [program = "", ...args]: Json[], client: Client): void {
  const key = commandKey(part, client) ?? spellingOf(client).command;
  const isList = Array.isArray(part[key]) || (client.id === "opencode" && part[key] === undefined);
  part[key] = isList ? [program, ...args] : program;
  // Goose and Zed require the list.
  if (!isList && (args.length > 0 || /^(goose|zed)$/.test(client.id))) part.args = args;
  else delete part.args;
}

function setType(part: Values, type: (key: string) => Json): void {
  for (const key of TYPE_KEYS) if (typeof part[key] === "string") part[key] = type(key);
}

/** Sets a map, or removes it where it has become empty. */
function setValues(part: Values, key: string, values: Values): void {
  if (Object.keys(values).length > 0) part[key] = values;
  else if (Object.keys(valuesAt(part, key)).length > 0) delete part[key];
}

/** Throws `LeftAlone`. `wholeLine`: its command holds the arguments too. */
export function wrapped(original: Values, guard: Guard, client: Client, wholeLine: boolean): Values {
  const entry = structuredClone(original);
  const part = partOf(entry);
  const [first, ...args] = wordsIn(part, client);
  const env = { ...guard.env };
  const server =
    first === undefined
      ? remoteWords(part, client, env)
      : ["--", ...(wholeLine ? split(`${first}`) : [first]), ...args];
  setWords(part, [...guard.program, "guard", ...guard.options, ...server], client);
  const key = keyIn(part, ENV_KEYS) ?? spellingOf(client).env;
  if (Array.isArray(part[key])) part[key] = [...part[key], ...Object.entries(env).map((it) => it.join("="))];
  else setValues(part, key, { ...valuesAt(part, key), ...env });
  return entry;
}

function split(line: string): string[] {
  const { commands, substitutes } = parseScript(line, dialectOf(line));
  const [{ words } = { words: [] }] = commands;
  if (commands.length === 1 && !substitutes && !/[<>]|^\s*\w+=|\$\w|(^|\s)~/.test(line)) return words;
  throw new LeftAlone("its command is a line for a shell. Put the program in command, and each argument in args");
}

/** Takes the URL and the headers out of `part`. A header's value goes into `env`, since others can read arguments. */
function remoteWords(part: Values, client: Client, env: Record<string, string>): string[] {
  const key = keyIn(part, client.id === "gemini" ? ["httpUrl", ...URLS] : URLS) ?? "url";
  const url = `${part[key]}`;
  const { headers: nested, ...connection } = valuesAt(part, "requestOptions");
  if (/^(?!https?:)\w+:\/\//i.test(url)) throw new LeftAlone("the guard reaches a remote server only over HTTP");
  if (SIGN_IN_KEYS.some((it) => part[it]))
    throw new LeftAlone("it signs in through the client, which the guard cannot do");
  if (keyIn(part, HELPER_KEYS)) throw new LeftAlone("a command makes its headers, which the guard does not run");
  if (Object.keys(connection).length > 0 || HEADER_KEYS.some((it) => Array.isArray(part[it])))
    throw new LeftAlone("the guard cannot take over how it connects. Give it only a URL and a map of headers");

  const written = Object.entries({
    ...(part.apiKey ? { Authorization: `Bearer ${part.apiKey}` } : {}),
    ...(isValues(nested) && nested),
    ...valuesAt(part, keyIn(part, HEADER_KEYS) ?? ""),
  }).map(([name, value]): [string, string] => [name, `${value}`]);
  const named = [
    ...(part.bearer_token_env_var ? [["Authorization", `Bearer \${${part.bearer_token_env_var}}`]] : []),
    ...Object.entries(valuesAt(part, "env_http_headers")).map(([name, variable]) => [name, `\${${variable}}`]),
  ];
  // Codex and Goose fill in no variable's value, so the guard has to.
  const isForGuard = ([, value]: [string, string]) => client.id === "goose" && referencedNames(value).length > 0;
  const words = [...named, ...written.filter(isForGuard)].flatMap(([name, value]) => ["--header", `${name}: ${value}`]);
  for (const [name, value] of written.filter((it) => !isForGuard(it))) {
    const variable = `MCPASSAY_HEADER_${name.replace(/\W/g, "_").toUpperCase()}`;
    env[variable] = value;
    words.push("--header-env", `${name}=${variable}`);
  }
  for (const it of [...URLS, ...HEADER_KEYS, ...SIGN_IN_KEYS, "requestOptions", "apiKey"]) delete part[it];
  for (const it of ["bearer_token_env_var", "env_http_headers"]) delete part[it];
  setType(part, () => spellingOf(client).local);
  // Reserves the order of the keys.
  Object.assign(part, { [spellingOf(client).command]: undefined, args: undefined });
  if (named.length > 0) part.env_vars = named.flatMap(([, value = ""]) => referencedNames(value));
  return [...words, url];
}

/**
 * Null where the words do not start with a guard. `before` is the entry as it was before it was wrapped, where that is
 * known. It tells how a remote server was spelled; every value comes from the entry as it is now.
 */
export function unwrapped(
  original: Values,
  client: Client,
  before?: Values,
): { entry: Values; guard: Guard; isRemote: boolean } | null {
  const entry = structuredClone(original);
  const part = partOf(entry);
  const all = wordsIn(part, client);
  const words = all.map((it, from) => ({ text: `${it}`, from }));
  const verb = words.findIndex(
    ({ text }, at) => text === "guard" && /(mcpassay[\w@.-]*|cli\.cjs)$/.test(words[at - 1]?.text ?? ""),
  );
  const { options, command, url } = readGuardLine(words.slice(verb + 1));
  if (verb < 0 || (!url && !command[0])) return null;

  const key = keyIn(part, ENV_KEYS) ?? "";
  const env = valuesAt(part, key);
  const headers = Object.fromEntries([
    ...valuesOf(options, "--header").map(({ text }) => text.split(/:\s*(.*)/s, 2)),
    ...valuesOf(options, "--header-env").map(({ text }) => {
      const [name = "", variable = ""] = text.split("=");
      return [name, env[variable] ?? `\${${variable}}`];
    }),
  ]);
  setValues(part, key, Object.fromEntries(Object.entries(env).filter(([name]) => !OWN_VARIABLE.test(name))));
  if (url) toRemote(part, url.text, headers, client, before && partOf(before));
  else setWords(part, all.slice(command[0]?.from), client);

  const guard: Guard = {
    program: words.slice(0, verb).map(({ text }) => text),
    options: options
      .filter(({ name }) => !name.startsWith("--header"))
      .flatMap(({ name, value }) => (words[value.from]?.text === name ? [name] : [name, value.text])),
    env: typeof env.MCPASSAY_STATE === "string" ? { MCPASSAY_STATE: env.MCPASSAY_STATE } : {},
  };
  return { entry, guard, isRemote: url !== null };
}

function toRemote(part: Values, url: string, headers: Values, client: Client, before: Values = {}): void {
  const spelling = spellingOf(client);
  for (const key of [...COMMANDS, "args"]) delete part[key];
  part[keyIn(before, URLS) ?? spelling.url] = url;
  setType(part, (key) => (keyIn(before, URLS) && before[key]) || spelling.remote);
  for (const key of SIGN_IN_KEYS) if (before[key] === false) part[key] = false;
  for (const [name, value] of Object.entries(client.id === "codex" ? headers : {})) {
    const [, bearer, variable] = /^(Bearer )?\$\{(\w+)\}$/.exec(`${value}`) ?? [];
    if (!variable) continue;
    delete headers[name];
    if (bearer) part.bearer_token_env_var = variable;
    else part.env_http_headers = { ...valuesAt(part, "env_http_headers"), [name]: variable };
    part.env_vars = textsIn(part.env_vars).filter((it) => it !== variable);
    if (part.env_vars.length === 0) delete part.env_vars;
  }
  if (Object.keys(headers).length === 0) return;
  if (client.id === "continue" && !before.headers) part.requestOptions = { headers };
  else part[spelling.headers] = headers;
}
