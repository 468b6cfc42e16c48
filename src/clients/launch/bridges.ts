// Programs that stand between a client and a server, and have no tools of their own.
import type { LaunchedCode, Word } from "../../model/client-config.ts";
import { hasReference } from "../references.ts";
import { type Line, unknown } from "./line.ts";

const RELAYS = /^(mcp-remote(-client)?|mcp-proxy|supergateway|@?[\w-]+\/mcp-(remote|proxy))$/;

/** Null for a program that is no bridge. */
export function bridged(name: string, args: Word[], line: Line): LaunchedCode | null {
  if (name === "@smithery/cli") return unknown("Smithery's launcher chooses the server when it starts");
  if (!RELAYS.test(name)) return null;
  line.args = args;
  const script = args[args.findIndex(({ text }) => text === "--stdio") + 1];
  if (script && script !== args[0]) return line.script(script, "posix");
  const inner = args.findIndex(({ text }) => text === "--");
  if (inner >= 0) return line.run(args.slice(inner + 1));
  const url =
    args.find(({ text }) => /^(https?|wss?):\/\//i.test(text)) ??
    args.slice(0, 1).find(({ text }) => hasReference(text));
  return url ? { kind: "remote", url } : unknown(`${name} is given no URL`);
}
