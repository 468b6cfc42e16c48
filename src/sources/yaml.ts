import { parse } from "yaml";

/** Every scalar stays text, so that version 1.10 does not become 1.1. */
export function parseYamlOrNull(text: string): unknown {
  try {
    return parse(text, { schema: "failsafe", logLevel: "error", uniqueKeys: false });
  } catch {
    return null;
  }
}
