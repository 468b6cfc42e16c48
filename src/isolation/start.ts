import { HEAP_MB, IN_THREAD, STACK_MB } from "./protocol.ts";
import { type Analyse, serve } from "./serve.ts";

export interface Chores {
  before?(): Promise<void>;
  /** What is to be done once the last request is answered. */
  after?: (() => void)[];
}

/** Runs the child process whose entry is the module at `entryUrl`. */
export async function startChild(entryUrl: string, analyse: Analyse, chores: Chores = {}): Promise<void> {
  if (process.argv.includes(IN_THREAD)) {
    // A thread's stack can have any size, at the price of a second start-up. It gets none of our arguments.
    const { Worker } = await import("node:worker_threads");
    new Worker(new URL(entryUrl), { resourceLimits: { stackSizeMb: STACK_MB, maxOldGenerationSizeMb: HEAP_MB } });
    return;
  }
  await chores.before?.();
  const { after = [] } = chores;
  await serve(analyse, () => after.length > 0);
  for (const chore of after) chore();
  // An orderly exit would wait for the compiler's threads.
  process.kill(process.pid, "SIGKILL");
}
