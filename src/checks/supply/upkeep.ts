import { defineCheck } from "../check.ts";
import { counted } from "../wording.ts";
import { A_YEAR, daysSince, noted, releaseOf } from "./common.ts";

const DAYS_OF_THE_NEW = 30;
const FEW_DOWNLOADS = 50;

export default defineCheck({
  id: "supply/upkeep",
  title: "The package is withdrawn, idle or untried",
  answers: ["G4"],
  cwe: [1104],
  guide: {
    impact: "A flaw in it is unlikely to be noticed, or to be fixed.",
    owasp: ["MCP04:2025", "LLM03:2025", "A03:2025"],
    why: "A withdrawn or idle package gets no fixes. A new or little used one has had nobody's eyes on it, and most malware is found within its first weeks.",
    severity: `High where the index has quarantined it. Medium where it is deprecated, archived, yanked or retracted. Low after a year with no release, and in its first ${DAYS_OF_THE_NEW} days. Info under ${FEW_DOWNLOADS} downloads a week.`,
    example: { language: "text", before: "npx -y notes-mcp@0.3.0   # deprecated", after: "npx -y notes-mcp@1.4.0" },
    limits: ["Only npm counts downloads.", "A finished package looks like an abandoned one."],
  },
  *run(_server, { supply }) {
    const release = releaseOf(supply);
    if (!supply || !release) return;
    const { withdrawn, firstReleased, lastReleased, weeklyDownloads } = release;
    const note = (identity: string, said: Parameters<typeof noted>[3]) =>
      noted(identity, supply.anchor, `according to ${release.registry}`, said);
    if (withdrawn) {
      yield note("withdrawn", {
        severity: withdrawn.how === "quarantined" ? "high" : "medium",
        message: `This version is ${withdrawn.how}${withdrawn.reason ? `: "${withdrawn.reason}"` : "."}`,
        fix: "Move to a version or a server that is still supported.",
      });
    } else if (lastReleased && daysSince(lastReleased, supply) > A_YEAR) {
      yield note("idle", {
        severity: "low",
        message: `It has had no release since ${lastReleased}.`,
        fix: "Prefer a server that is maintained, or be ready to patch this one.",
      });
    }
    if (firstReleased && daysSince(firstReleased, supply) < DAYS_OF_THE_NEW) {
      yield note("new", {
        severity: "low",
        message: `Its first release was on ${firstReleased}.`,
        fix: "Wait a few weeks, or read its code yourself.",
      });
    } else if (typeof weeklyDownloads === "number" && weeklyDownloads < FEW_DOWNLOADS) {
      yield note("unused", {
        severity: "info",
        message: `It had ${counted(weeklyDownloads, "download")} last week.`,
        fix: "Do not count on other users to have noticed a problem.",
      });
    }
  },
});
