// What a Python package says of how it is installed and started. Its manifests are read as text.
import path from "node:path";
import { parseTomlOrNull } from "../../../sources/formats/toml.ts";
import { namesProject } from "../../../sources/projects/find.ts";
import {
  fromMetadata,
  fromPyproject,
  fromRequirementsFile,
  fromScript,
  fromSetupCfg,
  fromSetupPy,
} from "../../../sources/python/manifests.ts";
import { type Declared, fromPoetry, parseRequirement } from "../../../sources/python/requirement.ts";
import { readSavedText } from "../../../util/disk.ts";
import { at, entriesAt, type Fields, isFields, textAt, textsIn } from "../../../util/json.ts";

export interface ConsoleScript {
  name: string;
  module: string;
  /** The function, perhaps dotted. */
  calls: string;
}

export interface PythonProject {
  /** Without the optional ones. */
  declared: Declared[];
  pythonRange: string;
  scripts: ConsoleScript[];
  /** Null for a wheel, and for loose files. */
  build: { requires: Declared[]; backend: string; backendPath: string[] } | null;
}

const SCRIPT = /([\w.-]+)["']?\s*=\s*["']?([A-Za-z_][\w.]*)\s*:\s*([A-Za-z_][\w.]*)/g;

export function readProject(root: string, files: string[], entry: string | null): PythonProject {
  const text = (file: string | null | undefined) => (file && files.includes(file) && readSavedText(root, file)) || "";
  const info = files.find((file) => /^[^/]+\.dist-info\/METADATA$/.test(file));
  const metadata = text(info) || text("PKG-INFO");
  const pyproject = (!info && parseTomlOrNull(text("pyproject.toml"))) || {};
  const setupPy = !info && namesProject(root, "setup.py") ? text("setup.py") : "";
  const declared = [
    fromScript(text(entry)),
    fromMetadata(metadata).declared.filter(({ line = "" }) => !/;.*\bextra\b/.test(line)),
    fromPyproject(withoutExtras(pyproject)).declared,
    fromSetupCfg(text("setup.cfg")).declared,
    fromSetupPy(setupPy).declared,
    info ? [] : fromRequirementsFile(root, "requirements.txt"),
  ].find((list) => list.length > 0);

  const range =
    /^# requires-python\s*=\s*["'](.*)["']/m.exec(text(entry))?.[1] ??
    /^Requires-Python:(.*)/im.exec(metadata)?.[1] ??
    textAt(pyproject, "project", "requires-python") ??
    fromPoetry(textAt(pyproject, "tool", "poetry", "dependencies", "python") ?? "");

  const tables = [entriesAt(pyproject, "project", "scripts"), entriesAt(pyproject, "tool", "poetry", "scripts")];
  const sections = [text(info?.replace("METADATA", "entry_points.txt")), text("setup.cfg"), setupPy].map(
    (it) => /console_scripts[\]"']*\s*[:=]?\s*\[?([^[\]]{0,4000})/.exec(it)?.[1] ?? "",
  );
  const lines = [...tables.flat().map(([name, target]) => `${name}=${target}`.slice(0, 400)), ...sections].join("\n");
  return {
    declared: declared ?? [],
    pythonRange: parseRequirement(`python ${range}`)?.range ?? "",
    scripts: [...lines.matchAll(SCRIPT)].map(([, name = "", module = "", calls = ""]) => ({ name, module, calls })),
    build: setupPy || at(pyproject, "build-system") ? buildOf(at(pyproject, "build-system")) : null,
  };
}

function withoutExtras(pyproject: Fields): Fields {
  const poetry = entriesAt(pyproject, "tool", "poetry", "dependencies").filter(([, it]) => !at(it, "optional"));
  const project = isFields(pyproject.project) ? { dependencies: pyproject.project.dependencies } : {};
  return { project, tool: { poetry: { dependencies: Object.fromEntries(poetry) } } };
}

function buildOf(system: unknown): PythonProject["build"] {
  const backend = textAt(system, "build-backend") ?? "setuptools.build_meta:__legacy__";
  const requires = [...textsIn(at(system, "requires")), ...(backend.startsWith("setuptools") ? ["setuptools"] : [])];
  return {
    requires: requires.flatMap((line) => parseRequirement(line) ?? []),
    backend,
    backendPath: textsIn(at(system, "backend-path")).map((it) => path.posix.normalize(it)),
  };
}
