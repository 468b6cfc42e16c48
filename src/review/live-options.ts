import { LIVE_LIMITS } from "../live/limits.ts";
import { ConfigError } from "../model/errors.ts";
import { isGitTarget } from "../sources/git/spec.ts";
import { LONGEST_SECONDS } from "../util/timer-delay.ts";
import type { JudgeContext } from "./judge.ts";
import type { InnerOptions } from "./options.ts";

const DOWNLOAD = /^[^?#]*\.(tgz|tar\.gz|tar|whl|zip|mcpb|dxt)([?#]|$)/i;

export interface LiveContext extends Pick<JudgeContext, "live"> {
  headers: Record<string, string>;
  startMs: number;
}

/** A web address is a running server's, unless it is plainly a repository's or an archive's. */
export const isRemoteTarget = (target: string): boolean =>
  /^https?:\/\//i.test(target) && !isGitTarget(target) && !DOWNLOAD.test(target);

export function liveContextOf(options: InnerOptions): LiveContext {
  const { live, headers = {}, listOnly = false } = options;
  const installMs = milliseconds(options.installTimeLimitSeconds ?? LIVE_LIMITS.installSeconds, "an install");
  const startMs = milliseconds(options.startTimeLimitSeconds ?? LIVE_LIMITS.startSeconds, "start-up");

  return {
    headers,
    startMs,
    live: live ? async (job) => (await import("../live/watch.ts")).watch(job, { installMs, startMs, listOnly }) : null,
  };
}

function milliseconds(seconds: number, what: string): number {
  if (seconds > 0 && seconds <= LONGEST_SECONDS) return Math.ceil(seconds * 1000);
  throw new ConfigError(`the time limit of ${what} takes seconds, above 0 and up to ${LONGEST_SECONDS}`);
}

/** No message quotes a header, as it may be a secret. */
export function checkHeaders(headers: Record<string, string>, targets: string[]): void {
  const entries = Object.entries(headers);
  if (entries.length === 0) return;
  if (entries.some(([name, value]) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name) || !/^[\t -~]+$/.test(value)))
    throw new ConfigError("a header is empty, or holds a line break or a character that is not ASCII");
  const origins = new Set(targets.filter(isRemoteTarget).map((it) => (URL.canParse(it) ? new URL(it).origin : it)));
  if (origins.size === 0) throw new ConfigError("a header is for a remote server, and no target is the URL of one");
  if (origins.size > 1)
    throw new ConfigError("a header is sent to one origin only: review each remote server by itself");
}
