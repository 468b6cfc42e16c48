// Builds dist/. `--no-types` skips the type declarations, which take most of the time.
import fs from "node:fs";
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

const bundle = await build({
  absWorkingDir: root,
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts", worker: "src/isolation/worker.ts" },
  outdir: dist,
  // Flat, so that any chunk finds worker.js beside itself.
  chunkNames: "chunk-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // The UMD builds that some packages name as `main` hide their imports from a bundler.
  mainFields: ["module", "main"],
  external: Object.keys(manifest.dependencies),
  banner: { js: REQUIRE_SHIM },
  metafile: true,
  write: false,
  logLevel: "warning",
}).catch(() => process.exit(1)); // esbuild has printed the errors.

const files = new Map(bundle.outputFiles.map((file) => [path.relative(dist, file.path), file.text]));
files.set("THIRD-PARTY-LICENSES.txt", thirdPartyLicences(root, bundle.metafile));
if (!values["no-types"]) for (const [name, text] of declarations(root)) files.set(path.join("types", name), text);

replaceFolder(dist, files, { prune: !values["no-types"] });
