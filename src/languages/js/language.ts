// JavaScript and TypeScript, as the engine sees them.
import { posix } from "node:path";
import type { Machine } from "../../engine/core/machine.ts";
import { Unknown } from "../../engine/core/values.ts";
import type { Language } from "../../engine/language.ts";
import { Loader } from "./loader.ts";
import { requestArguments } from "./natives/exchange.ts";
import { nativesFor } from "./natives/index.ts";
import { findLibrary, type Program } from "./program.ts";
import { footprintOf } from "./reach.ts";
import { packageNameOf } from "./resolve.ts";
import { globalValue } from "./runtime/globals.ts";
import { INTRINSICS } from "./runtime/intrinsics.ts";
import { builtinMethod, builtinProperty, objectToText } from "./runtime/methods.ts";

export function javascript(program: Program): Language {
  const loaderOf = (m: Machine) => m.singleton(Loader, () => new Loader(m, program));
  const start = (m: Machine, path: string) => {
    m.mainPath = path;
    return loaderOf(m).start(path);
  };
  return {
    start: (m, file) => start(m, program.files.pathOf(file)),
    importModule: (m, specifier, style) => loaderOf(m).import(specifier, style, program.files.pathOf(m.source.file)),
    library: findLibrary,
    packageOf: packageNameOf,
    global: globalValue,
    method: builtinMethod,
    property: builtinProperty,
    intrinsic: (m, name, operands) => (INTRINSICS.get(name) ?? (() => new Unknown()))(m, operands),
    toText: objectToText,
    natives: nativesFor(program, loaderOf),
    requestArguments,
    footprintOf,
    runOwnFile(m, words) {
      const paths = words
        .slice(0, 4)
        .flatMap((word) =>
          typeof word === "string" && /\.[cm]?[jt]s$/.test(word) ? [program.resolver.file(posix.normalize(word))] : [],
        );
      const path = paths.find((found) => found !== undefined && found !== loaderOf(m).main);
      if (path) m.registry.defer(m, () => start(m, path));
      return path !== undefined;
    },
  };
}
