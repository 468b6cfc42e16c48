// What the processes of an enclosure use, from its own /proc.
import fs from "node:fs";
import { idsIn, procText } from "../../util/proc.ts";
import { SCRATCH } from "../enclosure.ts";

// Its init and the keeper.
const LAST_OWN_PID = 2;

const processesOf = (root: string) =>
  idsIn(`${root}/proc`).flatMap((pid) => (pid > LAST_OWN_PID ? [`${root}/proc/${pid}`] : []));

export function processUsage(root: string): { threads: number; memoryMb: number } {
  const usage = { threads: 0, memoryMb: 0 };
  for (const folder of processesOf(root)) {
    const status = procText(`${folder}/status`);
    const field = (name: string) => Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(status)?.[1] ?? 0);
    usage.threads += field("Threads");
    usage.memoryMb += (field("RssAnon") + field("RssShmem") + field("VmSwap")) / 1024;
  }
  return usage;
}

/** Whether some thread runs, waits for the disk, or is held by strace. */
export const isBusy = (root: string) =>
  processesOf(root).some((folder) =>
    idsIn(`${folder}/task`).some((thread) => /\) [RDt] [^)]*$/.test(procText(`${folder}/task/${thread}/stat`))),
  );

/** An empty file takes no space, but it does take the kernel's memory. */
export function isScratchFull(root: string, diskMb: number): boolean {
  try {
    const { bavail, files, ffree } = fs.statfsSync(root + SCRATCH);
    return bavail === 0 || files - ffree > diskMb * 1024;
  } catch {
    return false;
  }
}

/** Counts a block for each entry. Links are not followed. */
export async function sizeMb(file: string): Promise<number> {
  const stat = await fs.promises.lstat(file).catch(() => null);
  let size = Math.max(stat?.blocks ?? 0, 8) / 2048;
  if (!stat?.isDirectory()) return size;
  for (const name of await fs.promises.readdir(file).catch(() => [])) size += await sizeMb(`${file}/${name}`);
  return size;
}

const LISTENING = "0A";

function addressFrom(digits: string): string {
  const bytes = Buffer.from(digits, "hex").swap32();
  if (bytes.length === 4) return bytes.join(".");
  return new URL(`http://[${bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:")}]`).hostname.slice(1, -1);
}

export const tcpListeners = (root: string) =>
  ["tcp", "tcp6"]
    .flatMap((table) => procText(`${root}/proc/1/net/${table}`).split("\n"))
    .map((row) => row.trim().split(/[\s:]+/))
    .filter((fields) => fields[5] === LISTENING)
    .map(([, address = "", port = ""]) => ({ address: addressFrom(address), port: Number.parseInt(port, 16) }));
