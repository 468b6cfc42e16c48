// `json`, and its faster likes.
import type { Machine } from "../../../engine/core/machine.ts";
import { marksOf } from "../../../engine/core/marks.ts";
import { derive, mix, toText } from "../../../engine/core/text.ts";
import { isOpen, type Native, Unknown, type Value } from "../../../engine/core/values.ts";
import { exactJson, fromJson, INEXACT } from "../../../engine/library/json.ts";
import { callMethod } from "./attributes.ts";
import { errorClass, raise } from "./errors.ts";
import { argument, type RuntimeModule } from "./kinds.ts";

export function loads(m: Machine, given: Value): Value {
  return m.each(toText(m, given), (text) => {
    if (!isOpen(text)) return parsed(m, String(text));
    const isMessage = marksOf(m, text).some(({ chain }) => chain.source.kind === "wire");
    if (isMessage) return m.run.message ?? new Unknown();
    const original = text.derived?.get("dumped");
    if (original !== undefined) return original;
    m.mayThrow();
    return derive(m, text, "json.loads", { kind: "decode" });
  });
}

function parsed(m: Machine, text: string): Value {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return raise(m, "JSONDecodeError");
  }
  return fromJson(m, json);
}

export function dumps(m: Machine, value: Value, indent?: Value): Value {
  m.run.noteReply(m, value);
  const exact = m.run.phase === "request" ? INEXACT : exactJson(m, value);
  if (exact !== INEXACT) return JSON.stringify(exact ?? null, null, typeof indent === "number" ? indent : 0);
  return Object.assign(mix(m, [value], { kind: "json" }, "string"), {
    known: "filled",
    derived: new Map([["dumped", value]]),
  });
}

const dumping: Native = (m, call) => dumps(m, argument(call, 0, "obj"), call.named?.get("indent"));

export const JSON_MODULE: RuntimeModule = {
  functions: {
    loads: (m, call) => loads(m, argument(call, 0, "s")),
    load: (m, call) => loads(m, callMethod(m, argument(call, 0, "fp"), "read")),
    dumps: dumping,
    dump: (m, call) => callMethod(m, argument(call, 1, "fp"), "write", [dumping(m, call)]),
  },
  values: { JSONDecodeError: (m) => errorClass(m, "JSONDecodeError") },
};
