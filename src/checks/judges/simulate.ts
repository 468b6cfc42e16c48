import { posix } from "node:path";
import type { Step } from "../../model/evidence.ts";
import { boundedRegex } from "../../model/patterns.ts";
import { isEachCharacter } from "./characters.ts";
import { canHold } from "./pattern-language.ts";

/** Stands for whichever folder a path is put under. */
export const FOLDER = "/r/r";

/** A chain of replacements can double a text each time. */
const MAX_LENGTH = 1_000;

export interface Simulated {
  /** More than one after a split. */
  pieces: string[];
  /** A step that might have changed the text could not be carried out. */
  unsure: boolean;
}

function decode(text: string): string {
  return text.replace(/%([0-7][\da-f])/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

function split(text: string, separator: string): string[] | null {
  const isPattern = separator.length > 1 && /[\\[+*|]/.test(separator) && parseable(separator);
  const by = isPattern ? boundedRegex(separator, "", text.length) : separator;
  return by === null ? null : text.split(by).map((piece) => piece ?? "");
}

const parseable = (source: string) => boundedRegex(source, "", 0) !== null;

function replace(
  text: string,
  { pattern, flags, all, replacement }: Extract<Step, { kind: "replace" }>,
): string | null {
  const target =
    flags === null ? pattern : boundedRegex(pattern, all && !flags.includes("g") ? `${flags}g` : flags, text.length);
  if (target === null) return null;
  if (replacement === null) return text.replace(target, "") === text ? text : null;
  if (replacement.length > MAX_LENGTH / 10) return null;
  return all ? text.replaceAll(target, replacement) : text.replace(target, replacement);
}

function asGroup(pattern: string, flags: string, text: string): string {
  if (canHold(pattern, flags, { text }) === false) return "x";
  return canHold(pattern, flags, { text, leading: true }) === false ? `x${text}` : text;
}

function applyStep(step: Step, text: string, underFolder: boolean): string | string[] | null {
  switch (step.kind) {
    case "url-encode":
      return encodeURIComponent(text.replace(/[^\0-\x7f]/g, "x"));
    case "dns":
      return "0.0.0.0";
    case "decode":
      return decode(text);
    case "shell-quote":
      return `'${text.replaceAll("'", "'\\''")}'`;
    case "sql-quote":
      return `'${text.replaceAll("'", "''")}'`;
    case "json":
      return JSON.stringify(text);
    case "replace":
      return replace(text, step);
    case "split":
      // Characters that are taken one by one are put together again.
      return isEachCharacter(step) ? text : split(text, step.separator);
    case "path-join":
      return step.base === null || underFolder ? posix.normalize(text) : posix.join(FOLDER, text);
    case "path-append":
      return text.startsWith("/") ? text : `${FOLDER}/${text}`;
    case "path-resolve":
    case "path-real":
      return posix.resolve(FOLDER, text);
    case "path-relative":
      return posix.relative(FOLDER, posix.resolve(FOLDER, text));
    case "path-normalize":
      return posix.normalize(text);
    case "path-name":
      return posix.basename(text);
    case "part":
      // A caller can put the probe in whichever part is taken, if that part can hold it.
      return step.pattern ? asGroup(step.pattern, step.flags ?? "", text) : text;
    default:
      return text;
  }
}

export const putsUnderFolder = (step: Step): boolean =>
  step.kind === "path-join" ? step.base !== null : /^path-(append|resolve|real)$/.test(step.kind);

/** Does to a probe what the reviewed code does to the value, so that an escaper is judged by its output. */
export function simulate(steps: Step[], probe: string): Simulated {
  let pieces = [probe];
  let unsure = false;
  let underFolder = false;
  for (const step of steps) {
    const results =
      step.kind === "first" ? pieces.slice(0, 1) : pieces.map((text) => applyStep(step, text, underFolder));
    const next = results.flatMap((result, index) => result ?? (pieces[index] as string));
    const tooLong = next.join(" ").length > MAX_LENGTH;
    unsure ||= tooLong || results.includes(null);
    if (!tooLong) pieces = next;
    underFolder ||= putsUnderFolder(step);
  }
  return { pieces, unsure };
}
