import { type ChildProcess, spawn } from "node:child_process";
import fs from "node:fs";
import type { Socket } from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { FrontEnd } from "../model/analysis.ts";
import { HEAP_MB, IN_THREAD, STACK_MB } from "./protocol.ts";

export interface SpawnOptions {
  /** The child's entry file. */
  worker?: string;
  /** Where the engine's compiled code is kept. */
  compileCache?: string;
  inThread?: boolean;
  /** The front end to load before any request comes. */
  warm?: FrontEnd;
  /** Flags for V8, in place of those that suit a single review. */
  tuning?: string[];
}

// The build puts worker.cjs beside every chunk; the TypeScript sources use the built one.
const WORKER = new URL(import.meta.url.endsWith(".ts") ? "../../dist/worker.cjs" : "./worker.cjs", import.meta.url);

// Most reviews end before optimising pays, whether of a parser's WebAssembly or of the engine. V8 12 has no interrupt budget.
const TUNING = [
  "--liftoff-only",
  "--min-semi-space-size=16",
  ...(process.versions.v8.startsWith("11.") ? ["--interrupt-budget=250000"] : []),
];

// The executable and the command are separate bundles, each with its own copy of this module.
const SPARE = Symbol.for("mcpassay.spare");
const shared = globalThis as { [SPARE]?: ChildProcess };

/** Starts the child that `spawnChild` gives next. If nobody takes it, it ends with this process. */
export function startSpare(options: SpawnOptions): void {
  const child = start(options).on("error", () => {});
  for (const handle of handlesOf(child)) handle.unref();
  shared[SPARE] = child;
}

export function spawnChild(options: SpawnOptions): ChildProcess {
  const spare = shared[SPARE];
  shared[SPARE] = undefined;
  if (spare?.pid === undefined || spare.exitCode !== null || spare.signalCode !== null) return start(options);
  for (const handle of handlesOf(spare)) handle.ref();
  return spare;
}

export const handlesOf = (child: ChildProcess) => [child, ...((child.stdio ?? []).filter(Boolean) as Socket[])];

function start(options: SpawnOptions): ChildProcess {
  const { worker = fileURLToPath(WORKER), inThread = !mainStackIsLargeEnough(), tuning = TUNING } = options;
  const args = inThread
    ? [worker, IN_THREAD]
    : [`--stack-size=${STACK_MB * 1024}`, `--max-old-space-size=${HEAP_MB}`, worker];
  return spawn(process.execPath, [...tuning, ...args], {
    // Not the current folder, which may be the target: Windows looks there for libraries.
    cwd: path.dirname(worker),
    // No secrets and no NODE_OPTIONS. Node adds what Windows needs; an undefined value is left out.
    env: {
      MCPASSAY_COMPILED: options.compileCache,
      MCPASSAY_WARM: options.warm,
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
