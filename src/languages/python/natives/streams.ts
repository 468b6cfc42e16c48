// Open files, on disk or in memory, and the formats that are read from them.
import { invokeMethod } from "../../../engine/core/calls.ts";
import { NEVER } from "../../../engine/core/conditions.ts";
import { get, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks } from "../../../engine/core/marks.ts";
import { concat, mix, render } from "../../../engine/core/text.ts";
import {
  type Call,
  type External,
  externalOf,
  Host,
  hostOf,
  MISSING,
  type Native,
  type Obj,
  type Value,
} from "../../../engine/core/values.ts";
import { importLibrary, instanceOf } from "../../../engine/library/externals.ts";
import { fromJson } from "../../../engine/library/json.ts";
import { noteSaved } from "../../../engine/library/scripts.ts";
import { arg } from "../../../libraries/define.ts";
import { loadYaml } from "../../lazy.ts";
import { table } from "../../table.ts";
import { given, lastName, memberOf, type Natives, raiseUnless, record, runOf } from "./support.ts";

const CONTENTS = "%contents";
const SAFE_LOADER = /(Safe|Base|Full)Loader$/;

class Stream extends Host {
  /** The call that opened it; absent for one in memory. */
  readonly opener: External | undefined;

  constructor(opener: External | undefined) {
    super();
    this.opener = opener;
  }

  override method(name: string): Native | undefined {
    return METHODS.get(name);
  }
}

export function newStream(m: Machine, contents: Value, name?: Value, opener?: External): Obj {
  const stream = instanceOf(m, importLibrary(m, "builtins").external as External, "File#");
  stream.host = new Stream(opener);
  stream.slots.set(CONTENTS, contents).set("name", name);
  return stream;
}

const METHODS = table<Native>({
  "read|readline|getvalue|getbuffer": (m, { self }) => get(m, self, CONTENTS),
  "readlines|__iter__|__aiter__": (m, { self }) =>
    m.each(get(m, self, CONTENTS), (text) =>
      typeof text === "string" ? m.listOf(text.match(/.*\n|.+/g) ?? []) : runOf(m, text),
    ),
  "write|writelines": (m, call) => {
    const { opener } = hostOf(call.self, Stream) as Stream;
    const [data] = call.args;
    if (opener) noteSaved(m, render(m, get(m, call.self, "name")), data);
    if (!opener) store(m, call.self as Obj, CONTENTS, concat(m, [get(m, call.self, CONTENTS), data]));
    else if (deepMarks(m, data).some(({ chain }) => chain.source.kind !== "response"))
      record(m, call, opener, { effect: "file", action: "write", data: arg(0) });
    return null;
  },
});

/** A text as it is, or what an open file holds. */
export const textIn = (m: Machine, source: Value): Value =>
  m.each(source, (single) =>
    hostOf(single, Stream) ? invokeMethod(m, single, "read", { self: single, args: [] }) : single,
  );

/** False where `target` is no open file. */
export function writeTo(m: Machine, target: Value, text: Value): boolean {
  if (!hostOf(target, Stream)) return false;
  invokeMethod(m, target, "write", { self: target, args: [text] });
  return true;
}

function parseYaml(m: Machine, call: Call, external: External): Value {
  const text = textIn(m, given(m, call, 0, "stream"));
  if (typeof text !== "string" || lastName(external).endsWith("_all")) return mix(m, [text]);
  m.tick(text.length >> 3);
  try {
    return fromJson(m, loadYaml().parse(text, { logLevel: "error", version: "1.1" }));
  } catch (error) {
    if (!(error instanceof loadYaml().YAMLError || error instanceof ReferenceError)) throw error;
    return void raiseUnless(m, NEVER, "Exception");
  }
}

function loadObjects(m: Machine, call: Call, external: External): Value {
  const text = textIn(m, given(m, call, 0, "stream"));
  record(m, { ...call, args: [text] }, external);
  return mix(m, [text]);
}

export const STREAM_NATIVES: Natives = {
  "memory-file": (m, { args }) => newStream(m, args[0] ?? ""),
  "parse-document": (m, call, external) => {
    if (memberOf(external).effect && !hostOf(call.args[0], Stream)) record(m, call, external);
    return mix(m, [textIn(m, call.args[0])]);
  },
  "dump-document": (m, call) => {
    const text = mix(m, [call.args[0]], undefined, "string");
    return writeTo(m, given(m, call, 1, "stream"), text) ? null : text;
  },
  "row-writer": (m, { args: [stream] }) => {
    const write = m.native((_, { args }) => writeTo(m, stream, mix(m, args, undefined, "string")));
    return m.object({ writerow: write, writerows: write, writeheader: write });
  },
  "parse-yaml": parseYaml,
  "load-objects": loadObjects,
  "load-yaml": (m, call, external) => {
    const loaders = m.options(given(m, call, 1, "Loader"));
    const isSafe = loaders.every(({ value }) => SAFE_LOADER.test(externalOf(value)?.path ?? ""));
    return (isSafe ? parseYaml : loadObjects)(m, call, external);
  },
  /** The same argument takes markup or a location. A text that the server has begun is markup. */
  "read-or-parse": (m, { args: [source] }) => (/^\s*[<{[]/.test(render(m, source)) ? mix(m, [source]) : MISSING),
};
