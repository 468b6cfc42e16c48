import type { NotChecked } from "../../model/package.ts";
import type { Gap, Handler, ServerMap } from "../../model/server-map.ts";
import { handlersOf } from "../check.ts";
import { isNamedToRun } from "../claims.ts";
import { listed, spaced } from "../wording.ts";

const names = (handlers: Handler[]) => listed(handlers.map((handler) => handler.name));

export function isUnanalysed(handler: Handler): boolean {
  return (
    handler.coverage === "unanalysed" || handler.gaps.some((gap) => gap.kind === "no-handler" || gap.kind === "budget")
  );
}

const RECORD_CALL = /Client#?(\.\w+)+\.(create|update|patch|get|list|delete)$/;
const LOCAL_PARAMETER = /\b(paths?|dir|directory|command|cmd|script|sql)$/;

/** As in `client.apps.create({ callbackUrl })`: to a vendor's API, a URL or code is a field of a record. */
const fillsRecord = ({ name, parameters }: Gap) =>
  RECORD_CALL.test(name) && !parameters.some((parameter) => LOCAL_PARAMETER.test(spaced(parameter)));

/** Behind such a gap there could be any flaw. A vendor's API client that takes plain data is not one. */
export const isBlinding = (gap: Gap) =>
  gap.kind === "own-code" || (gap.kind === "dependency" && gap.sensitive && !fillsRecord(gap));

/** The part that does its work was missed, as where it works only on another system and that could not be tried. */
const runsUnseen = (tool: Handler) =>
  isNamedToRun(tool) &&
  !isUnanalysed(tool) &&
  tool.effects.every(({ kind }) => kind === "file" || kind === "deserialize") &&
  !tool.gaps.some(({ kind }) => kind === "dependency" || kind === "own-code");

/** Why the review cannot vouch for the tools, one sentence a reason. Empty where it can. */
export function doubtsAbout(server: ServerMap): string[] {
  const handlers = handlersOf(server);
  const doubts = [
    ...new Set(server.blindSpots.map(({ what, why }) => `Not seen: ${what} (${why.replace(/\.$/, "")}).`)),
  ];
  if (server.entry === null && !doubts.length) doubts.push("No code was available to review.");
  if (!handlers.length && !doubts.length) doubts.push("No tool, resource or prompt was found.");

  const unanalysed = handlers.filter(isUnanalysed);
  if (unanalysed.length) doubts.push(`The code of ${names(unanalysed)} could not be followed.`);
  const idle = server.tools.filter(runsUnseen);
  if (idle.length) doubts.push(`Nothing was seen being run by ${names(idle)}, although the name says so.`);
  for (const kind of ["own-code", "dependency"] as const) {
    const gapsOf = (handler: Handler) => handler.gaps.filter((gap) => gap.kind === kind && isBlinding(gap));
    const affected = handlers.filter((handler) => gapsOf(handler).length);
    if (!affected.length) continue;
    const calls = listed(affected.flatMap(gapsOf).map((gap) => gap.name));
    doubts.push(
      kind === "own-code"
        ? `Input of ${names(affected)} enters code of the package that could not be resolved (${calls}).`
        : `Input of ${names(affected)} enters a dependency that is not described, as a command, path, URL or code (${calls}).`,
    );
  }
  return doubts;
}

function gapNotes(handlers: Handler[]): NotChecked[] {
  const groups = new Map<string, { gaps: Gap[]; handlers: Handler[] }>();
  for (const handler of handlers) {
    for (const gap of handler.gaps.filter(({ kind }) => kind === "own-code" || kind === "dependency")) {
      const what =
        gap.kind === "own-code" ? "Unresolved calls in the package" : `Calls into ${gap.library ?? gap.name}`;
      const group = groups.get(what) ?? { gaps: [], handlers: [] };
      group.gaps.push(gap);
      group.handlers.push(handler);
      groups.set(what, group);
    }
  }
  return [...groups].map(([what, group]) => ({
    what,
    why: `input of ${names(group.handlers)} goes into ${listed(group.gaps.map((gap) => gap.name))}, which was not followed`,
  }));
}

function libraryNotes(handlers: Handler[]): NotChecked[] {
  const users = handlers.filter((handler) => handler.otherLibraries?.length);
  if (!users.length) return [];
  const libraries = listed(
    users.flatMap((handler) => handler.otherLibraries ?? []),
    8,
  );
  return [
    {
      what: `What ${names(users)} may do through ${libraries}`,
      why: "no input goes there, but those calls are not described",
    },
  ];
}

export function notCheckedOf(server: ServerMap, passedIn: NotChecked[]): NotChecked[] {
  const handlers = handlersOf(server);
  const unanalysed = handlers.filter(isUnanalysed);
  const overBudget = unanalysed.filter((handler) => handler.gaps.some((gap) => gap.kind === "budget"));
  const notFound = unanalysed.filter((handler) => !overBudget.includes(handler));
  const defaultsOnly = handlers.filter((handler) => handler.gaps.some((gap) => gap.kind === "settings"));
  const hurried = handlers.filter((handler) => handler.gaps.some((gap) => gap.kind === "passed-over"));
  const unbound = server.transports.filter((transport) => transport.kind !== "stdio" && !transport.listener);
  const notes = [
    ...server.blindSpots,
    ...(notFound.length && server.entry !== null
      ? [{ what: `The code of ${names(notFound)}`, why: "no handler was found" }]
      : []),
    ...(overBudget.length ? [{ what: `The code of ${names(overBudget)}`, why: "the analysis ran out of steps" }] : []),
    ...(defaultsOnly.length
      ? [
          {
            what: `What ${names(defaultsOnly)} may do under other settings`,
            why: "only the defaults were followed to the end",
          },
        ]
      : []),
    ...(hurried.length
      ? [
          {
            what: `Some of what is computed in ${names(hurried)}`,
            why: "calls that only work over data were left out to bound the work",
          },
        ]
      : []),
    ...gapNotes(handlers),
    ...libraryNotes(handlers),
    ...unbound.map(({ kind }) => ({
      what: `Binding and authentication of the ${kind} transport`,
      why: "its listener was not found",
    })),
    ...server.notChecked,
    ...passedIn,
  ];
  return [...new Map(notes.map((note) => [`${note.what}\n${note.why}`, note])).values()];
}
