// A virtual environment of wheels. pip only unpacks them, outside the sandbox, and nothing ever writes to it again.
import fs from "node:fs";
import path from "node:path";
import type { Mount } from "../../../sandbox/types.ts";
import type { Declared } from "../../../sources/python/requirement.ts";
import { childrenOf } from "../../../util/disk.ts";
import { shown } from "../../../util/messages.ts";
import { keep, keyOf, recentOr } from "../cache.ts";
import { makeReadable } from "../stage.ts";
import { tellingLine } from "../steps.ts";
import { runTool } from "../tool.ts";
import { InstallError, type Job } from "../types.ts";
import type { Python } from "./interpreter.ts";
import { PIP } from "./pip.ts";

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

/** `pins` are `name==version`, for whichever of them is needed. */
export async function environmentOf(python: Python, lines: string[], pins: string[], job: Job): Promise<Mount> {
  const indexes = lines.length > 0 ? (await (await job.clients.pypi()).addresses()).map(String) : [];
  const request = keyOf("wheels", python, lines, pins, indexes);
  const make = async (draft: string) => {
    const folder = path.join(draft, "venv");
    const minor = python.version.split(".", 2).join(".");
    const packages = path.join(folder, "lib", `python${minor}`, "site-packages");
    for (const it of [packages, path.join(folder, "bin")]) fs.mkdirSync(it, { recursive: true });
    if (lines.length > 0) await installWheels(python, lines, pins, { cwd: draft, packages }, job);
    moveCommands(path.join(packages, "bin"), path.join(folder, "bin"));
    for (const name of ["python", "python3"]) {
      fs.rmSync(path.join(folder, "bin", name), { force: true });
      fs.symlinkSync(python.executable, path.join(folder, "bin", name));
    }
    const settings = `home = ${path.dirname(python.executable)}\ninclude-system-site-packages = false\n`;
    fs.writeFileSync(path.join(folder, "pyvenv.cfg"), settings);
    makeReadable(folder);
    return null;
  };
  // Only pip knows what the ranges mean today, so each day has its own.
  const today = lines.length > 0 && Math.floor(Date.now() / DAY_MS);
  const { folder } = await recentOr(request, job, () => keep(keyOf(request, today), job, make));
  return { source: path.join(folder, "venv"), target: ENVIRONMENT, access: "read" };
}

async function installWheels(
  python: Python,
  lines: string[],
  pins: string[],
  { cwd, packages }: { cwd: string; packages: string },
  job: Job,
): Promise<void> {
  if (job.clients.offline) throw new InstallError("The dependencies are not in the cache. Run once without --offline.");
  job.onProgress("Installing wheels");
  fs.writeFileSync(path.join(cwd, "pins.txt"), pins.join("\n"));
  const flags = "--only-binary=:all: --no-user --no-input --quiet --disable-pip-version-check --no-cache-dir".split(
    " ",
  );
  const args = ["-I", "-c", PIP, "install", ...flags, "--constraint=pins.txt", `--target=${packages}`, "--", ...lines];
  const env = { ...(await (await job.clients.pypi()).forPip()), PIP_REQUIRE_VIRTUALENV: "0", TMPDIR: cwd };
  const complaint = await runTool({ program: python.executable, args, cwd, env }, job);
  if (complaint === null) return;
  if (/No module named '?pip/.test(complaint)) {
    throw new InstallError(`Python ${python.version} has no pip. Install it (python3-pip on Debian), and try again.`);
  }
  const outside = /may not change (.*)/.exec(complaint)?.[1];
  if (outside) {
    throw new InstallError(
      `pip was kept from writing ${shown(outside)}, outside the install. Unless your pip settings name that, a wheel does: do not install it.`,
    );
  }
  const missing = /No matching distribution found for (.*)/.exec(complaint)?.[1];
  const byAddress = /([\w.-]+)==0\+from\.an\.address/.exec(complaint)?.[1];
  const problem = byAddress
    ? `${shown(byAddress)} is asked for by its address, and only indexes are used`
    : missing
      ? `no wheel of ${shown(missing)} for Python ${python.version} was found`
      : tellingLine(complaint);
  throw new InstallError(`The dependencies cannot be installed: ${problem}. Check the index, or try another Python.`);
}

/** pip writes this machine's Python into each. */
function moveCommands(from: string, to: string): void {
  for (const { name } of childrenOf(from).filter((child) => child.isFile())) {
    fs.renameSync(path.join(from, name), path.join(to, name));
    const content = fs.readFileSync(path.join(to, name), "latin1");
    if (/^#!.*python/.test(content))
      fs.writeFileSync(path.join(to, name), content.replace(/.*/, `#!${PYTHON}`), "latin1");
  }
}
