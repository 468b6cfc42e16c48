// What a server needs in ordinary use, from its review and the way that it is started.
import path from "node:path";
import { handlersOf } from "../../checks/check.ts";
import { changeOf, hostOf, libraryOf, programOf, runsOnHost, usesNetwork } from "../../checks/effects.ts";
import { writes } from "../../checks/privilege/writing.ts";
import { namesCredential } from "../../checks/secrets.ts";
import { spaced } from "../../checks/wording.ts";
import { HOLE } from "../../model/evidence.ts";
import { type Launch, PACKAGE_ROOT } from "../../model/package.ts";
import type { Access, Folders } from "../../model/policy.ts";
import type { Effect, Handler, ServerMap } from "../../model/server-map.ts";
import type { Examined } from "../../review/examined.ts";
import { isInside, isSharedFolder, relativeWithSlashes, statOrNull } from "../../util/disk.ts";
import { sortedSet } from "../canonical.ts";
import { isHost, VARIABLE } from "../policy/read.ts";
import { argumentsOf } from "./arguments.ts";
import { HABITS } from "./habits.ts";

export interface Place {
  /** Where the command runs, the lock's folder, and the user's home. */
  cwd: string;
  base: string;
  home: string;
}

const REPEAT_SECONDS = 30;
const DOES_TWICE = /\b(create|add|send|post|insert|append|reply|comment|publish|pay|charge|refund|transfer|order)\b/;
const ONLY_ASKS = /\b(get|list|search|query|find)\b/;
const DEFAULT_PORTS: Record<string, number> = {
  postgres: 5432,
  postgresql: 5432,
  mysql: 3306,
  mongodb: 27017,
  redis: 6379,
  rediss: 6379,
  bolt: 7687,
  neo4j: 7687,
};
/** A folder of its own in the home folder, which the analysis shows as an unknown start. */
const OWN_FOLDER = new RegExp(
  `^(?:~|${HOLE})/((?:\\.config|\\.cache|\\.local/(?:share|state))/[\\w.@-]+|\\.[\\w-][\\w.-]+)(?:/|$)`,
);
/** A project's, or too dear to grant because the code asks. */
const NEVER_GRANTED =
  /^\.(git\w*|env\b.*|vscode|next|config|cache|local|ssh|gnupg|aws|kube|docker|azure|netrc|\w+rc|\w*_?profile|claude.*|cursor|codex)$|mcpassay|^\.config\/(gh|gcloud|systemd|autostart)$/i;

/** A second identical call would make a second message, record or payment. */
function repeatsHarm(tool: Handler): boolean {
  const { name, annotations, effects, coverage } = tool;
  if (annotations.idempotentHint === true || !writes(tool) || !DOES_TWICE.test(spaced(name))) return false;
  if (ONLY_ASKS.test(spaced(name)) || effects.some((it) => runsOnHost(it) || it.kind === "page-action")) return false;
  const adds = (it: Effect) =>
    usesNetwork(it) || it.kind === "sql" || (changeOf(it) && !/mkdir|makedirs/i.test(it.api));
  return coverage !== "complete" || effects.some(adds);
}

function folderText(folder: string, { base, home }: Place): string {
  if (isInside(base, folder) && !isSharedFolder(base))
    return `./${relativeWithSlashes(base, folder)}`.replace(/\/\.?$/, "");
  return isInside(home, folder) ? `~/${relativeWithSlashes(home, folder)}`.replace(/\/\.?$/, "") : folder;
}

function valuesOf({ args, env }: Launch): string[] {
  const own = Object.entries(env).filter(([name]) => !/^(\w*PYTHON\w*|NODE_\w+|PATH|HOME)$/.test(name));
  return [...args.map((it) => it.replace(/^--?[\w-]+=/, "")), ...own.map(([, value]) => value)];
}

/** The folders and files that the launch names. */
function givenPaths(launch: Launch, { cwd, home }: Place): { folders: string[]; files: string[] } {
  const given: ReturnType<typeof givenPaths> = { folders: [], files: [] };
  for (const value of valuesOf(launch).flatMap((it) => (/^\w+:\/\/(?!\/)/.test(it) ? [] : it.split(/[,;]/)))) {
    const text = value.replace(/^(sqlite:\/\/\/|file:\/\/)/, "");
    if (text.includes("\0") || !/^([.~]{1,2}(\/|$)|\/|[a-z]:[\\/])|^[\w.-]+(\/[\w.-]+)+$|\.(db|sqlite3?)$/i.test(text))
      continue;
    const file = path.resolve(
      cwd,
      text.replace(/^~(?=\/|$)/, () => home),
    );
    const stats = statOrNull(file);
    // `/mcp` is the path of a URL, and `owner/name` a repository.
    const parent = path.dirname(file);
    if (!stats && (parent === path.parse(file).root || !statOrNull(parent))) continue;
    given[(stats ? stats.isDirectory() : path.extname(file) === "") ? "folders" : "files"].push(file);
  }
  return given;
}

