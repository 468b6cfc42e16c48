// Gathers the facts of one package's supply chain, while the child analyses its code.
import type { Advisories, ImageSignature, InstallScript, Supply, Tree, TreePackage } from "../model/supply.ts";
import type { Source } from "../sources/source.ts";
import { shown } from "../util/messages.ts";
import type { SupplyContext } from "./context.ts";
import { dependencyScripts, type Installer, ownScripts } from "./install/scripts.ts";
import { SUPPLY_LIMITS } from "./limits.ts";
import { type Asked, type Declaration, declarationOf } from "./manifests.ts";
import { merged } from "./tree/graph.ts";
import { type KnownTree, treeOnDisk } from "./tree/on-disk.ts";
import { unreadableIn } from "./unreadable.ts";

/** What has to be asked for. */
export interface Answers extends Pick<Supply, "release" | "comparison" | "tree" | "upkeep" | "advisories"> {
  installers: Installer[];
}

export interface Inquiry {
  source: Source;
  declaration: Declaration;
  known: KnownTree;
}

/**
 * Starts at once. Call the result when the package's analysis is over, since install scripts need the same child.
 * No failure of a service is an error: each becomes the reason why a fact is unknown.
 */
export function gatherSupply(source: Source, context: SupplyContext): (image?: string) => Promise<Supply> {
  const declared = declarationOf(source);
  let early: ReturnType<typeof gatherEarly> | undefined;
  const start = () => (early ??= declared.then((declaration) => gatherEarly(source, declaration, context)));
  // Most packages of a monorepo hold no server, and are never judged. A failure surfaces with the result.
  const isLikelyServer = ({ asked }: Declaration) =>
    source.fromRegistry || asked.some(({ name }) => /mcp|modelcontextprotocol/.test(name));
  declared.then((declaration) => (isLikelyServer(declaration) ? start() : null)).catch(() => {});
  let scripts: Promise<InstallScript[]> | undefined;
  return async (name = source.image) => {
    const { installers, ...supply } = await start();
    scripts ??= installScriptsOf(source, supply.hasManifest, installers, context);
    const image = name === undefined ? null : { name, signature: await signatureOf(name, context) };
    return { ...supply, installScripts: await scripts, image };
  };
}

async function installScriptsOf(source: Source, hasManifest: boolean, installers: Installer[], context: SupplyContext) {
  const pkg = source.package;
  const isInstalled = hasManifest && !(source.isBundle && pkg.ecosystem === "npm");
  const scripts = isInstalled ? await ownScripts(source, context) : [];
  for (const installer of installers) scripts.push(...(await dependencyScripts(installer, pkg, context)));
  return scripts;
}

async function signatureOf(image: string, context: SupplyContext): Promise<ImageSignature> {
  const unknown = whyNotAsked(context);
  return unknown ? { unknown } : (await import("./image-signature.ts")).checkImageSignature(image, context);
}

function whyNotAsked({ offline }: SupplyContext): string | null {
  if (offline) return "The review was offline.";
  return process.env.MCPASSAY_LOOKUPS === "off" ? "MCPASSAY_LOOKUPS is off." : null;
}

async function gatherEarly(source: Source, declaration: Declaration, context: SupplyContext) {
  const { name, version, ecosystem, entry, files } = source.package;
  const { anchor, description, repository, mcpName, asked } = declaration;
  const inquiry = { source, declaration, known: await treeOnDisk(source, asked) };
  const [answers, opaque] = await Promise.all([answersTo(inquiry, context), unreadableIn(source.package, !anchor)]);
  if (asked.length > SUPPLY_LIMITS.directDependencies)
    answers.tree.gaps.push(`Only the first ${SUPPLY_LIMITS.directDependencies} direct dependencies are read.`);
  return {
    name,
    version,
    ecosystem,
    description: description.slice(0, 2_000),
    anchor: anchor ?? { file: entry ?? files[0] ?? shown(name), line: 1, column: 1 },
    hasManifest: anchor !== null,
    published: source.published,
    fromRegistry: source.fromRegistry ?? false,
    today: new Date().toISOString().slice(0, 10),
    repository,
    listing:
      source.listedAs && source.fromRegistry ? { name: source.listedAs, accepted: mcpName && shown(mcpName) } : null,
    declared: asked.map(({ npm, extras, ...dependency }) => dependency),
    ...answers,
    ...opaque,
  };
}

async function answersTo(inquiry: Inquiry, context: SupplyContext): Promise<Answers> {
  const why = whyNotAsked(context);
  if (why) return withoutAsking(inquiry, context, why);
  return (await import("./lookups/ask.ts")).askServices(inquiry, context);
}

export function withoutAsking({ source, known, declaration }: Inquiry, context: SupplyContext, why: string): Answers {
  const unknown = { unknown: source.fromRegistry ? why : notFromRegistry(source) };
  const pinned = known.unresolved.flatMap((asked) => pinnedPackage(asked, source));
  const tree: Tree = {
    lockfile: known.lockfile,
    unlocked: known.unlocked,
    packages: merged(known.packages, pinned),
    gaps: [...known.gaps],
  };
  if (known.unresolved.length > 0)
    tree.gaps.push(`${why.slice(0, -1)}, so the dependencies that no lockfile holds were not resolved.`);
  const advisories: Advisories = context.advisories?.about(source, tree.packages) ?? {
    found: [],
    sources: [],
    checked: 0,
    gaps: [why],
  };
  const installers = tree.packages
    .filter(({ installs }) => installs)
    .map((owner, index) => ({
      owner,
      root: (index < SUPPLY_LIMITS.dependencyScripts && known.folders.get(`${owner.name}@${owner.version}`)) || null,
      stored: false,
    }));
  return {
    release: unknown,
    comparison: unknown,
    tree,
    upkeep: declaration.asked.map(() => ({ unknown: why })),
    advisories,
    installers,
  };
}

export function notFromRegistry({ package: { ecosystem, name }, known }: Source): string {
  const way =
    known || ecosystem === "unknown" ? "" : ` To check what is published, review ${ecosystem}:${shown(name)}.`;
  return `It was not fetched from a registry.${way}`;
}

/** A direct dependency whose version is known though its own dependencies are not. */
export function pinnedPackage(
  { name, wanted, from, pin }: Asked,
  { package: { requirements } }: Source,
): TreePackage[] {
  const installed = requirements && Object.hasOwn(requirements, name) ? requirements[name]?.version : null;
  const version = installed ?? (pin === "exact" ? wanted.replace(/^=+/, "") : null);
  return version && from === "registry" ? [{ name, version, through: [name], installs: null, address: null }] : [];
}
