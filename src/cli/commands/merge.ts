import { Command } from "commander";
import { withMerged } from "../../fleet/merge.ts";
import { SEVERITIES } from "../../model/review.ts";
import { parseArguments } from "../arguments.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit-code.ts";
import { FLEET_FORMATS, prepareDelivery, type SummaryFlags } from "../fleet/output.ts";
import { CommandError } from "../messages.ts";

export async function run(argv: string[], context: Context): Promise<number> {
  const command = new Command("mcpassay merge")
    .description("Join the JSON reports of a fleet's shards, or any others, into one report or summary.")
    .argument("[report...]", "reports made with --format json; give one to summarise it")
    .option("-f, --format <format>", `${FLEET_FORMATS.join(", ")} (default: by the ending of --output, or terminal)`)
    .option("-o, --output <file>", "write it to a file")
    .option("--since <report>", "show what changed since this JSON report")
    .option("--verbose", "list every server in the terminal")
    .option("--fail-on <severity>", `exit 1 from this severity up: ${SEVERITIES.join(", ")}`, "high");
  const parsed = await parseArguments<SummaryFlags>(command, argv, context);
  if (!parsed) return EXIT.ok;
  const files = [...new Set([...parsed.operands, ...parsed.rest])];
  const [first, ...others] = files;
  if (first === undefined) throw new CommandError("name the reports to merge, such as: mcpassay merge shard-*.json");
  return withMerged([first, ...others], context.cwd, prepareDelivery(parsed.flags, files, context));
}