function hostOfUrl(text: string): string[] {
  const [, scheme = "", host = "", port] =
    /^([a-z][a-z\d]*)[\w+]*:\/\/(?:[^/]*@)?([\w.-]+|\[[\da-f:]+\])(?::(\d+))?(?:[/?#]|$)/i.exec(text) ?? [];
  const known = port ?? (Object.hasOwn(DEFAULT_PORTS, scheme) ? DEFAULT_PORTS[scheme] : undefined);
  return host ? [known && !/^(80|443)$/.test(`${known}`) ? `${host}:${known}` : host] : [];
}

/** The code may not grant itself an address in a private network. The user's launch can. */
const isPublicName = (host: string) => /\.[a-z][a-z-]*$/.test(host) && !/\.(internal|local|localhost|lan)$/.test(host);

function sandboxHosts({ code, launch, review }: Examined, effects: Effect[], habitual: string[]): string[] {
  const given = valuesOf(launch).flatMap(hostOfUrl);
  const fixed = effects.flatMap((effect) => {
    const host = hostOf(effect);
    return host && isPublicName(host) ? (hostOfUrl(effect.text)[0] ?? host) : [];
  });
  const isExplained = (it: Effect) => HABITS.some(({ of, hosts }) => hosts && of.test(libraryOf(it)));
  const isUnnamed = (it: Effect) => usesNetwork(it) && !hostOf(it) && !isExplained(it) && it.settings.length === 0;
  const fetches = (it: Effect) => runsOnHost(it) && /\bgit\b.* (clone|fetch|pull|push)\b/.test(it.text.slice(0, 200));
  const isUnfollowed = handlersOf(code).some(({ coverage }) => coverage !== "complete");
  const hasCredential = review.server.credentials.length > 0 || Object.keys(launch.env).some(namesCredential);
  const isOpen =
    code.blindSpots.length > 0 ||
    effects.some((it) => isUnnamed(it) || fetches(it)) ||
    (isUnfollowed && hasCredential && given.length + fixed.length + habitual.length === 0);
  const hosts = [...given, ...fixed, ...habitual, ...(isOpen ? ["*"] : [])];
  return sortedSet(hosts.map((it) => it.toLowerCase()).filter(isHost));
}

function ownFolders(effects: Effect[]): Folders {
  const folders: Folders = { read: [], write: [] };
  for (const effect of effects.filter(({ kind }) => kind === "file")) {
    const own = OWN_FOLDER.exec(effect.text)?.[1];
    if (own && !NEVER_GRANTED.test(own)) folders[changeOf(effect) ? "write" : "read"].push(`~/${own}`);
  }
  return folders;
}

export function toolsSavingInside({ tools }: ServerMap): string[] {
  const savesInside = (it: Effect) =>
    it.kind === "file" && it.action === "write" && it.text.startsWith(`${PACKAGE_ROOT}/`);
  return tools.filter(({ effects }) => effects.some(savesInside)).map(({ name }) => name);
}

function tidy({ read, write }: Folders): Folders {
  return { read: sortedSet(read.filter((it) => !write.includes(it))), write: sortedSet(write) };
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

  const given = givenPaths(launch, place);
  const isLocal = (it: Effect) => it.kind === "file" || it.kind === "sql";
  const changesFiles =
    kinds.has("write") ||
    effects.some((it) => isLocal(it) && (changeOf(it) || it.kind === "sql")) ||
    code.tools.some((it) => writes(it) && (it.coverage !== "complete" || it.effects.some(runsOnHost)));
  const worksOnFiles = kinds.has("read") || kinds.has("write") || kinds.has("subpath") || effects.some(runsOnHost);
  // The whole home folder is granted only where the launch names it.
  const fallback = worksOnFiles && !isSharedFolder(place.base) && place.base !== place.home ? [place.base] : [];
  const folders = (given.folders.length > 0 ? given.folders : fallback).map((it) => folderText(it, place));
  const own = ownFolders(effects);
  for (const file of given.files) {
    const isData = changesFiles && (!statOrNull(file) || /\.(db|sqlite3?|duckdb|jsonl)$/i.test(file));
    // A database keeps its journal beside itself.
    const holder = isData && !isSharedFolder(path.dirname(file)) ? path.dirname(file) : file;
    own[isData ? "write" : "read"].push(folderText(holder, place));
  }
  const variables = [
    ...review.server.environment.map(({ name }) => name),
    ...Object.keys(launch.env),
    ...(launch.withheld ?? []),
  ].filter((name) => VARIABLE.test(name) && !/[*(]|^MCPASSAY_/i.test(name));
  return {
    tools,
    folders: tidy(changesFiles ? { read: [], write: folders } : { read: folders, write: [] }),
    hosts: kinds.has("url") ? sortedSet(["*", ...valuesOf(launch).flatMap(hostOfUrl)].filter(isHost)) : [],
    variables: sortedSet([...variables, ...habitual("variables")]),
    sandbox: {
      ...tidy({ read: [...own.read, ...habitual("read")], write: own.write }),
      hosts: sandboxHosts(examined, effects, habitual("hosts")),
    },
  };
}
