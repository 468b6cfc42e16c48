import fs from "node:fs";
import { Command } from "commander";
import { type AuditRecord, logsFolder, serverFolder } from "../../audit/format.ts";
import { logFolders, readLog } from "../../audit/read.ts";
import { recordLine } from "../../audit/render.ts";
import { readKey } from "../../lock/key.ts";
import { visibleJson } from "../../report/visible-json.ts";
import { oneOf, parseArguments, refuseEmpty } from "../arguments.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit-code.ts";
import { CommandError, errorLine } from "../messages.ts";
import { writeStream } from "../output.ts";

interface Flags {
  log?: string;
  format: string;
  last?: string;
  refused?: true;
  verify?: true;
}

const MOST_REMARKS = 20;
const LINES_AT_ONCE = 1000;

export async function run(argv: string[], context: Context): Promise<number> {
  const { stdout, stderr, env, cwd } = context;
  const command = new Command("mcpassay log")
    .description("Print the guard's audit log, and check that it was not changed. Exits with 1 if it was.")
    .argument("[name]", "a server's name in the lock (default: all)")
    .option("--log <folder>", "the folder that the guard was given")
    .option("--format <format>", "terminal, or json for the lines as they were written", "terminal")
    .option("--last <count>", "print only so many of the latest lines")
    .option("--refused", "print only what was refused or blocked")
    .option("--verify", "print only whether the log is intact");
  const parsed = await parseArguments<Flags>(command, argv, context);
  if (!parsed) return EXIT.ok;
  const { flags, operands, rest } = parsed;
  refuseEmpty({ "--log": flags.log });
  const isJson = oneOf(["terminal", "json"], flags.format, "--format") === "json";
  if (!/^[1-9]\d*$/.test(flags.last ?? "1")) throw new CommandError("--last takes a whole number above 0");
  const isShown = ({ event }: AuditRecord) =>
    !flags.verify && (flags.refused ? event === "refusal" || event === "blocked" : isJson || event !== "continue");

  const folders = foldersOf(logsFolder(flags.log, cwd, env), operands[0] ?? rest[0]);
  const key = readKey(env);
  const lines: { time: string; text: string }[] = [];
  const remarks = { fault: [] as string[], note: [] as string[], newer: [] as string[] };
  let count = 0;
  for (const folder of folders) {
    for (const entry of explained(folder, readLog(folder, key))) {
      if (entry.kind !== "record") remarks[entry.kind].push(`${entry.file}:${entry.line}: ${entry.what}`);
      else count++;
      if (entry.kind === "record" && isShown(entry.record)) {
        lines.push({ time: entry.record.time, text: (isJson ? visibleJson : recordLine)(entry.record) });
      }
    }
  }
  if (folders.length > 1) lines.sort((a, b) => Number(a.time > b.time) - Number(a.time < b.time));
  const chosen = lines.slice(-Number(flags.last ?? Infinity)).map(({ text }) => `${text}\n`);
  for (let at = 0; at < chosen.length; at += LINES_AT_ONCE) {
    await writeStream(stdout, chosen.slice(at, at + LINES_AT_ONCE).join(""));
  }

  for (const remark of [...remarks.note.slice(-MOST_REMARKS), ...remarks.fault.slice(0, MOST_REMARKS)]) {
    stderr.write(errorLine(remark));
  }
  const faults = remarks.fault.length;
  if (faults === 0 && remarks.newer[0])
    throw new CommandError(`${remarks.newer[0]}, so the log cannot be checked. Update mcpassay`);
  if (count + faults === 0) throw new CommandError(`the audit log in ${folders.join(", ")} is empty`);
  const verdict = faults === 0 ? "The log is intact" : `The log is NOT intact: ${faults} of its checks failed`;
  await writeStream(flags.verify ? stdout : stderr, `${verdict}. Lines checked: ${count}.\n`);
  return faults === 0 ? EXIT.ok : EXIT.finding;
}

function foldersOf(logs: string, name: string | undefined): string[] {
  const where = name === undefined ? logs : serverFolder(logs, name);
  const folders = fs.existsSync(where) ? [...explained(where, logFolders(where))] : [];
  if (folders.length > 0) return folders;
  const whose = name === undefined ? "" : ` of ${name}`;
  throw new CommandError(`there is no audit log${whose} in ${logs}. If the guard was given --log, give the same here`);
}

function* explained<Item>(folder: string, items: Iterable<Item>): Generator<Item> {
  try {
    yield* items;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code ? new CommandError(`cannot read the audit log in ${folder} (${code})`) : error;
  }
}
