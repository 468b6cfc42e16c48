import { readdirSync } from "node:fs";
import type { FrontEnd } from "../model/analysis.ts";

const SIGNS: [FrontEnd, RegExp][] = [
  ["js", /^npm:|^package\.json$|\.([cm]?[jt]s|tgz)$/],
  ["go", /^go:|^go\.mod$|\.go$/],
  ["python", /^pypi:|^pyproject\.toml$|\.(py|whl|dist-info)$/],
];

/** The language that a command line will probably need, from a glance at its words. A wrong guess only costs time. */
export function likelyFrontEnd(words: string[]): FrontEnd | undefined {
  if (words[0] === "guard") return undefined;
  for (const word of words) {
    if (word === "--") break;
    const names = [word, ...namesIn(word)];
    const sign = SIGNS.find(([, pattern]) => names.some((name) => pattern.test(name)));
    if (sign) return sign[0];
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
