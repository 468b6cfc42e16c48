import { defineCheck } from "../check.ts";
import { doer, sighting } from "../conduct.ts";
import { credentialUses, isAddress, nameOf, otherSettings, whereRead } from "./credentials.ts";

const PLACES: Record<string, { note: string; where: string }> = {
  result: { note: "it is returned", where: "" },
  error: { note: "it is put into an error", where: " in an error" },
  description: { note: "it is sent to every client", where: " in its description or as a parameter's default" },
};

export default defineCheck({
  id: "secret/in-result",
  title: "A credential is returned to the model",
  answers: ["E3"],
  cwe: [200, 209],
  guide: {
    impact:
      "The credential enters the conversation, where it is stored, and from where an injected instruction can send it on.",
    owasp: ["MCP01:2025", "LLM02:2025"],
    why: "All that a tool returns goes to the model's provider and into the history of the chat. A credential there has left the user's control.",
    severity: "High in a result, a description or a default; medium in an error, or for a connection string.",
    example: {
      language: "js",
      before: "return text(JSON.stringify({ url, token }));",
      after: "return text(JSON.stringify({ url, hasToken: Boolean(token) }));",
    },
    limits: [
      "A credential is known by the name of its variable, flag or file.",
      "A credential that a library puts into its own error is not seen.",
    ],
  },
  *run(server) {
    for (const use of credentialUses(server)) {
      const place = PLACES[use.sink];
      if (!place) continue;
      const settings = otherSettings(use);
      const isSure = !isAddress(use);
      yield {
        ...sighting(use, place.note, whereRead(server, use)),
        cause: use.name,
        identity: use.name,
        severity: use.sink !== "error" && isSure && !settings.length ? "high" : "medium",
        confidence: isSure ? "high" : "medium",
        message: `${doer(use.handler, settings)} gives ${nameOf(use)} to the model${place.where}${isSure ? "" : ", with any password in it"}.`,
        fix: "Return only whether it is set, or its last four characters.",
      };
    }
  },
});
