import { anywhere, type Danger } from "./probing.ts";
import { breaksOut, type Quoting } from "./quote-lexer.ts";

/** What JavaScript, Python, Ruby and AppleScript have in common. */
const SCRIPT: Quoting = {
  pairs: [
    ["'", "'"],
    ['"', '"'],
    ["`", "`"],
    ["/*", "*/"],
    ["// ", "\n"],
    ["# ", "\n"],
  ],
  backslashEscapes: true,
  interpolates: true,
};

const CALLS = anywhere(...["", "'+", '"+', "`+", "\\'+", '\\"+', "${", "\n", "*/"].map((lead) => `${lead}x(x)`));
const TAGS = ["{{", "{%", "<%", "${", "#{"];

export function codeDanger(before: string): Danger {
  return { probes: CALLS, isLive: (pieces) => pieces.some((value) => breaksOut(before, value, SCRIPT, /\(/)) };
}

export const TEMPLATE_DANGER: Danger = {
  probes: anywhere(...TAGS.map((tag) => `${tag}x`)),
  isLive: (pieces) => pieces.some((value) => TAGS.some((tag) => value.includes(tag))),
};
