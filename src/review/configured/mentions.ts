// Looks for signs that a package reads a variable in a way that the analysis did not see.
import { spaced } from "../../checks/wording.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { languageOf } from "../../sources/code-files.ts";
import { declaredDependencies } from "../../sources/projects/manifest.ts";
import type { Source } from "../../sources/source.ts";
import { readSavedText } from "../../util/disk.ts";

const LARGEST_FILE = 32 * 1024 * 1024;
const DOCUMENT = /\.(md|rst|txt|json|ya?ml|toml|example|sample)$|(^|\/)(METADATA|PKG-INFO|\.env.*)$/i;
const READS_ALL =
  /(keys|entries|values)\(process\.env\)|\bin process\.env\s*\)|environ\.(items|keys)\(|\bin os\.environ\s*[:\]]|os\.Environ\(|AutomaticEnv\(|ExpandEnv\(|expandvars\(|\bBaseSettings\b/;

/** Those of `names` of which neither the code, its documents nor its dependencies' names show a sign. Null where it may read any. */
export function unmentioned(names: string[], { package: pkg, manifest }: Source, server: ServerMap): string[] | null {
  const libraries = [
    ...declaredDependencies(manifest, { development: false }).keys(),
    ...Object.keys(pkg.requirements ?? {}),
  ]
    .join(" ")
    .toLowerCase();
  let open = names.filter(
    (name) =>
      /^\w+$/.test(name) &&
      !server.environment.some((it) => it.name === name) &&
      !libraries.includes(spaced(name).split(" ")[0] ?? ""),
  );
  for (const { root, files } of [pkg, ...Object.values(pkg.dependencies)]) {
    for (const file of files.filter((it) => languageOf(it) || DOCUMENT.test(it))) {
      if (open.length === 0) return open;
      const text = readSavedText(root, file, LARGEST_FILE);
      if (languageOf(file) && (text === null || READS_ALL.test(text))) return null;
      open = open.filter((name) => !signOf(name).test(text ?? ""));
    }
  }
  return open;
}

/** The name itself, or its start or its end as a piece that a name is built of. */
function signOf(name: string): RegExp {
  const cuts = [...name.matchAll(/_/g)].map(({ index }) => index);
  const starts = cuts.map((at) => `["'\`]${name.slice(0, at)}(_?["'\`]|_\\$?[{%])`);
  const ends = cuts.map((at) => `["'\`}s]${name.slice(at)}["'\`]`);
  return new RegExp([`\\b(${name}|${name.toLowerCase()})\\b`, ...starts, ...ends].join("|"));
}
