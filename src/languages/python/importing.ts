// Imports that the code works out as it runs: `importlib`, `pkgutil` and `runpy`.
import { posix } from "node:path";
import { anyOfValues } from "../../engine/core/heap.ts";
import { itemsOf } from "../../engine/core/lists.ts";
import type { Machine } from "../../engine/core/machine.ts";
import { isInput, marksOf } from "../../engine/core/marks.ts";
import { concat, render, toText } from "../../engine/core/text.ts";
import { filled, hostOf, type Native, Obj, type Value } from "../../engine/core/values.ts";
import { runApart } from "../../engine/library/callbacks.ts";
import { addTextFlows } from "../../engine/library/flows.ts";
import { LIMITS } from "../../engine/limits.ts";
import { HOLE } from "../../model/evidence.ts";
import { firstArgument, nothing, table, withMembers } from "../table.ts";
import { loaderOf, Module } from "./loader.ts";
import { newPath } from "./natives/pathlib.ts";
import { programOf } from "./program.ts";
import { attribute } from "./runtime/attributes.ts";
import { argument, type RuntimeModule } from "./runtime/kinds.ts";

const BY_NAME = "importlib.import_module";

export function importModule(m: Machine, specifier: Value, style: string): Value {
  return m.each(toText(m, specifier), (name) =>
    typeof name === "string" ? loaderOf(m).import(name, style) : importUnknown(m, name, BY_NAME),
  );
}

function importUnknown(m: Machine, name: Value, api: string): Value {
  const text = render(m, name);
  if (marksOf(m, name).some(isInput)) {
    const traits = api === BY_NAME ? ["module-name"] : [];
    const effect = m.run.noteEffect(m, { kind: "code", api, site: m.site(), text, traits, variables: [] });
    addTextFlows(m, effect, name, "text");
  }
  const [, outer, start = "", end = ""] = new RegExp(`^([\\w.]+)\\.(\\w*)${HOLE}(\\w*)$`).exec(text) ?? [];
  const owner = outer === undefined ? undefined : loaderOf(m).import(outer, "computed");
  const names = modulesIn(m, hostOf(owner, Module)?.folders ?? []).filter(
    (one) => one.name.startsWith(start) && one.name.endsWith(end),
  );
  if (owner instanceof Obj && names.length > 0 && names.length <= LIMITS.alternatives) {
    const load = (inner: string) =>
      runApart(
        m,
        m.native(() => loaderOf(m).inside(owner, inner)),
        { self: undefined, args: [] },
      );
    return anyOfValues(
      m,
      names.map((one) => load(one.name)),
    );
  }
  const { file, line } = m.source.locate(m.at);
  // What only the user's settings name is no part of the server as it is shipped.
  const hidesTools = m.run.phase === "startup" && m.settings.mode === "defaults" && marksOf(m, name).length === 0;
  programOf(m).miss(`The module loaded at ${file}:${line}`, "its name is not known until the server runs", hidesTools);
  return filled();
}

function modulesIn(m: Machine, folders: string[]): { name: string; folder: string | undefined }[] {
  const { files } = programOf(m);
  return folders.flatMap((folder) =>
    (files.list(folder) ?? []).sort().flatMap((entry) => {
      if (files.has(`${folder}/${entry}/__init__.py`))
        return [{ name: entry, folder: `${folder}/${entry}` as string | undefined }];
      return entry.endsWith(".py") && entry !== "__init__.py" ? [{ name: entry.slice(0, -3), folder: undefined }] : [];
    }),
  );
}

const listing =
  (deep: boolean): Native =>
  (m, call) => {
    const paths = itemsOf(m, argument(call, 0, "path")).map(({ value }) => render(m, toText(m, value)));
    if (paths.length === 0 || paths.some((path) => path.includes(HOLE))) return filled([], "list");
    const within = (folders: string[], prefix: string): Value[] =>
      modulesIn(m, folders).flatMap(({ name, folder }) => {
        const info = m.listOf([null, prefix + name, folder !== undefined]);
        info.slots.set("name", prefix + name).set("ispkg", folder !== undefined);
        return [info, ...(deep && folder ? within([folder], `${prefix}${name}.`) : [])];
      });
    return m.listOf(within(paths, render(m, argument(call, 1, "prefix") ?? "")));
  };

function runFile(m: Machine, given: Value, name: string): Value {
  return m.each(toText(m, given), (text) => {
    const path = typeof text === "string" ? posix.normalize(text) : "";
    return programOf(m).files.has(path)
      ? loaderOf(m).run(path, name, name)
      : importUnknown(m, text, "importlib.util.spec_from_file_location");
  });
}

export const IMPORTLIB: RuntimeModule = {
  functions: {
    import_module: (m, call) => {
      const [name, anchor] = [argument(call, 0, "name"), argument(call, 1, "package")];
      const dots = /^\.*/.exec(render(m, name))?.[0].length ?? 0;
      if (dots === 0 || typeof anchor !== "string" || anchor === "") return importModule(m, name, "computed");
      const outer = anchor
        .split(".")
        .slice(0, dots === 1 ? undefined : 1 - dots)
        .join(".");
      return importModule(m, concat(m, [outer, typeof name === "string" ? name.slice(dots - 1) : name]), "computed");
    },
    reload: firstArgument,
    // The file is run when its module is made, which is always just before it is executed.
    spec_from_file_location: (m, call) => {
      const loader = withMembers(m, m.object(), table({ exec_module: nothing }));
      return m.object({ name: argument(call, 0, "name"), origin: argument(call, 1, "location"), loader });
    },
    module_from_spec: (m, { args: [spec] }) =>
      runFile(m, attribute(m, spec, "origin"), render(m, attribute(m, spec, "name"))),
    find_spec: () => filled(),
  },
};

export const RESOURCES: RuntimeModule = {
  functions: {
    files: (m, { args: [anchor] }) =>
      m.each(typeof anchor === "string" ? loaderOf(m).import(anchor, "computed") : anchor, (module) => {
        const file = hostOf(module, Module) && attribute(m, module, "__file__");
        const [folder = typeof file === "string" ? posix.dirname(file) : filled([], "string")] =
          hostOf(module, Module)?.folders ?? [];
        return newPath(m, folder);
      }),
    as_file: firstArgument,
  },
};

export const PKGUTIL: RuntimeModule = {
  functions: { iter_modules: listing(false), walk_packages: listing(true), extend_path: firstArgument },
};

export const RUNPY: RuntimeModule = {
  functions: {
    run_module: (m, { args: [name] }) => {
      const module = importModule(m, name, "computed");
      const [folder] = hostOf(module, Module)?.folders ?? [];
      const path = folder ? `${folder}/__main__.py` : attribute(m, module, "__file__");
      return typeof path === "string" ? loaderOf(m).start(path, true) : module;
    },
    run_path: (m, { args: [path] }) => runFile(m, path, "__main__"),
  },
};
