// The options of each command that opens a target: where to fetch it, and how its server is started.

import type { Command } from "commander";
import type { ReviewOptions } from "../../review/options.ts";
import { collect, refuseEmpty } from "../arguments.ts";
import { CommandError } from "../messages.ts";

export interface TargetFlags {
  env?: string[];
  offline?: boolean;
  pypiIndex?: string;
  goProxy?: string;
}

export function addTargetFlags(command: Command): Command {
  return command
    .option("-e, --env <name=value>", "a variable that the server is started with; may be repeated", collect)
    .option("--offline", "use no network, only packages that are already cached")
    .option("--pypi-index <url>", "the Python package index, in place of your pip or uv settings")
    .option("--go-proxy <list>", "Go module proxies, as in GOPROXY");
}

export function targetOptions(
  { env = [], offline = false, pypiIndex, goProxy }: TargetFlags,
  args: string[],
): ReviewOptions {
  refuseEmpty({ "--pypi-index": pypiIndex, "--go-proxy": goProxy });
  return { env: Object.fromEntries(env.map(variable)), args, offline, pypiIndex, goProxy };
}

function variable(pair: string): [string, string] {
  const split = pair.indexOf("=");
  // The message does not quote it, as it may be a secret.
  if (split < 1) throw new CommandError("--env takes NAME=value, such as --env READ_ONLY=true");
  return [pair.slice(0, split), pair.slice(split + 1)];
}
