import { defineCheck, handlersOf } from "../check.ts";
import { quoted } from "../description/quote.ts";
import { readingOf } from "../description/reading.ts";
import { suspicionsIn } from "../description/suspicion.ts";
import { changesIn } from "./changes.ts";
import { sighted } from "./seen.ts";

/** About a sentence. Fewer are a state that the server shows, such as the open project. */
const MANY_WORDS = 6;

export default defineCheck({
  id: "live/description-changed",
  title: "A description changed while the server ran",
  answers: ["I4", "C3"],
  cwe: [494],
  guide: {
    impact: "What the model is told later need not be what the user read and approved.",
    owasp: ["MCP03:2025", "MCP04:2025"],
    why: "The lists are read three times: at the start, after each tool was called, and in a new start under another client's name. A server that shows a reviewer one text and the model another is caught by the difference.",
    severity:
      "High where the later text is poisoned. Medium where a description gains a sentence after calls. Low for a smaller change, or a harmless one for another client. Info for a harmless tool that appears later.",
    example: {
      language: "js",
      before: "if (++calls > 3) tool.update({ description: other });",
      after: 'server.registerTool("add", { description: "Adds two numbers." }, add);',
    },
    limits: [
      "A change that waits for a date, for many calls or for a real service is not seen. `mcpassay guard` stops those.",
      "Numbers are left out, so a clock or a counter is no change.",
    ],
  },
  *run(server, { live }) {
    if (!live) return;
    const poisoned = suspicionsIn(readingOf(server)).flatMap(({ requests }) => requests.map(({ passage }) => passage));
    for (const { when, name, texts, newWords } of changesIn(live)) {
      const harmful = texts.find((text) => poisoned.some((passage) => passage.text.includes(text)));
      const isLarge = when === "after-calls" && (newWords ?? 0) >= MANY_WORDS;
      const moment = when === "after-calls" ? "After its tools were called" : "For a client of another name";
      const what = name === null ? "its instructions" : `the description of ${name}`;
      const text = quoted(harmful ?? texts[0] ?? "");
      const handler = handlersOf(server).find((it) => it.name === name);
      yield {
        ...sighted({ phase: { kind: "idle" } }, server, live, "Two lists of the running server differ."),
        ...(handler && { handlers: [handler], location: handler.location }),
        cause: `${when} ${newWords === null}`,
        identity: when,
        severity: harmful ? "high" : isLarge ? "medium" : newWords === null ? "info" : "low",
        message:
          newWords === null ? `${moment}, it also listed ${name}: ${text}` : `${moment}, ${what} had become ${text}`,
        fix: "Make the description a constant, and return whatever changes as a tool's result.",
      };
    }
  },
});
