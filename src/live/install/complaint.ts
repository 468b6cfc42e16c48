import type { ChildProcess } from "node:child_process";
import { errorCode } from "../../util/messages.ts";

const LONGEST = 2 ** 20;

/** Waits for the user's pip or go, which `signal` kills. Null if it succeeds, and else its stderr, with no login in it. */
export function complaintOf(child: ChildProcess, signal: AbortSignal): Promise<string | null> {
  const kill = () => {
    child.kill("SIGKILL");
    // A helper of its own may keep them open.
    for (const stream of child.stdio) stream?.destroy();
  };
  if (signal.aborted) kill();
  signal.addEventListener("abort", kill);
  let stderr = "";
  child.stderr?.setEncoding("utf8").on("data", (text) => (stderr = (stderr + text).slice(-LONGEST)));
  return new Promise<string | null>((resolve) => {
    child.on("error", (error) => resolve(errorCode(error)));
    child.on("close", (code) =>
      resolve(code === 0 ? null : stderr.replace(/\/\/[^/\s]*@/g, "//").trim() || "it ended with no message"),
    );
  }).finally(() => signal.removeEventListener("abort", kill));
}
