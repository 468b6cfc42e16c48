// Works out what an install would bring, from a registry's metadata alone.

import { isUnknown, type Unknown } from "../../model/supply.ts";
import type { Question } from "../../sources/lookups.ts";
import { shown } from "../../util/messages.ts";
import { SUPPLY_LIMITS } from "../limits.ts";
import { flatten, merged, type Node } from "../tree/graph.ts";
import { DAY_MS, type Failure, type Lookups } from "./lookups.ts";
import { gapsOf, type Resolved } from "./registry.ts";

export interface Wish {
  name: string;
  wanted: string;
  extras?: string[] | undefined;
}

export interface Picked {
  version: string;
  installs: boolean | null;
  needs: Wish[] | Unknown;
}

const TOO_MANY = { unknown: `The tree is past the limit of ${SUPPLY_LIMITS.resolvedPackages} packages.` };

/** `registries` tells one set-up from another, since a whole tree is kept for a day. */
export async function resolveTree(
  roots: Wish[],
  registries: string,
  lookups: Lookups,
  pick: (wish: Wish) => Promise<Picked | Unknown>,
): Promise<Resolved> {
  const keyOf = ({ name, wanted, extras = [] }: Wish) => `${name}[${extras}]${wanted}`;
  const kept = {
    question: ["tree", registries, process.platform, ...roots.map(keyOf)] satisfies Question,
    freshMs: DAY_MS,
  };
  const known = roots.length > 0 ? lookups.kept<Resolved>(kept) : { packages: [], gaps: [] };
  if (known) return known;

  const nodes = new Map<string, Node | undefined>();
  const failures = new Map<string, string>();
  let mayDoBetter = false;
  async function visit(wish: Wish): Promise<void> {
    if (nodes.has(keyOf(wish))) return;
    nodes.set(keyOf(wish), undefined);
    const picked = nodes.size > SUPPLY_LIMITS.resolvedPackages ? TOO_MANY : await pick(wish);
    const failure: Failure | null = isUnknown(picked) ? picked : isUnknown(picked.needs) ? picked.needs : null;
    if (failure) failures.set(shown(wish.name, 80), failure.unknown);
    mayDoBetter ||= failure?.passing ?? false;
    if (isUnknown(picked)) return;
    const wishes = isUnknown(picked.needs) ? [] : picked.needs.slice(0, SUPPLY_LIMITS.resolvedPackages);
    const needs = () => wishes.map((it) => nodes.get(keyOf(it)));
    nodes.set(keyOf(wish), {
      name: wish.name,
      version: picked.version,
      installs: picked.installs,
      address: null,
      needs,
    });
    await Promise.all(wishes.map(visit));
  }
  await Promise.all(roots.map(visit));
  const resolved = {
    packages: merged(flatten(roots.flatMap((it) => nodes.get(keyOf(it)) ?? []))),
    gaps: gapsOf(failures),
  };
  if (!mayDoBetter) lookups.keep(kept.question, resolved, failures.size > 0 ? SUPPLY_LIMITS.restMs : undefined);
  return resolved;
}
