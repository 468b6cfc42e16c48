// The options that make a review a fleet's. Only a run that uses them loads the rest.

import type { Command } from "commander";
import type { ReviewOptions } from "../../review/options.ts";
import { collect } from "../arguments.ts";
import type { Context } from "../context.ts";
import type { SummaryFlags } from "../fleet/output.ts";

export interface FleetFlags {
  from?: string[];
  workers?: string;
  shard?: string;
  resume?: boolean;
  since?: string;
  targetTimeout?: string;
}

export interface FleetRequest {
  /** The targets on the command line, which come before those of the lists. */
  named: string[];
  flags: FleetFlags & SummaryFlags & { writeBaseline?: string; live?: boolean };
  optionsFor(targets: string[]): ReviewOptions;
}

export function addFleetFlags(command: Command): Command {
  return command
    .option("--from <list>", "review a fleet: the targets in this file, one a line; --format csv works too", collect)
    .option("--workers <count>", "how many of a fleet's targets to review at once (default: one a core)")
    .option("--shard <i/n>", "review only part i of n of a fleet; mcpassay merge joins the parts")
    .option("--resume", "take over what a stopped run of this fleet had finished")
    .option("--since <report>", "show what changed since this JSON report (default: the fleet's last run)")
    .option("--target-timeout <seconds>", "how long one of a fleet's targets may take (default: 600)");
}

export function isFleet({ from, workers, shard, resume, since, targetTimeout }: FleetFlags): boolean {
  return [from, workers, shard, resume, since, targetTimeout].some((flag) => flag !== undefined);
}

export async function runFleet(request: FleetRequest, context: Context): Promise<number> {
  return (await import("../fleet/run.ts")).reviewFleet(request, context);
}
