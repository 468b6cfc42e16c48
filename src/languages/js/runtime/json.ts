// JSON.parse and JSON.stringify.
import type { Machine } from "../../../engine/core/machine.ts";
import { marksOf } from "../../../engine/core/marks.ts";
import { derive, mix, toText } from "../../../engine/core/text.ts";
import { type Call, isConstant, isFunction, isOpen, Unknown, type Value } from "../../../engine/core/values.ts";
import { exactJson, fromJson, INEXACT } from "../../../engine/library/json.ts";
import { table } from "../../table.ts";

function parseJson(m: Machine, { args: [given] }: Call): Value {
  return m.each(toText(m, given), (text) => {
    if (isOpen(text)) {
      if (marksOf(m, text).some((mark) => mark.chain.source.kind === "wire")) return m.run.message ?? new Unknown();
      if (text.derived?.has("parsed")) return text.derived.get("parsed");
      m.mayThrow();
      return derive(m, text, "JSON.parse", { kind: "decode" });
    }
    try {
      return fromJson(m, JSON.parse(String(text)));
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      return void m.raise(new Unknown());
    }
  });
}

function stringify(m: Machine, { args: [value, replacer, indent] }: Call): Value {
  m.run.noteReply(m, value);
  const exact = isFunction(replacer) || m.run.phase === "request" ? INEXACT : exactJson(m, value);
  if (exact !== INEXACT) return JSON.stringify(exact, null, isConstant(indent) ? Number(indent) : 0);
  const text = mix(m, [value], { kind: "json" }, "string");
  text.known = "filled";
  // A replacer may leave anything out.
  if (!isConstant(replacer)) text.from = undefined;
  // `JSON.parse(JSON.stringify(x))` is a copy.
  text.derived = new Map([["parsed", value]]);
  return text;
}

export const JSON_FUNCTIONS = table({ parse: parseJson, stringify });
