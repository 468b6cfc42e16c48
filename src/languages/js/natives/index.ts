// Every library member that is carried out by code, under the name that its description gives.
import { callFunction, construct, invoke, invokeMethod } from "../../../engine/core/calls.ts";
import { asValue, equal, truthy } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import { get, propertiesOf } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { concat, joinItems, mix, render, toText } from "../../../engine/core/text.ts";
import { type Call, closureOf, filled, Host, isList, MISSING, Obj, type Value } from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { importLibrary } from "../../../engine/library/externals.ts";
import { platformOf } from "../../../engine/library/host.ts";
import { fromJson } from "../../../engine/library/json.ts";
import { passedGuard } from "../../../engine/server/request.ts";
import { loadYaml } from "../../lazy.ts";
import type { Loader } from "../loader.ts";
import type { Program } from "../program.ts";
import { asyncStorageConstructor, Emitter, emitterConstructor } from "../runtime/events.ts";
import { standardInput } from "../runtime/process.ts";
import { promisify } from "../runtime/promises.ts";
import { templateTag } from "../runtime/template-tags.ts";
import { urlEncode } from "../runtime/urls.ts";
import { BROWSER_NATIVES } from "./browsers.ts";
import { COMMAND_TAG_NATIVES } from "./command-tags.ts";
import { COMMAND_NATIVES } from "./commands.ts";
import { fileNatives } from "./files.ts";
import { FLAG_NATIVES } from "./flags.ts";
import { INJECTION_NATIVES } from "./injection.ts";
import { PASSING_NATIVES } from "./passing.ts";
import { PATH_NATIVES } from "./paths.ts";
import { TASK_NATIVES } from "./tasks.ts";
import { VALIDATOR_NATIVES } from "./validators.ts";
import { ZOD_NATIVES } from "./zod.ts";

class UriTemplate extends Host {
  override text(m: Machine, self: Obj): Value {
    return get(m, self, "%template");
  }
}

function parseYaml(m: Machine, { args: [text] }: Call): Value | typeof MISSING {
  if (typeof text !== "string") return MISSING;
  m.tick(text.length >> 3);
  try {
    return fromJson(m, loadYaml().parse(text, { logLevel: "error", merge: true }));
  } catch (error) {
    if (!(error instanceof loadYaml().YAMLError || error instanceof ReferenceError)) throw error;
    return void m.raise(filled());
  }
}

function format(m: Machine, { args: [template, ...values] }: Call): Value {
  if (typeof template !== "string") return mix(m, [template, ...values], undefined, "string");
  const pieces = template.split(/%[sdifjoO]/);
  return concat(m, [
    ...pieces.flatMap((piece, index) => (index === 0 ? [piece] : [values[index - 1], piece])),
    ...values.slice(pieces.length - 1).flatMap((value) => [" ", value]),
  ]);
}

/** The flags are letters, or `O_WRONLY` or `O_RDWR` among other bits. */
const opensToWrite = (m: Machine, flags: Value): boolean =>
  m
    .options(flags)
    .some(({ value }) => (typeof value === "number" ? (value & 3) !== 0 : /[wa+]/.test(render(m, value ?? "r"))));

/** mcp-framework makes a tool of the default export of each file in the `tools` folder beside the main file. */
function loadToolClasses(m: Machine, loader: Loader, program: Program): void {
  const folder = `${loader.main.slice(0, loader.main.lastIndexOf("/"))}/tools/`;
  const server = construct(m, get(m, loader.import("mcp-framework", "library", loader.main), "%Registrar"), {
    self: undefined,
    args: [],
  });
  for (const path of program.files.paths()) {
    if (!path.startsWith(folder) || !/(?<!\.(d|test|spec))\.[jt]s$/.test(path)) continue;
    const type = get(m, loader.import(path, "dynamic", loader.main), "default");
    if (type instanceof Obj)
      invokeMethod(m, server, "addTool", { self: server, args: [construct(m, type, { self: undefined, args: [] })] });
  }
}

