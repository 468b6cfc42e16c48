// Runs mcpassay itself, so that a review can be cancelled, and a hostile package never shares the server's process.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("./cli.cjs", import.meta.url));
const TIME_LIMIT_MS = 10 * 60 * 1000;
const LARGEST_OUTPUT_BYTES = 256 * 1024 * 1024;

export type Output = { text: string } | { problem: string };

let queue: Promise<unknown> = Promise.resolve();

/** One at a time, however many calls a model makes at once. */
export function mcpassay(args: string[], signal: AbortSignal): Promise<Output> {
  const output = queue.then(() => runNow(args, signal));
  queue = output;
  return output;
}

function runNow(args: string[], signal: AbortSignal): Promise<Output> {
  const env = { ...process.env, FORCE_COLOR: "0", COLUMNS: "120" };
  const options = { env, signal, timeout: TIME_LIMIT_MS, maxBuffer: LARGEST_OUTPUT_BYTES };
  return new Promise((resolve) => {
    if (signal.aborted) return resolve({ problem: "It was cancelled." });
    execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) => {
      // A finding gives an exit code too. Anything else means that the output is not whole.
      const hasEnded = error === null || typeof error.code === "number";
      if (hasEnded && stdout !== "") resolve({ text: stdout });
      else resolve({ problem: hasEnded ? (stderr.split("\n")[0] ?? "") : "It was stopped before it had finished." });
    });
  });
}
