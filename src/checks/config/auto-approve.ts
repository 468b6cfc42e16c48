import type { Approval } from "../../model/client-config.ts";
import type { Handler } from "../../model/server-map.ts";
import { runsOnHost, takenWhole, usesNetwork } from "../effects.ts";
import { writes } from "../privilege/writing.ts";
import { listed, spaced } from "../wording.ts";
import { cut, defineEntryRule, offeredTools } from "./entry-rule.ts";

const READS =
  /^(\w+ )?(get|list|read|search|find|show|describe|view|count|check|lookup|resolve|status|info|open nodes|directory tree)\b/;

const acts = (tool: Handler) => writes(tool) || tool.effects.some((it) => usesNetwork(it) && takenWhole(it));
const runsAnything = ({ effects }: Handler) => effects.some((it) => runsOnHost(it) && takenWhole(it));
const fits = (pattern: string, name: string) =>
  pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern;

/** The approved tools that act. One whose code was not seen is judged by its name. */
export function approvedActors({ tools }: Pick<Approval, "tools">, known: Handler[]): string[] {
  const seen = known.filter((tool) => acts(tool) && (tools?.some((it) => fits(it, tool.name)) ?? true));
  const unseen = (tools ?? []).filter((it) => !known.some(({ name }) => fits(it, name)) && !READS.test(spaced(it)));
  return [...seen.map(({ name }) => name), ...unseen];
}

export default defineEntryRule({
  id: "config/auto-approve",
  title: "The client calls its tools without asking",
  answers: ["H4"],
  cwe: [862],
  guide: {
    impact: "Text that the model reads can then write, send or run things with nobody looking.",
    owasp: ["LLM06:2025", "MCP02:2025", "MCP06:2025"],
    why: "The question before a call is the last check on a model that has been misled. An approval of all tools also covers those that the next version adds.",
    severity:
      "High where an approved tool runs any command. Medium where one writes or sends, or the tools are not known. Low where all tools are approved and none acts, in VS Code's sandbox, and for servers that a project may start unasked.",
    example: {
      language: "json",
      before: '{ "autoApprove": ["search_notes", "delete_note"] }',
      after: '{ "autoApprove": ["search_notes"] }',
    },
    limits: [
      "A list of tools that only read is no finding.",
      "Approvals that a client keeps in its own database are not seen, nor are rules that deny what another rule allows.",
    ],
  },
  *run(entry, server) {
    const known = offeredTools(server, entry.filter);
    for (const { tools, setting, kind, location } of entry.approvals) {
      const seen = { identity: setting, location, note: "approves in advance" };
      if (kind === "start" && entry.scope === "project") {
        const message = `With ${setting}, ${entry.client} starts any server that the project names, without asking.`;
        yield { ...seen, severity: "low", message, fix: "Name the servers that you trust in enabledMcpjsonServers." };
      }
      if (kind === "start" || kind === "default") continue;
      const actors = approvedActors({ tools }, known);
      if (tools && actors.length === 0) continue;
      const handlers = known.filter(({ name }) => actors.includes(name));
      const isHarmless =
        kind === "sandboxed" ||
        (actors.length === 0 && known.length > 0 && known.every((it) => it.coverage === "complete"));
      const names = listed(actors.map(cut));
      const what = tools ? names : `every tool of this server${names && `, such as ${names},`}`;
      yield {
        ...seen,
        handlers,
        severity: isHarmless ? "low" : handlers.some(runsAnything) ? "high" : "medium",
        message: `With ${setting}, ${entry.client} calls ${what} without asking${kind === "sandboxed" ? ", inside its sandbox" : ""}.`,
        fix: "Approve in advance only tools that read, each by its name.",
      };
    }
  },
});
