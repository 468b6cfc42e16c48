import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { LimitName } from "../model/observation.ts";
import type { Running } from "../sandbox/types.ts";
import { shown } from "../util/messages.ts";

const LONGEST = 300;
const ENDING_MS = 1_000;
/** Frames of a stack, the fields of a printed error, and the runtime's own farewell. */
const SAYS_NOTHING = /^\s+(at |File "|\w+: )|^[\s\W]*$|^Node\.js v\d|^Traceback|^\s*throw |^exit status \d/;
const NAMES_CAUSE = /^\W*[\w.]*(Error|Exception|panic|fatal)\b/i;

const LIMIT_WORDS: Record<LimitName, string> = {
  time: "ran out of time",
  memory: "took more memory than the sandbox allows",
  processes: "started more processes than the sandbox allows",
  output: "wrote more output than the sandbox allows",
  disk: "filled the sandbox's disk",
};

/** Stops it, and says how it ended where that tells more than `why`. Both complete "The server …". */
export async function endingWords(running: Running, why: string): Promise<string> {
  const isEnding = /^(exited|broke off|could not be reached|ended)/.test(why);
  if (isEnding) await Promise.race([running.ended, sleep(ENDING_MS, null, { ref: false })]);
  const ending = await running.stop();
  if (ending.kind === "limit") return LIMIT_WORDS[ending.limit];
  return ending.kind === "exit" && isEnding ? `exited with code ${ending.code}` : why;
}

/** The clause, and then the end of what the server wrote, on one line. It ends as a sentence does. */
export function withLastWords(clause: string, output: string): string {
  const lines = stripVTControlCharacters(output)
    .split(/\r?\n/)
    .filter((line) => !SAYS_NOTHING.test(line));
  const cause = lines.findLastIndex((line) => NAMES_CAUSE.test(line));
  const start = cause < 0 ? Math.max(0, lines.length - 3) : cause;
  const words = lines.slice(start, start + 3).join(" ");
  return words ? `${clause}. Its last words: "${shown(words.replace(/\s+/g, " ").trim(), LONGEST)}"` : `${clause}.`;
}
