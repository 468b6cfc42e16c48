import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { Command } from "commander";
import { type ConfigPlace, findConfigs, placeOfFile } from "../../clients/find.ts";
import { type Machine, thisMachine } from "../../clients/machine.ts";
import { ConfigError, TargetError } from "../../model/errors.ts";
import { apply } from "../../protect/apply.ts";
import { type Plan, planFor, type Wishes } from "../../protect/plan.ts";
import { isFromNpx } from "../../protect/program.ts";
import { planLines } from "../../protect/render.ts";
import { visible } from "../../report/visible.ts";
import { homeOf } from "../../util/environment.ts";
import { collect, oneOf, parseArguments, refuseEmpty } from "../arguments.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit-code.ts";
import { CommandError, errorLine } from "../messages.ts";
import { writeStream } from "../output.ts";

interface Flags {
  server?: string[];
  lock?: string;
  sandbox?: true;
  needs?: string;
  undo?: true;
  yes?: true;
  dryRun?: true;
}

const describe = () =>
  new Command("mcpassay protect")
    .description(
      "Put the guard before each locked server in your clients' configs. It shows the change and asks first.",
    )
    .argument("[config...]", "a client's config (default: yours, and this project's)")
    .option("--server <name>", "only this entry (repeatable)", collect)
    .option("--lock <file>", "the lock that approves the servers (default: ./mcpassay.lock)")
    .option("--sandbox", "have the guard run each local server in a sandbox")
    .option("--needs <access>", "read: have the guard offer only the tools that only read")
    .option("--undo", "take the guard out again, and keep other edits")
    .option("-y, --yes", "do not ask")
    .option("--dry-run", "only show the change");

export async function run(argv: string[], context: Context): Promise<number> {
  const { stdout, stderr, env, cwd } = context;
  const parsed = await parseArguments<Flags>(describe(), argv, context);
  if (!parsed) return EXIT.ok;
  const { flags } = parsed;
  const machine = { ...thisMachine(cwd), env, home: homeOf(env) };
  const wishes = wishesOf(flags, cwd);
  if (flags.sandbox && !flags.undo) await requireSandbox();
  const say = (lines: string[]) => writeStream(stdout, lines.map((line) => `${visible(line)}\n`).join(""));
  const problems = new Set<string>();
  const complain = (message: string) => {
    if (!problems.has(message)) stderr.write(errorLine(message));
    problems.add(message);
  };
  // One file must not hold up the others.
  const failed = (error: unknown) => {
    if (!(error instanceof ConfigError || error instanceof TargetError)) throw error;
    complain(error.message);
  };

  const plans: Plan[] = [];
  for (const place of placesOf([...parsed.operands, ...parsed.rest], machine))
    await planFor(place, wishes, machine).then((plan) => plans.push(plan), failed);
  const names = plans.flatMap(({ config }) => config.entries.map(({ name }) => name));
  const stray = wishes.servers.find((name) => !names.includes(name));
  if (stray)
    throw new CommandError(`no config has a server '${stray}'. They have: ${[...new Set(names)].join(", ") || "none"}`);
  for (const { config } of plans) for (const error of config.errors) complain(error);
  if (names.length + problems.size === 0)
    throw new CommandError("found no server in a client's config. Name the config");
  await say(plans.flatMap((plan) => planLines(plan, wishes)));

  const due = plans.filter(({ changes }) => changes.length > 0);
  if (due.length === 0 || flags.dryRun) await say(["Nothing was changed."]);
  else {
    if (isFromNpx() && !wishes.undo)
      await say([
        "This mcpassay lies in a cache, and the entries stop working once that is cleared. Better install it.",
      ]);
    if (
      !flags.yes &&
      !(await agrees(`Change ${due.length === 1 ? "this file" : `these ${due.length} files`}?`, context))
    ) {
      await say(["Nothing was changed."]);
      return EXIT.finding;
    }
    for (const plan of due) await apply(plan, wishes, machine).then(say, failed);
  }
  if (problems.size > 0) return EXIT.error;
  return plans.some(({ left }) => left.length > 0) ? EXIT.finding : EXIT.ok;
}

function wishesOf({ server = [], lock, sandbox, needs, undo }: Flags, cwd: string): Wishes {
  refuseEmpty({ "--server": server, "--lock": lock });
  const options: Wishes["options"] = new Map();
  if (lock) options.set("--lock", path.resolve(cwd, lock));
  if (sandbox) options.set("--sandbox", true);
  if (needs !== undefined) options.set("--needs", oneOf(["read"], needs, "--needs"));
  return { undo: undo === true, servers: server, options };
}

/** Where there is none, a guard with `--sandbox` would start nothing. */
async function requireSandbox(): Promise<void> {
  const sandbox = await (await import("../../sandbox/index.ts")).sandboxAvailability("confine");
  if (!sandbox.available) throw new ConfigError(`--sandbox would not work here: ${sandbox.why} ${sandbox.remedy}`);
}

/** The system's configs are the administrator's, and are changed only when they are named. */
function placesOf(named: string[], machine: Machine): ConfigPlace[] {
  const given = named.map((name) => {
    const file = path.resolve(
      machine.cwd,
      name.replace(/^~(?=[\\/])/, () => machine.home),
    );
    if (!fs.existsSync(file)) throw new CommandError(`there is no file '${name}'. To choose a server, use --server`);
    return placeOfFile(file, machine);
  });
  const places = named.length > 0 ? given : findConfigs(machine).filter(({ scope }) => scope !== "system");
  const files = places.map(({ file }) => fs.realpathSync(file));
  return places.filter((_, at) => files.indexOf(files[at] ?? "") === at);
}

async function agrees(question: string, { stderr, stdin = Readable.from([]) }: Context): Promise<boolean> {
  stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: stdin });
  try {
    for await (const answer of lines) return /^y(es)?$/i.test(answer.trim());
  } finally {
    lines.close();
  }
  stderr.write("\n");
  throw new CommandError("got no answer, so nothing was changed. In a script, use --yes");
}
