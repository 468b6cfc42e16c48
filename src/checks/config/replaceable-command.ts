import { cut, defineEntryRule, placeOfWord } from "./entry-rule.ts";

const isRelative = (text: string) => !/^([~/\\%${]|[a-z]:[\\/]|file:)/i.test(text);

export default defineEntryRule({
  id: "config/replaceable-command",
  title: "Someone else can choose the file that is started",
  answers: ["H2"],
  cwe: [426, 427],
  guide: {
    impact: "Another user of the machine, or a project that you open, can have its own code run as you.",
    owasp: ["MCP04:2025", "A08:2025"],
    why: "A relative path in your own config leads into whichever folder the client starts in, which is often the project that is open. A file that anyone can write is anyone's code.",
    severity: "High for a path that every user can write. Medium for a relative path outside a project's config.",
    example: {
      language: "json",
      before: '{ "command": "node", "args": ["build/server.js"] }',
      after: '{ "command": "node", "args": ["/home/me/notes/build/server.js"] }',
    },
    limits: [
      "The rights of groups, and Windows' access lists, are not read.",
      "The client's PATH may differ from yours.",
    ],
  },
  *run(entry) {
    for (const { word, through } of entry.replaceable) {
      yield {
        identity: `writable ${through}`,
        severity: "high",
        location: placeOfWord(entry, word),
        note: "can be replaced",
        code: word.text,
        message: `Every user of this machine can write to ${cut(through)}, and so replace ${cut(word.text)}.`,
        fix: "Keep the server where only you can write, such as in your home folder.",
      };
    }
    const adrift = entry.line?.files.find(({ word, path }) => path === null && isRelative(word.text));
    if (!adrift || entry.scope === "project") return;
    yield {
      identity: "relative",
      severity: "medium",
      location: placeOfWord(entry, adrift.word),
      note: "is a relative path",
      code: adrift.word.text,
      message: `${cut(adrift.word.text)} is looked for in whichever folder ${entry.client} starts in.`,
      fix: "Write its absolute path.",
    };
  },
});
