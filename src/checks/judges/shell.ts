import type { Step } from "../../model/evidence.ts";
import type { Effect } from "../../model/server-map.ts";
import { keyOf, perText } from "../memo.ts";
import { lexCmd } from "./cmd-lexer.ts";
import type { Judge } from "./judgement.ts";
import { anywhere, type Danger, probingJudge } from "./probing.ts";
import { lexShell } from "./shell-lexer.ts";

type Lexer = typeof lexShell;

/** A shell that is started only on Windows is `cmd`, unless it is named. PowerShell quotes much as `sh` does. */
export const lexerFor = ({ traits, settings }: Effect): Lexer =>
  traits.includes("cmd") || (settings.includes("Windows") && !traits.includes("powershell")) ? lexCmd : lexShell;

const BREAKS = ["$(x)", "`x`", ";x", "|x", "&x", "\nx", ">x"];
/** Each break as it is, after a closing quote, and after a backslash that an escaper may overlook. */
const PROBES = anywhere(
  ...["", '"', "'", '\\"', "\\'", "\\", "''", '""'].flatMap((lead) => BREAKS.map((text) => lead + text)),
);

const knownJudges = perText<Judge>();

/** Python's `$` lets this through, and the next word then starts a command. */
const LINE_END = anywhere("\n");

/** Several rules ask about each value in a command line, and many tools build theirs alike. */
export function shellJudge(before: string, steps: Step[], lex: Lexer, callerWritesNextWord: boolean): Judge {
  return knownJudges(`${lex === lexCmd} ${callerWritesNextWord} ${keyOf(steps)}${before}`, () => {
    const danger = shellDanger(before, lex);
    return probingJudge(steps, callerWritesNextWord ? { ...danger, probes: [...PROBES, ...LINE_END] } : danger);
  });
}

export function shellDanger(before: string, lex: Lexer = lexShell): Danger {
  return {
    probes: PROBES,
    isLive: (pieces) => pieces.some((value) => lex(before + value).operators.some((at) => at >= before.length)),
  };
}
