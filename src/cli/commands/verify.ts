import { Command } from "commander";
import { verify } from "../../lock/verify.ts";
import { parseArguments } from "../arguments.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit-code.ts";
import { addJobFlags, addOutputFlags, type JobFlags, type OutputFlags, prepareOutput, runJob } from "../flags/lock.ts";

const FOOTER = `
The key is MCPASSAY_LOCK_KEY, or else ~/.config/mcpassay/lock.key.

Exit codes:
  0  each server is as it was approved
  1  something has changed, or a signature is bad or missing
  2  bad usage, or a target, the lock, the policy or the key could not be read
  3  no change was seen, but a server could not be compared`;

function describe(): Command {
  const command = new Command("mcpassay verify")
    .usage("[target] [options] [-- server arguments]")
    .description("Check the lock's signatures, and that each server is still what was approved.")
    .argument("[target]", "what to hold against the lock (default: each entry's own code, at its locked version)")
    .option("--lock <file>", "the lock to check (default: mcpassay.lock)")
    .option("--name <name>", "check only this entry")
    .option("--no-live", "compare the code alone, and start nothing");
  return addJobFlags(addOutputFlags(command)).addHelpText("after", FOOTER);
}

export async function run(argv: string[], context: Context): Promise<number> {
  const parsed = await parseArguments<JobFlags & OutputFlags>(describe(), argv, context);
  if (!parsed) return EXIT.ok;
  const print = prepareOutput(parsed.flags, context);
  return print(await runJob(parsed, context, (options) => verify(parsed.operands[0], options)));
}
