import { parse, TomlError } from "smol-toml";
import { TargetError } from "../../model/errors.ts";
import type { Fields } from "../../util/json.ts";

/** `subject` names the file in an error. */
export function parseToml(text: string, subject: string): Fields {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    const place = error instanceof TomlError ? ` (line ${error.line})` : "";
    throw new TargetError(`${subject} is not valid TOML${place}. Correct it and try again.`);
  }
}

export function parseTomlOrNull(text: string | null): Fields | null {
  try {
    return text === null ? null : parseToml(text, "");
  } catch {
    return null;
  }
}
