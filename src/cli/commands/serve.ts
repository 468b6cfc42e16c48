import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { collect, parseArguments, refuseEmpty } from "../arguments.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit-code.ts";
import { CommandError } from "../messages.ts";

interface Flags {
  folder?: string[];
  clients?: boolean;
  offline?: boolean;
}

export async function run(argv: string[], context: Context): Promise<number> {
  const { cwd, env } = context;
  const command = new Command("mcpassay serve")
    .description("Be an MCP server on stdio, so that an assistant can have servers reviewed. It never starts one.")
    .option("--folder <folder>", "let it have code in this folder reviewed too; may be repeated", collect)
    .option("--clients", "let it have the servers in this machine's client configs reviewed too")
    .option("--offline", "use no network, only packages that are already cached");
  const parsed = await parseArguments<Flags>(command, argv, context);
  if (!parsed) return EXIT.ok;
  const { folder = [], clients, offline } = parsed.flags;
  refuseEmpty({ "--folder": folder });
  const args = [
    ...folder.map((name) => `--folder=${realFolder(name, cwd)}`),
    clients && "--clients",
    offline && "--offline",
  ];

  const program = fileURLToPath(new URL("./server.cjs", import.meta.url));
  const server = spawn(process.execPath, [program, ...args.flatMap((it) => it || [])], { cwd, env, stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => server.kill(signal));
  const [code] = await once(server, "exit");
  // With no code a signal has ended it, which is in order only where it was passed on from here.
  return code === 0 || (code === null && server.killed) ? EXIT.ok : EXIT.error;
}

function realFolder(name: string, cwd: string): string {
  const folder = path.resolve(cwd, name);
  if (fs.existsSync(folder) && fs.statSync(folder).isDirectory()) return fs.realpathSync(folder);
  throw new CommandError(`--folder takes a folder that exists, not '${name}'`);
}
