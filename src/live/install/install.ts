// From a source to something that the sandbox can start. Outside it, files are only downloaded, unpacked and copied.
import { TargetError } from "../../model/errors.ts";
import { ecosystemOf } from "../../sources/code-files.ts";
import { fileProblem, shown } from "../../util/messages.ts";
import { timerDelay } from "../../util/timer-delay.ts";
import { LIVE_LIMITS } from "../limits.ts";
import { type Installation, InstallError, type InstallRequest, type Job } from "./types.ts";

export { type Installation, InstallError, type InstallRequest, type InstallStep } from "./types.ts";

const INSTALLERS = {
  npm: async (job: Job) => (await import("./npm/install.ts")).installNpm(job),
  pypi: async (job: Job) => (await import("./python/install.ts")).installPython(job),
  go: async (job: Job) => (await import("./go/install.ts")).installGo(job),
  unknown: async (job: Job) => (await import("./program.ts")).installProgram(job),
};

/** Throws `InstallError`, or `SandboxError` where something has to run and there is no sandbox. */
export async function install(request: InstallRequest): Promise<Installation> {
  const { source, clients, limitMs = LIVE_LIMITS.installSeconds * 1000, onProgress = () => {} } = request;
  const pkg = source.package;
  const entry = request.entry ?? pkg.entry ?? null;
  // Ends the downloads that are still under way when one fails.
  const ending = new AbortController();
  const end = () => ending.abort();
  const timer = setTimeout(end, timerDelay(limitMs));
  clients.closed.addEventListener("abort", end);
  const job = { source, entry, clients, limitMs, onProgress, deadline: Date.now() + limitMs, signal: ending.signal };
  try {
    onProgress(`Installing ${shown(pkg.name)}`);
    return await INSTALLERS[kindOf(job)](job);
  } catch (error) {
    if (error instanceof Error && "syscall" in error) {
      const file = "path" in error ? shown(String(error.path)) : "a file";
      throw new InstallError(`The install failed at ${file}: ${fileProblem(error)}. Correct that and try again.`);
    }
    if (!(error instanceof TargetError)) throw error;
    const steps = error instanceof InstallError ? error.steps : [];
    if (!ending.signal.aborted || clients.closed.aborted) throw new InstallError(error.message, steps);
    throw new InstallError(`The install took more than ${limitMs / 1000} s. Allow more with --install-timeout.`, steps);
  } finally {
    clearTimeout(timer);
    clients.closed.removeEventListener("abort", end);
    end();
  }
}

function kindOf({ source, entry }: Job): keyof typeof INSTALLERS {
  if (source.known) return "unknown";
  const { ecosystem } = source.package;
  // A script with no extension was opened as Python if its first line says so, and else as JavaScript.
  return entry ? (ecosystemOf(entry) ?? (ecosystem === "unknown" ? "npm" : ecosystem)) : ecosystem;
}
