// The parser for Python and Go. It is WebAssembly, so neither language has to be installed.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Language, Parser } from "web-tree-sitter";

export async function loadParser(grammar: "python" | "go"): Promise<Parser> {
  await Parser.init({ wasmBinary: wasmOf("web-tree-sitter") });
  const language = await Language.load(wasmOf(`tree-sitter-${grammar}`));
  return new Parser().setLanguage(language);
}

/** The build puts each file beside the bundle, since the packages that hold them have install scripts. */
function wasmOf(name: string): Buffer<ArrayBuffer> {
  const here = import.meta.url;
  const isBundled = here.endsWith(".cjs");
  return readFileSync(isBundled ? new URL(`${name}.wasm`, here) : createRequire(here).resolve(`${name}/${name}.wasm`));
}
