import fs from "node:fs";
import { text } from "node:stream/consumers";
import { install } from "../../src/live/install/install.ts";
import { openSandbox } from "../../src/sandbox/index.ts";
import { openClients } from "../../src/sources/clients.ts";
import { openTarget } from "../../src/sources/open.ts";

export async function installed(target, { entry = null, limitMs = undefined, ...flags } = {}) {
  const { clients, close } = openClients({ offline: false, onProgress() {}, ...flags });
  try {
    const { main } = await openTarget(target, { ...clients, cwd: ".", onProgress() {} });
    return await install({ source: main, entry, clients, limitMs });
  } finally {
    close();
  }
}

/** What the installed program prints, or another command does beside it. */
export async function outputOf({ command, args, env, cwd, mounts, runtimes }, script = "") {
  const sandbox = await openSandbox({ mounts, runtimes });
  try {
    const start = script ? { command: "sh", args: ["-c", script] } : { command, args };
    const running = await sandbox.start({ ...start, env, cwd: cwd ?? undefined, watched: false });
    running.stdin.end();
    const output = await text(running.stdout);
    await running.ended;
    return output.trim() || running.lastWords();
  } finally {
    await sandbox.close();
  }
}

export const filesUnder = (folder) => fs.readdirSync(folder, { recursive: true }).sort();

export const copiedFiles = ({ mounts }) => filesUnder(mounts[0].source);
