// What each SDK lets into the parameters of a resource's URI template.
import { testText } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { isOpen, type Value } from "../../../engine/core/values.ts";
import { isAtLeast, type ServerState } from "./state.ts";

/** Generation 1 matches one segment and does not decode it. The others decode, and the newer refuse paths that leave. */
export function confineParameters(m: Machine, { flavour, object }: ServerState, uri: Value, parsed: Value): void {
  const refuses = (flavour === "mcp 2" || isAtLeast(m, "fastmcp", "4.0.0")) && !get(m, object, "%unconfined");
  for (const [, name] of typeof uri === "string" ? uri.matchAll(/\{\W?(\w+)\*?\}/g) : []) {
    const value = get(m, parsed, name);
    if (!isOpen(value)) continue;
    if (flavour === "mcp 1") m.assume(matches(m, value, "^[^/]+$", ""));
    else if (refuses)
      m.assume(not(m.logic.or(testText(m, "contains", value, ".."), testText(m, "starts-with", value, "/"))));
  }
}
