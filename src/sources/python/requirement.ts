import { rcompare, satisfies, valid } from "@renovatebot/pep440";

/** One dependency as a project asks for it. */
export interface Declared {
  /** Normalised. */
  name: string;
  /** PEP 440 specifiers, "" for any version. Null where it comes from a URL, a repository or a folder. */
  range: string | null;
  /** The line that asks for it, with its extras and marker. */
  line?: string;
}

const LONGEST = 256;

/** The one spelling of a distribution's name (PEP 503). */
export function normalName(name: string): string {
  return name.replace(/[-_.]+/g, "-").toLowerCase();
}

export function isDistributionName(name: string): boolean {
  return name.length <= LONGEST && /^[a-z0-9]([\w.-]*[a-z0-9])?$/i.test(name);
}

export function isVersion(text: string): boolean {
  return text.length <= LONGEST && (/^\d+(\.\d+)*$/.test(text) || valid(text) !== null);
}

/** Reads `name[extra] >=1,<2 ; marker` (PEP 508). Null for anything else. */
export function parseRequirement(text: string): Declared | null {
  const line = text.slice(0, 4 * LONGEST);
  const [head = ""] = line.split(";");
  const [, name = "", rest = ""] = /^([\w.-]+)\s*(?:\[[^\]]*\])?(.*)$/s.exec(head.trim()) ?? [];
  if (!isDistributionName(name)) return null;
  const range = rest.replace(/[\s()]/g, "").replace(/,$/, "");
  if (range.startsWith("@")) return { name: normalName(name), range: null, line };
  const isRange =
    range.length <= LONGEST && range.split(",").every((it) => /^(?:[<>]=?|[!~=]=|===)[\w.*+!-]+$/.test(it));
  return isRange || range === "" ? { name: normalName(name), range, line } : null;
}

/** Poetry's `^1.2`, `~1.2`, `1.2.*` and bare versions, as PEP 440. A choice of ranges is taken as the last of them. */
export function fromPoetry(constraint: string): string {
  const last = constraint.slice(0, LONGEST).split("|").at(-1) ?? "";
  const clauses = last.replace(/([<>=~^!])\s+/g, "$1").split(/[\s,]+/);
  return clauses
    .filter((clause) => clause !== "" && clause !== "*")
    .map((clause) => {
      const [, operator, version = ""] = /^(\^|~(?!=)|=(?!=)|)(\d.*)$/.exec(clause) ?? [];
      if (operator === undefined) return clause;
      if (operator === "" || operator === "=") return `==${version}`;
      const parts = releaseOf(version);
      const firstNonZero = parts.findIndex(Boolean);
      const kept = operator === "~" ? 2 : firstNonZero < 0 ? parts.length : firstNonZero + 1;
      return `>=${version},<${after(parts.slice(0, kept))}`;
    })
    .join(",");
}

export function allows(range: string, version: string, prereleases = true): boolean {
  if (range === "" && prereleases) return isVersion(version);
  return isVersion(version) && satisfies(version, range, { prereleases });
}

export function newestFirst(versions: string[]): string[] {
  return versions.filter(isVersion).sort(rcompare);
}

/** The version of a range that allows only one. */
export function pinnedIn(range: string): string | null {
  return range.split(",").flatMap((clause) => /^===?([^*=]+)$/.exec(clause)?.[1] ?? [])[0] ?? null;
}

/** The lowest release that is too new for a range; null where none is. */
export function ceilingOf(range: string): string | null {
  const bounds = range.split(",").flatMap((clause) => {
    const [, operator, version = ""] = /^(<=?|~=|==)(\d.*)$/.exec(clause) ?? [];
    const parts = releaseOf(version);
    if (operator === "<") return parts.join(".");
    if (operator === "~=") return parts.length > 1 ? after(parts.slice(0, -1)) : [];
    if (version.endsWith(".*")) return after(parts);
    return operator ? after([...parts, 0, 0].slice(0, Math.max(3, parts.length))) : [];
  });
  return newestFirst(bounds).at(-1) ?? null;
}

const releaseOf = (version: string) => (/^\d+(\.\d+)*/.exec(version)?.[0] ?? "0").split(".").map(Number);

const after = (parts: number[]) => [...parts.slice(0, -1), (parts.at(-1) ?? 0) + 1].join(".");
