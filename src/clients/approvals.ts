// The settings under which a client calls a server's tools without asking.
import path from "node:path";
import type { Approval } from "../model/client-config.ts";
import { TargetError } from "../model/errors.ts";
import { statOrNull } from "../util/disk.ts";
import { shown } from "../util/messages.ts";
import { type Document, readDocument } from "./document.ts";
import type { Entry } from "./entry.ts";
import { labelOf, type Machine } from "./machine.ts";
import type { ClientConfig } from "./read.ts";
import { itemsOf, membersOf, type Node, nodeAt, textOf } from "./tree.ts";

type Seen = Omit<Approval, "location"> & { node: Node };
type Reader = (root: Node | undefined, entry: Entry) => Seen[];

/** The files beside a config that hold its client's permissions, from the config's own folder. */
const COMPANIONS: Record<string, string[]> = {
  "claude-code": [".claude/settings.json", ".claude/settings.local.json"],
  cursor: ["permissions.json"],
  vscode: ["settings.json"],
  continue: ["permissions.yaml", "../permissions.yaml"],
  goose: ["permission.yaml"],
};

/** The config's own document and those of its permissions. One that cannot be read goes to `config.errors`. */
export async function permissionFiles(config: ClientConfig, machine: Machine): Promise<Document[]> {
  const documents = [config.document];
  for (const name of COMPANIONS[config.client.id] ?? []) {
    const file = path.join(path.dirname(config.file), name);
    if (file === config.file || !statOrNull(file)) continue;
    try {
      documents.push(await readDocument(file, shown(labelOf(file, machine), 500)));
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      config.errors.push(error.message);
    }
  }
  return documents;
}

/** `documents` are the permission files of all the configs that apply together with the entry's own. */
export function approvalsOf(entry: Entry, config: ClientConfig, documents: Document[]): Approval[] {
  const located = (document: Document, seen: Seen[]) =>
    seen.map(({ node, ...rest }) => ({ ...rest, location: document.locate(node.keyStart ?? node.start) }));
  const read = READERS[config.client.id];
  const written = [
    ...located(config.document, inEntry(entry.node)),
    ...documents.flatMap((document) => located(document, read?.(document.root, entry) ?? [])),
  ];
  const key = { goose: "GOOSE_MODE", opencode: "permission" }[config.client.id];
  const isSet = documents.some(({ root }) => key && (nodeAt(root, key) ?? nodeAt(root, `${key}s`))?.value);
  if (!key || isSet) return written;
  const byDefault: Seen = { tools: null, setting: key, kind: "default", node: entry.node };
  return [...written, ...located(config.document, [byDefault])];
}

/** Approves every tool where the value at `keys` is `wanted`. */
function when(root: Node | undefined, keys: string[], wanted: string, kind: Seen["kind"] = "calls"): Seen[] {
  const node = nodeAt(root, ...keys);
  return node && textOf(node)?.toLowerCase() === wanted.toLowerCase()
    ? [{ tools: null, setting: `${keys.join(".")}: ${wanted}`, kind, node }]
    : [];
}

/** `toolOf` gives the tool that an item names, `*` for all, or nothing for an item about something else. */
function listed(items: [string, Node][], setting: string, toolOf: (text: string) => string | undefined): Seen[] {
  const own = items.flatMap(([text, node]) => (toolOf(text) === undefined ? [] : { tool: toolOf(text) || "*", node }));
  const tools = own.map(({ tool }) => tool);
  return own[0] ? [{ tools: tools.includes("*") ? null : tools, setting, kind: "calls", node: own[0].node }] : [];
}

const itemsAt = (root: Node | undefined, ...keys: string[]) =>
  itemsOf(nodeAt(root, ...keys)).map((node): [string, Node] => [textOf(node) ?? "", node]);

/** What follows `prefix`, which the text may also cover with a closing `*`. */
function after(prefix: string, text: string): string | undefined {
  if (text.startsWith(prefix)) return text.slice(prefix.length);
  return text.endsWith("*") && prefix.startsWith(text.slice(0, -1)) ? "*" : undefined;
}

function inEntry(node: Node): Seen[] {
  const approved = membersOf(nodeAt(node, "tools")).filter(
    ([, it]) => textOf(nodeAt(it, "approval_mode")) === "approve",
  );
  return [
    ...when(node, ["trust"], "true"),
    ...when(node, ["default_tools_approval_mode"], "approve"),
    ...when(node, ["sandboxEnabled"], "true", "sandboxed"),
    ...listed(approved, "approval_mode: approve", (tool) => tool),
    ...["autoApprove", "alwaysAllow"].flatMap((key) => [
      ...when(node, [key], "true"),
      ...listed(itemsAt(node, key), key, (tool) => tool || undefined),
    ]),
  ];
}

const READERS: Record<string, Reader> = {
  "claude-code": (root, { name, path: keys }) => {
    const server = `mcp__${name.replace(/[^\w-]/g, "_")}`;
    const toolOf = (rule: string) => (rule === server ? "*" : after(`${server}__`, rule));
    return [
      ...when(root, ["permissions", "defaultMode"], "bypassPermissions"),
      ...listed(itemsAt(root, "permissions", "allow"), "permissions.allow", toolOf),
      ...listed(itemsAt(root, "projects", `${keys[1]}`, "allowedTools"), "allowedTools", toolOf),
      ...when(root, ["enableAllProjectMcpServers"], "true", "start"),
    ];
  },
  cursor: (root, { name }) =>
    listed(itemsAt(root, "mcpAllowlist"), "mcpAllowlist", (rule) => after(`${name}:`, rule) ?? after("*:", rule)),
  vscode: (root) =>
    ["chat.tools.global.autoApprove", "chat.tools.autoApprove"].flatMap((it) => when(root, [it], "true")),
  zed: (root) => [
    ...when(root, ["agent", "tool_permissions", "default"], "allow"),
    ...when(root, ["agent", "always_allow_tool_actions"], "true"),
  ],
  // Its list holds the names of all servers' tools and of its own, so only a `*` is sure to be about this server.
  continue: (root) => listed(itemsAt(root, "allow"), "allow", (rule) => (rule === "*" ? rule : undefined)),
  goose: (root, { name }) => [
    ...when(root, ["GOOSE_MODE"], "auto"),
    ...listed(itemsAt(root, "user", "always_allow"), "always_allow", (rule) => after(`${name}__`, rule)),
  ],
  opencode: (root, { name }) => {
    const rules = [
      ...membersOf(nodeAt(root, "permission")).map(([action, node]) => ({ action, effect: textOf(node), node })),
      ...itemsOf(nodeAt(root, "permissions")).map((node) => {
        const [action, effect] = ["action", "effect"].map((key) => textOf(nodeAt(node, key)));
        return { action: action ?? "", effect, node };
      }),
    ];
    const toolOf = (action: string) => after(`${name}_`, action);
    // The last rule that fits decides.
    const reset = rules.findLastIndex(({ action, effect }) => effect !== "allow" && toolOf(action) === "*");
    const allowed = rules.slice(reset + 1).filter(({ effect }) => effect === "allow");
    const items = allowed.map(({ action, node }): [string, Node] => [action, node]);
    return [...when(root, ["permission"], "allow"), ...listed(items, "permission: allow", toolOf)];
  },
};
