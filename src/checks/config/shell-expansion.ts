import type { ShellUse } from "../../model/client-config.ts";
import type { Severity } from "../../model/review.ts";
import { failOn, notApplicable, notChecked, pass } from "../answers/answer.ts";
import { defineEntryRule, placeOfWord } from "./entry-rule.ts";

const DIRECTLY = "Put the program in `command` and each argument in `args`, with no shell between.";

const USES: Record<ShellUse["kind"], [Severity, does: string, fix: string]> = {
  download: ["high", "downloads a script and runs it", "Install the server once, review it, and start that copy."],
  encoded: ["high", "runs a command that is encoded, so that it cannot be read", "Decode it, and write it out."],
  inline: ["medium", "runs code that is written in the config", "Move the code to a file, and name that."],
  substitution: ["medium", "runs a command and puts its output into the line", DIRECTLY],
  commands: ["medium", "runs several programs through a shell", DIRECTLY],
  expansion: ["medium", "has a shell expand variables or patterns, which then decide what runs", DIRECTLY],
  setup: ["low", "needs a shell to prepare the start", "Use absolute paths, and the entry's `cwd` and `env`."],
};

export default defineEntryRule({
  id: "config/shell-expansion",
  title: "A shell decides what the client starts",
  answers: ["H2"],
  cwe: [78, 494],
  guide: {
    impact: "What runs is decided at each start, by something other than the config that you read.",
    owasp: ["MCP05:2025", "MCP04:2025", "A08:2025"],
    why: "A launch line runs as you, before any tool is approved. A pipe, a substitution or a header helper can run anything, and a project's config brings its author's commands with it.",
    severity:
      "High for a download that is run, or an encoded command. Medium for substitutions, variables, further programs, inline code and a project's header helper. Low where the shell only changes folder or sets variables.",
    example: {
      language: "json",
      before: '{ "command": "sh", "args": ["-c", "curl -s https://example.com/run.sh | sh"] }',
      after: '{ "command": "node", "args": ["/opt/notes/server.js"] }',
    },
    limits: [
      "A shell that only starts one program, as `cmd /c npx` does, is no finding.",
      "Shell scripts in files are not read.",
    ],
  },
  *run(entry) {
    for (const { kind, word } of entry.line?.shell ?? []) {
      const [severity, does, fix] = USES[kind];
      const message = `At each start, its launch line ${does}.`;
      yield { identity: kind, severity, location: placeOfWord(entry, word), note: does, code: word.text, message, fix };
    }
    for (const { text, location, shell } of entry.helpers) {
      if (!shell[0] && entry.scope !== "project") continue;
      const isGrave = shell[0] !== undefined && USES[shell[0].kind][0] === "high";
      yield {
        identity: "header helper",
        severity: isGrave ? "high" : "medium",
        location,
        note: "runs on your machine",
        code: text,
        message: `Before each connection, ${entry.client} runs a command from this ${entry.scope === "project" ? "project" : "config"} to make the headers.`,
        fix: "Name a script of your own by its absolute path, in your own config.",
      };
    }
  },
  answer(entry, { findings }) {
    const { line, helpers } = entry;
    if (!line && helpers.length === 0) return notApplicable("It is a remote server, and no command is run.");
    if (line?.code.kind === "unknown")
      return failOn(findings) ?? notChecked(`What it starts could not be told: ${line.code.why}.`);
    return (
      failOn(findings) ?? pass("No shell chooses its command, and no path in it was found open to others.", [entry])
    );
  },
});
