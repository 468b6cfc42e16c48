// Finds a Python that the package supports. A project's own environment is never asked: starting it runs its code.
import os from "node:os";
import path from "node:path";
import { ask, findProgram } from "../../../sources/programs.ts";
import { allows } from "../../../sources/python/requirement.ts";
import { childrenOf, statOrNull } from "../../../util/disk.ts";
import { parseOrNull, textsIn } from "../../../util/json.ts";
import { shown } from "../../../util/messages.ts";
import { InstallError, type Job } from "../types.ts";

export interface Python {
  executable: string;
  version: string;
}

/** The oldest that the MCP SDK supports. An older one is taken only where there is no other. */
const PREFERRED = ">=3.10";
const OLDEST = ">=3.8";
const MINORS = [13, 12, 14, 11, 10, 15, 9, 8];
const WHO =
  "import json,os,sys; print(json.dumps([os.path.realpath(sys.executable), '%d.%d.%d' % sys.version_info[:3]]))";

/** On the PATH, then among those that uv and pyenv keep. */
function candidates(): string[] {
  const { env } = process;
  const stores = [
    env.UV_PYTHON_INSTALL_DIR ?? path.join(env.XDG_DATA_HOME ?? path.join(os.homedir(), ".local/share"), "uv/python"),
    path.join(env.PYENV_ROOT ?? path.join(os.homedir(), ".pyenv"), "versions"),
  ];
  const kept = stores.flatMap((store) => childrenOf(store).map(({ name }) => path.join(store, name, "bin")));
  const names = MINORS.map((minor) => `python3.${minor}`);
  return [
    ...["python3", ...names].flatMap((name) => findProgram(name) ?? []),
    ...names.flatMap((name) => kept.map((folder) => path.join(folder, name))).filter(statOrNull),
  ];
}

/** `range` is the package's requires-python. */
export async function findPython(range: string, job: Job): Promise<Python> {
  const found: Python[] = [];
  const suits = ({ version }: Python, floor: string) => allows(floor, version) && allows(range, version);
  for (const program of candidates()) {
    const answer = await ask(program, ["-I", "-S", "-c", WHO], {}, job.signal);
    const [executable, version] = textsIn(parseOrNull(answer));
    if (!executable || !version) continue;
    if (suits({ executable, version }, PREFERRED)) return { executable, version };
    found.push({ executable, version });
  }
  const older = found.find((python) => suits(python, OLDEST));
  if (older) return older;
  const versions = [...new Set(found.map(({ version }) => version))].join(", ");
  throw new InstallError(
    `${shown(job.source.package.name)} needs Python ${shown(range) || PREFERRED}, and this machine has ${versions || "none"}. ` +
      "Install one, and put it on the PATH.",
  );
}
