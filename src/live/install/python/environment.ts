// A virtual environment of wheels. pip only unpacks them, and nothing ever writes to it again.
import fs from "node:fs";
import path from "node:path";
import type { Mount } from "../../../sandbox/types.ts";
import { removeFolder } from "../../../sources/folders.ts";
import type { Declared } from "../../../sources/python/requirement.ts";
import { childrenOf } from "../../../util/disk.ts";
import { isRealFolder, makeReadable } from "../app.ts";
import { keep, keyOf, recentOr } from "../cache.ts";
import type { Job } from "../types.ts";
import { installWheels, type Wheels } from "./pip.ts";

/** Where it is, inside. */
export const ENVIRONMENT = "/opt/venv";
export const PYTHON = `${ENVIRONMENT}/bin/python`;

const DAY_MS = 24 * 60 * 60 * 1000;

/** A requirement for pip, rebuilt from its parts so that it can be no option, path or address. */
export function requirementLine({ name, range, line = "" }: Declared): string {
  const extras = /^[\w.-]+\s*(\[[\w.,\s-]*\])/.exec(line)?.[1] ?? "";
  const marker = /;([\w\s"'.*<>=!~()-]+)$/.exec(line)?.[1];
  return `${name}${extras}${range ?? ""}${marker ? ` ;${marker}` : ""}`;
}

export async function environmentOf(wheels: Wheels, job: Job): Promise<Mount> {
  const hasWheels = wheels.lines.length > 0;
  const indexes = hasWheels ? (await (await job.clients.pypi()).addresses()).map(String) : [];
  const request = keyOf("wheels", wheels, indexes);
  // Only pip knows what the ranges mean today, so each day has its own.
  const today = hasWheels && Math.floor(Date.now() / DAY_MS);
  const resolve = () => keep(keyOf(request, today), job, (draft) => make(wheels, fs.realpathSync.native(draft), job));
  const { folder } = await recentOr(request, job, resolve);
  return { source: path.join(folder, "venv"), target: ENVIRONMENT, access: "read" };
}

async function make(wheels: Wheels, draft: string, job: Job): Promise<null> {
  const { executable, version } = wheels.python;
  const [folder, pipFolder] = [path.join(draft, "venv"), path.join(draft, "pip")];
  const packages = path.join(folder, "lib", `python${version.split(".", 2).join(".")}`, "site-packages");
  const commands = path.join(folder, "bin");
  for (const it of [packages, commands, pipFolder]) fs.mkdirSync(it, { recursive: true });
  // A link cannot take a folder's place.
  if (wheels.lines.length > 0) fs.renameSync(await installWheels(wheels, pipFolder, job), packages);
  removeFolder(pipFolder);
  moveCommands(path.join(packages, "bin"), commands);
  for (const name of ["python", "python3"]) {
    fs.rmSync(path.join(commands, name), { force: true });
    fs.symlinkSync(executable, path.join(commands, name));
  }
  const settings = `home = ${path.dirname(executable)}\ninclude-system-site-packages = false\n`;
  fs.writeFileSync(path.join(folder, "pyvenv.cfg"), settings);
  makeReadable(folder);
  return null;
}

/** pip writes this machine's Python into each. */
function moveCommands(from: string, to: string): void {
  if (!isRealFolder(from)) return;
  for (const { name } of childrenOf(from).filter((child) => child.isFile())) {
    const command = path.join(to, name);
    fs.renameSync(path.join(from, name), command);
    const content = fs.readFileSync(command, "latin1");
    if (/^#!.*python/.test(content)) fs.writeFileSync(command, content.replace(/.*/, `#!${PYTHON}`), "latin1");
  }
}