export function nativesFor(program: Program, loaderOf: (m: Machine) => Loader): Record<string, LibraryNative> {
  return {
    ...fileNatives(program.files),
    ...PATH_NATIVES,
    ...ZOD_NATIVES,
    ...TASK_NATIVES,
    ...VALIDATOR_NATIVES,
    ...FLAG_NATIVES,
    ...COMMAND_NATIVES,
    ...INJECTION_NATIVES,
    ...BROWSER_NATIVES,
    ...COMMAND_TAG_NATIVES,
    promisify,
    format,
    yaml: parseYaml,
    emitter: emitterConstructor,
    "async-storage": asyncStorageConstructor,
    "template-tag": templateTag,
    ...PASSING_NATIVES,
    platform: platformOf,
    folder: (m, _, { path }) =>
      m.singleton(`folder ${path}`, () => (path === "tmpdir" ? "/tmp" : filled([], "string"))),
    inherits: (m, { args: [child, parent] }) =>
      void invokeMethod(m, m.language.global(m, "Object"), "setPrototypeOf", {
        self: undefined,
        args: [get(m, child, "prototype"), get(m, parent, "prototype")],
      }),
    "create-require": (m, { args }) => loaderOf(m).makeRequire(render(m, args[0]).replace(/^file:\/\//, "")),
    lines: (m, { args: [given] }) =>
      given === standardInput(m) || get(m, given, "input") === standardInput(m) ? standardInput(m) : MISSING,
    "uri-template": (m, { args }) => m.object({ "%template": args[0], uriTemplate: args[0] }, new UriTemplate()),
    "query-string": (m, { args }) =>
      joinItems(
        m,
        propertiesOf(m, args[0]).map((item) => ({
          ...item,
          value: concat(m, [urlEncode(m, item.key), "=", urlEncode(m, item.value)]),
        })),
        "&",
      ),
    /** Bytes stand for the text that they hold. */
    bytes: (m, { args: [given, encoding] }) =>
      isList(given)
        ? mix(m, [given])
        : typeof encoding === "string" && !/utf/i.test(encoding)
          ? mix(m, [given], { kind: "decode" })
          : typeof given === "string"
            ? filled()
            : toText(m, given),
    "same-bytes": (m, { args }) => asValue(m, equal(m, args[0], args[1])),
    "note-reply": (m, { args }) => m.run.noteReply(m, args[0]) ?? MISSING,
    "guard-function": (m, _, { path }) =>
      m.native(() => asValue(m, passedGuard(m, /origin/i.test(path) ? "origin" : "host"))),
    "guard-response": (m, _, { path }) =>
      m.choose(passedGuard(m, /origin/i.test(path) ? "origin" : "host"), undefined, filled()),
    "guard-result": (m, _, { path }) =>
      Object.assign(m.object({ ok: asValue(m, passedGuard(m, /origin/i.test(path) ? "origin" : "host")) }), {
        rest: filled(),
      }),
    "emitter-method": (m, call, { path }) => new Emitter().method(path.slice(2))?.(m, call),
    "open-file": (m, call, external) =>
      opensToWrite(m, call.args[1])
        ? invoke(m, get(m, importLibrary(m, external.module), "%openToWrite"), call)
        : MISSING,
    request: (m, { args: [url, options] }) =>
      Object.assign(m.object({ url: get(m, url instanceof Obj ? url : undefined, "url") ?? url }), { rest: options }),
    assert: (m, { args }) => void m.under(not(truthy(m, args[0])), () => m.raise(filled())),
    event: (m, { args: [type, options] }) => Object.assign(m.object({ type }), { rest: options }),
    receiver: (_, { self }) => self,
    "plug-in": (m, { self, args: [plugin, options] }) =>
      closureOf(plugin)
        ? callFunction(
            m,
            plugin,
            self,
            options ?? m.object(),
            m.native(() => undefined),
          )
        : invokeMethod(m, self, "use", { self, args: [callFunction(m, plugin)] }),
    // What a client can do is one more setting: by default it declares nothing.
    "client-capabilities": (m) =>
      m.settings.optional(
        m,
        "a client's capabilities",
        () => m.settings.value("flag", "a client's capabilities"),
        m.object(),
      ),
    "load-tool-classes": (m) => loadToolClasses(m, loaderOf(m), program) ?? MISSING,
  };
}
