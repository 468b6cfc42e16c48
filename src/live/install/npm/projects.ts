// The folders of a target that get dependencies, and which of them have to be built.
import { isBuiltin } from "node:module";
import path from "node:path";
import { ecosystemOf } from "../../../sources/code-files.ts";
import { findInstalled } from "../../../sources/dependencies/installed.ts";
import { isPackageName } from "../../../sources/npm/spec.ts";
import { peekManifest } from "../../../sources/projects/manifest.ts";
import { workspaceAt } from "../../../sources/projects/workspace.ts";
import { readSavedText } from "../../../util/disk.ts";
import { type Fields, textAt } from "../../../util/json.ts";
import type { Stage } from "../stage.ts";
import type { Job } from "../types.ts";
import { type Need, needsOf } from "./needs.ts";
import { declaredFiles, isTypeScript } from "./start.ts";
import type { Project } from "./tree.ts";

const IMPORT = /\b(?:from|import|require)\s*\(?\s*["']((?:@[\w.-]+\/)?\w[\w.-]*)[/"']/g;
/** Any other name that no manifest declares could be anybody's on a registry. */
const SDKS = /^(@modelcontextprotocol\/(sdk|server|node|express)|fastmcp|zod)$/;

export interface OwnProject extends Project {
  needsBuild: boolean;
  /** False for the root of a monorepo, which is there only for the tools that it shares. */
  isPackage: boolean;
}

/** The package comes first, and each sibling before those that it needs. */
export async function projectsOf(stage: Stage, job: Job): Promise<OwnProject[]> {
  const workspace = job.source.published ? null : await workspaceAt(job.source.projectRoot);
  // A registry's package of the same name is not the member that the server does without.
  const needsIn = (manifest: Fields, development: boolean) =>
    needsOf(manifest, { development }).filter(({ key }) => stage.siblings.has(key) || !workspace?.byName.has(key));
  const folders = [...new Set([stage.own, ...stage.siblings.values()])];
  const projects = folders.map((folder) => {
    const manifest = peekManifest(path.join(stage.top, folder)) ?? {};
    const prefix = folder && `${folder}/`;
    const files = stage.files.flatMap((file) => (file.startsWith(prefix) ? file.slice(prefix.length) : []));
    const entry = folder === stage.own ? job.entry : null;
    const needsBuild = !job.source.published && lacksBuild(manifest, files, entry);
    const needs = needsIn(manifest, needsBuild);
    if (folder === stage.own && !job.source.fromRegistry) needs.push(...undeclared(needs, files, job));
    return { folder, needs, needsBuild, isPackage: true };
  });
  if (folders.includes("") || !projects.some(({ needsBuild }) => needsBuild)) return projects;
  const needs = needsIn(peekManifest(stage.top) ?? {}, true).map((need) => ({ ...need, optional: true }));
  return [...projects, { folder: "", needs, needsBuild: false, isPackage: false }];
}

function lacksBuild(manifest: Fields, files: string[], entry: string | null): boolean {
  if (!textAt(manifest, "scripts", "build") && !textAt(manifest, "scripts", "prepare")) return false;
  if (entry && isTypeScript(entry)) return true;
  const hasOutput = files.some((file) => /^(dist|build|lib|out)\/.*\.[cm]?js$/.test(file));
  const isMissing = declaredFiles(manifest).some((file) => !files.includes(file));
  return !hasOutput && (isMissing || files.some((file) => file.startsWith("src/") && isTypeScript(file)));
}

/** What the code imports though no manifest asks for it, as a lone script does. */
function undeclared(declared: Need[], files: string[], { source }: Job): Need[] {
  const { root, name: ownName } = source.package;
  const code = files.filter((file) => ecosystemOf(file) === "npm" || file === source.package.entry);
  const isShipped = (file: string) => !/(^|\/)(tests?|__tests__|scripts)\/|\.(test|spec|config)\./.test(file);
  const imported = code
    .filter(isShipped)
    .flatMap((file) => [...(readSavedText(root, file) ?? "").matchAll(IMPORT)].map(([, name = ""]) => name));
  return [...new Set(imported)]
    .filter((name) => isPackageName(name) && !isBuiltin(name) && name !== ownName)
    .filter((name) => !declared.some(({ key }) => key === name))
    .filter((name) => SDKS.test(name) || findInstalled(name, name, root, source.ceiling))
    .sort()
    .map((key) => ({ key, declared: "*", optional: false }));
}
