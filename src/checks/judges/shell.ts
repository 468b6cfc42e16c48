import type { Step } from "../../model/evidence.ts";
import { keyOf, perText } from "../memo.ts";
import type { Judge } from "./judgement.ts";
import { anywhere, type Danger, probingJudge } from "./probing.ts";
import { lexShell } from "./shell-lexer.ts";

const BREAKS = ["$(x)", "`x`", ";x", "|x", "&x", "\nx", ">x"];
/** Each break as it is, after a closing quote, and after a backslash that an escaper may overlook. */
const PROBES = anywhere(
  ...["", '"', "'", '\\"', "\\'", "\\", "''", '""'].flatMap((lead) => BREAKS.map((text) => lead + text)),
);

const knownJudges = perText<Judge>();

/** Python's `$` lets this through, and the next word then starts a command. */
const LINE_END = anywhere("\n");

/** Several rules ask about each value in a command line, and many tools build theirs alike. */
export function shellJudge(before: string, steps: Step[], callerWritesNextWord = false): Judge {
  return knownJudges(`${callerWritesNextWord} ${keyOf(steps)}${before}`, () => {
    const danger = shellDanger(before);
    return probingJudge(steps, callerWritesNextWord ? { ...danger, probes: [...PROBES, ...LINE_END] } : danger);
  });
}

export function shellDanger(before: string): Danger {
  return {
    probes: PROBES,
    isLive: (pieces) => pieces.some((value) => lexShell(before + value).operators.some((at) => at >= before.length)),
  };
}
