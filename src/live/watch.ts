// One live run: install, start, list, call each tool once, list again, and try the findings.
import { emptyRecord, type LiveFailure, type LiveRecord } from "../model/live.ts";
import { hasHandlers, type ServerMap } from "../model/server-map.ts";
import { openSandbox, sandboxAvailability } from "../sandbox/index.ts";
import { SandboxError } from "../sandbox/types.ts";
import { shown } from "../util/messages.ts";
import { givenHosts, withLogins } from "./annotate.ts";
import { exercise } from "./exercise.ts";
import { APP } from "./install/app.ts";
import { conductIn } from "./install/conduct.ts";
import { type Installation, InstallError, install } from "./install/install.ts";
import type { LiveJob, Watched } from "./job.ts";
import { joinLive } from "./join.ts";
import { SandboxedLaunch } from "./launch.ts";
import { Testbed } from "./testbed.ts";

const MANIFEST = /^(package\.json|pyproject\.toml|go\.mod|[^/]+\/METADATA)$/;

export interface WatchOptions {
  installMs: number;
  startMs: number;
  listOnly: boolean;
}

/** Never rejects: whatever goes wrong is in the record, and the review of the code stands. */
export async function watch(job: LiveJob, options: WatchOptions): Promise<Watched> {
  const { source, server, context } = job;
  const watched: Watched = { record: emptyRecord("sandbox"), server };
  const { record } = watched;
  const failed = (stage: LiveFailure["stage"], message: string) => {
    if (record.listing) record.notes.push(message);
    else record.failure = { stage, message };
    return watched;
  };
  if (source.known && (source.package.files.length === 0 || hasHandlers(source.known)))
    return failed(
      "install",
      "Only a package or a local program can be started. To list a remote server, name its URL.",
    );
  let stage: LiveFailure["stage"] = "install";
  try {
    // Before anything is downloaded.
    const sandbox = await sandboxAvailability("watch");
    if (!sandbox.available) return failed("sandbox", `${sandbox.why} ${sandbox.remedy}`);
    const startedAt = performance.now();
    const { onProgress } = context;
    const entry = server.entry ?? source.package.entry ?? null;
    const installation = await install({ source, entry, clients: context, limitMs: options.installMs, onProgress });
    record.installMs = Math.round(performance.now() - startedAt);
    noteInstall(installation, record);
    stage = "start-up";
    await run(job, installation, options, watched);
    return watched;
  } catch (error) {
    if (error instanceof InstallError) Object.assign(record, { folder: APP, observations: conductIn(error.steps) });
    if (error instanceof SandboxError) return failed("sandbox", error.message);
    if (error instanceof Error && error.name === "TargetError") return failed(stage, error.message);
    return failed(
      stage,
      `The live run broke off: ${shown(String(error))}. This is a fault in mcpassay; please report it.`,
    );
  }
}

function noteInstall({ folder, steps, notes }: Installation, record: LiveRecord): void {
  record.folder = folder;
  record.observations = conductIn(steps);
  record.notChecked.push(...notes);
  for (const step of steps)
    if (step.failure)
      record.notes.push(
        `The ${step.kind === "script" ? "install script" : "build"} of ${step.package} failed: ${step.failure}`,
      );
}

async function run(job: LiveJob, installation: Installation, options: WatchOptions, watched: Watched): Promise<void> {
  const { source, server, context } = job;
  const { record } = watched;
  const { cwd, onProgress } = context;
  const startedAt = performance.now();
  const box = await openSandbox({ mounts: installation.mounts, runtimes: installation.runtimes });
  try {
    const where = { cwd, root: source.package.root, folder: installation.folder };
    const launch = new SandboxedLaunch(box, job.launch, server, where);
    const testbed = new Testbed(box, installation, launch, options.startMs);
    try {
      await exercise(testbed, record, { ...options, onProgress });
    } finally {
      // Also where the run broke off, and before the probes: what they make a server do is not its own conduct.
      noteRun(testbed, record, server);
      const { entry, files } = source.package;
      watched.server = joinLive(server, record, server.entry ?? entry ?? files.find((it) => MANIFEST.test(it)) ?? null);
    }
    if (!record.listing || options.listOnly) return;
    onProgress("Trying the findings");
    watched.trials = await (await import("./probes/index.ts")).confirm(testbed, watched.server, job.checks);
  } finally {
    await box.close();
    record.runMs = Math.round(performance.now() - startedAt);
  }
}

function noteRun(testbed: Testbed, record: LiveRecord, code: ServerMap): void {
  record.observations = [...record.observations, ...withLogins(testbed, testbed.box.observations())];
  record.decoyVariables = [...testbed.launch.decoys];
  record.givenHosts = givenHosts(testbed, record.observations);
  if (code.entry === null || code.blindSpots.length > 0) return;
  const known = new Set(code.tools.map(({ name }) => name));
  record.unexpectedTools = (record.listing?.tools ?? []).map(({ name }) => `${name}`).filter((it) => !known.has(it));
}
