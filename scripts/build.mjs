// Builds dist/. `--no-types` skips the type declarations, which take most of the time.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { declarations } from "./declarations.mjs";
import { thirdPartyLicences } from "./licences.mjs";
import { replaceFolder } from "./replace-folder.mjs";

const root = path.dirname(import.meta.dirname);
const dist = path.join(root, "dist");
const manifest = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
const { values } = parseArgs({ options: { "no-types": { type: "boolean" } } });

// Bundled CommonJS packages call `require` for Node's own modules.
const REQUIRE_SHIM = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url);`;

const WASM_PACKAGES = ["web-tree-sitter", "tree-sitter-python", "tree-sitter-go"];

const COMMON = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  platform: "node",
  target: "node20.19",
  // The UMD builds that some packages name as `main` hide their imports from a bundler.
  mainFields: ["module", "main"],
  external: Object.keys(manifest.dependencies),
  metafile: true,
  write: false,
  logLevel: "warning",
};

// Large packages that most runs never call. Each gets a file of its own, so that only a run that needs it reads it.
const SIDE_BUNDLES = [
  "npm-registry-fetch",
  "@npmcli/agent",
  "@secretlint/secretlint-rule-preset-recommend",
  "yaml",
  "toml-eslint-parser",
  "picomatch",
  "@jridgewell/trace-mapping",
];
const sideBundleOf = (name) => `side-${name.replace(/^@/, "").replace("/", "-")}`;
const keepApart = {
  name: "side bundles",
  setup({ onResolve }) {
    onResolve({ filter: new RegExp(`^(${SIDE_BUNDLES.join("|")})$`) }, ({ path: name, kind }) =>
      kind === "entry-point" ? undefined : { path: `./${sideBundleOf(name)}.cjs`, external: true },
    );
  },
};

// What is loaded on every run is one CommonJS file for each process, since only a script can use V8's code cache.
const script = (entryPoints, moduleUrl, options) => ({
  ...COMMON,
  entryPoints,
  format: "cjs",
  outExtension: { ".js": ".cjs" },
  minifyWhitespace: true,
  lineLimit: 200,
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "__moduleUrl" },
  plugins: [keepApart],
  banner: { js: `"use strict"; const __moduleUrl = require("node:url").pathToFileURL(${moduleUrl}).href;` },
  ...options,
});

const bundles = await Promise.all(
  [
    {
      ...COMMON,
      entryPoints: { "fleet-worker": "src/fleet/worker.ts", index: "src/index.ts" },
      // Flat, so that any chunk finds worker.cjs beside itself.
      chunkNames: "chunk-[hash]",
      splitting: true,
      format: "esm",
      banner: { js: REQUIRE_SHIM },
    },
    script({ cli: "src/launch.ts", command: "src/cli/main.ts", worker: "src/isolation/worker.ts" }, "__filename"),
    // With its lines and names kept, since it is there to be reviewed.
    script({ server: "src/serve/main.ts" }, "__filename", { minifyWhitespace: false, lineLimit: 0 }),
    script(Object.fromEntries(SIDE_BUNDLES.map((name) => [sideBundleOf(name), name])), "__filename"),
    // The parser's JavaScript is bundled too. It looks for its native part from where the package is installed.
    script({ js: "src/languages/js/search.ts" }, 'require.resolve("oxc-parser")', { external: [] }),
    script({ python: "src/languages/python/search.ts", go: "src/languages/go/search.ts" }, "__filename", {
      // The ES module declares a `require` of its own, which would hide the bundle's.
      alias: { "web-tree-sitter": createRequire(import.meta.url).resolve("web-tree-sitter") },
    }),
  ].map((options) => build(options)),
).catch(() => process.exit(1)); // esbuild has printed the errors.

const outputs = bundles.flatMap((bundle) => bundle.outputFiles);
const files = new Map(outputs.map((file) => [path.relative(dist, file.path), file.text]));
// Plain ASCII needs no decoding. esbuild leaves regular expressions and tagged templates unescaped.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
for (const name of ["command.cjs", "js.cjs", "python.cjs", "go.cjs"])
  files.set(name, files.get(name).replace(/[\u0080-\uffff]/g, escaped));
const metafile = { outputs: Object.assign({}, ...bundles.map((bundle) => bundle.metafile.outputs)) };
for (const name of WASM_PACKAGES) {
  files.set(`${name}.wasm`, fs.readFileSync(path.join(root, "node_modules", name, `${name}.wasm`)));
}
files.set("THIRD-PARTY-LICENSES.txt", thirdPartyLicences(root, metafile, WASM_PACKAGES));
if (!values["no-types"]) for (const [name, text] of declarations(root)) files.set(path.join("types", name), text);

replaceFolder(dist, files, { prune: !values["no-types"] });
