// A virtual environment of wheels. pip only unpacks them, outside the sandbox, and nothing ever writes to it again.
import fs from "node:fs";
import path from "node:path";
import type { Mount } from "../../../sandbox/types.ts";
import { childrenOf } from "../../../sources/disk.ts";
import { shown } from "../../../sources/messages.ts";
import type { Declared } from "../../../sources/python/requirement.ts";
import { keep, keyOf, recentOr } from "../cache.ts";
import { makeReadable } from "../stage.ts";
import { tellingLine } from "../steps.ts";
import { runTool } from "../tool.ts";
import { InstallError, type Job } from "../types.ts";
import type { Python } from "./interpreter.ts";

/** Where it is, inside. */
export const ENVIRONMENT = "/opt/venv";
export const PYTHON = `${ENVIRONMENT}/bin/python`;

const DAY_MS = 24 * 60 * 60 * 1000;

// --only-binary does not hold for a wheel that asks for another by its address: pip would fetch and build that. So such
// a request is made one that no index can meet, and pip may start no program but the loader that tells musl's version.
const PIP = `
import glob, os, runpy, sys
def refuse(event, args):
    if event == "subprocess.Popen" and not str(args[0]).startswith("/lib/ld-musl"):
        raise PermissionError("no program is started outside the sandbox")
sys.addaudithook(refuse)
sys.path += glob.glob(os.path.join(os.path.dirname(os.__file__), "ensurepip", "_bundled", "pip-*.whl"))
from pip._vendor.packaging.requirements import Requirement
from pip._vendor.packaging.specifiers import SpecifierSet
parse = Requirement.__init__
def parse_without_address(self, text):
    parse(self, text)
    if self.url:
        self.url, self.specifier = None, SpecifierSet("==0+from.an.address")
Requirement.__init__ = parse_without_address
runpy.run_module("pip", run_name="__main__", alter_sys=True)
`;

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
  const flags = "--only-binary=:all: --no-user --no-input --quiet --disable-pip-version-check --constraint=pins.txt";
  const args = ["-I", "-c", PIP, "install", ...flags.split(" "), `--target=${packages}`, "--", ...lines];
  const env = { ...(await (await job.clients.pypi()).forPip()), PIP_REQUIRE_VIRTUALENV: "0", TMPDIR: cwd };
  const complaint = await runTool({ program: python.executable, args, cwd, env }, job);
  if (complaint === null) return;
  if (/No module named '?pip/.test(complaint)) {
    throw new InstallError(`Python ${python.version} has no pip. Install it (python3-pip on Debian), and try again.`);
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
