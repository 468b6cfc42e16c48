// Runs what an install has to run, in the sandbox.
import type { Ending } from "../../model/observation.ts";
import type { NotChecked } from "../../model/package.ts";
import { openSandbox } from "../../sandbox/index.ts";
import type { Command, SandboxOptions } from "../../sandbox/types.ts";
import { shown } from "../../util/messages.ts";
import { makeReadable } from "./app.ts";
import type { InstallStep, Job } from "./types.ts";

export interface PlannedStep extends Pick<InstallStep, "package" | "kind" | "command"> {
  run: Command;
}

/** Compilers need far more than a server does. */
const LIMITS = { memoryMb: 4096, processes: 1024, diskMb: 4096, outputMb: 64 };
const KEPT_OUTPUT = 4096;

/** In turn, and each to its end whether or not the one before it failed. */
export async function runSteps(
  planned: PlannedStep[],
  options: Pick<SandboxOptions, "mounts" | "runtimes">,
  job: Job,
): Promise<InstallStep[]> {
  if (planned.length === 0) return [];
  const phase = { kind: "install" } as const;
  const sandbox = await openSandbox({ ...options, phase, limits: LIMITS, signal: job.clients.closed });
  try {
    const steps: InstallStep[] = [];
    for (const { run, ...step } of planned) {
      const timeoutMs = job.deadline - Date.now();
      if (timeoutMs <= 0) {
        steps.push({ ...step, failure: "was not run, since the install's time was up", observations: [] });
        continue;
      }
      job.onProgress(`Running the ${step.kind === "build" ? "build" : "install script"} of ${shown(step.package)}`);
      const running = await sandbox.start({ ...run, timeoutMs });
      running.stdin.end();
      let output = "";
      running.stdout.on("data", (chunk) => (output = `${output}${chunk}`.slice(-KEPT_OUTPUT)));
      const ending = await running.ended;
      // A timer may fire a moment early, and the cache must know that the time ran out.
      if (ending.kind === "limit" && ending.limit === "time") job.deadline = 0;
      const failure = failureOf(ending, running.lastWords().trim() || output);
      steps.push({ ...step, failure, observations: await sandbox.enter(phase) });
    }
    return steps;
  } finally {
    await sandbox.close();
    for (const { source, access } of options.mounts ?? []) if (access === "write") makeReadable(source);
  }
}

function failureOf(ending: Ending, output: string): string | null {
  if (ending.kind === "stopped") return "was stopped";
  if (ending.kind === "limit") return `passed the limit on ${ending.limit}`;
  const words = tellingLine(output);
  return ending.code === 0 ? null : `ended with code ${ending.code}${words && ` (${words})`}`;
}

/** The line of a failed program's output that most likely says why. */
export function tellingLine(output: string): string {
  const lines = output.split("\n").flatMap((line) => line.trim() || []);
  const telling = lines.find((line) =>
    /^(\w*Error|error|ERROR)\b.*:|: error\b|\[ERROR\]|\.go:\d+:|not found$/.test(line),
  );
  return shown(telling ?? lines.at(-1) ?? "");
}

export function notesOnFailures(steps: InstallStep[]): NotChecked[] {
  return steps
    .filter(({ failure }) => failure)
    .map((step) => ({
      what: `the rest of the ${step.kind === "build" ? "build" : "install script"} of ${shown(step.package)}`,
      why: `\`${shown(step.command, 80)}\` ${step.failure} in the sandbox, which has no network`,
    }));
}
