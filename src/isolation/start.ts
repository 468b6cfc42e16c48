import { HEAP_MB, IN_THREAD, STACK_MB } from "./protocol.ts";
import { type Analyse, serve } from "./serve.ts";

/** Runs the child process whose entry is the module at `entryUrl`. */
export async function startChild(entryUrl: string, analyse: Analyse): Promise<void> {
  if (!process.argv.includes(IN_THREAD)) return serve(analyse);
  // A thread's stack can have any size, at the price of a second start-up. It gets none of our arguments.
  const { Worker } = await import("node:worker_threads");
  new Worker(new URL(entryUrl), { resourceLimits: { stackSizeMb: STACK_MB, maxOldGenerationSizeMb: HEAP_MB } });
}
