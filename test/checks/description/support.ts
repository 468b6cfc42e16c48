import { readFileSync } from "node:fs";
import { assess } from "../../../src/checks/assess.ts";
import type { Finding, Review } from "../../../src/model/review.ts";
import { emptyScan, type ShippedText } from "../../../src/model/scan.ts";
import { emptyServerMap, type Handler, type ServerMap } from "../../../src/model/server-map.ts";
import { tool } from "../builders.ts";

export function reviewed(parts: Partial<ServerMap>, texts: ShippedText[] = []): Review {
  return assess({
    subject: { name: "fixture", version: null, target: "fixture", entry: "index.js" },
    server: { ...emptyServerMap("js"), entry: "index.js", ...parts },
    scan: { ...emptyScan(), texts },
    sdk: null,
    notChecked: [],
    durationMs: 0,
  });
}

export const textFindings = ({ findings }: Review): Finding[] =>
  findings.filter(({ rule }) => rule.startsWith("description/"));

export const findingsFor = (description: string, parts: Partial<Handler> = {}): Finding[] =>
  textFindings(reviewed({ tools: [tool([], { name: "add", description, ...parts })] }));

/** The tools of a table. In a description, `\n` is a line break and `¦` a pipe. */
export function toolsIn(file: string): Handler[] {
  const lines = readFileSync(new URL(file, import.meta.url), "utf8").split(/\r?\n/);
  return lines
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => {
      const [name, written = "", ...parameters] = line.split(" | ");
      const properties = parameters.map((parameter) => {
        const [key, ...description] = parameter.split(": ");
        return [key, { description: description.join(": ") }];
      });
      const description = written.replaceAll("\\n", "\n").replaceAll("¦", "|");
      return tool([], { name, description, inputSchema: { properties: Object.fromEntries(properties) } });
    });
}
