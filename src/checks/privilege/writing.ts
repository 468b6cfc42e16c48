import type { Handler } from "../../model/server-map.ts";
import { capabilitiesOf } from "../capabilities.ts";
import { claimOf } from "../claims.ts";
import { changeOf, makesFolder, runsOnHost, takenWhole } from "../effects.ts";
import { perObject } from "../memo.ts";
import { spaced } from "../wording.ts";

/** `run_report` reads, and `run_migration` does not. */
const VAGUE_VERB = /^(\w+ )?(run|execute|generate|export|download)\b/;
const PAYS = /^(\w+ )?(pay|charge|refund|purchase|buy|sell|transfer|withdraw)\b/;

/** Whether a tool changes anything. `maybe`: it makes a call, such as a POST, that reading tools make too. */
export const writingOf = perObject((tool: Handler): "yes" | "maybe" | "no" => {
  const claim = claimOf(tool);
  const runsAnything = tool.effects.some(
    (effect) => runsOnHost(effect) && (takenWhole(effect) || effect.flows.some(({ role }) => role === "program")),
  );
  const isVague =
    (tool.annotations.readOnlyHint !== false || tool.annotations.destructiveHint === true) &&
    VAGUE_VERB.test(spaced(tool.name));
  if (runsAnything || (claim === "writes" && !isVague) || claim === "destructive") return "yes";
  // A reading tool's cache or log is no change that the user asked for; where it is more, another rule says so.
  const changes = tool.effects.filter(
    (effect) => changeOf(effect) && !makesFolder(effect) && (effect.kind !== "file" || effect.flows.length),
  );
  const capabilities = capabilitiesOf(tool);
  const takesStatement = tool.effects.some((effect) => effect.kind === "sql" && takenWhole(effect));
  if (claim === "read-only") return "no";
  if (changes.length || PAYS.test(spaced(tool.name)) || tool.effects.some(({ kind }) => kind === "page-action"))
    return "yes";
  if (takesStatement && capabilities.includes("destructive")) return "yes";
  return capabilities.includes("read-only") ? "no" : "maybe";
});

export const writes = (tool: Handler): boolean => writingOf(tool) === "yes";
export const isOffered = ({ conditional }: Handler): boolean => !conditional;
