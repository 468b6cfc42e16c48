// One server's entry, in any client's spelling.
import type { Client } from "./clients.ts";
import { splitWords } from "./launch/shell.ts";
import { isMap, itemsOf, leavesOf, membersOf, type Node, nodeAt, textOf, textsOf } from "./tree.ts";

/** A text of the entry, and the value in the file that holds it. */
export interface Field {
  name: string;
  text: string;
  node: Node;
}

export interface Entry {
  name: string;
  /** The keys that lead to it from the top of the file. */
  path: (string | number)[];
  node: Node;
  /** The folder of the project that it is set up for. */
  project: string | null;
  disabled: boolean;
  /** The command and its arguments. Empty for a remote server. */
  words: Field[];
  /** `command` holds a whole command line, which is then the first word. */
  wholeLine: boolean;
  url: Field | null;
  env: Field[];
  /** Variables that the client passes on from its own environment or keychain. */
  inherited: string[];
  headers: Field[];
  /** Commands that the client runs to make headers. */
  helpers: Field[];
  cwd: string | null;
  envFile: string | null;
  filter: { only: string[] | null; except: string[] };
}

export class EntryError extends Error {
  readonly node: Node;

  constructor(message: string, node: Node) {
    super(message);
    this.node = node;
  }
}

export const COMMANDS = ["command", "cmd"];
export const URLS = ["url", "httpUrl", "serverUrl", "uri"];
export const ENV_KEYS = ["env", "envs", "environment"];
export const HEADER_KEYS = ["headers", "http_headers"];
const MOST_VALUES = 2000;
const MOST_CHARACTERS = 32_768;

/** The maps that hold an entry's fields: Cline nests them under `transport`, and Zed did under `command`. */
export function partsOf(node: Node): Node[] {
  return [nodeAt(node, "transport"), nodeAt(node, "command"), node, nodeAt(node, "requestOptions")].filter(isMap);
}

export const startsServer = (node: Node): boolean =>
  partsOf(node).some((part) => [...COMMANDS, ...URLS].some((key) => nodeAt(part, key)));

/** Throws `EntryError` where no client could start it. */
export function readEntry(where: Pick<Entry, "name" | "path" | "node" | "project">, client: Client): Entry {
  const { node } = where;
  if (!isMap(node)) throw new EntryError("must be an object, with a command or a URL", node);
  const all = (...keys: string[]) =>
    partsOf(node)
      .flatMap((part) => keys.flatMap((key) => nodeAt(part, key) ?? []))
      .filter(({ value }) => value !== null && value !== "");
  const keys = client.id === "goose" ? COMMANDS.toReversed() : COMMANDS;
  const [given] = all(...keys);
  const command = isMap(given) ? nodeAt(given, "path") : given;
  const [url] = all(...(client.id === "gemini" ? ["httpUrl", ...URLS] : URLS));
  const words = [...listOf(command, "command"), ...(command ? listOf(all("args")[0], "args") : [])];
  if (!words[0]?.text.trim() && !url) throw new EntryError("has neither a command nor a URL", node);
  const values = [...leavesOf(node)].map(([, leaf]) => textOf(leaf) ?? "");
  if (values.length > MOST_VALUES || values.join("").length > MOST_CHARACTERS)
    throw new EntryError(`has over ${MOST_VALUES} values or ${MOST_CHARACTERS} characters`, node);

  const isOff = textOf(nodeAt(node, "disabled")) === "true" || textOf(nodeAt(node, "enabled")) === "false";
  const only = all("enabled_tools", "includeTools", "available_tools").flatMap(textsOf);
  return {
    ...where,
    disabled: client.disables && isOff,
    words,
    wholeLine: !Array.isArray(command?.value) && isWholeLine(words[0]?.text ?? ""),
    url: url ? fieldOf("url", url) : null,
    env: all(...ENV_KEYS).flatMap((it) => pairsOf(it, "=")),
    inherited: all("env_vars", "env_keys").flatMap(textsOf),
    headers: all(...HEADER_KEYS).flatMap((it) => pairsOf(it, ":")),
    helpers: all("headersHelper", "http_headers_helper").flatMap((it) => listOf(it, "helper")),
    cwd: textOf(all("cwd")[0]),
    envFile: textOf(all("envFile")[0]),
    filter: {
      only: only.length > 0 ? only : null,
      except: all("disabled_tools", "excludeTools", "disabledTools").flatMap(textsOf),
    },
  };
}

function fieldOf(name: string, node: Node): Field {
  const text = textOf(node);
  if (text === null) throw new EntryError(`has something other than text in its ${name}`, node);
  return { name, text, node };
}

function listOf(node: Node | undefined, name: string): Field[] {
  if (!node) return [];
  if (Array.isArray(node.value)) return node.value.map((item) => fieldOf(name, item));
  if (name === "args") throw new EntryError("must give its args as a list, in [ ]", node);
  if (typeof node.value !== "string") throw new EntryError(`must give its ${name} as text`, node);
  return [fieldOf(name, node)];
}

/** A map, or a list of `NAME=value`. */
function pairsOf(node: Node, separator: string): Field[] {
  const named = membersOf(node).filter(([, item]) => textOf(item) !== null);
  const listed = itemsOf(node).flatMap((item) => {
    const [name = "", ...value] = (textOf(item) ?? "").split(separator);
    return value.length > 0 ? { ...fieldOf(name, item), text: value.join(separator).trim() } : [];
  });
  return [...named.map(([name, item]) => fieldOf(name, item)), ...listed];
}

/** A path may hold spaces too, as `C:\Program Files\nodejs\npx.cmd` does. */
function isWholeLine(command: string): boolean {
  const [first = "", ...others] = splitWords(command);
  if (others.length === 0) return first !== command;
  if (!/^([a-z]:[\\/]|[/~%$])/i.test(command.trim())) return true;
  if (/^[a-z]:\\[^.:|]*(\.\d[^.:|]*)*\.(exe|cmd|bat)$/i.test(command)) return false;
  const isProgram = /(^|[\\/])(node|npx|bunx?|deno|uvx?|python[\d.]*|docker|\w*sh|env|go)$|\.(exe|cmd|bat)$/i.test(
    first,
  );
  return isProgram || others.some((word) => /^(-\S|[|;&/])/.test(word)) || /[|;&`]|\$\(/.test(command);
}
