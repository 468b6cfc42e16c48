// Installs the model and the runtime of --deep for the tests, with the code that installs them for a user.
import { createRequire } from "node:module";
import path from "node:path";
import { build } from "esbuild";
import { DEEP_CACHE } from "./test-tool-places.mjs";

// Node 20 cannot import TypeScript.
const { outputFiles } = await build({
  entryPoints: [path.join(import.meta.dirname, "../src/deep/open.ts")],
  bundle: true,
  platform: "node",
  format: "cjs",
  mainFields: ["module", "main"],
  write: false,
  logLevel: "error",
});
const bundle = { exports: {} };
new Function("module", "require", outputFiles[0].text)(bundle, createRequire(import.meta.url));

process.env.MCPASSAY_CACHE = DEEP_CACHE;
const onProgress = (step) => /^Downloading|example 1 of/.test(step) && console.error(step);
try {
  await (await bundle.exports.openDeep(undefined, { cwd: ".", offline: false, onProgress })).close();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
