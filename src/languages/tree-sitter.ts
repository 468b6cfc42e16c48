// The parser for Python and Go. It is WebAssembly, so neither language has to be installed.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Language, Parser, type Tree } from "web-tree-sitter";

export async function loadParser(grammar: "python" | "go"): Promise<Parser> {
  await Parser.init({ wasmBinary: wasmOf("web-tree-sitter") });
  const language = await Language.load(wasmOf(`tree-sitter-${grammar}`));
  return new Parser().setLanguage(language);
}

/** The parser reads some 5,000 characters at a time, and goes over a run of comments again for each line of it. */
const SPARE_READS = 10_000;
const CHARACTERS_A_READ = 200;
/** It reports after each hundred steps. This many fill about 300 MB, and take in several MB of real code. */
const MOST_REPORTS = 30_000;

/** Null where the text takes far more work than real code does. */
export function parseWithinBudget(parser: Parser, text: string): Tree | null {
  let reads = SPARE_READS + text.length / CHARACTERS_A_READ;
  let reports = MOST_REPORTS;
  const isSpent = () => reads < 0 || reports < 0;
  const progressCallback = () => --reports < 0 || isSpent();
  const tree = parser.parse((index) => (--reads < 0 ? "" : text.slice(index)), null, { progressCallback });
  if (isSpent()) {
    tree?.delete();
    parser.reset();
    return null;
  }
  // The tree gets its nodes' texts in the same way.
  reads = Number.POSITIVE_INFINITY;
  return tree;
}

/** The build puts each file beside the bundle, since the packages that hold them have install scripts. */
function wasmOf(name: string): Buffer<ArrayBuffer> {
  const here = import.meta.url;
  const isBundled = here.endsWith(".cjs");
  return readFileSync(isBundled ? new URL(`${name}.wasm`, here) : createRequire(here).resolve(`${name}/${name}.wasm`));
}
