import path from "node:path";
import type { NotChecked } from "../../../model/package.ts";
import { SYSTEM_PATH } from "../../../sandbox/system.ts";
import { type Declared, isVersion } from "../../../sources/python/requirement.ts";
import { readSavedText } from "../../../util/disk.ts";
import { shown } from "../../../util/messages.ts";
import { APP, copyStage, writableApp } from "../app.ts";
import { keep, keyOf } from "../cache.ts";
import { installationOf } from "../installation.ts";
import { hashOf, type Stage, stageOf } from "../stage.ts";
import { notesOnFailures, type PlannedStep, runSteps } from "../steps.ts";
import { type Installation, InstallError, type Job } from "../types.ts";
import { ENVIRONMENT, environmentOf, PYTHON, requirementLine } from "./environment.ts";
import { findPython } from "./interpreter.ts";
import { pinnedEnvironment } from "./pins.ts";
import { type PythonProject, readProject } from "./project.ts";
import { startOf } from "./start.ts";

/** Where the project's own wheel is unpacked, once it is built. */
const BUILT = `${APP}/.built`;

// The part of PEP 517 that pip would do.
const BUILD = `
import functools, importlib, os, sys, tempfile, zipfile
_, built, backend, *paths = sys.argv
sys.path[:1] = map(os.path.abspath, paths)
module, _, member = backend.partition(":")
hooks = functools.reduce(getattr, filter(None, member.split(".")), importlib.import_module(module))
folder = tempfile.mkdtemp()
zipfile.ZipFile(os.path.join(folder, hooks.build_wheel(folder))).extractall(built)
`;

export async function installPython(job: Job): Promise<Installation> {
  const { package: pkg, isBundle } = job.source;
  const stage = stageOf(job);
  const inside = path.posix.join(APP, stage.own);
  const project = readProject(pkg.root, pkg.files, job.entry);
  const start = startOf(job, project.scripts, inside);
  const python = await findPython(project.pythonRange, job);
  const notes: NotChecked[] = [];
  // A bundle keeps its dependencies in a folder of its own.
  const shipped = isBundle
    ? pkg.files.flatMap((file) => /^(.*lib)\/[^/]+\.dist-info\/METADATA$/.exec(file)?.[1] ?? [])
    : [];
  const lines = shipped.length > 0 ? [] : linesOf(project, stage, job, notes);
  const environment = await pinnedEnvironment(python, lines, job, notes);
  const runtimes = [python.executable];

  const folders = [python.executable, process.execPath].map((program) => path.dirname(program));
  const PATH = [...new Set([`${ENVIRONMENT}/bin`, ...folders, ...SYSTEM_PATH])].join(":");
  const roots = [
    BUILT,
    ...[...start.roots, "", "src", ...shipped].map((folder) => path.posix.join(inside, folder)),
    ...[...stage.siblings.values()].flatMap((folder) => ["", "src"].map((it) => path.posix.join(APP, folder, it))),
  ];
  const env = { PATH, PYTHONPATH: [...new Set(roots)].join(":"), PYTHONUNBUFFERED: "1", VIRTUAL_ENV: ENVIRONMENT };

  const build = isBundle ? null : project.build;
  const backend = build && { python, lines: registryLines(build.requires), pins: [] };
  const tools = backend && (await environmentOf(backend, job).catch(unbuilt(job, notes)));
  const kept = await keep(keyOf("python", hashOf(stage), python, start, env, Boolean(tools)), job, async (draft) => {
    copyStage(stage, draft);
    const steps = tools
      ? await runSteps([buildStep(build, inside, PATH, job)], { mounts: [writableApp(draft), tools], runtimes }, job)
      : [];
    return { command: PYTHON, args: start.args, env, steps, notes: notesOnFailures(steps) };
  });
  const installation = installationOf(job, stage, kept, { mounts: [environment], runtimes });
  return { ...installation, notes: [...notes, ...installation.notes] };
}

const registryLines = (declared: Declared[]) => declared.filter(({ range }) => range !== null).map(requirementLine);

/** What the package and its siblings ask an index for. */
function linesOf(project: PythonProject, stage: Stage, { source, entry }: Job, notes: NotChecked[]): string[] {
  const { root, dependencies, requirements = {} } = source.package;
  const siblings = Object.entries(dependencies).filter(([name]) => stage.siblings.has(name));
  const declared = [project, ...siblings.map(([, it]) => readProject(it.root, it.files, null))]
    .flatMap((it) => it.declared)
    .filter(({ name }) => !stage.siblings.has(name));
  // A project may say that a name means its own index or repository. The public package of that name is another's.
  const isElsewhere = ({ name, range }: Declared) => range === null || requirements[name]?.range === null;
  for (const { name } of declared.filter(isElsewhere)) {
    const why = "it comes from a repository, an address or a folder, and only your indexes are asked";
    notes.push({ what: `the dependency ${shown(name)}`, why });
  }
  // A script may declare nothing, and a library may keep its server behind an extra.
  const imports = (entry && readSavedText(root, entry)) ?? "";
  const isUsed = (sdk: string) =>
    requirements[sdk]?.range || new RegExp(`^ *(from|import) ${sdk}\\b`, "m").test(imports);
  const sdks = declared.some(({ name }) => /mcp/.test(name)) ? [] : ["mcp", "fastmcp"].filter(isUsed);
  const implied = sdks.map((name) => ({ name, range: requirements[name]?.range ?? "" }));
  return [...new Set(registryLines([...declared.filter((it) => !isElsewhere(it)), ...implied]))].sort();
}

const unbuilt = (job: Job, notes: NotChecked[]) => (error: unknown) => {
  if (!(error instanceof InstallError) || job.signal.aborted) throw error;
  const why = `it was started from its sources. ${error.message.replace(/\.$/, "")}`;
  notes.push({ what: `the build of ${shown(job.source.package.name)}`, why });
  return null;
};

function buildStep(
  build: NonNullable<PythonProject["build"]>,
  cwd: string,
  PATH: string,
  { source }: Job,
): PlannedStep {
  const { name, version } = source.package;
  // Without .git, these backends cannot work out a version.
  const pretended = version && isVersion(version) ? version : "0";
  const variables = ["SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "UV_DYNAMIC_VERSIONING_BYPASS"];
  const env = { PATH, ...Object.fromEntries(variables.map((variable) => [variable, pretended])) };
  const run = { command: PYTHON, args: ["-c", BUILD, BUILT, build.backend, ...build.backendPath], cwd, env };
  // Whoever installs a source distribution runs its build.
  return { package: name, kind: source.published ? "script" : "build", command: `${build.backend}.build_wheel`, run };
}
