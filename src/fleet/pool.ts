// The processes that review a fleet. Whatever a target does to its worker costs only that target.
import { type ChildProcess, fork } from "node:child_process";
import os from "node:os";
import { fileURLToPath } from "node:url";
import { ConfigError } from "../model/errors.ts";
import type { Report } from "../model/review.ts";
import { type Answer, type Job, REPLACE_ABOVE, TUNING } from "./protocol.ts";

export interface PoolOptions {
  workers: number;
  timeLimitMs: number;
  /** Ends every worker, and the run rejects. */
  signal: AbortSignal;
}

/** A string says why there is no report. */
export type Outcome = Report | string;

type Attempt = Answer | { death: string } | { isLate: true };

// The TypeScript sources use the built one.
const ENTRY = new URL(
  import.meta.url.endsWith(".ts") ? "../../dist/fleet-worker.js" : "./fleet-worker.js",
  import.meta.url,
);
const BYTES_A_WORKER = 1024 ** 3;
const HEAP_MB = 2048;
/** Windows has no process groups, and ends a process's children with it. */
const HAS_GROUPS = process.platform !== "win32";

/** One for each core that there is memory for. */
export function defaultWorkers(): number {
  const memory = Math.min(os.totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return Math.max(1, Math.min(os.availableParallelism(), Math.floor(memory / BYTES_A_WORKER)));
}

class Worker {
  readonly #process: ChildProcess;
  readonly #ended: Promise<Attempt>;
  #onAnswer: (attempt: Attempt) => void = () => {};
  #isAlive = true;
  jobs = 0;

  constructor() {
    // A group of its own, so that it can be ended with all that it has started.
    this.#process = fork(fileURLToPath(ENTRY), {
      execArgv: [...TUNING, `--max-old-space-size=${HEAP_MB}`],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      detached: HAS_GROUPS,
    });
    this.#process.on("message", (answer: Answer) => this.#onAnswer(answer));
    this.#ended = new Promise((resolve) => {
      const end = (death: string) => {
        this.#kill();
        this.#onAnswer({ death });
        resolve({ death });
      };
      this.#process.on("error", ({ message }) => end(message));
      this.#process.on("exit", (code, signal) => end(signal ?? `exit code ${code}`));
    });
  }

  attempt(job: Job, timeLimitMs: number): Promise<Attempt> {
    this.jobs++;
    if (!this.#isAlive) return this.#ended;
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve({ isLate: true }), timeLimitMs);
      this.#onAnswer = (attempt) => {
        clearTimeout(timer);
        resolve(attempt);
      };
      // A message that cannot be sent means a death, and "exit" reports that.
      this.#process.send(job, () => {});
    });
  }

  async stop(): Promise<void> {
    this.#kill();
    await this.#ended;
  }

  #kill(): void {
    const { pid } = this.#process;
    if (!this.#isAlive) return;
    this.#isAlive = false;
    try {
      if (pid !== undefined) process.kill(HAS_GROUPS ? -pid : pid, "SIGKILL");
    } catch {
      // Nothing of it is left.
    }
  }
}

/** One worker at a time, started when it is needed. */
class Lane {
  #worker: Worker | null = null;

  async review(job: Job, { timeLimitMs, signal }: Omit<PoolOptions, "workers">): Promise<Outcome> {
    for (;;) {
      signal.throwIfAborted();
      this.#worker ??= new Worker();
      const wasFresh = this.#worker.jobs === 0;
      const attempt = await this.#worker.attempt(job, timeLimitMs);
      signal.throwIfAborted();
      if ("refusal" in attempt) throw new ConfigError(attempt.refusal);
      if (!("report" in attempt) || attempt.residentBytes > REPLACE_ABOVE.worker) await this.clear();
      if ("report" in attempt) return attempt.report;
      if ("isLate" in attempt)
        return `Its review was stopped after ${timeLimitMs / 1000} s. Review it by itself, or raise --target-timeout.`;
      // A used worker may have died of an earlier target.
      if (wasFresh) return `The process that reviewed it died (${attempt.death}). Review it by itself to see why.`;
    }
  }

  async clear(): Promise<void> {
    const worker = this.#worker;
    this.#worker = null;
    await worker?.stop();
  }
}

/** `onOutcome` is called as each job ends, in any order. No process is left when this returns. */
export async function runPool(
  jobs: Job[],
  { workers, timeLimitMs, signal: outer }: PoolOptions,
  onOutcome: (job: Job, outcome: Outcome) => void,
): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([outer, failed.signal]);
  const lanes = Array.from({ length: Math.min(workers, jobs.length) }, () => new Lane());
  const clearAll = () => Promise.all(lanes.map((lane) => lane.clear()));
  signal.addEventListener("abort", clearAll);
  const waiting = jobs.values();
  const work = async (lane: Lane) => {
    for (const job of waiting) onOutcome(job, await lane.review(job, { timeLimitMs, signal }));
    await lane.clear();
  };
  await Promise.all(lanes.map((lane) => work(lane).catch((error) => failed.abort(error))));
  signal.removeEventListener("abort", clearAll);
  signal.throwIfAborted();
}
