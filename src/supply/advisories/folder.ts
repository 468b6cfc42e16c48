// `--advisories`: OSV records on disk, as OSV's exports or a checkout of an advisory database hold them.
import fs from "node:fs";
import path from "node:path";
import { ConfigError } from "../../model/errors.ts";
import type { Advisories, TreePackage } from "../../model/supply.ts";
import type { Source } from "../../sources/source.ts";
import { localPath } from "../../sources/targets/local-path.ts";
import { childrenOf, statOrNull } from "../../util/disk.ts";
import { decodeText } from "../../util/encoding.ts";
import { at, listAt, parseOrNull, textAt } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { affects, distinct, fromRegistries, keyOf, keyOfEntry, OSV_ECOSYSTEMS, toAdvisory } from "./records.ts";

export class AdvisoryFolder {
  readonly #name: string;
  /** The files that speak of each package. A whole database is too large to keep in memory. */
  readonly #files = new Map<string, string[]>();
  readonly #ecosystems = new Set<string | null>();
  readonly #unread: string[] = [];

  /** Throws `ConfigError` where it holds no record. */
  constructor(folder: string, cwd: string) {
    this.#name = shown(folder);
    const root = localPath(folder, cwd);
    if (!statOrNull(root)?.isDirectory())
      throw new ConfigError(
        `--advisories: ${this.#name} is not a folder. Name a folder of OSV records, and unzip an export first.`,
      );
    for (const file of filesUnder(root)) {
      const records = recordsIn(file);
      if (!records) this.#unread.push(shown(path.relative(root, file)));
      for (const entry of records?.flatMap((record) => listAt(record, "affected")) ?? []) {
        this.#ecosystems.add(textAt(entry, "package", "ecosystem"));
        const files = this.#files.get(keyOfEntry(entry)) ?? [];
        if (files.at(-1) !== file) files.push(file);
        this.#files.set(keyOfEntry(entry), files);
      }
    }
    if (this.#files.size > 0) return;
    const hint = this.#unread[0] ? `${this.#unread[0]} is not valid JSON` : "Each is a .json file";
    throw new ConfigError(
      `--advisories: ${this.#name} holds no OSV record. ${hint}; unzip an export, and convert YAML.`,
    );
  }

  about(source: Source, tree: TreePackage[]): Advisories {
    const { ecosystem } = source.package;
    const osvName = OSV_ECOSYSTEMS[ecosystem];
    if (!this.#ecosystems.has(osvName))
      return {
        found: [],
        sources: [],
        checked: 0,
        gaps: [`${this.#name} holds no record for ${osvName || "a package with no manifest"}.`],
      };
    const { packages, withItself, gaps } = fromRegistries(source, tree, true);
    const found = packages.flatMap((one) =>
      (this.#files.get(keyOf(osvName, one.name)) ?? [])
        .flatMap((file) => recordsIn(file) ?? [])
        .flatMap((record) => {
          const hit = at(record, "withdrawn") ? null : affects(record, ecosystem, one);
          return hit ? [toAdvisory(record, one, hit.fixedIn)] : [];
        }),
    );
    const [first, ...more] = this.#unread;
    if (first)
      gaps.push(
        `In ${this.#name}, ${first}${more.length > 0 ? ` and ${more.length} more` : ""} could not be read as JSON.`,
      );
    return { found: distinct(found), sources: [this.#name], checked: packages.length, withItself, gaps };
  }
}

function* filesUnder(folder: string): Generator<string> {
  for (const child of childrenOf(folder)) {
    if (child.name.startsWith(".")) continue;
    if (child.isDirectory()) yield* filesUnder(path.join(folder, child.name));
    else if (/\.json$/i.test(child.name)) yield path.join(folder, child.name);
  }
}

/** One record, a list of them, or an answer of OSV's API. Null where the file is not JSON. */
function recordsIn(file: string): unknown[] | null {
  try {
    const content = statOrNull(file)?.isFile() ? parseOrNull(decodeText(fs.readFileSync(file))) : null;
    return content === null ? null : [at(content, "vulns") ?? content].flat();
  } catch {
    return null;
  }
}
