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
  Elixir: ".ex",
  "C or C++": ".c .cc .cpp",
};

const LANGUAGES = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, list]) => list.split(" ").map((it) => [it, language] as const)),
);

export function languageOf(file: string): string | null {
  return LANGUAGES.get(path.extname(file).toLowerCase()) ?? null;
}

function isJavaScript(language: string | null): boolean {
  return language === "JavaScript" || language === "TypeScript";
}

/** Where code in this file's language is published. Null for a language that is not analysed. */
export function ecosystemOf(file: string): "npm" | "pypi" | "go" | null {
  const language = languageOf(file);
  if (isJavaScript(language)) return "npm";
  return language === "Python" ? "pypi" : language === "Go" ? "go" : null;
}

/** The language of most of the files; null where none is code. */
export function mainLanguage(files: string[]): string | null {
  const counts = new Map<string, number>();
  for (const language of files.map(languageOf)) {
    if (language) counts.set(language, (counts.get(language) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? null;
}
