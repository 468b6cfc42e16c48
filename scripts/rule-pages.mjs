// Writes docs/rules/ and the table in docs/rules.md from the rules' guides.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { build } from "esbuild";

const root = path.dirname(import.meta.dirname);
const docs = path.join(root, "docs");

// Node 20 cannot import TypeScript.
const { outputFiles } = await build({
  stdin: {
    contents: `export { RULES } from "./checks/rules.ts"; export { rulePages } from "./report/rules/pages.ts";`,
    resolveDir: path.join(root, "src"),
  },
  bundle: true,
  platform: "node",
  format: "cjs",
  mainFields: ["module", "main"],
  write: false,
});
const bundle = { exports: {} };
new Function("module", "require", outputFiles[0].text)(bundle, createRequire(import.meta.url));
const { RULES, rulePages } = bundle.exports;

const pages = rulePages(RULES, fs.readFileSync(path.join(docs, "rules.md"), "utf8"));
fs.rmSync(path.join(docs, "rules"), { recursive: true, force: true });
for (const [name, text] of pages) {
  fs.mkdirSync(path.dirname(path.join(docs, name)), { recursive: true });
  fs.writeFileSync(path.join(docs, name), text);
}
console.log(`Wrote the pages of ${RULES.length} rules.`);
