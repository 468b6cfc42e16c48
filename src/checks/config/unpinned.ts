import type { Download } from "../../model/client-config.ts";
import { askPerson, failOn, notApplicable, notChecked, pass } from "../answers/answer.ts";
import { cut, defineEntryRule, placeOfWord } from "./entry-rule.ts";

function fixOf({ kind, name }: Download, version: string | null): string {
  switch (kind) {
    case "npm":
    case "go":
      return `Write ${name}@${version ?? "<version>"}`;
    case "pypi":
      return `Write ${name}==${version ?? "<version>"}`;
    case "image":
      return "Name the image by its digest, as image@sha256:…, which `docker images --digests` shows.";
    case "git":
      return "Name a commit after the repository's address.";
    case "url":
      return "Download it once, review it, and start that copy.";
  }
}

export default defineEntryRule({
  id: "config/unpinned",
  title: "The client starts whichever version is newest",
  answers: ["H1"],
  cwe: [1357, 494],
  guide: {
    impact: "Whoever can publish the package can run code as you the next time that the client starts it.",
    owasp: ["MCP04:2025", "LLM03:2025", "A03:2025"],
    why: "`npx`, `uvx`, `go run` and `docker run` fetch what a name stands for that day. A review holds for one version, so without a pin it says nothing of tomorrow's start.",
    severity: "Medium. Low for a package that is only fetched beside the server, such as `tsx` or one after `--with`.",
    example: {
      language: "json",
      before: '{ "command": "npx", "args": ["-y", "notes-mcp@latest"] }',
      after: '{ "command": "npx", "args": ["-y", "notes-mcp@1.4.0"] }',
    },
    limits: [
      "A pinned package's own dependencies may still change.",
      "A release tag of an image or repository is no finding, though its owner can move it.",
      "An image that you built yourself looks like any other, unless the line has `--pull never`.",
    ],
  },
  *run(entry) {
    for (const download of entry.line?.downloads.filter(({ pin }) => pin === "none") ?? []) {
      const { kind, name, helper, word } = download;
      yield {
        identity: `${kind} ${name}`,
        severity: helper ? "low" : "medium",
        location: placeOfWord(entry, word),
        note: "names no exact version",
        code: word.text,
        message: `${entry.client} may fetch another version of ${cut(name)} at any start, and runs it unreviewed.`,
        fix: fixOf(download, helper ? null : entry.version),
      };
    }
  },
  answer(entry, { findings }) {
    const { line } = entry;
    if (!line) return notApplicable("It is a remote server, whose owner decides what runs.");
    const failure = failOn(findings);
    if (failure) return failure;
    const tagged = line.downloads.find(({ pin }) => pin === "tag");
    if (tagged) return askPerson(`Do you trust the owner of ${cut(tagged.name)} not to move that tag?`, [entry]);
    if (line.downloads.length > 0) return pass("Its launch line names an exact version.", [entry]);
    if (line.code.kind === "unknown") return notChecked(`What it starts could not be told: ${line.code.why}.`);
    return pass("It starts what is installed, and fetches nothing.", [entry]);
  },
});
