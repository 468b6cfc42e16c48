import { type ParseError, parse } from "jsonc-parser";
import { TargetError } from "../../model/errors.ts";
import { readSavedText } from "../../util/disk.ts";
import { type Fields, isFields } from "../../util/json.ts";

/** A JSON object as people save it, with comments and trailing commas. `subject` names the file in an error. */
export function readJsonFile(folder: string, name: string, subject: string): Fields {
  const text = readSavedText(folder, name) ?? "";
  const errors: ParseError[] = [];
  let content: unknown;
  try {
    content = parse(text, errors, { allowTrailingComma: true });
  } catch {
    // Nested deeply enough to overflow the stack.
  }
  if (errors.length === 0 && isFields(content)) return content;
  const place = errors[0] ? ` (line ${text.slice(0, errors[0].offset).split("\n").length})` : "";
  throw new TargetError(`${subject} is not a valid JSON object${place}. Correct it and try again.`);
}
