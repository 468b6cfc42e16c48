// From a config to the entries in it.
import path from "node:path";
import { shown } from "../util/messages.ts";
import { ANY_CLIENT, type Client, clientWithId } from "./clients.ts";
import { type Document, readDocument } from "./document.ts";
import { type Entry, EntryError, readEntry, startsServer } from "./entry.ts";
import type { ConfigPlace } from "./find.ts";
import { labelOf, type Machine } from "./machine.ts";
import { isMap, itemsOf, membersOf, type Node, nodeAt, textOf, textsOf } from "./tree.ts";

export interface ClientConfig extends ConfigPlace {
  client: Client;
  document: Document;
  /** It has a key under which a client lists servers. */
  listsServers: boolean;
  entries: Entry[];
  /** What could not be read, each starting with its file and line. */
  errors: string[];
  /** It was looked for, and not named by the user. */
  found?: true;
}

/** Where servers are listed, and the client that a file with no telling path is then taken for. */
const LISTS: [keys: string[], client: string][] = [
  [["mcpServers"], "unknown"],
  [["servers"], "vscode"],
  [["mcp_servers"], "codex"],
  [["context_servers"], "zed"],
  [["extensions"], "goose"],
  [["mcp"], "opencode"],
  [["mcp", "servers"], "vscode"],
  [["settings", "mcp", "servers"], "vscode"],
  [["customizations", "vscode", "mcp", "servers"], "vscode"],
];
/** Other programs have these keys too, and clients keep more than servers under them. */
const SHARED_KEYS = ["extensions", "mcp"];
const MOST_ENTRIES = 500;

type Found = Pick<Entry, "name" | "path" | "node" | "project">;

/** Throws `TargetError` where the file cannot be read at all. Each entry's nodes give its offsets in `document.text`. */
export async function readClientConfig(place: ConfigPlace, machine: Machine): Promise<ClientConfig> {
  const document = await readDocument(place.file, shown(labelOf(place.file, machine), 500));
  const { root, label } = document;
  const projects = membersOf(nodeAt(root, "projects")).map(([folder]) => ["projects", folder, "mcpServers"]);
  const lists = [...LISTS, ...projects.map((keys): [string[], string] => [keys, "claude-code"])].flatMap(
    ([keys, id]) => {
      const node = nodeAt(root, ...keys);
      if (!node || node.value === null) return [];
      const found = entriesIn(node, keys, keys[0] === "projects" ? (keys[1] ?? null) : place.project);
      const isCertain = /^(mcpServers|(mcp|context)_servers)$/.test(keys.at(-1) ?? "");
      const isVsCode = keys.join() === "servers" && isMap(node) && place.client?.id === "vscode";
      const holdsServer = found.some((it) => startsServer(it.node)) && (isMap(node) || isCertain);
      return isCertain || isVsCode || holdsServer ? [{ node, found, id }] : [];
    },
  );
  const client = place.client ?? clientWithId(lists[0]?.id ?? ANY_CLIENT.id);
  const found = lists.length > 0 ? lists.flatMap((it) => it.found) : bareEntries(root, place);

  const errors: string[] = [];
  const complain = (offset: number, message: string) =>
    errors.push(`${label}:${document.locate(offset).line}: ${message}. Correct it and try again.`);
  for (const { offset, message } of document.problems) complain(offset, message);
  if (root && root.value !== null && !isMap(root) && errors.length === 0)
    complain(root.start, "a client's config must be an object");
  for (const { node } of lists) if (textOf(node) !== null) complain(node.start, "the servers must be an object");
  const [tooMany] = found.slice(MOST_ENTRIES);
  if (tooMany) complain(tooMany.node.start, `only the first ${MOST_ENTRIES} servers of a file are read`);

  const entries = found.slice(0, MOST_ENTRIES).flatMap((where) => {
    try {
      const entry = readEntry(where, client);
      return { ...entry, disabled: entry.disabled || isExcluded(where, root) };
    } catch (error) {
      if (!(error instanceof EntryError)) throw error;
      // After a mistake in the syntax, what looks like an entry may be a piece of a value.
      if (document.problems.length === 0)
        complain(error.node.keyStart ?? error.node.start, `the server ${shown(where.name, 60)} ${error.message}`);
      return [];
    }
  });
  return { ...place, client, document, listsServers: lists.length > 0, entries, errors };
}

function entriesIn(list: Node, keys: string[], project: string | null): Found[] {
  const named = membersOf(list).map(([name, node]) => ({ name, node, project, path: [...keys, name] }));
  const numbered = itemsOf(list).map((node, index) => {
    const name = textOf(nodeAt(node, "name")) ?? textOf(nodeAt(node, "uses")) ?? `#${index + 1}`;
    return { name, node, project, path: [...keys, index] };
  });
  const isShared = SHARED_KEYS.includes(keys.at(-1) ?? "");
  return [...named, ...numbered].filter(
    ({ name, node }) => startsServer(node) || !(isShared || isComment(name, node) || isClientsOwn(node)),
  );
}

const isComment = (name: string, node: Node) =>
  !isMap(node) && /^(\/\/|[_$#]|comment)/i.test(name) && !/^#\d/.test(name);

/** Zed's extensions, Continue's blocks and OpenCode's overrides name a server that is defined elsewhere. */
function isClientsOwn(node: Node): boolean {
  const keys = membersOf(node).map(([key]) => key);
  return keys.some((key) => ["settings", "uses"].includes(key)) || keys.join() === "enabled";
}

/** A plugin's `.mcp.json` lists its servers at the top, and a file in Continue's folder may be one server. */
function bareEntries(root: Node | undefined, { file, client, project }: ConfigPlace): Found[] {
  if (root && client?.id === "continue" && startsServer(root))
    return [{ name: textOf(nodeAt(root, "name")) ?? path.parse(file).name, node: root, path: [], project }];
  if (!root || !isMap(root) || !/^\.?mcp\.json$/.test(path.basename(file))) return [];
  return entriesIn(root, [], project).filter(({ node }) => startsServer(node));
}

/** Gemini CLI and Claude Code turn servers off in lists of their own. */
function isExcluded({ name, path: keys }: Found, root: Node | undefined): boolean {
  const list =
    keys[0] === "projects"
      ? nodeAt(root, "projects", `${keys[1]}`, "disabledMcpServers")
      : nodeAt(root, "mcp", "excluded");
  return textsOf(list).includes(name);
}
