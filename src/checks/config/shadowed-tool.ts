import { failOn, notApplicable, notChecked, pass } from "../answers/answer.ts";
import { doubtsAbout } from "../review/coverage.ts";
import { listed } from "../wording.ts";
import { cut, defineEntryRule, offeredTools } from "./entry-rule.ts";

const folded = (name: string) =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[-_. ]/g, "");

export default defineEntryRule({
  id: "config/shadowed-tool",
  title: "Another server of the client has a tool of the same name",
  answers: ["H5"],
  cwe: [694],
  guide: {
    impact: "A call that is meant for one server, with its arguments, may go to the other.",
    owasp: ["MCP03:2025", "MCP09:2025"],
    why: "The model chooses a tool by its name and description. Some clients put the server's name before it, which helps, but does not keep the model from taking the wrong one.",
    severity: "Medium where a project's server has the name of one of your own tools. Low otherwise.",
    example: {
      language: "text",
      before: "notes: read_file, search\nwiki: read_file",
      after: "notes: read_file, search\nwiki: read_file is turned off",
    },
    limits: [
      "Two entries of the same package are no finding.",
      "The tools of remote servers and images are not known.",
    ],
  },
  *run(entry, server) {
    const own = offeredTools(server, entry.filter);
    for (const peer of entry.peers.filter(({ runs }) => runs !== entry.runs)) {
      const names = new Set(offeredTools(peer.server, peer.filter).map(({ name }) => folded(name)));
      const handlers = own.filter(({ name }) => names.has(folded(name)));
      if (handlers.length === 0) continue;
      yield {
        identity: peer.name,
        severity: entry.scope === "project" && peer.scope !== "project" ? "medium" : "low",
        handlers,
        location: entry.location,
        note: "is set up here",
        message: `In ${entry.client}, ${cut(peer.name)} offers ${listed(handlers.map(({ name }) => name))} too.`,
        fix: "Turn those tools off in one of the two servers.",
      };
    }
  },
  answer(entry, { findings, doubts }) {
    if (entry.disabled) return notApplicable("The entry is disabled.");
    if (entry.peers.length === 0) return notApplicable("The configs that were read give the client no other server.");
    const unseen = entry.peers
      .filter(({ server }) => !server || doubtsAbout(server).length > 0)
      .map(({ name }) => name);
    const open = doubts[0] ? [entry.name, ...unseen] : unseen;
    if (open.length > 0)
      return failOn(findings) ?? notChecked(`What ${listed(open.map(cut))} can do is not fully known.`);
    return (
      failOn(findings) ??
      pass("It shares no tool's name, and is no way out for another server's private data.", [entry])
    );
  },
});
