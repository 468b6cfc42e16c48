// What a package runs when it is installed, as far as its files say.
import type { Location } from "../../model/evidence.ts";
import type { Package } from "../../model/package.ts";
import { peekManifest } from "../../sources/projects/manifest.ts";
import { readSavedText } from "../../util/disk.ts";
import { at, entriesAt, textAt, textsIn } from "../../util/json.ts";
import { finderIn } from "../manifests.ts";
import type { Part } from "./command-line.ts";
import { hooksOf } from "./npm-hooks.ts";

export interface Hook {
  hook: string;
  command: string;
  location: Location;
  /** Absent where `command` is a line for a shell. */
  parts?: Part[];
}

const startOf = (file: string, line = 1) => ({ file, line, column: 1 });

export async function hooksIn(
  { root, files, ecosystem }: Pick<Package, "root" | "files" | "ecosystem">,
  isCheckout = false,
): Promise<Hook[]> {
  if (ecosystem === "pypi") return [...pathFiles(root, files), ...(await builds(root, files))];
  const hooks = ecosystem === "npm" ? hooksOf(peekManifest(root), root, isCheckout) : [];
  const find = finderIn("package.json", (hooks.length > 0 && readSavedText(root, "package.json")) || "");
  return hooks.map(([hook, command]) => ({
    hook,
    command,
    location: hook === "binding.gyp" ? startOf(hook) : find('"scripts"', `"${hook}"`),
  }));
}

/** Python runs each `import` line of a `.pth` file whenever it starts, whatever it is asked to run. */
function pathFiles(root: string, files: string[]): Hook[] {
  return files
    .filter((file) => /^(src\/)?[^/]+\.pth$/.test(file))
    .flatMap((file) => {
      const lines = (readSavedText(root, file) ?? "").split("\n");
      const isCode = (line: string) => /^import[ \t]/.test(line);
      const code = lines.filter(isCode).join("\n");
      const location = startOf(file, lines.findIndex(isCode) + 1);
      return code
        ? [{ hook: file, command: code, location, parts: [{ kind: "snippet", language: "py", code }] } satisfies Hook]
        : [];
    });
}

/** A wheel is only unpacked. Anything else is built, by code of its own choice. */
async function builds(root: string, files: string[]): Promise<Hook[]> {
  if (files.some((file) => /^[^/]+\.dist-info\/WHEEL$/.test(file))) return [];
  const pyproject = (await import("../../sources/formats/toml.ts")).parseTomlOrNull(
    readSavedText(root, "pyproject.toml"),
  );
  const backend = textAt(pyproject, "build-system", "build-backend") ?? "setuptools";
  const module = backend.split(":")[0]?.replaceAll(".", "/");
  const ownBackend = textsIn(at(pyproject, "build-system", "backend-path")).flatMap((it) => [
    `${it}/${module}.py`,
    `${it}/${module}/__init__.py`,
  ]);
  const hatch = at(pyproject, "tool", "hatch");
  const tables = [
    at(hatch, "build"),
    at(hatch, "metadata"),
    ...entriesAt(hatch, "build", "targets").map(([, it]) => it),
  ];
  const named = [
    !files.includes("__init__.py") && (backend.startsWith("setuptools") || ownBackend.length > 0) && "setup.py",
    ...ownBackend,
    ...tables.map((it) => at(it, "hooks", "custom") && (textAt(it, "hooks", "custom", "path") ?? "hatch_build.py")),
    textAt(pyproject, "tool", "poetry", "build", "script") ?? textAt(pyproject, "tool", "poetry", "build"),
    backend.startsWith("pdm") && "pdm_build.py",
  ];
  return [...new Set(textsIn(named).map((file) => file.replace(/^(\.\/)+/, "")))]
    .filter((file) => files.includes(file))
    .map((file) => ({
      hook: file,
      command: `python ${file}`,
      location: startOf(file),
      parts: [{ kind: "file", file }],
    }));
}
