// `npx x@1.2.0` cannot reach its registry from the sandbox, so the package is installed first, as for a live review.
import { resolveLaunch } from "../../clients/launch/resolve.ts";
import { install } from "../../live/install/install.ts";
import { ConfigError, TargetError } from "../../model/errors.ts";
import { startOf } from "../../review/configured/code.ts";
import { openClients } from "../../sources/clients.ts";
import { contentHash } from "../../sources/content-hash.ts";
import { openTarget } from "../../sources/open.ts";
import type { Setting } from "../setting.ts";
import type { Start } from "./confined.ts";

export async function installedStart(setting: Setting): Promise<Start> {
  // From the cache if it can be: a client gives a server little time to start.
  return start(setting, true).catch((error) =>
    error instanceof TargetError ? start(setting, false) : Promise.reject(error),
  );
}

async function start({ found, env, home, cwd, recorder, signal }: Setting, offline: boolean): Promise<Start> {
  // The words name the locked version by now.
  const line = resolveLaunch(found.words, { machine: { platform: process.platform, env, home, cwd }, project: cwd });
  const { code } = line;
  if (code.kind !== "package" && code.kind !== "local") throw new ConfigError("cannot tell what the command starts");
  const onProgress = offline ? () => {} : recorder.say;
  const { clients, close } = openClients({ offline, onProgress });
  signal.addEventListener("abort", close);
  try {
    const { main: source } = await openTarget(code.target, { ...clients, cwd, onProgress });
    const locked = found.server.code;
    const isLocked = code.kind === "package" && locked.kind !== "local" && locked.hash !== null;
    if (isLocked && (await contentHash(source.package)) !== locked.hash) {
      throw new ConfigError(`the files of ${code.target} are not those that were approved. See: mcpassay verify`);
    }
    const installed = await install({ source, entry: startOf(code, source).file, clients, onProgress });
    const set = line.env.flatMap(({ name, value }) => (value === null ? [] : [[name, value]]));
    return {
      command: installed.command,
      args: [...installed.args, ...line.args.map(({ text }) => text)],
      cwd: installed.cwd ?? cwd,
      env: { ...installed.env, ...Object.fromEntries(set) },
      mounts: installed.mounts,
      runtimes: installed.runtimes,
      read: [],
    };
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}
