import { type ChildProcess, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { HEAP_MB, IN_THREAD, STACK_MB } from "./protocol.ts";

export interface SpawnOptions {
  /** The child's entry file. */
  worker?: string;
  /** Where the engine's compiled code is kept. */
  compileCache?: string;
  inThread?: boolean;
}

// The build puts worker.cjs beside every chunk; the TypeScript sources use the built one.
const WORKER = new URL(import.meta.url.endsWith(".ts") ? "../../dist/worker.cjs" : "./worker.cjs", import.meta.url);

export function spawnChild(options: SpawnOptions): ChildProcess {
  const { worker = fileURLToPath(WORKER), inThread = !mainStackIsLargeEnough() } = options;
  const args = inThread
    ? [worker, IN_THREAD]
    : [`--stack-size=${STACK_MB * 1024}`, `--max-old-space-size=${HEAP_MB}`, worker];
  return spawn(process.execPath, args, {
    // Not the current folder, which may be the target: Windows looks there for libraries.
    cwd: path.dirname(worker),
    // No secrets and no NODE_OPTIONS. Node adds what Windows needs; an undefined value is left out.
    env: {
      MCPASSAY_COMPILED: options.compileCache,
      ELECTRON_RUN_AS_NODE: process.versions.electron && "1",
      LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
    },
    stdio: ["pipe", "ignore", "pipe", "pipe"],
    windowsHide: true,
  });
}

/** V8 believes `--stack-size`, and crashes where the system gives less. Only Linux tells cheaply what it gives. */
function mainStackIsLargeEnough(): boolean {
  try {
    const limit = /^Max stack size\s+(\S+)/m.exec(fs.readFileSync("/proc/self/limits", "utf8"))?.[1];
    return limit === "unlimited" || Number(limit) >= (STACK_MB + 2) * 1024 * 1024;
  } catch {
    return false;
  }
}
