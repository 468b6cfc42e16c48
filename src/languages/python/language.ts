// Python, as the engine sees it.
import { posix } from "node:path";
import { callFunction } from "../../engine/core/calls.ts";
import type { Machine } from "../../engine/core/machine.ts";
import { awaited } from "../../engine/core/promises.ts";
import { MISSING, Unknown, type Value } from "../../engine/core/values.ts";
import { indexLibraries } from "../../libraries/lookup.ts";
import libraries from "../../libraries/python/index.ts";
import { PACKAGE_ROOT } from "../package-files.ts";
import type { Entry } from "./entries.ts";
import { importModule } from "./importing.ts";
import { loaderOf } from "./loader.ts";
import { nativesFor, requestArguments } from "./natives/index.ts";
import type { Program, Python } from "./program.ts";
import { attribute } from "./runtime/attributes.ts";
import { builtin } from "./runtime/builtins.ts";
import { INTRINSICS } from "./runtime/intrinsics.ts";
import { builtinMethod } from "./runtime/methods.ts";
import { objectToText } from "./runtime/text.ts";
import { publishing } from "./sdk/publish.ts";
import { serveDefined } from "./sdk/serving.ts";

const findLibrary = indexLibraries(libraries);

function start(m: Machine, { path, calls, how }: Entry): Value {
  m.mainPath = path;
  return publishing(m, () => {
    const module = loaderOf(m).start(path, how === "script");
    if (how === "definition") serveDefined(m);
    if (calls)
      awaited(
        m,
        callFunction(
          m,
          calls.split(".").reduce((owner, name) => attribute(m, owner, name), module),
        ),
      );
    return module;
  });
}

/** A name that is neither built in nor the module's own may come from `from library import *`. */
function global(m: Machine, name: string): Value {
  const value = builtin(m, name);
  const stars = value instanceof Unknown && !value.external ? loaderOf(m).current()?.stars : undefined;
  return stars?.length ? attribute(m, stars.at(-1), name) : value;
}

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
