import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { readSavedText } from "../../util/disk.ts";
import { entriesAt, parseOrNull, textAt } from "../../util/json.ts";
import { fromRequirementsFile } from "./manifests.ts";
import { normalName, pinnedIn } from "./requirement.ts";

/** Far above any real lockfile, and low enough that none can stall a review. */
const MOST_PACKAGES = 10_000;
const MOST_VERSIONS = 10;

type Pin = [name: string, version: string];

/** The versions of each distribution in a folder's lockfiles, one list for each file, the most trusted first. */
export function lockedIn(folder: string): Map<string, string[]>[] {
  const read = (file: string) => readSavedText(folder, file, SOURCE_LIMITS.fileBytes);
  const lists = [
    ...["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"].map((file) => fromTables(read(file) ?? "")),
    entriesAt(parseOrNull(read("Pipfile.lock")), "default").flatMap(([name, it]) => pin(name, textAt(it, "version"))),
    fromRequirementsFile(folder, "requirements.txt").flatMap(({ name, range }) => pin(name, range)),
  ];
  return lists.map((pins) => {
    const versions = new Map<string, string[]>();
    for (const [name, version] of pins) {
      const known = versions.get(name) ?? [];
      if (known.length < MOST_VERSIONS) known.push(version);
      versions.set(name, known);
    }
    return versions;
  });
}

function pin(name: string, range: string | null): Pin[] {
  const version = range && pinnedIn(range);
  return version ? [[normalName(name), version]] : [];
}

/** Two keys of each `[[package]]`. Parsing all of such a file, which is mostly hashes, would double a review's time. */
function fromTables(text: string): Pin[] {
  const [, ...tables] = text.split(/^[ \t]*\[\[packages?\]\]/m, MOST_PACKAGES);
  return tables.flatMap((table): Pin[] => {
    const name = /^[ \t]*name *= *["']([^"'\n]+)/m.exec(table)?.[1];
    const version = /^[ \t]*version *= *["']([^"'\n]+)/m.exec(table)?.[1];
    return name && version ? [[normalName(name), version]] : [];
  });
}
