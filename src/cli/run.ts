import { COMMANDS, isCommand } from "./commands.ts";
import type { Context } from "./context.ts";
import { EXIT } from "./exit-code.ts";
import { errorLine, explain } from "./messages.ts";

/** The whole command. It returns the exit code, and never throws. */
export async function run(argv: string[], context: Context): Promise<number> {
  const { stdout, stderr } = context;
  // A failed write also raises an event, which would end the process. The write's own callback deals with it.
  for (const stream of [stdout, stderr]) stream.on("error", () => {});
  try {
    const [first, ...others] = argv[0] === "help" ? [...argv.slice(1), "--help"] : argv;
    // `review` may also follow options, so that command drops the word itself.
    if (first !== "review" && isCommand(first)) return await (await COMMANDS[first].load()).run(others, context);
    return await (await COMMANDS.review.load()).run(first === undefined ? [] : [first, ...others], context);
  } catch (error) {
    stderr.write(errorLine(explain(error)));
    return EXIT.error;
  }
}
