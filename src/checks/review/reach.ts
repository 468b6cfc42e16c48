import { HOLE } from "../../model/evidence.ts";
import type { Finding, HandlerSummary, Reach } from "../../model/review.ts";
import type { Effect, Handler } from "../../model/server-map.ts";
import { capabilitiesOf } from "../capabilities.ts";
import { changeOf, hostOf, libraryOf, onlyInspects, programOf, takenWhole } from "../effects.ts";
import { writes } from "../privilege/writing.ts";
import { namesCredential } from "../secrets.ts";
import { isBlinding, isUnanalysed } from "./coverage.ts";

function folderOf(effect: Effect): string {
  if (takenWhole(effect)) return "paths that the caller names";
  const fixed = effect.text.split(HOLE, 1)[0] ?? "";
  return fixed.slice(0, Math.max(0, fixed.lastIndexOf("/"))) || "local files";
}

function reachOf(effect: Effect, toolWrites: boolean): Reach[] {
  const access = changeOf(effect) ?? "read";
  switch (effect.kind) {
    case "shell":
      return [{ kind: "shell", name: "shell", access: "run" }];
    case "process":
      return [{ kind: "shell", name: programOf(effect) ?? "a program", access: "run" }];
    case "code":
      return [{ kind: "shell", name: "code evaluation", access: "run" }];
    case "file":
      return onlyInspects(effect) ? [] : [{ kind: "files", name: folderOf(effect), access }];
    case "http":
    case "service": {
      const unnamed =
        effect.kind === "service" ? libraryOf(effect) : takenWhole(effect) ? "any host" : "a configured host";
      const reads = effect.action === "read" || effect.method === "GET" || effect.method === "HEAD";
      // A POST may be a search or a change, so the tool's own word decides.
      const unclear = toolWrites ? "write" : "use";
      return [
        { kind: "host", name: hostOf(effect) ?? unnamed, access: access === "read" && !reads ? unclear : access },
      ];
    }
    case "sql":
      return [{ kind: "database", name: libraryOf(effect), access: takenWhole(effect) ? "run" : access }];
    case "navigate":
    case "page-code":
    case "page-action":
      return [{ kind: "browser", name: "browser", access: effect.kind === "navigate" ? "read" : "run" }];
    default:
      return [];
  }
}

const ACCESS_ORDER: Reach["access"][] = ["read", "use", "write", "delete", "run"];

/** Each thing once, with the widest access to it. */
export function reachesOf(handler: Handler): Reach[] {
  const { effects } = handler;
  const credentials = effects.flatMap(({ variables }) => variables.filter(namesCredential));
  const all = [
    ...effects.flatMap((effect) => reachOf(effect, writes(handler) && effect.flows.length > 0)),
    ...credentials.map((name): Reach => ({ kind: "credential", name, access: "use" })),
  ];
  const widest = new Map<string, Reach>();
  for (const reach of all) {
    const key = `${reach.kind} ${reach.name}`;
    const earlier = widest.get(key);
    if (!earlier || ACCESS_ORDER.indexOf(reach.access) > ACCESS_ORDER.indexOf(earlier.access)) widest.set(key, reach);
  }
  return [...widest.values()];
}

export function riskOf(handler: Handler, findings: Finding[]): HandlerSummary["risk"] {
  const own = findings.filter(
    ({ tools, confidence, needsNetwork }) => tools.includes(handler.name) && confidence !== "low" && !needsNetwork,
  );
  const found = (["critical", "high", "medium"] as const).find((level) =>
    own.some(({ severity }) => severity === level),
  );
  if (found) return found;
  if (isUnanalysed(handler) || handler.gaps.some(isBlinding)) return "unknown";
  return capabilitiesOf(handler).some((capability) => capability === "mutation" || capability === "execution")
    ? "medium"
    : "low";
}
