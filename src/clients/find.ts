// Finds the configs on a machine, and tells whose a named file is.
import path from "node:path";
import type { ConfigScope } from "../model/client-config.ts";
import { childrenOf, foldersUpFrom, realPathOrNull, statOrNull } from "../util/disk.ts";
import { CLIENTS, type Client } from "./clients.ts";
import type { Machine } from "./machine.ts";

export interface ConfigPlace {
  /** Absolute. */
  file: string;
  /** Null where its path does not tell. */
  client: Client | null;
  scope: ConfigScope;
  /** The folder that the client works in, where the file belongs to one. */
  project: string | null;
}

const SETTINGS_FILE = /\.(jsonc?|ya?ml)$/i;

/** Those of the user and the system, then those of the working folder and the folders above it in its repository. */
export function findConfigs(machine: Machine): ConfigPlace[] {
  const projects = projectFolders(machine);
  const places = CLIENTS.flatMap((client) => [
    ...ownPlaces(client, machine),
    ...projects.flatMap((project) =>
      client.project
        .flatMap((pattern) => filesAt(project, pattern))
        .map((file): ConfigPlace => ({ file, client, scope: "project", project })),
    ),
  ]);
  const seen = new Set<string>();
  return places.filter(({ file, client }) => {
    const key = `${client?.id} ${realPathOrNull(file)}`;
    return !seen.has(key) && seen.add(key);
  });
}

/** A file that is not where a client keeps the user's own counts as a project's. */
export function placeOfFile(file: string, machine: Machine): ConfigPlace {
  const own = CLIENTS.flatMap((client) => ownPlaces(client, machine, file));
  if (own[0]) return own[0];
  const parts = file.split(path.sep);
  const endsIn = (pattern: string[]) => pattern.every((it, at) => it === "*" || it === parts.at(at - pattern.length));
  for (const client of CLIENTS) {
    const pattern = client.project.map((it) => it.split("/")).find(endsIn);
    if (pattern) return { file, client, scope: "project", project: path.join(file, ...pattern.map(() => "..")) };
  }
  // Many clients call their file by one of the common names, which tells only together with its folder.
  const tailOf = (pattern: string) =>
    pattern.split("/").slice(/\/(mcp|mcp_config|settings|config|\*)(\.\w+)?$/.test(pattern) ? -2 : -1);
  const client = CLIENTS.find(({ user, system }) =>
    [...user, ...Object.values(system ?? {})].some((it) => endsIn(tailOf(it))),
  );
  return { file, client: client ?? null, scope: "project", project: client ? null : path.dirname(file) };
}

function ownPlaces(client: Client, machine: Machine, only?: string): ConfigPlace[] {
  const { platform } = machine;
  const system = client.system?.[platform === "darwin" || platform === "win32" ? platform : "linux"];
  return [...client.user, ...(system ? [system] : [])].flatMap((pattern) => {
    const [start = "", ...rest] = pattern.split("/");
    const folder = folderFor(start, machine);
    if (!folder || !path.isAbsolute(folder) || (only && !only.startsWith(folder))) return [];
    const files = filesAt(folder, rest.join("/")).filter((file) => !only || file === only);
    return files.map((file) => ({ file, client, scope: pattern === system ? "system" : "user", project: null }));
  });
}

function folderFor(start: string, { platform, env, home }: Machine): string | undefined {
  const system = env.MCPASSAY_SYSTEM_ROOT;
  const config = env.XDG_CONFIG_HOME || path.join(home, ".config");
  const roaming = platform === "win32" ? env.APPDATA || path.join(home, "AppData", "Roaming") : undefined;
  switch (start) {
    case "":
      return system || "/";
    case "~":
      return home;
    case "CONFIG":
      return config;
    case "APP":
      return roaming ?? (platform === "darwin" ? path.join(home, "Library", "Application Support") : config);
    case "$APPDATA":
      return roaming;
    case "$ProgramFiles":
      return system ? path.join(system, "Program Files") : env.ProgramFiles;
    case "$ProgramData":
      return system ? path.join(system, "ProgramData") : env.ProgramData;
    default:
      return env[start.slice(1)];
  }
}

function filesAt(folder: string, pattern: string): string[] {
  const namesIn = (parent: string) => childrenOf(parent).map(({ name }) => name);
  return pattern
    .split("/")
    .reduce(
      (parents, part) =>
        parents.flatMap((it) => (part === "*" ? namesIn(it) : [part]).map((name) => path.join(it, name))),
      [folder],
    )
    .filter((file) => (!pattern.endsWith("*") || SETTINGS_FILE.test(file)) && statOrNull(file)?.isFile());
}

function projectFolders({ cwd, home }: Machine): string[] {
  const above = [...foldersUpFrom(cwd, home)];
  const top = above.findIndex((folder) => statOrNull(path.join(folder, ".git")));
  return above.slice(0, Math.max(top, 0) + 1);
}
