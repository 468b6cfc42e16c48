import type { ServerMap } from "../model/server-map.ts";
import { GO } from "./fixes/go.ts";
import { type Fixes, type FixName, IN_WORDS } from "./fixes/in-words.ts";
import { JAVASCRIPT } from "./fixes/javascript.ts";
import { PYTHON } from "./fixes/python.ts";

export type { FixName };

const AS_CODE: Record<string, Fixes> = { JavaScript: JAVASCRIPT, TypeScript: JAVASCRIPT, Python: PYTHON, Go: GO };

/** Code to paste where the server's language has some, and a sentence where it has not. */
export function fixFor({ language }: ServerMap, name: FixName, parameter = "", program = "program"): string {
  const value = /[A-Za-z_]\w*(?=\W*$)/.exec(parameter.slice(-80))?.[0] ?? "value";
  return AS_CODE[language]?.[name](value, program) ?? IN_WORDS[name];
}
