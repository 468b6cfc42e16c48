// The options of each command that starts a server in the sandbox, or connects to a remote one.

import type { Command } from "commander";
import { LIVE_LIMITS } from "../../live/limits.ts";
import type { ReviewOptions } from "../../review/options.ts";
import { LONGEST_SECONDS } from "../../util/timer-delay.ts";
import { collect } from "../arguments.ts";
import { CommandError } from "../messages.ts";

export interface LiveFlags {
  header?: string[];
  installTimeout?: string;
  startTimeout?: string;
}

export function addLiveFlags(command: Command): Command {
  const { installSeconds, startSeconds } = LIVE_LIMITS;
  return command
    .option("--install-timeout <seconds>", `how long an install in the sandbox may take (default: ${installSeconds})`)
    .option("--start-timeout <seconds>", `how long a server may take to answer (default: ${startSeconds})`)
    .option("-H, --header <name: value>", "a header for a remote server, such as your token; may be repeated", collect);
}

export function liveOptions({ header, installTimeout, startTimeout }: LiveFlags): ReviewOptions {
  return {
    headers: header && Object.fromEntries(header.map(headerOf)),
    installTimeLimitSeconds: secondsOf(installTimeout, "--install-timeout"),
    startTimeLimitSeconds: secondsOf(startTimeout, "--start-timeout"),
  };
}

export function secondsOf(text: string | undefined, flag: string): number | undefined {
  if (text === undefined) return undefined;
  if (Number(text) > 0 && Number(text) <= LONGEST_SECONDS) return Number(text);
  throw new CommandError(`${flag} takes seconds, up to ${LONGEST_SECONDS}, not '${text}'`);
}

function headerOf(line: string): [string, string] {
  const [, name, value] = /^\s*([^\s:]+)\s*:(.*)$/s.exec(line) ?? [];
  // The message does not quote it, as it may be a secret.
  if (!name || !value?.trim())
    throw new CommandError('--header takes "Name: value", such as "Authorization: Bearer …"');
  return [name.toLowerCase(), value.trim()];
}
