// Works out node_modules. npm itself would run a git dependency's scripts, and fetch or link whatever a manifest names.
import path from "node:path";
import { TargetError } from "../../../model/errors.ts";
import type { NotChecked } from "../../../model/package.ts";
import { SOURCE_LIMITS } from "../../../model/source-limits.ts";
import { findInstalled } from "../../../sources/dependencies/installed.ts";
import { mayMean } from "../../../sources/npm/pick-version.ts";
import { dependencySpec, isExactVersion, type NpmSpec } from "../../../sources/npm/spec.ts";
import { peekManifest } from "../../../sources/projects/manifest.ts";
import type { Source } from "../../../sources/source.ts";
import type { Node as Locked } from "../../../supply/tree/graph.ts";
import { type Lock, NPM_LOCKS } from "../../../supply/tree/npm-locks.ts";
import { readSavedText, relativeWithSlashes } from "../../../util/disk.ts";
import type { Fields } from "../../../util/json.ts";
import { shown, withCommas } from "../../../util/messages.ts";
import type { Stage } from "../stage.ts";
import { InstallError } from "../types.ts";
import { isBundled, type Need, needsOf, overrideIn, suitsMachine } from "./needs.ts";
import type { Published, Registry } from "./registry.ts";

const MOST_PACKAGES = 5_000;
const DEEPEST = 20;

/** A folder of the target whose dependencies are installed. */
export interface Project {
  /** From the stage's top. */
  folder: string;
  needs: Need[];
}

export type Origin =
  | { kind: "registry"; release: Published }
  /** Already in the target's node_modules, at this real folder. */
  | { kind: "installed"; root: string }
  | { kind: "sibling"; folder: string };

export interface Placed {
  /** From the stage's top. */
  folder: string;
  origin: Origin;
}

interface Holder {
  folder: string;
  parent: Holder | null;
  children: Map<string, Origin>;
  needs: Need[];
  /** Its real folder, if it has one, from which to look for what is installed. */
  real: string | null;
  locked(need: Need, name: string): Locked | undefined;
}

interface Context {
  source: Source;
  stage: Stage;
  registry: Registry;
  notes: NotChecked[];
}

/** Each package comes before those inside it. All are hoisted to the top, unless another version is in the way. */
export async function resolveTree(projects: Project[], context: Context): Promise<Placed[]> {
  const { source, stage } = context;
  const lock = await lockOf(source);
  const holderOf = ({ folder, needs }: Project, parent: Holder | null): Holder => {
    const real = path.join(stage.top, folder);
    const locked = ({ key, declared }: Need) =>
      lock?.find({ key, spec: declared, folder: relativeWithSlashes(lock.root, real) });
    return { folder, parent, children: new Map(), needs, real, locked };
  };
  const top = holderOf(projects.find(({ folder }) => folder === "") ?? { folder: "", needs: [] }, null);
  const placed: Placed[] = [];
  let level = [top, ...projects.filter(({ folder }) => folder !== "").map((project) => holderOf(project, top))];
  while (level.length > 0) {
    // Looked up together, and placed in turn, so that the tree does not depend on which answer comes first.
    const wanted = level.flatMap((holder) => holder.needs.map((need) => ({ holder, need })));
    const found = await Promise.all(wanted.map(({ holder, need }) => choose(need, holder, context)));
    level = [];
    for (const [index, { holder, need }] of wanted.entries()) {
      const choice = found[index];
      const present = visibleFrom(holder, need.key);
      if (!choice || (present && serves(present, choice))) continue;
      const parent = present ? holder : top;
      const folder = path.posix.join(parent.folder, "node_modules", need.key);
      if (placed.length >= MOST_PACKAGES || folder.split("node_modules/").length > DEEPEST) {
        const limit = `${withCommas(MOST_PACKAGES)} packages, nested ${DEEPEST} deep`;
        throw new InstallError(`The dependencies pass the limit of ${limit}. Bundle the server, and name that file.`);
      }
      parent.children.set(need.key, choice.origin);
      placed.push({ folder, origin: choice.origin });
      if (choice.origin.kind !== "sibling") level.push({ folder, parent, children: new Map(), ...inside(choice) });
    }
  }
  return placed;
}

interface Choice {
  origin: Origin;
  /** What else would do. */
  spec?: NpmSpec;
  locked?: Locked | undefined;
}

function inside({ origin, locked }: Choice): Pick<Holder, "needs" | "real" | "locked"> {
  const real = origin.kind === "installed" ? origin.root : null;
  const manifest: Fields = origin.kind === "registry" ? origin.release.manifest : (real && peekManifest(real)) || {};
  const needs = needsOf(manifest, { development: false }).filter(({ key }) => real || !isBundled(manifest, key));
  return { needs, real, locked: (_, name) => locked?.needs().find((it) => it?.name === name) ?? undefined };
}

function visibleFrom(holder: Holder | null, key: string): Origin | undefined {
  return holder ? (holder.children.get(key) ?? visibleFrom(holder.parent, key)) : undefined;
}

function serves(present: Origin, { origin, spec }: Choice): boolean {
  if (present.kind !== "registry" || !spec) return JSON.stringify(present) === JSON.stringify(origin);
  return present.release.name === spec.name && mayMean(spec.wanted, present.release.version);
}

/** Null for one that is left out. */
async function choose(need: Need, holder: Holder, context: Context): Promise<Choice | null> {
  const { source, stage, registry, notes } = context;
  const isProject = !holder.folder.includes("node_modules/");
  const sibling = isProject ? stage.siblings.get(need.key) : undefined;
  if (sibling !== undefined) return { origin: { kind: "sibling", folder: sibling } };

  const forced = source.published ? null : overrideIn(peekManifest(source.projectRoot) ?? {}, need.key);
  // pnpm's catalogues keep their ranges elsewhere; the lockfile has the version.
  const asked = dependencySpec(need.key, forced ?? need.declared.replace(/^catalog:.*/, "*"));
  const installed = holder.real && findInstalled(need.key, asked?.name ?? need.key, holder.real, source.ceiling);
  if (installed) return { origin: { kind: "installed", root: installed.root } };
  if (holder.real && !isProject && need.optional) return null;
  if (!asked) {
    const why = "it comes from a repository, an address or a folder, and only registries are asked";
    if (!need.optional) notes.push({ what: `the dependency ${shown(need.key)}`, why });
    return null;
  }

  const locked = holder.locked(need, asked.name);
  const isPinned =
    locked?.name === asked.name && isExactVersion(locked.version) && mayMean(asked.wanted, locked.version);
  const spec = isPinned ? { name: asked.name, wanted: locked.version } : asked;
  const present = visibleFrom(holder, need.key);
  if (present?.kind === "registry" && serves(present, { origin: present, spec })) return { origin: present, spec };
  try {
    const release = await registry.pick(spec);
    return need.optional && !suitsMachine(release.manifest)
      ? null
      : { origin: { kind: "registry", release }, spec, locked };
  } catch (error) {
    if (need.optional && error instanceof TargetError) return null;
    throw error;
  }
}

/** Only its versions are taken, never its addresses. */
async function lockOf(source: Source): Promise<{ root: string; find: Lock } | null> {
  for (const root of new Set([source.projectRoot, source.package.root])) {
    for (const [file, read] of source.published ? NPM_LOCKS.slice(0, 1) : NPM_LOCKS) {
      const text = readSavedText(root, file, SOURCE_LIMITS.fileBytes);
      if (text) return { root, find: await read(text) };
    }
  }
  return null;
}
