import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { readSavedText, relativeWithSlashes } from "../../util/disk.ts";
import { at, parseOrNull, textAt } from "../../util/json.ts";
import { isExactVersion } from "../npm/spec.ts";
import type { Source } from "../source.ts";

export interface LockQuery {
  name: string;
  /** What the manifest asks for. */
  declared: string;
  /** The package that asks: its folder as the lockfile writes it ("" for the root), and its name. */
  folder: string;
  owner: string | null;
}

type Reader = (text: string, query: LockQuery) => string | null | Promise<string | null>;

const READERS: [file: string, read: Reader][] = [
  ["npm-shrinkwrap.json", fromNpm],
  ["package-lock.json", fromNpm],
  ["pnpm-lock.yaml", fromPnpm],
  ["yarn.lock", fromYarn],
  ["bun.lock", fromBun],
];

/** The version of a dependency in the first lockfile that has it. `from` is the real folder of the package that asks. */
export async function lockedVersion(
  source: Source,
  from: string,
  query: Omit<LockQuery, "folder">,
): Promise<string | null> {
  // A package that is copied out of its monorepo may carry its own lockfile.
  for (const root of new Set([source.projectRoot, source.package.root])) {
    const relative = relativeWithSlashes(root, from);
    const folder = relative.startsWith("..") ? `node_modules/${query.owner}` : relative;
    for (const [file, read] of source.published ? READERS.slice(0, 1) : READERS) {
      const text = readSavedText(root, file, SOURCE_LIMITS.fileBytes);
      const version = text && (await read(text, { ...query, folder }));
      if (version && isExactVersion(version)) return version;
    }
  }
  return null;
}

function fromNpm(text: string, { name, folder }: LockQuery): string | null {
  const lock = parseOrNull(text);
  const segments = folder ? folder.split("/") : [];
  for (let kept = segments.length; kept >= 0; kept--) {
    const version = textAt(lock, "packages", [...segments.slice(0, kept), "node_modules", name].join("/"), "version");
    if (version) return version;
  }
  return afterName(textAt(lock, "dependencies", name, "version"));
}

async function fromPnpm(text: string, { name, folder }: LockQuery): Promise<string | null> {
  // Only the head of the last document is needed, and parsing the rest can take seconds.
  const head =
    text
      .split(/^---$/m)
      .at(-1)
      ?.split(/^packages:/m)[0] ?? "";
  const lock = (await import("../formats/yaml.ts")).parseYamlOrNull(head);
  const importer = at(lock, "importers", folder || ".") ?? (folder ? null : lock);
  for (const section of ["dependencies", "optionalDependencies", "devDependencies"]) {
    const version = textAt(importer, section, name, "version") ?? textAt(importer, section, name);
    // Peers follow the version: `1.2.3(zod@3.0.0)`, or `1.2.3_zod@3.0.0` in old files.
    if (version) return afterName(version.replace(/\(.*/, "").replace(/^(\d[^_]*)_.*/, "$1"));
  }
  return null;
}

/** Yarn 1 and later Yarns alike: an unindented list of requests, then an indented version. */
function fromYarn(text: string, { name, declared }: LockQuery): string | null {
  const requests = [`${name}@${declared}`, `${name}@npm:${declared}`];
  let inEntry = false;
  for (const line of text.split("\n")) {
    if (/^[^\s#]/.test(line)) {
      const listed = line.trimEnd().slice(0, -1).replaceAll('"', "").split(", ");
      inEntry = listed.some((request) => requests.includes(request));
    }
    const version = inEntry && /^ {2}version:? "?([^"\s]+)/.exec(line)?.[1];
    if (version) return version;
  }
  return null;
}

async function fromBun(text: string, { name, owner }: LockQuery): Promise<string | null> {
  const { parse } = await import("jsonc-parser");
  try {
    const packages = at(parse(text, [], { allowTrailingComma: true }), "packages");
    const entry = at(packages, `${owner}/${name}`) ?? at(packages, name);
    return Array.isArray(entry) && typeof entry[0] === "string" ? afterName(entry[0]) : null;
  } catch {
    return null; // Nested deeply enough to overflow the stack.
  }
}

/** The version in `name@1.2.3` or `1.2.3`. */
function afterName(text: string | null): string | null {
  return text?.slice(text.lastIndexOf("@") + 1) ?? null;
}
