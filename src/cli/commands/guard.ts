import type { Writable } from "node:stream";
import { Command } from "commander";
import { guard } from "../../guard/guard.ts";
import type { Environment } from "../../util/environment.ts";
import { collect, oneOf, parseArguments, refuseEmpty } from "../arguments.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit-code.ts";
import { CommandError, errorLine } from "../messages.ts";

interface Flags {
  lock?: string;
  name?: string;
  log?: string;
  sandbox?: true;
  needs?: string;
  header?: string[];
  headerEnv?: string[];
}

const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;
/** For a client to take the last answers. */
const FLUSH_MS = 5000;
const MOST_UNREAD = 1024 * 1024;

export async function run(argv: string[], context: Context): Promise<number> {
  const command = new Command("mcpassay guard")
    .description("Stand between a client and a server, and hold the server to its lock and policy.")
    .usage("[options] -- <command> [arguments...]\n       mcpassay guard [options] <url>")
    .argument("[url...]")
    .option("--lock <file>", "the lock, with the policy beside it (default: ./mcpassay.lock)")
    .option("--name <name>", "the lock's entry (default: the one for this command)")
    .option("--needs <access>", "read: only the tools that really only read")
    .option("--sandbox", "have the system enforce the policy's folders and hosts (Linux)")
    .option("--log <folder>", "where the audit logs are kept")
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the help shows this form.
    .option("--header <name: value>", "send a header to the URL; ${VARIABLE} in it is filled in", collect)
    .option("--header-env <name=variable>", "send a header with a variable's value", collect);
  const parsed = await parseArguments<Flags>(command, argv, context);
  if (!parsed) return EXIT.ok;
  const { flags, operands, rest } = parsed;
  const { stdin, stdout, stderr, env, cwd } = context;
  refuseEmpty({ "--lock": flags.lock, "--name": flags.name, "--log": flags.log });
  const words = [...operands, ...rest];
  const isUrl = words.length === 1 && /^https?:\/\//i.test(words[0] ?? "");
  if (!words[0] || (operands.length > 0 && !isUrl)) {
    throw new CommandError("name the server: mcpassay guard -- <command>, or mcpassay guard <url>");
  }
  if (isUrl && flags.sandbox)
    throw new CommandError("--sandbox cannot hold a server that runs elsewhere. Leave it out");
  if (!isUrl && (flags.header || flags.headerEnv)) throw new CommandError("headers are only sent to a URL");
  const onlyReading = flags.needs !== undefined && oneOf(["read"], flags.needs, "--needs") === "read";
  const options = { ...flags, ...headersOf(flags, env), words, onlyReading, sandbox: flags.sandbox === true };
  if (!stdin) throw new CommandError("the guard needs a client on its standard input");

  const stopping = new AbortController();
  const stop = (signal: string) => stopping.abort(signal);
  for (const signal of SIGNALS) process.on(signal, stop);
  try {
    const [output, errors] = [stdout as Writable, stderr as Writable];
    // Remarks that nobody reads are dropped. The log has those that matter.
    const say = (line: string) => void (errors.writableLength < MOST_UNREAD && errors.write(errorLine(line)));
    return await guard(options, { input: stdin, output, errors, say, env, cwd, signal: stopping.signal });
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
    // A client that has stopped reading would keep this process alive.
    if (stdout === process.stdout) setTimeout(() => process.exit(), FLUSH_MS).unref();
  }
}

function headersOf({ header = [], headerEnv = [] }: Flags, env: Environment) {
  const headers: Record<string, string> = {};
  const secretHeaders: string[] = [];
  const filledIn = (name: string, variable: string) => {
    const value = env[variable];
    if (!value) throw new CommandError(`the header ${name} needs the variable ${variable}, which is not set`);
    secretHeaders.push(name);
    return value;
  };
  // What was given is not quoted back: it may be the credential.
  for (const text of header) {
    const [, name, value = ""] = /^([\w!#$%&'*+.^`|~-]+):(.*)$/s.exec(text) ?? [];
    if (!name) throw new CommandError('--header takes "Name: value"');
    headers[name] = value.replace(/\$\{(\w+)\}/g, (_, variable) => filledIn(name, variable)).trim();
  }
  for (const text of headerEnv) {
    const [, name, variable] = /^([\w!#$%&'*+.^`|~-]+)=(\w+)$/.exec(text) ?? [];
    if (!name || !variable) throw new CommandError("--header-env takes Name=VARIABLE");
    headers[name] = filledIn(name, variable).trim();
  }
  const bad = Object.keys(headers).find((name) => /[^\t -~]/.test(headers[name] ?? ""));
  if (bad) throw new CommandError(`the header ${bad} holds a line break or a character that is not ASCII`);
  return { headers, secretHeaders };
}
