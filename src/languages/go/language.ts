// Go, as the engine sees it.
import { ALWAYS } from "../../engine/core/conditions.ts";
import type { Machine } from "../../engine/core/machine.ts";
import { Deferred, MISSING, type Obj, Unknown, type Value } from "../../engine/core/values.ts";
import { importLibrary } from "../../engine/library/externals.ts";
import { commandLine } from "../../engine/library/flags.ts";
import { platformOf } from "../../engine/library/host.ts";
import { findLibrary } from "../../libraries/go/index.ts";
import { type Package, reachesVersion } from "../../model/package.ts";
import { moduleOf } from "./modules.ts";
import { registerByShape } from "./natives/dependencies.ts";
import { objectText } from "./natives/format.ts";
import { NATIVES } from "./natives/index.ts";
import { defaultMux, requestArguments, serve } from "./natives/serving.ts";
import type { GoPackage, Program } from "./program.ts";
import { INTRINSICS } from "./runtime/intrinsics.ts";
import { commonMethod, inferredMethod } from "./runtime/methods.ts";
import { type GoLanguage, packageObject, start } from "./runtime/packages.ts";
import { standIn } from "./runtime/stand-ins.ts";

/** The variables of the standard library whose values depend on the run. */
const VARIABLES: Record<string, Record<string, (m: Machine) => Value>> = {
  os: { Args: (m) => m.singleton("os.Args", () => m.list([{ value: "server", when: ALWAYS }, ...commandLine(m)])) },
  runtime: { GOOS: (m) => m.each(platformOf(m), (name) => (name === "win32" ? "windows" : name)) },
  "net/http": { DefaultServeMux: defaultMux },
};

function libraryObject(m: Machine, path: string): Obj {
  const library = importLibrary(m, path);
  if (library.slots.size === 0 && Object.hasOwn(VARIABLES, path))
    for (const [name, read] of Object.entries(VARIABLES[path] ?? {}))
      library.slots.set(name, new Deferred(() => read(m)));
  return library;
}

export function go(program: Program, main: GoPackage, pkg: Package): GoLanguage {
  return {
    program,
    wanted: new Set(),
    unseenRegistrations: new Map(),
    hasRelease: (module, release) => reachesVersion(pkg, module, release),
    start: (m) => start(m, main),
    importModule(m, specifier, style) {
      const own = style === "own" && program.package(String(specifier));
      return own ? packageObject(m, own) : libraryObject(m, String(specifier));
    },
    library: findLibrary,
    packageOf: (path) => moduleOf(path, Object.keys(pkg.requirements ?? {})),
    global: (_, name) => (name.startsWith("%") ? undefined : new Unknown()),
    method(m, receiver, name, call) {
      if (receiver instanceof Unknown && name === "ServeHTTP")
        return (_, { args }) => serve(m, receiver, args[0], args[1]);
      const found = inferredMethod(m, receiver, name) ?? commonMethod(receiver, name);
      const isUnknown = receiver instanceof Unknown && !receiver.external;
      return found ?? (isUnknown && registerByShape(m, name, call.args) ? () => undefined : undefined);
    },
    property: () => MISSING,
    intrinsic: (m, name, operands) => INTRINSICS.get(name)?.(m, operands),
    toText: objectText,
    natives: NATIVES,
    requestArguments: (m, _, request) => requestArguments(m, request),
    standIn,
    runOwnFile: () => false,
  };
}
