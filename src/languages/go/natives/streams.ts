// Readers and writers, and the encodings that go through them. A reader is the text that it holds.

import { noteLog } from "../../../engine/conduct/outputs.ts";
import { invokeMethod } from "../../../engine/core/calls.ts";
import { asValue } from "../../../engine/core/compare.ts";
import { buildText } from "../../../engine/core/evaluate.ts";
import { get, guardFor, set, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { markOf, marksOf } from "../../../engine/core/marks.ts";
import { concat, derive, mix, toText } from "../../../engine/core/text.ts";
import {
  externalOf,
  filled,
  hostOf,
  isConstant,
  isFunction,
  isOpen,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { runApart } from "../../../engine/library/callbacks.ts";
import { fromJson } from "../../../engine/library/json.ts";
import { loadYaml } from "../../lazy.ts";
import { some } from "../../table.ts";
import { fillBytes } from "../runtime/buffers.ts";
import { length, index as lookUpIn, Mapping } from "../runtime/collections.ts";
import { stop } from "../runtime/concurrency.ts";
import { decodeInto } from "../runtime/decoding.ts";
import { encode } from "../runtime/encoding.ts";
import { mayFail, outsideFailure, succeeds, tuple } from "../runtime/errors.ts";
import { byMember, Foreign, foreign, itemsFrom, type MemberNative } from "../runtime/foreign.ts";
import { hasMethod } from "../runtime/methods.ts";
import { follow, pathToLibrary, Struct } from "../runtime/structs.ts";
import { textOf } from "./strings.ts";

export const reader = (m: Machine, text: Value): Obj => foreign(m, "bytes", "Buffer", { "%text": text });

/** A writer that hands each text to `take`. */
export const writer = (m: Machine, take: (text: Value) => void): Obj =>
  foreign(m, "bytes", "Buffer", { "%write": m.native((_, { args }) => void take(args[0])) });

/** Both ends of a pipe are one buffer. */
export const pipe = (m: Machine): Obj[] => Array(2).fill(reader(m, ""));

const input = (m: Machine) => m.singleton(input, () => ({ loop: undefined as Value, taken: undefined as Value }));

export function noteReadingLoop(m: Machine, loop: Value): undefined {
  if (m.run.phase === "startup") input(m).loop = loop;
}

/** One message from standard input. At start-up the loop that reads it becomes the way in for messages, and waits. */
function nextMessage(m: Machine): Value {
  const [state, { message }] = [input(m), m.run];
  const { loop } = state;
  if (message !== undefined && message !== state.taken) {
    state.taken = message;
    return filled([markOf(m.registry.wire)], "string");
  }
  if (message === undefined && (m.run.phase !== "startup" || !loop)) return some("string");
  const deliver = () => void runApart(m, loop, { self: undefined, args: [] });
  if (message === undefined) m.registry.channels.push({ kind: "stdio", deliver, site: m.site(), when: m.reached() });
  return stop(m);
}

export function contentOf(m: Machine, source: Value): Value {
  return m.each(source, (single) => {
    if (!(single instanceof Obj)) return single ?? "";
    if (single.external?.path === "Input#") return nextMessage(m);
    if (single.slots.has("%source")) return contentOf(m, get(m, single, "%source"));
    if (single.host instanceof Foreign && /^(?:Buffer|Builder|File)$/.test(single.host.name))
      return get(m, single, "%text") ?? "";
    return single.external
      ? new Unknown([markOf(m.registry.response)], "string")
      : mix(m, [single], undefined, "string");
  });
}

const wrapsWriter = (value: Value) => /^NewWriter/.test(externalOf(value)?.made?.by.path ?? "");

/** One text with optional parts stands for all the ways through the branches around the writes. */
function appendText(m: Machine, buffer: Obj, text: Value): void {
  const { pc } = m;
  const added = m.choose(guardFor(m, buffer), toText(m, text), "");
  m.pc = m.floor;
  store(m, buffer, "%text", buildText(m, [get(m, buffer, "%text") ?? "", added]));
  m.pc = pc;
}

export function write(m: Machine, target: Value, text: Value): Value {
  m.each(target, (single) => {
    const take = single instanceof Obj && get(m, single, "%write");
    const type = hostOf(single, Struct)?.type;
    const embedded = type && pathToLibrary(type, "Write");
    if (externalOf(single)?.path === "Output#") noteLog(m, "print", [text]);
    else if (take && isFunction(take)) runApart(m, take, { self: undefined, args: [text] });
    else if (hasMethod(single, "Write")) invokeMethod(m, single, "Write", { self: single, args: [text] });
    else if (embedded) write(m, follow(m, single, embedded), text);
    else if (single instanceof Obj && !single.external) appendText(m, single, text);
    else if (wrapsWriter(single)) write(m, externalOf(single)?.made?.call.args[0], text);
    else set(m, single, new Unknown(), text);
    return undefined;
  });
  return succeeds(m, some("number"));
}

const piece = (m: Machine, source: Value): Value =>
  m.each(contentOf(m, source), (text) =>
    isOpen(text) ? derive(m, text, "[line]", { kind: "part" }, "string") : some("string"),
  );

export const WRITER_MEMBERS: Record<string, MemberNative> = {
  "Write|WriteString": (m, [text], { self }) => write(m, self, textOf(m, text)),
  "WriteByte|WriteRune": (m, [character], { self }) => write(m, self, textOf(m, character)) && null,
  "Close|Flush|Sync|Grow|Buffer|Split|Err|CloseWithError": () => null,
};

export const READER_MEMBERS: Record<string, MemberNative> = {
  "ReadString|ReadBytes|ReadLine|ReadSlice|Peek|ReadRune|ReadByte|Next": (m, _, { self }) => piece(m, self),
  "Read|ReadAt": (m, [buffer], { self }) => fillBytes(m, buffer, contentOf(m, self)),
  WriteTo: (m, [target], { self }) => write(m, target, contentOf(m, self)),
  ReadFrom: (m, [source], { self }) => write(m, self, contentOf(m, source)),
};

export const methodsOf = (types: string, members: Record<string, MemberNative>): Record<string, MemberNative> =>
  Object.fromEntries(Object.entries(members).map(([names, native]) => [`${types}.${names}`, native]));

export const BUFFER_MEMBERS: Record<string, MemberNative> = {
  "NewReader|NewBuffer|NewBufferString": (m, [text]) => reader(m, textOf(m, text)),
  ...methodsOf("Buffer#|Builder#", {
    ...WRITER_MEMBERS,
    ...READER_MEMBERS,
    "String|Bytes": (m, _, { self }) => contentOf(m, self),
    Len: (m, _, { self }) => length(m, contentOf(m, self)),
    Reset: (m, _, { self }) => void set(m, self, "%text", ""),
  }),
};

const copies: MemberNative = (m, [target, source]) => write(m, target, contentOf(m, source)) && some("number");
const scan: MemberNative = (m, _, { self }) => {
  const line = piece(m, self);
  set(m, self, "%line", line);
  return marksOf(m, line).some(({ chain }) => chain.source.kind === "wire") || asValue(m, m.logic.atom());
};

export const IO = byMember({
  ReadAll: (m, [source]) => contentOf(m, source),
  "ReadFull|ReadAtLeast": (m, [source, buffer]) => fillBytes(m, buffer, contentOf(m, source)),
  Pipe: (m) => tuple(m, ...pipe(m)),
  "Copy|CopyN|CopyBuffer": copies,
  WriteString: (m, [target, text]) => write(m, target, textOf(m, text)),
  "LimitReader|NopCloser|NewSectionReader|NewWriter|NewWriterSize": (_, [stream]) => stream,
  TeeReader: (m, [source, target]) => write(m, target, contentOf(m, source)) && source,
  MultiReader: (m, sources) =>
    reader(
      m,
      concat(
        m,
        sources.map((source) => contentOf(m, source)),
      ),
    ),
  MultiWriter: (m, _, call) =>
    writer(m, (text) => {
      for (const { value } of itemsFrom(call, 0)) write(m, value, text);
    }),
  "NewReader|NewReaderSize": (m, [source]) => foreign(m, "bytes", "Buffer", { "%source": source }),
  NewScanner: (m, [source]) => foreign(m, "bufio", "Scanner", { "%source": source }),
  "Scanner#.Scan": scan,
  "Scanner#.Text|Bytes": (m, _, { self }) => get(m, self, "%line") ?? "",
  "Scanner#.Err": () => null,
});

/** The plain data in a text. Undefined for a constant that is not valid. */
export function parsedData(m: Machine, given: Value, module = "json"): Value {
  return m.each(given, (text) => {
    if (isConstant(text)) return parseConstant(m, String(text ?? ""), module);
    if (text instanceof Obj) return encode(m, text);
    if (text instanceof Unknown && text.exactly) return text;
    if (marksOf(m, text).some(({ chain }) => chain.source.kind === "wire")) return m.run.message ?? new Unknown();
    if (text.derived?.has("%encoded")) return encode(m, text.derived.get("%encoded"));
    return derive(m, text, "decode", { kind: "decode" });
  });
}

function parseConstant(m: Machine, text: string, module: string): Value {
  let data: unknown;
  try {
    if (/toml|xml/.test(module)) return text.trim() === "" ? m.object() : new Unknown();
    data = module.includes("yaml") ? loadYaml().parse(text, { logLevel: "error" }) : JSON.parse(text);
  } catch {
    return undefined;
  }
  return fromJson(m, data);
}

export function unmarshal(m: Machine, text: Value, target: Value, module?: string): Value {
  return m.each(parsedData(m, text, module), (data) => {
    if (data === undefined) return outsideFailure(m);
    decodeInto(m, target, data);
    // An unknown stands for an error that may or may not come.
    return data instanceof Unknown ? new Unknown() : null;
  });
}

function marshal(m: Machine, value: Value): Value {
  if (m.run.message !== undefined) m.run.noteReply(m, encode(m, value));
  if (isConstant(value)) return JSON.stringify(value ?? null);
  const text = mix(m, [value], { kind: "json" }, "string");
  text.known = "filled";
  text.derived = new Map([["%encoded", value]]);
  return text;
}

export const ENCODING = byMember({
  "Marshal|MarshalIndent|MarshalToString": (m, [value]) => succeeds(m, marshal(m, value)),
  "Unmarshal|UnmarshalStrict|UnmarshalFromString": (m, [text, target], _, { module }) =>
    unmarshal(m, text, target, module),
  "Decode|WeakDecode": (m, [source, target], _, { module }) => {
    const error = unmarshal(m, source, target, module);
    return module.includes("toml") ? tuple(m, some(), error) : error;
  },
  RawMessage: (_, [text]) => text,
  "Indent|Compact": (m, [target, text]) => write(m, target, text) && null,
  NewDecoder: (m, [source], _, { module }) => foreign(m, module, "Decoder", { "%source": source }),
  NewEncoder: (m, [target], _, { module }) => foreign(m, module, "Encoder", { "%target": target }),
  "Decoder#.Decode": (m, [target], { self }, { module }) => {
    // The decoder of mapstructure is made with its target, and given the data.
    const result = module.includes("mapstructure") && get(m, get(m, self, "%source"), "Result");
    return result ? unmarshal(m, target, result) : unmarshal(m, contentOf(m, self), target, module);
  },
  "Encoder#.Encode": (m, [value], { self }) => {
    const [target, text] = [get(m, self, "%target"), marshal(m, value)];
    if (externalOf(target)?.path !== "Output#") write(m, target, text);
    return null;
  },
});

const SIMPLE_ACTION = /^\{\{-?\s*((?:\.\w+)+|\.)\s*-?\}\}$/;

/** A template's text, with the fields that it names in their places. Any other action may hold any of the data. */
function rendered(m: Machine, template: Value, data: Value): Value {
  if (typeof template !== "string") return concat(m, [template ?? "", mix(m, [data], undefined, "string")]);
  const parts = template.split(/(\{\{[^{}]*\}\})/).map((part, index) => {
    if (index % 2 === 0) return part;
    const path = SIMPLE_ACTION.exec(part)?.[1]?.split(".").filter(Boolean);
    if (/^\{\{-?\s*(?:if|else|end|range|with|define|\/\*)/.test(part)) return "";
    const value = path?.reduce(
      (owner: Value, key) => (hostOf(owner, Mapping) ? lookUpIn(m, owner, key) : get(m, owner, key)),
      data,
    );
    return value ?? mix(m, [data], path ? undefined : { kind: "unknown-call", name: "a template's action" }, "string");
  });
  return buildText(m, parts);
}

/** `Decode(target, source)` of base64 and its like. */
export const decodesBytes: LibraryNative = (m, { args: [target, source] }) =>
  fillBytes(m, target, mix(m, [source], { kind: "decode" }));

export const TEMPLATES = byMember({
  Must: (_, [template]) => template,
  "Template#.Execute|ExecuteTemplate": (m, args, _, { module, made }) => {
    let parsed = made;
    while (parsed && !parsed.by.path.endsWith("Parse")) parsed = parsed.by.made;
    const data = args.at(-1);
    const text =
      module === "html/template"
        ? mix(m, [data], { kind: "url-encode" }, "string")
        : rendered(m, parsed?.call.args[0], data);
    return write(m, args[0], text) && mayFail(m);
  },
});
