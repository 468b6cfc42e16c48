// Files that run and cannot be read: obfuscated or encoded code, bytecode and compiled programs.

import path from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Package } from "../model/package.ts";
import type { Supply, UnreadableFile } from "../model/supply.ts";
import { isMedia, roleOf } from "../scan/file-kinds.ts";
import { binaryKind } from "../sources/binaries.ts";
import { ecosystemOf, languageOf } from "../sources/code-files.ts";
import { readOrNull } from "../util/disk.ts";
import { placesIn } from "../util/places.ts";
import { SUPPLY_LIMITS } from "./limits.ts";

const PLAIN = /\.(json[cl5]?|map|md|txt|ya?ml|toml|lock|css|html?|svg|csv|xml|pyi|sum|mod|d\.[cm]?ts)$/i;
const LIBRARY = /\.(node|so(\.[\d.]+)?|dylib|dll|pyd|wasm|jar)$/i;
const FILES_BETWEEN_PAUSES = 50;
const LEAST_MANGLED_NAMES = 40;

interface Sign extends Omit<UnreadableFile, "location"> {
  /** A plain text that any match holds. Most files lack it, and are then passed over at little cost. */
  hint: string;
  pattern: RegExp;
}

const LONG_LITERAL = String.raw`\s{0,40}b?["'\x60]{1,3}[\w+/=\\-]{40}`;
const JS_DECODER = String.raw`\(\s{0,40}(?:atob|Buffer\.from|unescape)\(${LONG_LITERAL}`;
const ENCODED = { kind: "encoded", what: "code that decodes a text of its own and runs it" } as const;

const SIGNS: Record<string, Sign[]> = {
  npm: [
    { ...ENCODED, hint: "eval(", pattern: new RegExp(String.raw`\beval${JS_DECODER}`) },
    { ...ENCODED, hint: "Function(", pattern: new RegExp(String.raw`\bFunction${JS_DECODER}`) },
    { ...ENCODED, hint: "eval(", pattern: /\beval\(\s{0,40}String\.fromCharCode\((?:\d+, ?){20}/ },
    { kind: "obfuscated", what: "packed code", hint: "p,a,c,k,e", pattern: /\beval\(function\(p,a,c,k,e,[dr]\)\{/ },
    {
      kind: "obfuscated",
      what: "code written in brackets alone",
      hint: "![]+[]",
      pattern: /!\[\]\+\[\][[\]()!+]{500}/,
    },
  ],
  pypi: [
    ...["exec", "eval"].map((hint) => ({
      ...ENCODED,
      hint,
      pattern: new RegExp(
        String.raw`(?<![\w.])${hint} ?\(\s{0,40}(?:[\w.'"()]{0,40}?(?:b(?:64|85|32|16)decode|decompress|loads|fromhex|compile|\(_\))\)?\(\s{0,40}){1,4}${LONG_LITERAL}`,
      ),
    })),
    {
      kind: "obfuscated",
      what: "code encrypted with PyArmor",
      hint: "__pyarmor__",
      pattern: /^__pyarmor__\(__name__/m,
    },
  ],
};

export async function unreadableIn(
  pkg: Package,
  isLoneScript: boolean,
): Promise<Pick<Supply, "unreadable" | "filesLeftOut">> {
  const unreadable: UnreadableFile[] = [];
  let budget = SUPPLY_LIMITS.searchedBytes;
  let filesLeftOut = pkg.skipped.some(({ why }) => /over the limit|cannot be read|compiled code/.test(why));
  // The neighbours of a script that belongs to no package are the user's own files.
  const files =
    isLoneScript && pkg.entry
      ? [pkg.entry]
      : pkg.files.filter((it) => !PLAIN.test(it) && !isMedia(it) && roleOf(it) !== "sample");
  for (const [index, file] of files.entries()) {
    if (index % FILES_BETWEEN_PAUSES === FILES_BETWEEN_PAUSES - 1) await setImmediate();
    const signs = SIGNS[ecosystemOf(file) ?? ""];
    const text = signs && budget > 0 ? (readOrNull(path.join(pkg.root, file))?.toString("latin1") ?? null) : null;
    if (signs && text === null) filesLeftOut = true;
    budget -= text?.length ?? 0;
    const found = signs ? hiddenCode(file, text ?? "", signs) : languageOf(file) ? null : compiled(pkg, file);
    if (found) unreadable.push(found);
  }
  return { unreadable, filesLeftOut };
}

function hiddenCode(file: string, text: string, signs: Sign[]): UnreadableFile | null {
  const placeOf = placesIn(file, text);
  for (const { hint, pattern, ...sign } of signs) {
    const offset = text.includes(hint) ? text.search(pattern) : -1;
    if (offset >= 0) return { ...sign, location: placeOf(offset) };
  }
  // Minifiers shorten names. Only an obfuscator makes them longer.
  const mangled = text.includes("_0x") ? (text.match(/\b(?:[a-z]\d*)?_0x[0-9a-f]{4,6}\b/g) ?? []) : [];
  if (mangled.length < LEAST_MANGLED_NAMES) return null;
  return { kind: "obfuscated", what: "obfuscated code", location: placeOf(text.indexOf(mangled[0] ?? "")) };
}

function compiled({ root, files }: Package, file: string): UnreadableFile | null {
  const location = { file, line: 1, column: 1 };
  if (file.endsWith(".jsc")) return { kind: "bytecode", what: "compiled JavaScript", location };
  const what = binaryKind(path.join(root, file));
  if (!what) return null;
  if (file.endsWith(".pyc"))
    return files.includes(file.slice(0, -1)) ? null : { kind: "bytecode", what: `${what} with no source`, location };
  return LIBRARY.test(file)
    ? { kind: "library", what: what.replace("program", "library"), location }
    : { kind: "program", what, location };
}
