import type { Capability } from "../model/review.ts";
import type { Effect, Handler } from "../model/server-map.ts";
import { claimOf, claimsReadOnlySql } from "./claims.ts";
import {
  changeOf,
  hostOf,
  libraryOf,
  onlyInspects,
  programOf,
  runsOnHost,
  takenWhole,
  usesNetwork,
} from "./effects.ts";
import { waysOf } from "./judges/judgement.ts";
import { readOnlyTransactionBefore, statementJudge } from "./judges/sql.ts";
import { namesCredential } from "./secrets.ts";

const takesStatement = (effect: Effect) => effect.kind === "sql" && takenWhole(effect);

/** The code tries to keep the caller's statement to reading, and surely fails. */
function escapesReading({ effects }: Handler, effect: Effect): boolean {
  const inTransaction = readOnlyTransactionBefore(effect, effects)?.settings.length === 0;
  return effect.flows.some(
    ({ role, steps, cases }) =>
      role === "text" &&
      waysOf(cases)
        .map(statementJudge(effect, steps, inTransaction))
        .some(({ kind, confidence = "high" }) => kind === "flawed" && confidence === "high"),
  );
}

/** Effects that change something in some tools and nothing in others, so that the tool's claim has to decide. */
function mayChange(effect: Effect): boolean {
  if (effect.kind === "http") return effect.method !== "GET" && effect.method !== "HEAD";
  return (effect.kind === "service" && effect.action !== "read") || effect.kind === "page-code" || runsOnHost(effect);
}

export function capabilitiesOf(handler: Handler): Capability[] {
  const { effects } = handler;
  const claim = claimOf(handler);
  const changes = effects.map(changeOf);
  const anyStatement = effects.some(
    (effect) =>
      takesStatement(effect) &&
      !effect.traits.includes("read-only-connection") &&
      (!claimsReadOnlySql(handler) || escapesReading(handler, effect)),
  );
  const destructive = changes.includes("delete") || anyStatement || claim === "destructive";
  const mutation =
    destructive ||
    claim === "writes" ||
    changes.includes("write") ||
    effects.some(({ kind, method }) => kind === "page-action" || (method === "POST" && claim !== "read-only"));
  const execution = effects.some(runsOnHost);
  const reads =
    handler.coverage === "complete" &&
    !handler.otherLibraries?.length &&
    !mutation &&
    !execution &&
    (claim === "read-only" || !effects.some(mayChange));
  const held: [Capability, boolean][] = [
    ["read-only", reads],
    ["mutation", mutation],
    ["destructive", destructive],
    ["network", effects.some(usesNetwork)],
    ["credential-access", effects.some(({ variables }) => variables.some(namesCredential))],
    ["execution", execution],
  ];
  return held.filter(([, has]) => has).map(([capability]) => capability);
}

/** A stranger who could call it could do harm: it was seen to act, to use a credential, or to touch what the caller names. */
export function isConsequential({ effects }: Handler): boolean {
  return effects.some(
    (effect) =>
      runsOnHost(effect) ||
      changeOf(effect) !== null ||
      effect.kind === "page-action" ||
      effect.variables.some(namesCredential) ||
      effect.flows.some(({ role, before }) => role === "text" && before === ""),
  );
}

export function describeEffect(effect: Effect): string {
  const change = changeOf(effect);
  switch (effect.kind) {
    case "shell":
      return "runs a shell";
    case "process":
      return `runs ${programOf(effect) ?? "a program"}`;
    case "file":
      return `${change ?? (onlyInspects(effect) ? "inspect" : "read")}s files`;
    case "http":
      return `calls ${hostOf(effect) ?? (effect.flows.some(({ role, before }) => role === "text" && !before) ? "a URL from the caller" : "an HTTP service")}`;
    case "service":
      return `calls ${hostOf(effect) ?? libraryOf(effect)}`;
    case "sql":
      if (takesStatement(effect)) return "runs the caller's SQL";
      return change ? `${change === "write" ? "writes to" : "deletes from"} a database` : "queries a database";
    case "navigate":
      return "opens pages in a browser";
    case "page-code":
      return "runs code in a browser page";
    case "page-action":
      return "acts in a browser page";
    case "code":
      return "evaluates code";
    case "deserialize":
      return "deserialises objects";
    case "template":
      return "renders a template";
  }
}
