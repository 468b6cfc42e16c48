// Where a package's servers start: its console scripts, then files that make a server though nothing names them.
import { PACKAGE_ROOT, type PackageFiles } from "../package-files.ts";

export interface Entry {
  path: string;
  /** `script`: run as the main program. `command`: imported, and `calls` is called. `definition`: only makes a server. */
  how: "script" | "command" | "definition";
  calls?: string;
}

const NOT_SHIPPED =
  /(^|\/)(tests?|testing|e2e|examples?|samples?|demos?|fixtures?|mocks?|docs?|bench(marks?)?|templates?|evals?|build|site-packages)\/|(^|\/)(test_[^/]*|[^/]*_test|conftest|setup|example[^/]*)\.py$/;
const SERVES_NETWORK = /\.run\(\s*(?:transport\s*=\s*)?["'](?:sse|http|streamable-http)["']/;
const MAKES_SERVER =
  /\b(FastMCP|MCPServer)\b[\w.]*(\[.*\])?\(|\bstdio_server\(|\bStreamableHTTPSessionManager\(|\bSseServerTransport\(|["']tools\/call["']/;
const IMPORTS_SERVER = /^[ \t]*(from|import) +(fastmcp|mcp\.server)\b/m;
const MAIN_BLOCK = /^if +\(?__name__ *== *["']__main__["']/m;
const RUNS = /^[\w.]+\.(run|run_app|serve)\(|^(main|cli)\(|^(sys\.exit|raise SystemExit)\(/m;
const USUAL_NAME = /(^|\/)(__main__|main|server|app|run|cli|\w*mcp\w*)\.py$/;

const TARGET =
  /^\s*["']?([\w.-]+)["']?\s*=\s*(?:\{[^}\n]*?(?:reference|callable)\s*=\s*)?["']?([\w.]+)\s*:\s*([\w.]+)/gm;
const SCRIPT_SECTIONS: [RegExp, RegExp][] = [
  [
    /^[^/]+\.(dist|egg)-info\/entry_points\.txt$|^src\/[^/]+\.egg-info\/entry_points\.txt$/,
    /^\[console_scripts\][^[]*(?:\[[\w, -]+\][ \t]*\r?\n(?=\w+ ?=))?/gm,
  ],
  [
    /^pyproject\.toml$/,
    /^[ \t]*\[(?:project|tool\.poetry|tool\.flit)\.scripts\].*(?:\r?\n(?![ \t]*\[).*)*|^scripts\s*=\s*\{[^}]*\}/gm,
  ],
  [/^setup\.cfg$/, /^console_scripts\s*=.*(?:\r?\n[ \t].*)*/gm],
  [/^setup\.py$/, /console_scripts[\]"']*\s*[:=]?[^\]]*/g],
];

/** Reads the manifests as text: `setup.py` is code, and is never run. */
export function commandsOf(files: PackageFiles, names: string[]): Entry[] {
  const entries = new Map<string, Entry>();
  for (const [manifest, section] of SCRIPT_SECTIONS) {
    for (const name of names.filter((file) => manifest.test(file))) {
      const declared = (files.read(files.pathOf(name))?.match(section) ?? []).join("\n").replace(/^\s*#.*/gm, "");
      const lines = declared.replace(
        /^(?:console_)?scripts["']?\s*[:=]\s*[{[]?|,(?=\s*["']?[\w.-]+["']?\s*=\s*["']?[\w.]+:)/gm,
        "\n",
      );
      for (const [, , module = "", calls] of lines.matchAll(TARGET)) {
        const path = fileOf(files, names, module);
        if (path) entries.set(`${path} ${calls}`, { path, how: "command", calls });
      }
    }
  }
  return [...entries.values()];
}

/** A build may take its packages from any folder, so the shortest path that fits is the one. */
function fileOf(files: PackageFiles, names: string[], module: string): string | undefined {
  const path = `/${module.replaceAll(".", "/")}`;
  const mounted = [...files.paths()].map((file) => file.slice(PACKAGE_ROOT.length + 1));
  const fits = (name: string) => [`${path}.py`, `${path}/__init__.py`].some((end) => `/${name}`.endsWith(end));
  const depth = (name: string) => name.replace("/__init__.py", "").split("/").length + Number(NOT_SHIPPED.test(name));
  const [name] = (names.some(fits) ? names : mounted).filter(fits).sort((left, right) => depth(left) - depth(right));
  return name && files.pathOf(name);
}

export function entryAt(files: PackageFiles, path: string): Entry {
  const text = files.read(path) ?? "";
  const isScript = path.endsWith("/__main__.py") || MAIN_BLOCK.test(text) || RUNS.test(text);
  return { path, how: isScript ? "script" : "definition" };
}

/** Scripts come first, since they load the modules that only define a server. `sure` ones make a server or open its port. */
export function undeclaredEntries(files: PackageFiles, names: string[]): (Entry & { sure: boolean })[] {
  const entries = names
    .filter((name) => name.endsWith(".py") && !NOT_SHIPPED.test(name))
    .flatMap((name) => {
      const entry = entryAt(files, files.pathOf(name));
      const text = files.read(entry.path) ?? "";
      const makesServer =
        MAKES_SERVER.test(text) &&
        (IMPORTS_SERVER.test(text) || (entry.how === "script" && text.includes("tools/list")));
      const sure = makesServer || (entry.how === "script" && SERVES_NETWORK.test(text));
      const mayStart = entry.how === "script" && (USUAL_NAME.test(name) || /\b(mcp|server)\.run\w*\(/.test(text));
      return sure || mayStart ? [{ ...entry, sure }] : [];
    });
  const rank = ({ path, how }: Entry) =>
    (how === "script" ? (USUAL_NAME.test(path) ? 0 : 100) : 200) + path.split("/").length;
  return entries.sort((left, right) => rank(left) - rank(right));
}

/** The modules that add tools as they are imported, in the same folder of the project as the file at `near`. */
export function toolModules(files: PackageFiles, names: string[], near?: string): string[] {
  const folder = near === undefined ? "" : (/^(src\/)?[^/]+\//.exec(files.nameOf(near))?.[0] ?? "");
  return names
    .filter((name) => name.startsWith(folder) && name.endsWith(".py") && !NOT_SHIPPED.test(name))
    .map((name) => files.pathOf(name))
    .filter((path) => /^@[\w.]+\.tool\b/m.test(files.read(path) ?? ""));
}
