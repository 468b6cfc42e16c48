// The install scripts of a package and of its dependencies.
import { TargetError } from "../../model/errors.ts";
import type { Package } from "../../model/package.ts";
import type { InstallScript, TreePackage } from "../../model/supply.ts";
import { VERSION } from "../../model/version.ts";
import { listFiles } from "../../sources/listing.ts";
import { type Question, recall, remember } from "../../sources/lookups.ts";
import type { Source } from "../../sources/source.ts";
import type { SupplyContext } from "../context.ts";
import { type Hook, hooksIn } from "./hooks.ts";

/** A dependency that runs code at install time. `root` is null where its files could not be had. */
export interface Installer {
  owner: TreePackage;
  root: string | null;
  /** It lies in the cache, under its hash. */
  stored: boolean;
}

async function followAll(hooks: Hook[], pkg: Package, context: SupplyContext) {
  const scripts: Omit<InstallScript, "owner">[] = [];
  for (const hook of hooks) scripts.push(await (await import("./follow.ts")).followHook(hook, pkg, context.analyser));
  return scripts;
}

export async function ownScripts(
  { package: pkg, published }: Source,
  context: SupplyContext,
): Promise<InstallScript[]> {
  return (await followAll(await hooksIn(pkg, !published), pkg, context)).map((script) => ({ ...script, owner: null }));
}

export async function dependencyScripts(
  { owner: one, root, stored }: Installer,
  { ecosystem }: Package,
  context: SupplyContext,
): Promise<InstallScript[]> {
  const { name, version, through } = one;
  const owner = { name, version, through };
  const prefix = ecosystem === "npm" ? `node_modules/${name}/` : `${name}-${version}/`;
  const unread = () => {
    const location = { file: prefix + (ecosystem === "npm" ? "package.json" : "setup.py"), line: 1, column: 1 };
    return [
      {
        owner,
        hook: "install",
        command: "",
        location,
        effects: [],
        disclosures: [],
        unread: ["its files, which were not fetched"],
      },
    ];
  };
  if (!root) return unread();
  const question: Question = ["scripts", root, VERSION];
  let scripts = stored ? (recall(question) as Omit<InstallScript, "owner">[] | null) : null;
  try {
    if (!Array.isArray(scripts)) {
      const pkg: Package = { name, version, ecosystem, root, ...listFiles(root, name), dependencies: {} };
      scripts = await followAll(await hooksIn(pkg), pkg, context);
      if (stored) remember(question, scripts);
    }
  } catch (error) {
    if (error instanceof TargetError) return unread();
    throw error;
  }
  const moved = <Thing extends Pick<InstallScript, "location">>(thing: Thing): Thing => ({
    ...thing,
    location: { ...thing.location, file: prefix + thing.location.file },
  });
  return scripts.map((script) => ({
    ...moved(script),
    owner,
    effects: script.effects.map(moved),
    disclosures: script.disclosures.map(moved),
  }));
}
