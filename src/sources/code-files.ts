import path from "node:path";

const EXTENSIONS: Record<string, string> = {
  JavaScript: ".js .mjs .cjs .jsx",
  TypeScript: ".ts .mts .cts .tsx",
  Python: ".py .pyw",
  Go: ".go",
  Rust: ".rs",
  Java: ".java",
  Kotlin: ".kt",
  "C#": ".cs",
  Ruby: ".rb",
  PHP: ".php",
  Swift: ".swift",
  Dart: ".dart",
  Elixir: ".ex .exs",
  Erlang: ".erl",
  Scala: ".scala",
  Clojure: ".clj",
  "F#": ".fs",
  Haskell: ".hs",
  OCaml: ".ml",
  Zig: ".zig",
  Lua: ".lua",
  Julia: ".jl",
  R: ".r",
  Perl: ".pl .pm",
  PowerShell: ".ps1",
  Shell: ".sh .bash",
  "C or C++": ".c .cc .cpp",
};

/** Projects in every language have some of these, to build and install with. */
const SCRIPTING = new Set(["Shell", "PowerShell"]);

const LANGUAGES = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, list]) => list.split(" ").map((it) => [it, language] as const)),
);

export function languageOf(file: string): string | null {
  return LANGUAGES.get(path.extname(file).toLowerCase()) ?? null;
}

export type Ecosystem = "npm" | "pypi" | "go";

const ECOSYSTEMS = new Map<string | null, Ecosystem>([
  ["JavaScript", "npm"],
  ["TypeScript", "npm"],
  ["Python", "pypi"],
  ["Go", "go"],
]);

/** Where code in a language is published. Null for one that is not analysed. */
export const ecosystemOfLanguage = (language: string | null) => ECOSYSTEMS.get(language) ?? null;

export const ecosystemOf = (file: string) => ecosystemOfLanguage(languageOf(file));

/** The language of most of the files; null where none is code. */
export function mainLanguage(files: string[]): string | null {
  const counts = new Map<string, number>();
  for (const language of files.map(languageOf)) {
    if (language) counts.set(language, (counts.get(language) ?? 0) + (SCRIPTING.has(language) ? 0.1 : 1));
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? null;
}
