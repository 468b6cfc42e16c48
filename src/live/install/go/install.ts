import fs from "node:fs";
import path from "node:path";
import type { Mount } from "../../../sandbox/types.ts";
import { parseGoMod } from "../../../sources/go/go-mod.ts";
import { listFiles } from "../../../sources/listing.ts";
import { mainFileIn } from "../../../sources/part-of-package.ts";
import { ask } from "../../../sources/programs.ts";
import { isProduct } from "../../../sources/projects/find.ts";
import { readSavedText, statOrNull } from "../../../util/disk.ts";
import { shown } from "../../../util/messages.ts";
import { APP, appIn, copyFiles, isRealFolder, makeReadable, writableApp } from "../app.ts";
import { keep, keyOf } from "../cache.ts";
import { installationOf } from "../installation.ts";
import { hashOf, type Stage, stageOf } from "../stage.ts";
import { runSteps } from "../steps.ts";
import { type Installation, InstallError, type Job } from "../types.ts";
import { modulesFor, PLAIN_GO } from "./modules.ts";

const MODULES = "/opt/go-modules";
const PROGRAM = `${APP}/.built/server`;

export async function installGo(job: Job): Promise<Installation> {
  const { root, name } = job.source.package;
  const goMod = readSavedText(root, "go.mod") ?? "";
  const language = /^go\s+(\d+\.\d+(\.\d+)?)/m.exec(goMod)?.[1] ?? "1.16";
  const go = await findGo(language, job);
  const isVendored = statOrNull(path.join(root, "vendor", "modules.txt")) && isRealFolder(path.join(root, "vendor"));
  const vendored = isVendored ? listFiles(path.join(root, "vendor"), name).files.map((it) => `vendor/${it}`) : [];
  const stage = stageOf(job, vendored);
  const command = commandOf(job);

  const kept = await keep(keyOf("go", hashOf(stage), command, go.version), job, async (draft) => {
    const folders = [stage.own, ...stage.siblings.values()].map((folder) => path.join(stage.top, folder));
    const wanted = {
      goMods: isVendored ? [] : folders.map((folder) => parseGoMod(readSavedText(folder, "go.mod") ?? "")),
      local: [...stage.siblings.keys()],
      language,
      sums: folders.map((folder) => readSavedText(folder, "go.sum") ?? "").join("\n"),
    };
    const modules: Mount = { source: await modulesFor(go.program, wanted, job), target: MODULES, access: "read" };
    copyFiles(stage.top, stage.files, appIn(draft));
    if (!isVendored)
      fs.writeFileSync(path.join(appIn(draft), stage.own, "go.mod"), withSiblings(goMod, stage, go.version));
    makeReadable(appIn(draft));

    const GOFLAGS = `-mod=${isVendored ? "vendor" : "mod"} -buildvcs=false -trimpath`;
    const env = { ...PLAIN_GO, GOFLAGS, GOPROXY: "off", GOSUMDB: "off", GOMODCACHE: MODULES };
    const args = ["build", "-ldflags=-s -w", "-o", PROGRAM, command];
    // The compiler runs none of the package's code, so there is nothing to watch.
    const run = { command: go.program, args, cwd: path.posix.join(APP, stage.own), env, watched: false };
    const planned = { package: name, kind: "build", command: "go build", run } as const;
    const [step] = await runSteps([planned], { mounts: [writableApp(draft), modules], runtimes: [go.program] }, job);
    if (step?.failure) {
      throw new InstallError(
        `${shown(name)} could not be built: go build ${step.failure}. Build it, and name the executable.`,
      );
    }
    return { command: PROGRAM, args: [], env: {}, steps: [], notes: [] };
  });
  return installationOf(job, stage, kept);
}

async function findGo(language: string, job: Job): Promise<{ program: string; version: string }> {
  const [home, named = ""] = (await ask("go", ["env", "GOROOT", "GOVERSION"], PLAIN_GO, job.signal))?.split("\n") ?? [];
  const version = /\d+\.\d+(\.\d+)?/.exec(named)?.[0];
  if (home && version && version.localeCompare(language, "en", { numeric: true }) >= 0) {
    return { program: path.join(home, "bin", "go"), version };
  }
  throw new InstallError(
    `${shown(job.source.package.name)} needs Go ${language} or later, and this machine has ${version ?? "none"}. ` +
      "Install it, or build the server and name the executable.",
  );
}

/** What `go build` is given. */
function commandOf({ source, entry }: Job): string {
  const { root, files, name } = source.package;
  const folders = (entry ? [entry] : files.filter((file) => file.endsWith(".go") && isProduct(file))).map(
    path.posix.dirname,
  );
  const nearestFirst = [...new Set(folders)].sort((a, b) => a.length - b.length);
  const folder = nearestFirst.find((it) => mainFileIn(path.join(root, it)));
  if (folder === undefined)
    throw new InstallError(`${shown(name)} has no main package. Name the command that uses it.`);
  return `./${folder}`;
}

/** The copy's go.mod, which stands in for a go.work, or for none at all. */
function withSiblings(goMod: string, stage: Stage, version: string): string {
  const { replaces } = parseGoMod(goMod);
  const added = [...stage.siblings]
    .filter(([module]) => !replaces.has(module))
    .map(([module, folder]) => `replace ${JSON.stringify(module)} => ${JSON.stringify(path.posix.join(APP, folder))}`);
  return [goMod || `module server\ngo ${version}`, ...added, ""].join("\n");
}
