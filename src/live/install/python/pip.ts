// Runs the user's pip, with their settings and network. It does what a wheel says: many versions take the name of a
// wheel's command for a path, and write there. So the kernel holds it to one folder.
import fs from "node:fs";
import path from "node:path";
import { spawnReadOnly } from "../../../sandbox/read-only.ts";
import { explainFailure } from "../../../sandbox/tools.ts";
import { environmentWith } from "../../../sources/programs.ts";
import { shown } from "../../../util/messages.ts";
import { complaintOf } from "../complaint.ts";
import { tellingLine } from "../steps.ts";
import { InstallError, type Job } from "../types.ts";
import type { Python } from "./interpreter.ts";

export interface Wheels {
  python: Python;
  /** Each is a `requirementLine`. */
  lines: string[];
  /** As `name==version`, for whichever of them is needed. */
  pins: string[];
}

// --only-binary does not hold for a wheel that asks for another by its address: pip would fetch and build that. So such
// a request is made one that no index can meet, and no program is started but the loader that tells musl's version.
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

const FLAGS = [
  ...["--only-binary=:all:", "--no-user", "--no-input", "--quiet", "--disable-pip-version-check"],
  // The user's own could not be written.
  ...["--no-cache-dir", "--log=/dev/null"],
];

/** Unpacks them somewhere in `folder`, which is real and empty, and says where. */
export async function installWheels({ python, lines, pins }: Wheels, folder: string, job: Job): Promise<string> {
  if (job.clients.offline) throw new InstallError("The dependencies are not in the cache. Run once without --offline.");
  job.onProgress("Installing wheels");
  const target = path.join(folder, "packages");
  fs.mkdirSync(target);
  fs.writeFileSync(path.join(folder, "pins.txt"), pins.join("\n"));
  const args = ["-I", "-c", PIP, "install", ...FLAGS, "--constraint=pins.txt", `--target=${target}`, "--", ...lines];
  const indexes = await (await job.clients.pypi()).forPip();
  const env = environmentWith({ ...indexes, PIP_REQUIRE_VIRTUALENV: "0", TMPDIR: folder });
  const complaint = await complaintOf(spawnReadOnly(python.executable, args, { cwd: folder, env }), job.signal);
  if (complaint === null) return target;
  throw complaint.startsWith("bwrap: ") ? explainFailure(complaint) : new InstallError(explained(complaint, python));
}

function explained(complaint: string, { version }: Python): string {
  if (/No module named '?pip/.test(complaint)) {
    return `Python ${version} has no pip. Install it (python3-pip on Debian), and try again.`;
  }
  const outside = /\[Errno 30\] [^:]*: '(.*)'/.exec(complaint)?.[1];
  if (outside) {
    return `pip was kept from writing ${shown(outside)}, outside the install. Unless your pip settings name that, a wheel does: do not install it.`;
  }
  const missing = /No matching distribution found for (.*)/.exec(complaint)?.[1];
  const byAddress = /([\w.-]+)==0\+from\.an\.address/.exec(complaint)?.[1];
  const problem = byAddress
    ? `${shown(byAddress)} is asked for by its address, and only indexes are used`
    : missing
      ? `no wheel of ${shown(missing)} for Python ${version} was found`
      : tellingLine(complaint);
  return `The dependencies cannot be installed: ${problem}. Check the index, or try another Python.`;
}
