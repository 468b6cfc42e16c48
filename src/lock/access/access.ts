// What a server needs in ordinary use, from its review and the way that it is started.
import { handlersOf } from "../../checks/check.ts";
import { changeOf, libraryOf, programOf, runsOnHost, usesNetwork } from "../../checks/effects.ts";
import { writes } from "../../checks/privilege/writing.ts";
import { spaced } from "../../checks/wording.ts";
import type { Access } from "../../model/policy.ts";
import type { Effect, Handler } from "../../model/server-map.ts";
import type { Examined } from "../../review/examined.ts";
import { sortedSet } from "../canonical.ts";
import type { Place } from "../job.ts";
import { VARIABLE } from "../policy/read.ts";
import { argumentsOf } from "./arguments.ts";
import { foldersOf, tidy } from "./folders.ts";
import { HABITS } from "./habits.ts";
import { argumentHosts, sandboxHosts } from "./hosts.ts";

const REPEAT_SECONDS = 30;
const DOES_TWICE = /\b(create|add|send|post|insert|append|reply|comment|publish|pay|charge|refund|transfer|order)\b/;
const ONLY_ASKS = /\b(get|list|search|query|find)\b/;
/** A second identical call would make a second message, record or payment. */
function repeatsHarm(tool: Handler): boolean {
  const { name, annotations, effects, coverage } = tool;
  if (annotations.idempotentHint === true || !writes(tool) || !DOES_TWICE.test(spaced(name))) return false;
  if (ONLY_ASKS.test(spaced(name)) || effects.some((it) => runsOnHost(it) || it.kind === "page-action")) return false;
  const adds = (it: Effect) =>
    usesNetwork(it) || it.kind === "sql" || (changeOf(it) && !/mkdir|makedirs/i.test(it.api));
  return coverage !== "complete" || effects.some(adds);
}

/** `names` are the tools that are approved. */
export function accessOf(examined: Examined, names: string[], place: Place): Access {
  const { code, launch, review } = examined;
  const handlers = handlersOf(code);
  const effects = [...code.startupEffects, ...handlers.flatMap((it) => it.effects)];
  const tools = names.map((name) => {
    const known = code.tools.filter((it) => it.name === name);
    return {
      name,
      arguments: argumentsOf(known),
      repeatSeconds: known.some(repeatsHarm) ? REPEAT_SECONDS : null,
    };
  });
  const kinds = new Set(tools.flatMap((it) => Object.values(it.arguments).flatMap((kind) => kind.split("-or-"))));
  const used = new Set([
    ...effects.flatMap((it) => [libraryOf(it), ...(runsOnHost(it) ? [programOf(it) ?? ""] : [])]),
    ...handlers.flatMap(({ gaps, otherLibraries = [] }) => [
      ...gaps.flatMap((it) => it.library ?? []),
      ...otherLibraries,
    ]),
  ]);
  const habits = HABITS.filter(({ of }) => [...used].some((name) => of.test(name)));
  const habitual = (key: "variables" | "read" | "hosts") => habits.flatMap((it) => it[key] ?? []);

  const { folders, own } = foldersOf(examined, effects, kinds, place);
  const variables = [
    ...review.server.environment.map(({ name }) => name),
    ...Object.keys(launch.env),
    ...(launch.withheld ?? []),
  ].filter((name) => VARIABLE.test(name) && !/[*(]|^MCPASSAY_/i.test(name));
  return {
    tools,
    folders,
    hosts: kinds.has("url") ? argumentHosts(launch) : [],
    variables: sortedSet([...variables, ...habitual("variables")]),
    sandbox: {
      ...tidy({ read: [...own.read, ...habitual("read")], write: own.write }),
      hosts: sandboxHosts(examined, effects, habitual("hosts")),
    },
  };
}
