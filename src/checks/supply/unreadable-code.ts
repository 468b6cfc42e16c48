import { defineCheck } from "../check.ts";
import { filesThatRun, noted } from "./common.ts";

export default defineCheck({
  id: "supply/unreadable-code",
  title: "It ships code that cannot be read",
  answers: ["G9"],
  cwe: [506],
  guide: {
    impact: "Neither this review nor a person can say what that code does.",
    owasp: ["MCP04:2025", "LLM03:2025", "A08:2025"],
    why: "Minified code is still code, and is analysed like any other. Obfuscated, encoded and compiled code is not, and obfuscation has no purpose but to keep it so.",
    severity:
      "High for obfuscated or encoded code in a file that was seen to run. Medium in any other file, and for bytecode with no source or a compiled program. Low for a native library or WebAssembly.",
    example: { language: "python", before: 'exec(base64.b64decode("cHJpbnQoJ2hlbGxvJyk…"))', after: 'print("hello")' },
    limits: ["Only the marks of common obfuscators are known.", "Dependencies, tests and examples are not searched."],
  },
  *run(server, { supply }) {
    if (!supply?.unreadable.length) return;
    const running = filesThatRun(server);
    for (const { effects, location, command } of supply.installScripts) {
      for (const file of [location.file, ...effects.map((it) => it.location.file), ...command.split(/\s+(?:\.\/)?/)])
        running.add(file);
    }
    for (const { kind, what, location } of supply.unreadable) {
      const isHidden = kind === "obfuscated" || kind === "encoded";
      const runs = running.has(location.file);
      // In a checkout, a program is most often the developer's own build.
      const isMinor = kind === "library" || (kind === "program" && !supply.published);
      yield noted(kind, location, what, {
        severity: isHidden && runs ? "high" : isMinor ? "low" : "medium",
        message: `${location.file}${runs ? ", which runs," : ""} ${isHidden ? "holds" : "is"} ${what}.`,
        fix: isHidden
          ? "Ask for the plain source, and run that."
          : "Build it from source that you have reviewed, or check its provenance.",
      });
    }
  },
});
