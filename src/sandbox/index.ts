import { startConfined } from "./confine/confine.ts";
import { explainFailure, type Purpose, Unavailable } from "./tools.ts";
import type { Availability, Running } from "./types.ts";
import { openSandbox } from "./watch/watch.ts";

export { startConfined } from "./confine/confine.ts";
export { parseHostRule } from "./confine/hosts.ts";
export { HOME, OUTSIDE, WORK } from "./places.ts";
export * from "./types.ts";
export { openSandbox } from "./watch/watch.ts";

async function expectSuccess(running: Running): Promise<void> {
  const ending = await running.ended;
  if (ending.kind !== "exit" || ending.code !== 0) throw explainFailure(running.lastWords());
}

async function tryOut(purpose: Purpose): Promise<void> {
  if (purpose === "confine") {
    return expectSuccess(await startConfined({ command: "true", cwd: "/", read: [], write: [], hosts: [] }));
  }
  const sandbox = await openSandbox();
  try {
    await expectSuccess(await sandbox.start({ command: "true", timeoutMs: 60_000 }));
  } finally {
    await sandbox.close();
  }
}

const answers: Partial<Record<Purpose, Promise<Availability>>> = {};

/** Runs a command in a real sandbox, once for each process. */
export function sandboxAvailability(purpose: Purpose = "watch"): Promise<Availability> {
  answers[purpose] ??= tryOut(purpose).then(
    () => ({ available: true }),
    (error: Error) => {
      const { why, remedy } = error instanceof Unavailable ? error : explainFailure(error.message);
      return { available: false, why, remedy };
    },
  );
  return answers[purpose];
}
