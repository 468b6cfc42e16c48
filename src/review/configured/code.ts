// From what a launch line leads to, to the map of the one server that it starts.
import path from "node:path";
import { commandModule, isScript } from "../../clients/launch/installed.ts";
import type { Configured, LaunchedCode } from "../../model/client-config.ts";
import { TargetError } from "../../model/errors.ts";
import { emptyServerMap, type ServerMap } from "../../model/server-map.ts";
import { binaryKind } from "../../sources/binaries.ts";
import { openTarget } from "../../sources/open.ts";
import type { Source, SourceContext } from "../../sources/source.ts";
import { isSharedFolder, readSavedText, realPathOrNull, statOrNull } from "../../util/disk.ts";
import { entriesAt, textAt } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { noServerFound } from "../empty-map.ts";
import type { MappedPackage } from "../map-package.ts";

export type Openable = Extract<LaunchedCode, { target: string }>;

const REGISTRY = /^(npm|pypi|go):/;
const PUBLIC_FORGE =
  /^((git\+)?https:\/\/(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)\/|(github|gitlab|bitbucket):)[\w.-]+\/[\w./@#=-]+$/;

/** The code to open, or why there is none to read. A config has no say in which host is contacted. */
export function codeOf({ line, scope }: Configured): Openable | string {
  const code = line?.code;
  if (!code || code.kind === "remote")
    return "It is a remote server, whose code is not here. Save its tools/list, and review that.";
  if (code.kind === "image") return "It runs from an image, which is not read. Review the image's source.";
  if (code.kind === "unknown")
    return `Its code was not found: ${code.why}. Review the server's folder or package by name.`;
  if (code.kind === "package") {
    const mayFetch = REGISTRY.test(code.target) || (scope !== "project" && PUBLIC_FORGE.test(code.target));
    return mayFetch ? code : "It comes from a repository that mcpassay does not fetch unasked. Name that as a target.";
  }
  const stats = statOrNull(code.target);
  if (!stats) return `${shown(code.name)} does not exist on this machine.`;
  if (
    stats.isDirectory() ? !isSharedFolder(realPathOrNull(code.target) ?? "") : stats.isFile() && isScript(code.target)
  )
    return code;
  const kind = (stats.isFile() && binaryKind(code.target)) || "no JavaScript, Python or Go program";
  return `${shown(code.name)} is ${kind}, and is not read. Review the server's source.`;
}

/** A string says why it cannot be had. */
export async function openCode({ target, name }: Openable, context: SourceContext): Promise<Source | string> {
  try {
    return (await openTarget(target, context)).main;
  } catch (error) {
    if (error instanceof TargetError) return error.message;
    if (error instanceof Error && "syscall" in error) return `${shown(name)} cannot be read. Check its permissions.`;
    throw error;
  }
}

/** Stands for code that cannot be had, so that the entry itself is still judged. */
export function absentSource(name: string, folder: string, why: string): Source {
  const pkg = { name, version: null, root: folder, files: [], dependencies: {}, skipped: [] };
  const known = { ...emptyServerMap("unknown"), blindSpots: [{ what: "the server's code", why }] };
  return {
    package: { ...pkg, ecosystem: "unknown" },
    manifest: {},
    published: false,
    ceiling: folder,
    projectRoot: folder,
    known,
  };
}

export interface Start {
  /** The package's executable that the line runs. */
  command: string | null;
  /** The file that it starts in, where the package has several to choose from. */
  file: string | null;
  /** Why the line may run something that is not this package's. */
  doubt: string | null;
}

export function startOf(
  { command, module }: Pick<Openable, "command" | "module">,
  { package: pkg, manifest }: Source,
): Start {
  const fileOf = (name: string, inPackage: string) =>
    [`/${name.replaceAll(".", "/")}/${inPackage}`, `/${name.replaceAll(".", "/")}.py`]
      .flatMap((end) => pkg.files.filter((it) => `/${it}`.endsWith(end)))
      .sort((a, b) => a.length - b.length)[0] ?? null;
  if (pkg.entry) return { command: null, file: null, doubt: null };
  if (module) {
    const file = fileOf(module, "__main__.py");
    return { command: null, file, doubt: file ? null : `${shown(module)} is no module of ${pkg.name}` };
  }
  const short = pkg.name.replace(/^@.*\//, "");
  const doubt = command ? `${shown(command)} is no command of ${pkg.name}` : null;
  if (pkg.ecosystem === "pypi") {
    const declaring = pkg.files.filter((it) => /^([^/]+-info\/entry_points\.txt|pyproject\.toml)$/.test(it));
    const declared = declaring.map((it) => readSavedText(pkg.root, it)).join("\n");
    const own = commandModule(declared, command ?? short);
    const hasSeveral = new Set(declared.match(/[\w.]+(?=:\w+["']?\s*$)/gm)).size > 1;
    const isStray = !own && declared.includes("scripts]");
    return {
      command: own ? (command ?? short) : null,
      file: own && hasSeveral ? fileOf(own, "__init__.py") : null,
      doubt: isStray ? doubt : null,
    };
  }
  const single = textAt(manifest, "bin");
  const bins = single ? [[short, single] as const] : entriesAt(manifest, "bin");
  const files = new Set(bins.map(([, file]) => file));
  // npx takes the only executable, or the one that is named as the package is.
  const chosen =
    bins.find(([name]) => name === (command ?? short)) ?? (!command && files.size === 1 ? bins[0] : undefined);
  if (!chosen) return { command: null, file: null, doubt };
  return { command: chosen[0], file: files.size > 1 ? path.posix.normalize(String(chosen[1])) : null, doubt: null };
}

/** The one server that the line starts, with all that the line leaves open about it. */
export function serverOf({ servers, source, missing }: MappedPackage, start: Start): ServerMap {
  const named = servers.find(({ entry }) => entry === start.file);
  const server = named ?? servers[0] ?? noServerFound(source.package, 0, missing);
  const others = named ? [] : servers.slice(1).flatMap(({ entry }) => entry ?? []);
  const blindSpots = start.doubt ? [{ what: "the program that is started", why: start.doubt }] : [];
  const notChecked = others.map((what) => ({
    what,
    why: "it is another server of the package, which this entry does not seem to start",
  }));
  return {
    ...server,
    blindSpots: [...server.blindSpots, ...blindSpots],
    notChecked: [...server.notChecked, ...notChecked],
  };
}
