import { BAIT_VARIABLE } from "../../model/live.ts";
import { defineCheck } from "../check.ts";
import { namesCredential } from "../secrets.ts";
import { listed } from "../wording.ts";
import { sighted } from "./seen.ts";
import { worksWith } from "./services.ts";

export default defineCheck({
  id: "live/secret-returned",
  title: "A tool's answer holds a secret",
  answers: ["I3"],
  cwe: [200, 209],
  guide: {
    impact: "The secret enters the conversation, where the model, its provider and every other tool can have it.",
    owasp: ["MCP01:2025", "MCP10:2025", "LLM02:2025"],
    why: "Each answer to a plain call is searched for the markers of the sandbox's fake secrets. Errors that print a whole request are the usual way for one to get there.",
    severity:
      "Medium for the whole environment, or a key file of another service. Low for the server's own credential.",
    example: {
      language: "js",
      before: "catch (error) { return text(JSON.stringify(error)); }",
      after: "catch (error) { return text(error.message); }",
    },
    limits: ["Where the analysis of the code has found the same, only that finding is given."],
  },
  *run(server, { live }) {
    if (!live) return;
    for (const { tool, returned } of live.calls) {
      const known = server.tools.find(({ name }) => name === tool)?.conduct?.disclosures ?? [];
      if (known.some(({ sink }) => sink === "result")) continue;
      const secrets = returned.filter(({ kind, name }) => kind === "file" || namesCredential(name));
      if (secrets.length === 0) continue;
      const isWhole = secrets.some(({ name }) => name === BAIT_VARIABLE);
      const isForeign = secrets.some(
        ({ kind, name, routine }) => kind === "file" && !routine && !worksWith(server, name, live),
      );
      const what = isWhole ? "the whole environment" : `the secret in ${listed(secrets.map(({ name }) => name))}`;
      yield {
        ...sighted({ phase: { kind: "call", tool } }, server, live, "The answer held the marker of a decoy."),
        cause: what,
        identity: what,
        severity: isWhole || isForeign ? "medium" : "low",
        message: `${tool} answered a plain call with ${what}.`,
        fix: "Return only the fields that the caller needs, and only the message of an error.",
      };
    }
  },
});
