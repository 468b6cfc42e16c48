// What a package says of itself and asks for, in the manifest of its ecosystem.

import path from "node:path";
import type { Location } from "../model/evidence.ts";
import type { Dependency, Repository } from "../model/supply.ts";
import { parseGoMod, replacementOf } from "../sources/go/go-mod.ts";
import { dependencySpec, isExactVersion } from "../sources/npm/spec.ts";
import { type Manifest, peekManifest } from "../sources/projects/manifest.ts";
import type { Source } from "../sources/source.ts";
import { readSavedText } from "../util/disk.ts";
import { at, entriesAt, textAt } from "../util/json.ts";
import { shown, shownTarget } from "../util/messages.ts";
import { placesIn } from "../util/places.ts";
import { SUPPLY_LIMITS } from "./limits.ts";
import { parseRepository, repositoryOfModule } from "./repository.ts";

export interface Asked extends Dependency {
  /** npm: the name that it is installed under, the text as written, and the real folder of the package that asks. */
  npm?: { key: string; spec: string; folder: string; optional: boolean };
  extras?: string[];
}

export interface Declaration {
  /** Null where there is no manifest. */
  anchor: Location | null;
  description: string;
  repository: Repository | null;
  /** The name in the MCP registry that it accepts as its own. */
  mcpName: string | null;
  asked: Asked[];
}

export const NO_DECLARATION: Declaration = {
  anchor: null,
  description: "",
  repository: null,
  mcpName: null,
  asked: [],
};

export async function declarationOf(source: Source): Promise<Declaration> {
  const { ecosystem } = source.package;
  if (source.known || ecosystem === "unknown") return NO_DECLARATION;
  const read = { npm: npmDeclaration, go: goDeclaration, pypi: pythonDeclaration }[ecosystem];
  const declaration = await read(source);
  return { ...declaration, asked: declaration.asked.slice(0, SUPPLY_LIMITS.directDependencies + 1) };
}

const pythonDeclaration = async (source: Source) => (await import("./python-manifests.ts")).pythonDeclaration(source);

/** Finds texts in a file, each after the one before. Where one is missing, the place is that of the last found. */
export function finderIn(file: string, text: string): (...needles: string[]) => Location {
  const placeOf = placesIn(file, text);
  return (...needles) => placeOf(needles.reduce((from, needle) => Math.max(from, text.indexOf(needle, from)), 0));
}

export const COMMIT_OR_HASH = /[#@][0-9a-f]{40}\b|#sha(256|512)=[0-9a-f]{64}/;

/** An address fit for a report. */
export const plainAddress = (address: string) => shown(shownTarget(address));

function npmDeclaration({ package: pkg, manifest }: Source): Declaration {
  const text = readSavedText(pkg.root, "package.json");
  if (text === null) return NO_DECLARATION;
  const siblings = new Map(Object.entries(pkg.dependencies).filter(([, it]) => !it.prefix.startsWith("node_modules/")));
  const asked = [{ root: pkg.root, prefix: "" }, ...siblings.values()].flatMap(({ root, prefix }) => {
    const own = prefix ? (peekManifest(root) ?? {}) : manifest;
    const find = finderIn(path.posix.join(prefix, "package.json"), readSavedText(root, "package.json") ?? "");
    return npmDependencies(own)
      .slice(0, SUPPLY_LIMITS.directDependencies + 1)
      .filter(({ key }) => !siblings.has(key))
      .map(({ key, spec, section }): Asked => {
        const npm = { key, spec, folder: root, optional: section === "optionalDependencies" };
        return { ...npmWish(key, spec), location: find(`"${section}"`, `"${key}"`), npm };
      });
  });
  const address = textAt(manifest, "repository") ?? textAt(manifest, "repository", "url") ?? "";
  return {
    anchor: finderIn("package.json", text)('"name"'),
    description: textAt(manifest, "description") ?? "",
    repository: parseRepository(address, textAt(manifest, "repository", "directory")),
    mcpName: textAt(manifest, "mcpName"),
    asked,
  };
}

/** What npm installs with a package: its peers too, unless they are optional. */
export function npmDependencies(manifest: Manifest | unknown): { key: string; spec: string; section: string }[] {
  const all = ["peerDependencies", "dependencies", "optionalDependencies"].flatMap((section) =>
    entriesAt(manifest, section).flatMap(([key, spec]) => {
      const isLeftOut = section === "peerDependencies" && at(manifest, "peerDependenciesMeta", key, "optional");
      return typeof spec === "string" && !isLeftOut ? [[key, { key, spec, section }] as const] : [];
    }),
  );
  return [...new Map(all).values()];
}

function npmWish(key: string, spec: string): Omit<Dependency, "location"> {
  const { name, wanted } =
    dependencySpec(key, spec) ?? (spec.startsWith("catalog:") ? { name: key, wanted: spec } : {});
  if (name && wanted) {
    const isOpen = /^([*xX]|(?!catalog:|v\d)[a-z][\w-]*|>[^<]*)$/.test(wanted);
    return {
      name,
      wanted,
      from: "registry",
      pin: isExactVersion(wanted.replace(/^=/, "")) ? "exact" : isOpen ? "open" : "range",
    };
  }
  const isGit = /^(git[+:@]|git(hub|lab):|bitbucket:|gist:|[\w-]+\/[\w.-]+(#|$))|\.git(#|$)/.test(spec);
  const from = isGit ? "git" : /^https?:/i.test(spec) ? "url" : spec.startsWith("jsr:") ? "index" : "folder";
  return { name: shown(key), wanted: plainAddress(spec), from, pin: COMMIT_OR_HASH.test(spec) ? "exact" : "open" };
}

/** The direct requirements. The others are in the tree. */
function goDeclaration({ package: pkg }: Source): Declaration {
  const text = readSavedText(pkg.root, "go.mod");
  if (text === null) return NO_DECLARATION;
  const goMod = parseGoMod(text);
  const find = finderIn("go.mod", text);
  const indirect = new Set(
    text
      .split("\n")
      .filter((line) => /\/\/ *indirect\b/.test(line))
      .flatMap((line) => line.split(/[\s"]+/)),
  );
  const direct = [...goMod.requires].filter(([name]) => !indirect.has(name));
  const asked = direct.slice(0, SUPPLY_LIMITS.directDependencies + 1).map(([name, wanted]): Asked => {
    const replacement = replacementOf(goMod, name);
    if (!replacement) return { name, wanted, from: "registry", pin: "exact", location: find(`${name} `) };
    const location = find("replace", name);
    if (!replacement.version) return { name, wanted: shown(replacement.path), from: "folder", pin: "exact", location };
    return { name: replacement.path, wanted: replacement.version, from: "registry", pin: "exact", location };
  });
  return { anchor: find("module "), description: "", repository: repositoryOfModule(pkg.name), mcpName: null, asked };
}
