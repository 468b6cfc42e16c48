import { defineCheck } from "../check.ts";
import { noted, releaseOf } from "./common.ts";
import { lookAlikeOf } from "./resemblance.ts";

/** A package that so many use has a name of its own. */
const DOWNLOADS_OF_THE_KNOWN = 20_000;

export default defineCheck({
  id: "supply/look-alike",
  title: "A name is close to a well-known one",
  answers: ["G3"],
  cwe: [1357],
  guide: {
    impact: "You may be installing a stranger's package in place of the one that you meant.",
    owasp: ["MCP04:2025", "LLM03:2025", "A03:2025"],
    why: "Attackers publish packages under names that are one slip away from popular ones, and wait for a typing mistake or a model's wrong guess.",
    severity: "Medium, for the package's own name and for that of a direct dependency.",
    example: {
      language: "json",
      before: '"@modelcontextprotocl/sdk": "^1.25.0"',
      after: '"@modelcontextprotocol/sdk": "^1.25.0"',
    },
    limits: [
      "It knows about four hundred names.",
      "A letter added at either end of a name is taken for a relative's name, and a short name is not judged.",
    ],
  },
  *run(_server, { supply }) {
    if (!supply) return;
    const downloads = releaseOf(supply)?.weeklyDownloads;
    const isKnown = typeof downloads === "number" && downloads >= DOWNLOADS_OF_THE_KNOWN;
    const own = supply.hasManifest && !isKnown ? [{ name: supply.name, location: supply.anchor, own: true }] : [];
    const dependencies = supply.declared.filter(({ from }) => from === "registry").map((it) => ({ ...it, own: false }));
    for (const { name, location, own: isOwn } of [...own, ...dependencies]) {
      const known = lookAlikeOf(name, supply.ecosystem);
      if (!known) continue;
      yield noted(name, location, `not ${known}`, {
        severity: "medium",
        confidence: "medium",
        message: `${isOwn ? "Its name" : "Its dependency"} \`${name}\` is easily taken for \`${known}\`, which is another package.`,
        fix: `If you meant ${known}, use that name.`,
      });
    }
  },
});
