import type { Advisories, Release, TreePackage, Unknown, Upkeep } from "../../model/supply.ts";
import type { Asked } from "../manifests.ts";

export type Used = Pick<TreePackage, "name" | "version" | "address">;

export interface Resolved {
  packages: TreePackage[];
  gaps: string[];
}

/** What the user's registries of one ecosystem can tell. */
export interface Registry {
  release(name: string, version: string): Promise<Release | Unknown>;
  /** What an install would bring for these. */
  resolve(asked: Asked[]): Promise<Resolved>;
  upkeep(used: Used): Promise<Upkeep | Unknown>;
  /** Whether it runs code when it is installed, where its lockfile does not say. */
  installs?(used: Used): Promise<boolean | null>;
  /** Whether its name may be told to a public service. */
  isPublic(one: Pick<TreePackage, "name" | "address">): boolean;
  /** The registry's own advisories, and which of the packages it answered for. */
  advisories?(packages: TreePackage[]): Promise<Omit<Advisories, "checked"> & { answered: TreePackage[] }>;
  /** Its files in the cache. Null where they cannot be had. */
  fetch?(one: TreePackage): Promise<string | null>;
}

export const PRIVATE = { unknown: "The project takes it from a registry of its own, which is never asked." };

/** `YYYY-MM-DD`, from a time as registries write it. */
export const dayOf = (time: string | null | undefined): string | null =>
  /^(?:19[7-9]\d|2\d{3})-\d\d-\d\d/.exec(time ?? "")?.[0] ?? null;

/** One sentence for each reason, naming a few of the packages that it cost. */
export function gapsOf(failures: Map<string, string>): string[] {
  const byReason = new Map<string, string[]>();
  for (const [name, why] of [...failures].sort()) byReason.set(why, [...(byReason.get(why) ?? []), name]);
  return [...byReason].slice(0, 3).map(([why, names]) => {
    const more = names.length > 3 ? ` and ${names.length - 3} more` : "";
    return `${names.slice(0, 3).join(", ")}${more} could not be resolved. ${why}`;
  });
}
