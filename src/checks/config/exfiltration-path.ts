import type { Handler } from "../../model/server-map.ts";
import { changeOf, onlyInspects, runsOnHost, takenWhole, usesNetwork } from "../effects.ts";
import { writes } from "../privilege/writing.ts";
import { namesCredential } from "../secrets.ts";
import { spaced } from "../wording.ts";
import { cut, defineEntryRule, offeredTools } from "./entry-rule.ts";

const WRITTEN_BY_OTHERS =
  /\b(e?mails?|inbox|messages?|comments?|issues?|tickets?|pull requests?|posts?|web|news|scrape|crawl|feed)\b/;
const SENDS =
  /\b(send|post|publish|reply|tweet|upload|share|forward|(create|add) (\w+ )?(comment|issue|gist|message))\b/;
const PUBLIC_SOURCE = /\b(web|news|search|scrape|crawl|weather|maps?|geocode|docs)\b/;

const goesAnywhere = ({ effects }: Handler) => effects.some((it) => usesNetwork(it) && takenWhole(it));
const isOnline = ({ effects }: Handler) => effects.some(usesNetwork);

function readsPrivateData(tool: Handler): boolean {
  return tool.effects.some((effect) => {
    if (changeOf(effect) || onlyInspects(effect)) return false;
    if (effect.kind === "file") return !writes(tool) && effect.flows.some(({ role }) => role === "text");
    if (effect.kind === "sql" || runsOnHost(effect)) return effect.kind === "sql" || takenWhole(effect);
    const isSignedIn = usesNetwork(effect) && effect.variables.some(namesCredential);
    return isSignedIn && !writes(tool) && !PUBLIC_SOURCE.test(spaced(tool.name));
  });
}

const bringsUntrustedText = (tool: Handler) =>
  goesAnywhere(tool) || (isOnline(tool) && !writes(tool) && WRITTEN_BY_OTHERS.test(spaced(tool.name)));

const isWayOut = (tool: Handler) =>
  goesAnywhere(tool) ||
  tool.effects.some((it) => runsOnHost(it) && takenWhole(it)) ||
  (isOnline(tool) && writes(tool) && SENDS.test(spaced(tool.name)));

export default defineEntryRule({
  id: "config/exfiltration-path",
  title: "With the client's other servers, it can carry private data out",
  answers: ["H5"],
  cwe: [1427, 200],
  guide: {
    impact: "A page or message that the model reads can have it read your data and send that to a stranger.",
    owasp: ["LLM01:2025", "LLM02:2025", "MCP06:2025", "MCP10:2025"],
    why: "Private data, text that strangers write and a way out are each harmless alone. One model that holds all three needs no flaw in any server to leak. The finding is on the server that is the way out.",
    severity: "Medium. High where the way out is approved in advance.",
    example: {
      language: "text",
      before: "One client: read_file (files), fetch (web)",
      after: "For private work: read_file (files)\nFor research: fetch (web)",
    },
    limits: [
      "The client's own tools, remote servers and images are not counted.",
      "Where one server holds all three, checklist item B8 asks about it instead.",
    ],
  },
  *run(entry, server) {
    const own = offeredTools(server, entry.filter).map((tool) => ({ tool, owner: entry }));
    const handlers = own.map(({ tool }) => tool).filter(isWayOut);
    const [exit] = handlers;
    if (!exit) return;
    const others = entry.peers
      .filter(({ runs }) => runs !== entry.runs)
      .flatMap((owner) => offeredTools(owner.server, owner.filter).map((tool) => ({ tool, owner })));
    const source = [...others, ...own].find(({ tool }) => readsPrivateData(tool));
    const order = source?.owner === entry ? others : [...own, ...others];
    const lure = order.find(({ tool }) => bringsUntrustedText(tool));
    if (!source || !lure) return;
    const isUnasked = entry.approvals.some(
      ({ kind, tools }) => kind === "calls" && (!tools || handlers.some(({ name }) => tools.includes(name))),
    );
    const named = ({ tool, owner }: typeof source) => `${tool.name} (${cut(owner.name)})`;
    yield {
      identity: "way out",
      severity: isUnasked ? "high" : "medium",
      confidence: "medium",
      handlers,
      location: entry.location,
      note: "can send it",
      trace: [
        { ...lure.owner.location, note: `${lure.tool.name} brings text that strangers write` },
        { ...source.owner.location, note: `${source.tool.name} reads private data` },
        { ...entry.location, note: `${exit.name} can send it out` },
      ],
      message: `In ${entry.client}, text from ${named(lure)} can have the model call ${named(source)}, and send the result out with ${exit.name}.`,
      fix: `Do not use these servers in one session, or read the arguments of ${exit.name} before each call.`,
    };
  },
});
