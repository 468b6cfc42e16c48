// Writes the default policy, and adds to one that the user may have edited. Nothing of theirs is removed or moved.
import { findNodeAtLocation, getNodeValue, type Node, parseTree } from "jsonc-parser";
import type { LockedServer } from "../../model/lock.ts";
import { type Access, DEFAULT_LIMITS, POLICY_VERSION } from "../../model/policy.ts";
import { visibleJson } from "../../report/visible-json.ts";
import { at, entriesAt, isFields, textAt, textsIn } from "../../util/json.ts";

export const EMPTY_POLICY = `// What \`mcpassay guard\` allows. Edit it freely: locking again keeps your edits.
// Folders are relative to this file. Any limit may be "none", and a tool may have "limits" of its own.
{
  "formatVersion": ${POLICY_VERSION},
  "servers": {
  }
}
`;

const LONGEST_LINE = 100;
const LIST_NAMES = [
  "folders.read",
  "folders.write",
  "hosts",
  "variables",
  "sandbox.read",
  "sandbox.write",
  "sandbox.hosts",
];

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isFields(value)) return visibleJson(value);
  return `{ ${Object.entries(value)
    .map(([key, it]) => `${visibleJson(key)}: ${inline(it)}`)
    .join(", ")} }`;
}

const indented = (text: string, indent = "  ") => text.replace(/^/gm, indent);

const unindented = (text: string) => text.replace(/^[ \t]+/gm, "");

function laidOut(value: unknown): string {
  if (inline(value).length <= LONGEST_LINE || typeof value !== "object" || value === null) return inline(value);
  if (Array.isArray(value)) return `[\n${indented(value.map(inline).join(",\n"))}\n]`;
  const fields = Object.entries(value).map(([key, it]) => `${visibleJson(key)}: ${laidOut(it)}`);
  return `{\n${indented(fields.join(",\n"))}\n}`;
}

function toolValue({ arguments: kinds, repeatSeconds }: Access["tools"][number]): object {
  return {
    allow: true,
    ...(Object.keys(kinds).length > 0 && { arguments: kinds }),
    ...(repeatSeconds && { limits: { repeatSeconds } }),
  };
}

function serverText(access: Access, needs: "read" | "all"): string {
  const tools = access.tools.map((tool) => `${visibleJson(tool.name)}: ${inline(toolValue(tool))}`);
  const limits = Object.fromEntries(Object.entries(DEFAULT_LIMITS).map(([name, value]) => [name, value ?? "none"]));
  const body = `// "read" leaves only the tools that the review showed to only read.
"needs": "${needs}",
// Arguments: "read" and "write" are paths in "folders", a "subpath" may not climb with .., a "url" is at "hosts".
"tools": {${tools.length > 0 ? `\n${indented(tools.join(",\n"))}\n` : ""}},
"folders": ${laidOut(access.folders)},
// "*" is any public host. Name a private one, such as "localhost:3000".
"hosts": ${laidOut(access.hosts)},
// The environment variables that are passed on.
"variables": ${laidOut(access.variables)},
// What the server itself may also reach under --sandbox.
"sandbox": ${laidOut(access.sandbox)},
"limits": ${laidOut(limits)}`;
  return `{\n${indented(body)}\n}`;
}

const nodeAt = (text: string, keys: string[]) =>
  findNodeAtLocation(parseTree(text, [], { allowTrailingComma: true }) as Node, keys);

/** `item` becomes the last of an object or a list, after any comments there. */
function appended(text: string, { offset, length, children = [] }: Node, item: string): string {
  const close = offset + length - 1;
  const last = children.at(-1);
  const end = last ? last.offset + last.length : offset + 1;
  const between = text.slice(end, close);
  const comma = last && !between.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "").includes(",") ? "," : "";
  const head = text.slice(0, end) + comma + between.trimEnd();
  const gap = between.slice(between.trimEnd().length);
  if (!gap.includes("\n")) return `${head}${last ? " " : ""}${item}${gap}${text.slice(close)}`;
  const outer = gap.slice(gap.lastIndexOf("\n") + 1);
  return `${head}\n${indented(item, outer + (outer.includes("\t") ? "\t" : "  "))}\n${outer}${text.slice(close)}`;
}

/** Sets a key, with any objects that are missing on the way to it. `value` is JSON text. */
function withValue(text: string, keys: string[], value: string): string {
  const node = nodeAt(text, keys);
  if (node) return text.slice(0, node.offset) + value + text.slice(node.offset + node.length);
  const field = `${visibleJson(keys.at(-1))}: ${value}`;
  const parent = nodeAt(text, keys.slice(0, -1));
  return parent?.type === "object" ? appended(text, parent, field) : withValue(text, keys.slice(0, -1), `{ ${field} }`);
}

interface Revised {
  text: string;
  /** What was added to a policy that was there, such as `hosts: api.example.com`. */
  added: string[];
}

/**
 * `earlier` is what the last lock found the server to need. Only what is needed since then is added, so what the user
 * has taken out stays out. With no `earlier`, only tools and their arguments are added. A policy that was never edited is written anew.
 */
export function withServer(
  given: string,
  server: LockedServer,
  earlier: Access | undefined,
  needs?: "read" | "all",
): Revised {
  const root = ["servers", server.name];
  const node = nodeAt(given, root);
  if (!node) return { text: withValue(given, root, serverText(server.access, needs ?? "all")), added: [] };

  const written: unknown = getNodeValue(node);
  const revised: Revised = { text: given, added: [] };
  const set = (keys: string[], value: unknown) => {
    revised.text = withValue(revised.text, [...root, ...keys], inline(value));
  };
  if (needs && textAt(written, "needs") !== needs) set(["needs"], needs);
  const before = new Map(earlier?.tools.map((tool) => [tool.name, tool]));
  for (const tool of server.access.tools) {
    const own = at(written, "tools", tool.name);
    if (!own && !before.has(tool.name)) {
      // A user who has turned all other tools off has not asked for this one.
      set(["tools", tool.name], { ...toolValue(tool), allow: at(written, "tools", "*", "allow") !== false });
      revised.added.push(`tools: ${tool.name}`);
    }
    if (!own) continue;
    const known = new Set(
      [own, before.get(tool.name)].flatMap((it) => entriesAt(it, "arguments").map(([name]) => name)),
    );
    for (const [name, kind] of Object.entries(tool.arguments).filter(([name]) => !known.has(name))) {
      set(["tools", tool.name, "arguments", name], kind);
      revised.added.push(`arguments of ${tool.name}: ${name}`);
    }
  }
  for (const list of earlier ? LIST_NAMES : []) {
    const keys = list.split(".");
    const known = [earlier, written].flatMap((it) => textsIn(at(it, ...keys)));
    for (const item of textsIn(at(server.access, ...keys)).filter((it) => !known.includes(it))) {
      const holder = nodeAt(revised.text, [...root, ...keys]);
      if (holder?.type === "array") revised.text = appended(revised.text, holder, inline(item));
      else set(keys, [item]);
      revised.added.push(`${list}: ${item}`);
    }
  }
  const mode = textAt(written, "needs") === "read" ? "read" : "all";
  if (
    !earlier ||
    unindented(given.slice(node.offset, node.offset + node.length)) !== unindented(serverText(earlier, mode))
  )
    return revised;
  const indent = /[ \t]*(?=\}$)/.exec(given.slice(node.offset, node.offset + node.length))?.[0] ?? "";
  const fresh = indented(serverText(server.access, needs ?? mode), indent).trimStart();
  return { text: withValue(given, root, fresh), added: revised.added };
}
