import { parse, YAMLError } from "yaml";
import { TargetError } from "../../model/errors.ts";

/** Every scalar stays text, so that version 1.10 does not become 1.1. `subject` names the file in an error. */
export function parseYaml(text: string, subject: string): unknown {
  try {
    return parse(text, { schema: "failsafe", logLevel: "error", uniqueKeys: false });
  } catch (error) {
    const line = error instanceof YAMLError && error.linePos?.[0].line;
    throw new TargetError(`${subject} is not valid YAML${line ? ` (line ${line})` : ""}. Correct it and try again.`);
  }
}

export function parseYamlOrNull(text: string): unknown {
  try {
    return parseYaml(text, "");
  } catch {
    return null;
  }
}
