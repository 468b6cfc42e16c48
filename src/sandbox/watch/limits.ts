// The kernel's limits are hard but silent, and most count one process. So they are set a little higher, and a watchdog
// that counts the whole sandbox ends it first and can say why.
import os from "node:os";
import { setTimeout } from "node:timers/promises";
import type { LimitName } from "../../model/observation.ts";
import type { Enclosure } from "../enclosure.ts";
import type { Limits } from "../types.ts";
import { isScratchFull, processUsage, sizeMb } from "./usage.ts";

// Runtimes start a thread or two for each core.
export const defaultLimits = (): Limits => ({
  memoryMb: 2048,
  processes: 256 + 4 * os.availableParallelism(),
  outputMb: 64,
  diskMb: 1024,
});

const LOOK_MS = 100;
const MEASURE_MS = 1000;

export function prlimitArguments({ memoryMb, processes, diskMb }: Limits): string[] {
  // Before Linux 5.14 the count is of all the user's processes, those outside the sandbox too.
  const [major = 0, minor = 0] = os.release().split(".").map(Number);
  const countsSandboxAlone = major > 5 || (major === 5 && minor >= 14);
  // The data limit counts what is reserved and never touched, such as the stack of each thread.
  const dataMb = 2 * memoryMb + 8 * processes;
  return [
    "--core=0",
    `--data=${dataMb * 2 ** 20}`,
    `--fsize=${(diskMb + 1) * 2 ** 20}`,
    ...(countsSandboxAlone ? [`--nproc=${processes + 8}`] : []),
  ];
}

function exceededLimit({ root }: Enclosure, limits: Limits): LimitName | null {
  const { threads, memoryMb } = processUsage(root);
  if (threads > limits.processes) return "processes";
  if (memoryMb > limits.memoryMb) return "memory";
  return isScratchFull(root, limits.diskMb) ? "disk" : null;
}

/** Watches until the enclosure closes. `folders` are the real ones that can be written. */
export async function watchLimits(
  enclosure: Enclosure,
  limits: Limits,
  folders: string[],
  onExceeded: (limit: LimitName) => void,
): Promise<void> {
  const timer = setInterval(() => {
    const limit = exceededLimit(enclosure, limits);
    if (limit) onExceeded(limit);
  }, LOOK_MS).unref();
  enclosure.closed.then(() => clearInterval(timer));
  if (folders.length === 0) return;
  const measure = async () => (await Promise.all(folders.map(sizeMb))).reduce((sum, size) => sum + size);
  const allowed = (await measure()) + limits.diskMb;
  (async () => {
    while (await setTimeout(MEASURE_MS, enclosure, { ref: false }).then(({ isOpen }) => isOpen)) {
      if ((await measure()) > allowed) onExceeded("disk");
    }
  })();
}
