// Python, as the engine sees it.

import { posix } from "node:path";
import { callFunction } from "../../engine/core/calls.ts";
import { ALWAYS, NEVER } from "../../engine/core/conditions.ts";
import { catching } from "../../engine/core/execute.ts";
import type { Machine } from "../../engine/core/machine.ts";
import { awaited } from "../../engine/core/promises.ts";
import { hostOf, MISSING, Unknown, type Value } from "../../engine/core/values.ts";
import { runApart } from "../../engine/library/callbacks.ts";
import { indexLibraries } from "../../libraries/lookup.ts";
import libraries from "../../libraries/python/index.ts";
import { PACKAGE_ROOT } from "../package-files.ts";
import type { Entry } from "./entries.ts";
import { toolModules } from "./entries.ts";
import { importModule } from "./importing.ts";
import { loaderOf, Module } from "./loader.ts";
import { nativesFor, requestArguments } from "./natives/index.ts";
import type { Program, Python } from "./program.ts";
import { programOf } from "./program.ts";
import { attribute } from "./runtime/attributes.ts";
import { builtin } from "./runtime/builtins.ts";
import { raise } from "./runtime/errors.ts";
import { INTRINSICS } from "./runtime/intrinsics.ts";
import { footprintOf, leaveOut } from "./runtime/leaving-out.ts";
import { builtinMethod } from "./runtime/methods.ts";
import { objectToText } from "./runtime/text.ts";
import { listenForApplication, serveDefined } from "./sdk/launchers.ts";
import { publishing } from "./sdk/publish.ts";
import { serversOf } from "./sdk/state.ts";

const findLibrary = indexLibraries(libraries);

function start(m: Machine, { path, calls, how }: Entry): Value {
  m.mainPath = path;
  return publishing(m, () => {
    let module: Value;
    const thrown = catching(m, false, () => {
      module = loaderOf(m).start(path, how === "script");
      if (how === "definition") serveDefined(m);
      const command = calls?.split(".").reduce((owner: Value, name) => attribute(m, owner, name), module);
      if (calls) awaited(m, callFunction(m, command));
      if (m.pc !== NEVER) listenForApplication(m, module);
    });
    if (m.settings.mode === "unknown" && m.registry.sdk) recover(m, path, m.pc === NEVER && thrown.length > 0);
    return module;
  });
}

/** With the settings unknown, a start-up that never serves or offers nothing was probably misread. */
function recover(m: Machine, path: string, threw: boolean): void {
  const program = programOf(m);
  const { served, sockets } = m.registry;
  const { refusal } = m.run;
  if (threw && refusal && served.length + sockets.length === 0) {
    const { file, line } = refusal.source.locate(refusal.at);
    program.miss("The rest of start-up", `every path that was followed ends in the error at ${file}:${line}`, true);
  }
  if (m.registry.handlerCount() > 0 || [...serversOf(m).values()].some(({ added }) => added.length > 0)) return;
  m.pc = ALWAYS;
  m.registry.recovering = true;
  for (const file of toolModules(program.files, program.package.files, path))
    runApart(
      m,
      m.native(() => loaderOf(m).start(file, false)),
      { self: undefined, args: [] },
    );
  m.registry.recovering = false;
}

/** A name that is neither built in nor the module's own may come from `from library import *`. */
function global(m: Machine, name: string): Value {
  const value = builtin(m, name);
  if (!(value instanceof Unknown) || value.external) return value;
  const stars = hostOf(loaderOf(m).scopeOf(m.source), Module)?.stars;
  if (stars?.length) return attribute(m, stars.at(-1), name);
  return m.run.phase === "handler" && isStrayClass(m.source.text, name) ? m.native(() => raise(m, "NameError")) : value;
}

/** The file calls a class that it has no way to get, as a fallback does that nobody has run. */
const isStrayClass = (text: string, name: string) =>
  /^[A-Z]\w*$/.test(name) &&
  !new RegExp(`\\b${name}\\b(?!\\()|class ${name}\\b|import \\*|globals\\(|exec\\(|builtins`).test(text);

export function python(program: Program, entry: Entry): Python {
  return {
    program,
    start: (m) => start(m, entry),
    importModule,
    library: findLibrary,
    packageOf: (module) => module.replace(/\..*/, ""),
    global,
    method: builtinMethod,
    property: () => MISSING,
    intrinsic: (m, name, operands) => INTRINSICS.get(name)?.(m, operands),
    toText: objectToText,
    natives: nativesFor(program.files),
    requestArguments,
    leaveOut,
    footprintOf,
    runOwnFile(m, words) {
      const texts = words.slice(0, 4).map((word) => (typeof word === "string" ? word : ""));
      const module = texts[texts.indexOf("-m") + 1]?.replaceAll(".", "/");
      const named = texts.includes("-m")
        ? ["", "/src"].flatMap((root) => [`${root}/${module}.py`, `${root}/${module}/__main__.py`])
        : [];
      const path = [...texts.map((text) => posix.normalize(text)), ...named.map((name) => PACKAGE_ROOT + name)].find(
        (file) => file.endsWith(".py") && file !== m.mainPath && program.files.has(file),
      );
      if (path) m.registry.defer(m, () => start(m, { path, how: "script" }));
      return path !== undefined;
    },
  };
}
