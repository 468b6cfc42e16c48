import { Command } from "commander";
import { diff } from "../../diff/diff.ts";
import { parseArguments } from "../arguments.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit-code.ts";
import { addJobFlags, addOutputFlags, type JobFlags, type OutputFlags, prepareOutput, runJob } from "../flags/lock.ts";

const FOOTER = `
Examples:
  mcpassay diff npm:some-server@1.2.0 1.3.0
  mcpassay diff mcpassay.lock npm:some-server --format markdown
  mcpassay diff ./old ./new

Exit codes:
  0  nothing needs approval
  1  a change needs approval
  2  bad usage, or a side could not be read
  3  no such change was seen, but the new version could not be followed`;

function describe(): Command {
  const command = new Command("mcpassay diff")
    .usage("<old> <new> [options] [-- server arguments]")
    .description("Show what an update can now do, what it now tells the model, and what it fixes.")
    .argument("<old>", "a target as for review, or a .lock file")
    .argument("<new>", "the same, or only another version of the same package")
    .option("--name <name>", "the lock's entry to compare with")
    .option("--live", "start both in the sandbox, and compare what they list too");
  return addJobFlags(addOutputFlags(command)).addHelpText("after", FOOTER);
}

export async function run(argv: string[], context: Context): Promise<number> {
  const parsed = await parseArguments<JobFlags & OutputFlags>(describe(), argv, context);
  if (!parsed) return EXIT.ok;
  const [old = "", now = ""] = parsed.operands;
  const print = prepareOutput(parsed.flags, context);
  return print(await runJob(parsed, context, (options) => diff(old, now, options)));
}
