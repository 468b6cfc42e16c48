// The lockfiles of npm, pnpm, Yarn and Bun, as graphs.
import { at, entriesAt, isFields, parseOrNull, textAt } from "../../util/json.ts";
import { plainAddress } from "../manifests.ts";
import { type Node, nodesBy, npmNeeds } from "./graph.ts";
import { below, type Outline, outlineOf } from "./outline.ts";

/** Finds what a manifest asks for. `folder` is that manifest's, from the lockfile's: "" for the same. */
export type Lock = (asked: { key: string; spec: string; folder: string }) => Node | undefined;

export const NPM_LOCKS: [file: string, read: (text: string) => Lock | Promise<Lock>][] = [
  ["npm-shrinkwrap.json", fromNpm],
  ["package-lock.json", fromNpm],
  ["pnpm-lock.yaml", fromPnpm],
  ["yarn.lock", fromYarn],
  ["bun.lock", fromBun],
];

const SECTIONS = ["dependencies", "optionalDependencies"];
const DEEPEST = 50;

const addressOf = (text: string | null | undefined) => (text && /^[\w+]+:\/\//.test(text) ? plainAddress(text) : null);

function splitId(id: string): [name: string, version: string] {
  const separator = id.indexOf("@", 1);
  return separator < 0 ? [id, ""] : [id.slice(0, separator), id.slice(separator + 1)];
}

function fromNpm(text: string): Lock {
  const lock = parseOrNull(text);
  const isFlat = isFields(at(lock, "packages"));
  const packages = new Map(isFlat ? entriesAt(lock, "packages") : nestedIn(lock, "", 0));
  const find = (key: string, from: string): Node | undefined => {
    const folders = from ? from.split("/") : [];
    for (let kept = folders.length; kept >= 0; kept--) {
      const place = [...folders.slice(0, kept), "node_modules", key].join("/");
      const entry = packages.get(place);
      if (entry) return nodeAt(at(entry, "link") ? (textAt(entry, "resolved") ?? "") : place);
    }
    return undefined;
  };
  const nodeAt = nodesBy((place: string): Node => {
    const entry = packages.get(place);
    const written = textAt(entry, "version") ?? "";
    const [alias, version = written] = written.startsWith("npm:") ? splitId(written.slice(4)) : [];
    return {
      name: alias ?? textAt(entry, "name") ?? place.split("node_modules/").at(-1) ?? place,
      version,
      installs: isFlat ? at(entry, "hasInstallScript") === true : null,
      address: addressOf(textAt(entry, "resolved")),
      local: !place.includes("node_modules/"),
      needs: () => npmNeeds(entry, (key) => find(key, place)),
    };
  });
  return ({ key, folder }) => find(key, folder);
}

/** A lockfile of version 1, in the form of the later ones. */
function nestedIn(parent: unknown, prefix: string, depth: number): [string, unknown][] {
  return entriesAt(depth < DEEPEST ? parent : null, "dependencies").flatMap(([name, entry]) => {
    const place = `${prefix}node_modules/${name}`;
    const flat = {
      version: at(entry, "version"),
      resolved: at(entry, "resolved"),
      dependencies: at(entry, "requires"),
    };
    return [[place, flat], ...nestedIn(entry, `${place}/`, depth + 1)];
  });
}

const needsOf = (entry: Outline | undefined) => SECTIONS.flatMap((it) => [...(below(entry, it)?.children ?? [])]);

function fromPnpm(text: string): Lock {
  const lock = outlineOf(text.split(/^---$/m).at(-1) ?? "");
  const entries = below(lock, "snapshots") ?? below(lock, "packages");
  // Version 9 writes `name@1.0.0`, 6 `/name@1.0.0` and 5 `/name/1.0.0`. An alias gives the whole key as its version.
  const find = (name: string, version: string) =>
    nodeAt(
      [`${name}@${version}`, `/${name}@${version}`, `/${name}/${version}`, version].find((it) => below(entries, it)),
    );
  const nodeAt = nodesBy((key: string | undefined): Node | undefined => {
    if (!key) return undefined;
    const id = key
      .replace(/\(.*/, "")
      .replace(/^\/((?:@[^/]+\/)?[^/@]+)\/([^_]+).*/, "$1@$2")
      .replace(/^\//, "");
    const [name, version] = splitId(id);
    const about = below(lock, "packages", id) ?? below(entries, key);
    return {
      name,
      version: below(about, "version")?.value ?? version,
      // Version 9 no longer records it.
      installs: below(lock, "snapshots") ? null : below(about, "requiresBuild")?.value === "true",
      address: addressOf(/(?:tarball|repo): ([^,}\s]+)/.exec(below(about, "resolution")?.value ?? "")?.[1]),
      needs: () =>
        needsOf(below(entries, key)).map(([needed, { value }]) =>
          value.startsWith("link:") ? null : find(needed, value),
        ),
    };
  });
  return ({ key, folder }) => {
    const importer = below(lock, "importers", folder || ".") ?? (folder ? undefined : lock);
    // A peer is locked as the development dependency that stands in for it.
    const asked = [...SECTIONS, "devDependencies"].map((section) => below(importer, section, key)).find(Boolean);
    return asked && find(key, below(asked, "version")?.value ?? asked.value);
  };
}

function fromYarn(text: string): Lock {
  const entries = new Map<string, Outline>();
  for (const [requests, entry] of outlineOf(text).children) {
    for (const request of requests.replaceAll('"', "").split(", ")) entries.set(request, entry);
  }
  const requestOf = new Map([...entries].map(([request, entry]) => [entry, request]));
  const find = (name: string, spec: string) =>
    nodeOf(entries.get(`${name}@${spec}`) ?? entries.get(`${name}@npm:${spec}`));
  const nodeOf = nodesBy((entry: Outline | undefined): Node | undefined => {
    if (!entry) return undefined;
    const [key, spec] = splitId(below(entry, "resolution")?.value ?? requestOf.get(entry) ?? "");
    return {
      name: /^npm:(@?[^@]+)@/.exec(spec)?.[1] ?? key,
      version: below(entry, "version")?.value ?? "",
      installs: null,
      address: addressOf(below(entry, "resolved")?.value ?? spec),
      local: /^(workspace|link|portal|file):/.test(spec),
      needs: () => needsOf(entry).map(([name, { value }]) => find(name, value)),
    };
  });
  return ({ key, spec }) => find(key, spec);
}

async function fromBun(text: string): Promise<Lock> {
  const { parse } = await import("jsonc-parser");
  let lock: unknown;
  try {
    lock = parse(text, [], { allowTrailingComma: true });
  } catch {
    // Nested deeply enough to overflow the stack.
  }
  const find = (key: string, from: string): Node | undefined => {
    const above = from.match(/(?:@[^/]+\/)?[^/]+/g) ?? [];
    const places = Array.from({ length: above.length + 1 }, (_, dropped) =>
      [...above.slice(0, above.length - dropped), key].join("/"),
    );
    return nodeAt(places.find((place) => at(lock, "packages", place)) ?? "");
  };
  const nodeAt = nodesBy((place: string): Node | undefined => {
    const entry = at(lock, "packages", place);
    if (!Array.isArray(entry) || typeof entry[0] !== "string") return undefined;
    const [name, version] = splitId(entry[0]);
    return {
      name,
      version,
      installs: null,
      address: addressOf(typeof entry[1] === "string" ? entry[1] : version),
      local: version.startsWith("workspace:"),
      needs: () => npmNeeds(entry.find(isFields), (key) => find(key, place)),
    };
  });
  return ({ key, folder }) => find(key, textAt(lock, "workspaces", folder, "name") ?? "");
}
