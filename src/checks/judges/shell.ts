import { anywhere, type Danger } from "./probing.ts";
import { lexShell } from "./shell-lexer.ts";

const BREAKS = ["$(x)", "`x`", ";x", "|x", "&x", "\nx", ">x"];
/** Each break as it is, after a closing quote, and after a backslash that an escaper may overlook. */
const PROBES = anywhere(
  ...["", '"', "'", '\\"', "\\'", "\\", "''", '""'].flatMap((lead) => BREAKS.map((text) => lead + text)),
);

export function shellDanger(before: string): Danger {
  return {
    probes: PROBES,
    isLive: (pieces) => pieces.some((value) => lexShell(before + value).operators.some((at) => at >= before.length)),
  };
}
