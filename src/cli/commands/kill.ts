import { Command } from "commander";
import { type Killed, killServer, releaseServer } from "../../kill/kill.ts";
import { visible } from "../../report/visible.ts";
import { shellWord } from "../../util/shell-word.ts";
import { parseArguments } from "../arguments.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit-code.ts";
import { CommandError, errorLine } from "../messages.ts";
import { writeStream } from "../output.ts";

export async function run(argv: string[], context: Context): Promise<number> {
  const { stdout, stderr, env } = context;
  const command = new Command("mcpassay kill")
    .description("End what guards started for a server, block it from starting again, and list what to revoke.")
    .argument("[name]", "the server's name in the lock")
    .option("--release", "lift the block");
  const parsed = await parseArguments<{ release?: true }>(command, argv, context);
  if (!parsed) return EXIT.ok;
  const [name, ...more] = [...parsed.operands, ...parsed.rest];
  if (!name || more.length > 0) throw new CommandError("name one server, as in: mcpassay kill notes");
  const say = (lines: string[]) => writeStream(stdout, lines.map((line) => `${visible(line)}\n`).join(""));

  if (parsed.flags.release) {
    const wasBlocked = releaseServer(name, env);
    await say([wasBlocked ? `${name} may start again. Restart it in your client.` : `${name} is not blocked.`]);
    return EXIT.ok;
  }
  const killed = await killServer(name, env);
  await say(summary(name, killed));
  const problems = [
    ...(killed.unblocked ? [killed.unblocked] : []),
    ...killed.survivors.map((pid) => `process ${pid} could not be ended. End it as the user who owns it`),
    ...killed.unreadable.map(
      ({ file, isNewer }) =>
        `${file} cannot be read, so a server that it names may still run${isNewer ? ". A newer mcpassay wrote it: update this one" : ""}`,
    ),
  ];
  for (const problem of problems) stderr.write(errorLine(problem));
  if (problems.length > 0) return EXIT.error;
  return killed.known ? EXIT.ok : EXIT.inconclusive;
}

function summary(name: string, killed: Killed): string[] {
  const { known, others, guards, processes, survivors, credentials, unblocked } = killed;
  const blocked = unblocked
    ? "It could not be blocked, so quit the client that would start it again."
    : `Guards refuse to start it until you run: mcpassay kill ${shellWord(name)} --release`;
  if (!known && processes === 0) {
    return [
      `Nothing was ended: no guard has run a server called ${name}. One that a client starts directly is not found.`,
      ...(others.length > 0 ? [`Guards have run: ${others.join(", ")}`] : []),
      blocked,
    ];
  }
  const ended = `${processes} ${processes === 1 ? "process" : "processes"} and ${guards} ${guards === 1 ? "guard" : "guards"}`;
  const outcome = survivors.length > 0 ? `Could not end all of ${name}'s ${ended}.` : `Ended ${name}: ${ended}.`;
  return [
    guards + processes === 0 ? `${name} was not running.` : outcome,
    blocked,
    "",
    credentials.length > 0 ? "It held these credentials:" : "No credential is on record for it.",
    ...credentials.map((it) => `  ${it.name}: ${it.revoke}`),
  ];
}
