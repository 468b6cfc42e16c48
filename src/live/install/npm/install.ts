import fs from "node:fs";
import path from "node:path";
import { TargetError } from "../../../model/errors.ts";
import type { NotChecked } from "../../../model/package.ts";
import { sizeOf } from "../../../sources/folders.ts";
import { readNpmSettings, registryFor } from "../../../sources/npm/settings.ts";
import { foldersUpFrom, statOrNull } from "../../../util/disk.ts";
import { textAt } from "../../../util/json.ts";
import { shown } from "../../../util/messages.ts";
import { APP, appIn, copyFiles, makeReadable, writableApp } from "../app.ts";
import { keep, keyOf, recentOr } from "../cache.ts";
import { installationOf } from "../installation.ts";
import { hashOf, type Stage, stageOf } from "../stage.ts";
import { notesOnFailures, runSteps } from "../steps.ts";
import { type Installation, InstallError, type InstallStep, type Job, type Start } from "../types.ts";
import { identityOf, writeModules } from "./modules.ts";
import { type OwnProject, projectsOf } from "./projects.ts";
import { Registry, suitsNode } from "./registry.ts";
import { packagesIn, scriptsOf } from "./scripts.ts";
import { candidatesFor, declaredFiles, isTypeScript, startAt } from "./start.ts";
import { type Placed, resolveTree } from "./tree.ts";
import { transpile, transpiled } from "./typescript.ts";

interface Plan {
  job: Job;
  stage: Stage;
  registry: Registry;
  projects: OwnProject[];
  tree: Placed[];
  notes: NotChecked[];
}

export async function installNpm(job: Job): Promise<Installation> {
  const { source } = job;
  const stage = stageOf(job);
  const request = keyOf("npm", hashOf(stage), source.published, job.entry, process.versions.node);
  async function resolve() {
    const registry = new Registry(job);
    const projects = await projectsOf(stage, job);
    const notes: NotChecked[] = [];
    const tree = await resolveTree(projects, { source, stage, registry, notes });
    const plan = { job, stage, registry, projects, tree, notes };
    return keep(keyOf(request, tree.map(identityOf)), job, (draft) => make(plan, draft));
  }
  // What the user has installed can change at any time, and is quick to look through.
  const above = [...foldersUpFrom(source.package.root, source.ceiling)];
  const hasInstalled = above.some((folder) => statOrNull(path.join(folder, "node_modules")));
  const asked = () => keyOf(request, registryFor("", readNpmSettings()).host);
  return installationOf(job, stage, await (hasInstalled ? resolve() : recentOr(asked(), job, resolve)));
}

async function make(plan: Plan, draft: string) {
  const { job, stage, registry, projects, tree } = plan;
  const app = appIn(fs.realpathSync.native(draft));
  copyFiles(stage.top, stage.files, app);
  if (tree.length > 0) job.onProgress(`Installing ${tree.length} dependencies`);
  await writeModules(tree, app, registry, job);
  makeReadable(app);

  const { published, isBundle } = job.source;
  // The user's own have had their scripts run, and a bundle is never installed. npm runs those of what a package ships.
  const done = tree.filter(({ origin }) => origin.kind === "installed" && (isBundle || !published));
  const depth = new Map(tree.map(({ folder }, index) => [folder, index]));
  const fresh = [...new Set(["", ...projects.map(({ folder }) => folder)])]
    .flatMap((folder) => packagesIn(app, folder))
    .filter((it) => !done.some(({ folder }) => folder === it))
    // Those that were needed last come first.
    .sort((a, b) => (depth.get(b) ?? tree.length) - (depth.get(a) ?? tree.length));
  const own = projects.filter(({ isPackage }) => isPackage).reverse();
  const planned = [
    ...[...fresh, ...(isBundle ? [] : own.map(({ folder }) => folder))].flatMap((it) => scriptsOf(app, it, "script")),
    ...own.filter(({ needsBuild }) => needsBuild).flatMap(({ folder }) => scriptsOf(app, folder, "build")),
  ];
  const steps = await runSteps(planned, { mounts: [writableApp(draft)] }, job);
  const start = await findStart(plan, app, steps);
  const ownBytes = sizeOf(app, path.join(app, "node_modules"));
  return { ...start, steps, notes: [...notesOn(plan), ...notesOnFailures(steps)], ownBytes };
}

/** Adds to `steps` where TypeScript has yet to be transpiled. */
async function findStart({ job, stage, registry, projects }: Plan, app: string, steps: InstallStep[]): Promise<Start> {
  const { manifest, package: pkg } = job.source;
  const first = (files: string[]) => files.map((it) => startAt(app, path.posix.join(stage.own, it), APP)).find(Boolean);
  const typed = job.entry ?? declaredFiles(manifest).find(isTypeScript) ?? "";
  // An old build that lies beside the TypeScript is not the code that was reviewed.
  const isStale = job.entry && isTypeScript(job.entry) && !projects[0]?.needsBuild;
  let start = isStale ? null : first(candidatesFor(job.entry, manifest));
  if (!start && isTypeScript(typed)) {
    const transpiling = transpile(path.posix.join(stage.own, typed), path.dirname(app), registry, job);
    steps.push(
      ...(await transpiling.catch((error) =>
        Promise.reject(error instanceof TargetError ? new InstallError(error.message, steps) : error),
      )),
    );
    start = first(transpiled(typed));
  }
  if (start) return start;
  const failed = steps.findLast(({ failure }) => failure);
  throw new InstallError(
    failed
      ? `${shown(pkg.name)} could not be built: \`${shown(failed.command, 80)}\` ${failed.failure}. Build it, and review that folder.`
      : `${shown(pkg.name)} has no bin or main file to start. Name the file that starts the server.`,
    steps,
  );
}

function notesOn({ job, tree, notes }: Plan): NotChecked[] {
  const { manifest, published } = job.source;
  const all = [...new Map(notes.map((note) => [note.what, note])).values()];
  if (!suitsNode(manifest)) {
    all.push({
      what: `the server on Node ${shown(textAt(manifest, "engines", "node") ?? "", 40)}, which it asks for`,
      why: `it was started on Node ${process.versions.node}. If it fails, run mcpassay with a Node that it supports`,
    });
  }
  if (!published && tree.some(({ origin }) => origin.kind === "installed")) {
    const why = "they were installed already. To watch them, review a copy without node_modules";
    all.push({ what: "the install scripts of the packages in node_modules", why });
  }
  return all;
}
