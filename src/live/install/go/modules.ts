// The modules that a build needs. go downloads them outside the sandbox, for a go.mod of ours that holds only versions.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { GoMod } from "../../../sources/go/go-mod.ts";
import { isImportPath, isModuleVersion } from "../../../sources/go/module-path.ts";
import { environmentWith } from "../../../sources/programs.ts";
import { shown } from "../../../util/messages.ts";
import { makeReadable } from "../app.ts";
import { keep, keyOf } from "../cache.ts";
import { complaintOf } from "../complaint.ts";
import { InstallError, type Job } from "../types.ts";

/** Whatever the user or the target has set, no other toolchain, workspace or flag applies. */
export const PLAIN_GO = { GOTOOLCHAIN: "local", GOWORK: "off", GO111MODULE: "on" };

export interface Wanted {
  /** The package's, then its siblings'. */
  goMods: GoMod[];
  /** The modules that are folders of the target. */
  local: string[];
  language: string;
  sums: string;
}

function ownGoMod({ goMods, local, language }: Wanted): string {
  const replaces = [...(goMods[0]?.replaces ?? [])];
  const isLocal = (module: string) =>
    local.includes(module) || replaces.some(([from, { version }]) => !version && from.split("@")[0] === module);
  const isPlain = (module: string, version: string) => isImportPath(module) && isModuleVersion(version);
  const requires = goMods
    .flatMap((it) => [...it.requires])
    .filter(([it, version]) => isPlain(it, version) && !isLocal(it));
  const lines = [
    ...requires.map(([module, version]) => `require ${module} ${version}`),
    ...replaces.flatMap(([from, to]) => {
      const [module = "", version] = from.split("@");
      const isSound = isPlain(module, version ?? "v0.0.0") && to.version && isPlain(to.path, to.version);
      return isSound ? `replace ${module} ${version ?? ""} => ${to.path} ${to.version}` : [];
    }),
  ];
  return requires.length > 0 ? ["module dependencies", `go ${language}`, ...lines, ""].join("\n") : "";
}

/** A module cache that holds them. */
export async function modulesFor(go: string, wanted: Wanted, job: Job): Promise<string> {
  const goMod = ownGoMod(wanted);
  const { folder } = await keep(keyOf("modules", goMod, wanted.sums), job, async (draft) => {
    const [modules, cwd] = [path.join(draft, "modules"), path.join(draft, "request")];
    for (const it of [modules, cwd]) fs.mkdirSync(it);
    fs.writeFileSync(path.join(cwd, "go.mod"), goMod);
    fs.writeFileSync(path.join(cwd, "go.sum"), wanted.sums);
    if (goMod) await download(go, cwd, modules, job);
    makeReadable(modules);
    return null;
  });
  return path.join(folder, "modules");
}

async function download(go: string, cwd: string, modules: string, job: Job): Promise<void> {
  if (job.clients.offline) throw new InstallError("The modules are not in the cache. Run once without --offline.");
  job.onProgress("Downloading modules");
  const { proxies, noProxy } = await (await job.clients.go()).settings();
  // `direct` would ask whichever host a module's path names, and then run git.
  const list = proxies.flatMap(({ place, fallsBackOnError }) =>
    typeof place === "string" ? [] : `${place.href}${fallsBackOnError ? "|" : ","}`,
  );
  const isOff = proxies[0]?.place === "off";
  const env = {
    ...PLAIN_GO,
    GOFLAGS: "-modcacherw -mod=mod",
    GOMODCACHE: modules,
    GOPROXY: (!isOff && list.join("").slice(0, -1)) || "off",
    GONOPROXY: noProxy || "none",
    GOVCS: "*:off",
  };
  const child = spawn(go, ["mod", "download"], { cwd, env: environmentWith(env), stdio: ["ignore", "ignore", "pipe"] });
  const complaint = await complaintOf(child, job.signal);
  if (complaint === null) return;
  const problem = shown(complaint.replace(/^go: /gm, "").replace(/\s+/g, " "), 300);
  throw new InstallError(`The modules cannot be downloaded: ${problem}. Check GOPROXY, or vendor them.`);
}
