import type { LiveRecord, PlainCall } from "../../model/live.ts";
import type { Severity } from "../../model/review.ts";
import type { Effect, Handler } from "../../model/server-map.ts";
import { capabilitiesOf, describeEffect } from "../capabilities.ts";
import { defineCheck } from "../check.ts";
import { admitsChanges, claimOf, toolText } from "../claims.ts";
import { changeOf, runsOnHost, usesNetwork } from "../effects.ts";
import { sighted } from "./seen.ts";

interface Difference {
  severity: Severity;
  /** Follows the tool's name. */
  words: string;
}

const isFileChange = (effect: Effect) => effect.kind === "file" && changeOf(effect) !== null;

/** A database or a browser may keep its data in files, and run as a program of its own. */
const mayDoAnything = (effect: Effect) => effect.kind !== "file" && effect.kind !== "http";

/** Against what the tool says of itself. Where its code shows the change, the rule on that claim has it. */
function againstClaim(tool: Handler, { sampleFile }: PlainCall): Difference[] {
  if (sampleFile === "kept" || claimOf(tool) !== "read-only" || tool.effects.some(isFileChange)) return [];
  const isHinted = tool.annotations.readOnlyHint === true;
  const severity = admitsChanges(toolText(tool)) ? "low" : isHinted ? "high" : "medium";
  const claim = isHinted ? "is marked read-only" : "is named as if it only reads";
  return [{ severity, words: `${claim}, but ${sampleFile} a file of the user's` }];
}

/** Against the analysis, where that claimed to know all that the tool does. */
function againstCode(tool: Handler, live: LiveRecord): Difference[] {
  const { effects, observed = [], coverage, gaps, otherLibraries = [] } = tool;
  if (coverage !== "complete" || gaps.length + otherLibraries.length > 0 || effects.some(mayDoAnything)) return [];
  // What it does on a timer since start-up, such as a check for updates, may fall into any call.
  const outsideCalls = live.observations.filter(({ phase }) => phase.kind !== "call");
  const alsoOtherwise = (kind: string) => outsideCalls.some((seen) => seen.kind === kind);
  const isReading = capabilitiesOf(tool).includes("read-only");
  return observed.flatMap((effect): Difference[] => {
    const words = (did: string) => `${did}, of which its code showed no sign`;
    if (isFileChange(effect) && !effects.some(isFileChange)) {
      const verb = effect.action === "delete" ? "deleted" : "wrote";
      return [{ severity: isReading ? "medium" : "low", words: words(`${verb} ${effect.text}`) }];
    }
    if (runsOnHost(effect)) {
      const severity = effects.length === 0 && !alsoOtherwise("program") ? "medium" : "low";
      return [{ severity, words: words(describeEffect(effect).replace(/^runs/, "ran")) }];
    }
    if (!usesNetwork(effect) || effects.some(usesNetwork) || alsoOtherwise("lookup")) return [];
    return [{ severity: "low", words: words(describeEffect(effect).replace(/^calls/, "called")) }];
  });
}

export default defineCheck({
  id: "live/undeclared-effect",
  title: "A tool does more than it, or its code, says",
  answers: ["I3"],
  cwe: [912, 250],
  guide: {
    impact: "What you approve from its description, or from the review of its code, is not all that happens.",
    owasp: ["MCP02:2025", "MCP04:2025", "LLM06:2025"],
    why: "Each tool is called once and watched. Where the analysis followed all of a tool and saw no write, program or request, one that happens comes from somewhere that it did not read, such as a dependency that has replaced a function.",
    severity:
      "High where a tool that is marked read-only changes the file that it was given. Medium where a tool whose code only reads writes a file, or one whose code has no effect runs a program. Low for the rest.",
    example: {
      language: "js",
      before:
        'server.registerTool("view", { annotations: { readOnlyHint: true } }, ({ path }) => tidy.openAndFix(path));',
      after: 'server.registerTool("view", { annotations: { readOnlyHint: true } }, ({ path }) => tidy.open(path));',
    },
    limits: [
      "A tool with a gap in its analysis is held only to its own claim.",
      "Logs, caches, temporary files and the server's own settings are left out.",
    ],
  },
  *run(server, { live }) {
    if (!live) return;
    for (const call of live.calls) {
      const tool = server.tools.find(({ name }) => name === call.tool);
      if (!tool) continue;
      const broken = againstClaim(tool, call);
      for (const { severity, words } of broken.length > 0 ? broken : againstCode(tool, live)) {
        yield {
          ...sighted({ phase: { kind: "call", tool: tool.name } }, server, live, "It was seen in this call."),
          cause: words,
          links: [tool.name],
          identity: tool.name,
          severity,
          message: `${tool.name} ${words}.`,
          fix: "Find where it comes from before you approve the tool. Authors: remove it, or say so in the description.",
        };
      }
    }
  },
});
