import { Command } from "commander";
import { lock } from "../../lock/lock.ts";
import { readPolicies } from "../../lock/policy/read.ts";
import { renderLocked } from "../../lock/render.ts";
import { oneOf, parseArguments } from "../arguments.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit-code.ts";
import { addJobFlags, type JobFlags, runJob } from "../flags/lock.ts";
import { CommandError, targetErrorLine } from "../messages.ts";
import { writeStream } from "../output.ts";
import { screenWidth, wantsColour } from "../screen.ts";

interface Flags extends JobFlags {
  needs?: string;
  allowDoNotRun?: boolean;
}

const FOOTER = `
Examples:
  mcpassay lock npm:@modelcontextprotocol/server-filesystem -- ./docs
  mcpassay lock npm:@modelcontextprotocol/server-memory --needs read
  mcpassay lock .mcp.json

Exit codes:
  0  locked
  1  a server was not locked, since its verdict is "do not run"
  2  bad usage, or a target, the lock, the policy or the key could not be read`;

function describe(): Command {
  const command = new Command("mcpassay lock")
    .usage("<target> [options] [-- server arguments]")
    .description("Approve a server: review it, list it in the sandbox, and write a signed lock and a policy.")
    .argument("[target]", "as for review, or a client's config; with --name alone, that entry's code again")
    .option("--lock <file>", "the lock to write (default: mcpassay.lock)")
    .option("--name <name>", "the entry's name (default: the package's, or the key in the config)")
    .option("--needs <access>", "read: allow only the tools that really only read; all: undo that")
    .option("--allow-do-not-run", 'lock it although its verdict is "do not run"')
    .option("--no-live", "start nothing, and let the guard pin on first use what the code does not settle");
  return addJobFlags(command).addHelpText("after", FOOTER);
}

export async function run(argv: string[], context: Context): Promise<number> {
  const { stdout, stderr, env, cwd } = context;
  const parsed = await parseArguments<Flags>(describe(), argv, context);
  if (!parsed) return EXIT.ok;
  const { allowDoNotRun, needs: given } = parsed.flags;
  const needs = given === undefined ? undefined : oneOf(["read", "all"], given, "--needs");
  const result = await runJob(parsed, context, (options) =>
    lock(parsed.operands[0], { ...options, needs, allowDoNotRun }),
  );
  const { locked, refused, errors } = result;
  if (locked.length + refused.length + errors.length === 0)
    throw new CommandError("the config has no enabled server to lock");
  const policies = locked.length > 0 ? readPolicies(result.policyFile, env) : new Map();
  const screen = { colour: wantsColour(stdout, env), width: screenWidth(stdout, env), cwd };
  await writeStream(stdout, renderLocked(result, policies, screen));
  for (const error of errors) stderr.write(targetErrorLine(error));
  return errors.length > 0 ? EXIT.error : refused.length > 0 ? EXIT.finding : EXIT.ok;
}
