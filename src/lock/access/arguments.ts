// Which of a tool's arguments are paths and URLs, going by where they arrive.
import { claimOf, isClosed, parameterOffers } from "../../checks/claims.ts";
import { changeOf, onlyInspects, runsOnHost } from "../../checks/effects.ts";
import { writes } from "../../checks/privilege/writing.ts";
import { spaced } from "../../checks/wording.ts";
import type { Step } from "../../model/evidence.ts";
import type { ArgumentKind } from "../../model/policy.ts";
import type { Effect, Flow, Handler } from "../../model/server-map.ts";
import { byText } from "../canonical.ts";

/** After these, the argument's own text says nothing of where the path or URL leads. */
const RESHAPES = new Set<Step["kind"]>(["inert", "url-encode", "json", "path-name", "path-extension"]);
/** Such an argument may rightly be a bare host or `/v1/users`. */
const PART_OF_URL = /\b(endpoint|path|route|host|hostname|domain|port)s?$/;

const NAMES_FOLDER = /\b(repo|repository|dir|directory|folder|cwd|project|workspace)\b/;

const isOpened = ({ effects }: Handler, name: string) =>
  effects.some(
    (effect) =>
      effect.kind === "file" &&
      !onlyInspects(effect) &&
      effect.flows.some(({ parameter, role, before }) => parameter === name && role === "text" && before === ""),
  );

function kindOfFlow(tool: Handler, effect: Effect, flow: Flow): ArgumentKind | null {
  const { parameter, role, before, steps, storedBy } = flow;
  if (storedBy || parameter === "" || isClosed(tool, parameter) || steps.some(({ kind }) => RESHAPES.has(kind)))
    return null;
  if (role === "directory") return before !== "" ? "subpath" : claimOf(tool) === "read-only" ? "read" : "write";
  if (role !== "text") return null;
  if (effect.kind === "http" || effect.kind === "navigate") {
    // What is both opened and fetched is a whole URL, whatever it is called.
    const isWhole =
      isOpened(tool, parameter) || (parameterOffers(tool, parameter, "url") && !PART_OF_URL.test(spaced(parameter)));
    return before === "" && isWhole ? "url" : null;
  }
  if (effect.kind !== "file") return null;
  // A text that is only tried as a path, or is cleaned to make a file's name, may hold anything.
  const isNamed = parameterOffers(tool, parameter, "path");
  if (!isNamed && (onlyInspects(effect) || steps.some(({ kind }) => !kind.startsWith("path-")))) return null;
  if (before !== "") return "subpath";
  // A program that works in a folder writes there, although the server itself only opens it.
  const isWorkedIn = NAMES_FOLDER.test(spaced(parameter)) && writes(tool) && tool.effects.some(runsOnHost);
  return changeOf(effect) || isWorkedIn ? "write" : "read";
}

function joined(kinds: Set<ArgumentKind>): ArgumentKind {
  if (kinds.has("url")) return kinds.size === 1 ? "url" : kinds.has("write") ? "url-or-write" : "url-or-read";
  return kinds.has("write") ? "write" : kinds.has("read") ? "read" : "subpath";
}

export function argumentsOf(tools: Handler[]): Record<string, ArgumentKind> {
  const kinds = new Map<string, Set<ArgumentKind>>();
  for (const tool of tools)
    for (const effect of tool.effects)
      for (const flow of effect.flows) {
        const kind = kindOfFlow(tool, effect, flow);
        if (kind) kinds.set(flow.parameter, (kinds.get(flow.parameter) ?? new Set<ArgumentKind>()).add(kind));
      }
  return Object.fromEntries([...kinds].sort(([a], [b]) => byText(a, b)).map(([name, all]) => [name, joined(all)]));
}
