// Records in the OSV format: https://ossf.github.io/osv-schema/
import { compare as comparePython } from "@renovatebot/pep440";
import compareSemver from "semver/functions/compare.js";
import valid from "semver/functions/valid.js";
import type { Package } from "../../model/package.ts";
import type { Severity } from "../../model/review.ts";
import { type Advisory, isRepositoryAddress, type TreePackage } from "../../model/supply.ts";
import { isVersion, normalName } from "../../sources/python/requirement.ts";
import type { Source } from "../../sources/source.ts";
import { at, entriesAt, listAt, textAt, textsIn } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { severityOfVector } from "./cvss.ts";

type Ecosystem = Package["ecosystem"];
type Versioned = Pick<TreePackage, "name" | "version">;

export const OSV_ECOSYSTEMS: Record<Ecosystem, string> = { npm: "npm", pypi: "PyPI", go: "Go", unknown: "" };

const LEVELS = new Map<string, Severity>([
  ["critical", "critical"],
  ["high", "high"],
  ["moderate", "medium"],
  ["medium", "medium"],
  ["low", "low"],
  ["info", "info"],
]);

export const severityNamed = (word: string | null): Severity | null =>
  LEVELS.get(word?.trim().toLowerCase() ?? "") ?? null;

/** CWE-506 is embedded malicious code. */
export const isMalware = (id: string, summary: string, cwes: string[]): boolean =>
  id.startsWith("MAL-") || (cwes.includes("CWE-506") && /malware|malicious/i.test(summary));

export const keyOf = (osvEcosystem: string, name: string) =>
  `${osvEcosystem} ${osvEcosystem === "PyPI" ? normalName(name) : name}`;

export const keyOfEntry = (affected: unknown) =>
  keyOf(textAt(affected, "package", "ecosystem") ?? "", textAt(affected, "package", "name") ?? "");

function orderOf(ecosystem: Ecosystem) {
  const isValid = ecosystem === "pypi" ? isVersion : (text: string) => valid(text, true) !== null;
  const compare = (a: string, b: string): number => {
    if (a === "0" || b === "0") return Number(b === "0") - Number(a === "0");
    return ecosystem === "pypi" ? comparePython(a, b) : compareSemver(a, b, true);
  };
  return { isValid: (text: string) => text === "0" || isValid(text), compare };
}

/** The packages whose name and version are a registry's, and a word on the others. */
export function fromRegistries({ package: pkg }: Source, tree: TreePackage[], withItself: boolean) {
  const { isValid } = orderOf(pkg.ecosystem);
  const name = pkg.ecosystem === "pypi" ? normalName(pkg.name) : pkg.name;
  const itself =
    withItself && pkg.version && isValid(pkg.version)
      ? [{ name, version: pkg.version, through: [], installs: null, address: null }]
      : [];
  const isListed = ({ version, address }: TreePackage) =>
    isValid(version) && !(address && isRepositoryAddress(address));
  const listed = tree.filter(isListed);
  const others = tree.filter((one) => !isListed(one)).map((one) => shown(one.name, 80));
  const gaps =
    others.length > 0
      ? [`No registry's advisories cover ${others.slice(0, 3).join(", ")}${others.length > 3 ? " and others" : ""}.`]
      : [];
  return { packages: [...itself, ...listed] as TreePackage[], withItself: itself.length > 0, gaps };
}

/** Events need not be in order. Where one span ends at the version that the next starts at, that version is affected. */
const AT_ONE_VERSION = ["fixed", "introduced", "last_affected"];

/** Null where the record does not cover that version; else the version that fixes it, if there is one. */
export function affects(
  record: unknown,
  ecosystem: Ecosystem,
  { name, version }: Versioned,
): { fixedIn: string | null } | null {
  const { isValid, compare } = orderOf(ecosystem);
  const entries = listAt(record, "affected").filter((it) => keyOfEntry(it) === keyOf(OSV_ECOSYSTEMS[ecosystem], name));
  const whole = (bound: string) =>
    ecosystem === "pypi" || bound === "0" ? bound : bound.replace(/^v?\d+$/, "$&.0").replace(/^v?\d+\.\d+$/, "$&.0");
  for (const range of entries.flatMap((it) => listAt(it, "ranges"))) {
    if (textAt(range, "type") === "GIT") continue;
    const written = listAt(range, "events").flatMap((event) =>
      entriesAt(event).map(([kind, bound]) => ({ kind, bound: whole(String(bound)) })),
    );
    const isEndless = written.some(({ kind, bound }) => kind === "limit" && bound.includes("*"));
    const events = written.filter(({ kind }) => !isEndless || kind !== "limit");
    // Without one of its ends a range would cover too much, so the list of versions has to tell.
    if (!events.every(({ bound }) => isValid(bound))) continue;
    events.sort((a, b) => compare(a.bound, b.bound) || AT_ONE_VERSION.indexOf(a.kind) - AT_ONE_VERSION.indexOf(b.kind));
    const limits = events.filter(({ kind }) => kind === "limit");
    if (limits.length > 0 && limits.every(({ bound }) => compare(version, bound) >= 0)) continue;
    const last = events.findLast(
      ({ kind, bound }) => kind !== "limit" && compare(version, bound) >= Number(kind === "last_affected"),
    );
    if (last?.kind === "introduced")
      return {
        fixedIn: events.find(({ kind, bound }) => kind === "fixed" && compare(bound, version) > 0)?.bound ?? null,
      };
  }
  const isListed = entries
    .flatMap((it) => textsIn(at(it, "versions")))
    .some((it) => isValid(it) && compare(it, version) === 0);
  return isListed ? { fixedIn: null } : null;
}

export function toAdvisory(record: unknown, { name, version }: Versioned, fixedIn: string | null): Advisory {
  const id = shown(textAt(record, "id") ?? "", 60);
  const summary = shown((textAt(record, "summary") ?? textAt(record, "details") ?? "").split("\n", 1)[0] ?? "", 140);
  // A record may rate each package by itself, and then has no rating of its own.
  const own = listAt(record, "affected").filter(
    (it) => normalName(textAt(it, "package", "name") ?? "") === normalName(name),
  );
  const vectors = [...own, record]
    .flatMap((it) => listAt(it, "severity"))
    .map((it) => severityOfVector(textAt(it, "score") ?? ""));
  return {
    id,
    aliases: textsIn(at(record, "aliases"))
      .slice(0, 20)
      .map((alias) => shown(alias, 60)),
    summary,
    severity: severityNamed(textAt(record, "database_specific", "severity")) ?? vectors.find(Boolean) ?? null,
    malicious: isMalware(id, summary, textsIn(at(record, "database_specific", "cwe_ids"))),
    name,
    version,
    fixedIn,
  };
}

/** One for each flaw in each package, however many databases have a record of it. */
export function distinct(advisories: Advisory[]): Advisory[] {
  const kept = new Map<string, Advisory>();
  const richness = ({ severity, fixedIn, summary }: Advisory) =>
    Number(!!severity) * 4 + Number(!!fixedIn) * 2 + Number(!!summary);
  for (const one of advisories.toSorted((a, b) => richness(b) - richness(a) || (a.id < b.id ? -1 : 1))) {
    const keys = [one.id, ...one.aliases].map((id) => `${one.name} ${one.version} ${id}`);
    const same = keys.map((key) => kept.get(key)).find(Boolean) ?? { ...one };
    same.malicious ||= one.malicious;
    for (const key of keys) kept.set(key, same);
  }
  return [...new Set(kept.values())];
}
