import path from "node:path";
import { readStart } from "../util/disk.ts";

const SIGNATURES: [RegExp, string][] = [
  [/^7f454c46/, "a Linux program"],
  [/^(c[ef]faedfe|feedfac[ef]|cafebab[ef]000000[01])/, "a macOS program"],
  [/^4d5a(..)*?00/, "a Windows program"],
  [/^0061736d/, "WebAssembly"],
  [/^cafebabe/, "compiled Java"],
];

/** What kind of compiled code a regular file is, by its first bytes. Null for anything else. */
export function binaryKind(file: string): string | null {
  const extension = path.extname(file).toLowerCase();
  if (extension === ".jar") return "compiled Java";
  if (extension === ".pyc") return "compiled Python";
  const start = readStart(file).toString("hex", 0, 32);
  return SIGNATURES.find(([signature]) => signature.test(start))?.[1] ?? null;
}
