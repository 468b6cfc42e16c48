// Puts one package's questions to its registry, the advisory services and its repository, all at once.
import { TargetError } from "../../model/errors.ts";
import { type Advisories, isUnknown, type Tree, type TreePackage, type Unknown } from "../../model/supply.ts";
import { shown } from "../../util/messages.ts";
import { askOsv } from "../advisories/osv.ts";
import { distinct, fromRegistries } from "../advisories/records.ts";
import { compareWithRepository } from "../comparison/compare.ts";
import type { SupplyContext } from "../context.ts";
import { type Answers, type Inquiry, notFromRegistry, pinnedPackage, withoutAsking } from "../gather.ts";
import { SUPPLY_LIMITS } from "../limits.ts";
import { merged } from "../tree/graph.ts";
import { Lookups } from "./lookups.ts";
import { gapsOf, type Registry } from "./registry.ts";

export async function askServices(inquiry: Inquiry, context: SupplyContext): Promise<Answers> {
  const lookups = new Lookups(context.closed);
  try {
    const registry = await registryOf(inquiry, context, lookups);
    if (!registry) return withoutAsking(inquiry, context, "It has no manifest.");
    const [origin, dependencies] = await Promise.all([
      originOf(inquiry, registry, lookups),
      dependenciesOf(inquiry, context, registry, lookups),
    ]);
    return { ...origin, ...dependencies };
  } catch (error) {
    // Neither a mistake in the user's settings nor one of ours may cost them the review of the code.
    const why =
      error instanceof TargetError
        ? error.message
        : `Its lookups failed (${shown(String(error))}); please report this fault of mcpassay.`;
    return withoutAsking(inquiry, context, why);
  } finally {
    lookups.close();
  }
}

async function registryOf(
  { source, declaration }: Inquiry,
  context: SupplyContext,
  lookups: Lookups,
): Promise<Registry | null> {
  if (!declaration.anchor && !source.fromRegistry) return null;
  const { ecosystem } = source.package;
  if (ecosystem === "npm") return new (await import("./npm.ts")).NpmRegistry(source, context, lookups);
  if (ecosystem === "go") return new (await import("./go.ts")).GoProxy(await (await context.go()).settings(), lookups);
  const indexes = await context.pypi();
  return new (await import("./pypi.ts")).PythonIndex(
    source,
    declaration.asked,
    indexes,
    await indexes.addresses(),
    lookups,
  );
}

async function originOf(
  { source, declaration }: Inquiry,
  registry: Registry,
  lookups: Lookups,
): Promise<Pick<Answers, "release" | "comparison">> {
  const { name, version } = source.package;
  if (!source.fromRegistry || !version)
    return { release: { unknown: notFromRegistry(source) }, comparison: { unknown: notFromRegistry(source) } };
  const release = await registry.release(name, version);
  return {
    release,
    comparison: await compareWithRepository(
      source,
      declaration.repository,
      isUnknown(release) ? null : release,
      lookups,
    ),
  };
}

async function dependenciesOf(inquiry: Inquiry, context: SupplyContext, registry: Registry, lookups: Lookups) {
  const { source, known, declaration } = inquiry;
  const resolved = await registry.resolve(known.unresolved.filter(({ from }) => from === "registry"));
  const elsewhere = known.unresolved
    .filter(({ from }) => from !== "registry")
    .map(({ name }) => [name, "It does not come from your registry."] as const);
  const pinned = known.unresolved
    .flatMap((asked) => pinnedPackage(asked, source))
    .filter(({ name }) => !resolved.packages.some((it) => it.name === name));
  const withHooks = async (one: TreePackage, index: number): Promise<TreePackage> =>
    one.installs === null && index < SUPPLY_LIMITS.resolvedPackages
      ? { ...one, installs: (await registry.installs?.(one)) ?? null }
      : one;
  const packages = merged(await Promise.all(known.packages.map(withHooks)), resolved.packages, pinned);
  const tree: Tree = {
    lockfile: known.lockfile,
    unlocked: known.unlocked,
    packages,
    gaps: [...known.gaps, ...resolved.gaps, ...gapsOf(new Map(elsewhere))],
  };

  const upkeepOf = ({ name }: { name: string }, index: number) => {
    const used = packages.find((it) => it.name === name && it.through[0] === name);
    const tooMany: Unknown = { unknown: `Only ${SUPPLY_LIMITS.upkeepLookups} direct dependencies are looked up.` };
    return index < SUPPLY_LIMITS.upkeepLookups
      ? registry.upkeep(used ?? { name, version: "", address: null })
      : tooMany;
  };
  const installerOf = async (owner: TreePackage, index: number) => {
    if (index >= SUPPLY_LIMITS.dependencyScripts) return { owner, root: null, stored: false };
    const folder = known.folders.get(`${owner.name}@${owner.version}`);
    return { owner, root: folder ?? (await registry.fetch?.(owner)) ?? null, stored: !folder };
  };
  const [advisories, upkeep, installers] = await Promise.all([
    context.advisories?.about(source, packages) ?? advisoriesOf(inquiry, packages, registry, lookups),
    Promise.all(declaration.asked.filter(({ from }) => from === "registry").map(upkeepOf)),
    Promise.all(packages.filter(({ installs }) => installs).map(installerOf)),
  ]);
  return { tree, advisories, upkeep, installers };
}

async function advisoriesOf(
  { source }: Inquiry,
  tree: TreePackage[],
  registry: Registry,
  lookups: Lookups,
): Promise<Advisories> {
  // The name of a folder or an archive is only its own claim, and may be private.
  const { packages, withItself, gaps } = fromRegistries(source, tree, Boolean(source.fromRegistry));
  const open = packages.filter((one) => registry.isPublic(one));
  const [osv, own] = await Promise.all([
    askOsv(source.package.ecosystem, open, lookups),
    registry.advisories?.(packages),
  ]);
  const answered = new Set([...(osv.gaps.length > 0 ? [] : open), ...(own?.answered ?? [])]);
  const withheld = packages.filter((one) => !answered.has(one) && !registry.isPublic(one)).length;
  if (withheld > 0)
    gaps.push(
      `${withheld} of the packages may be private, so OSV was not asked about them; for a mirror, set MCPASSAY_PUBLIC_REGISTRIES.`,
    );
  // Each service knows of flaws that the other does not, but either one's answer counts.
  if (answered.size < packages.length) gaps.unshift(...osv.gaps, ...(own?.gaps ?? []));
  return {
    found: distinct([...osv.found, ...(own?.found ?? [])]),
    sources: [...osv.sources, ...(own?.sources ?? [])],
    checked: answered.size,
    withItself,
    gaps,
  };
}
