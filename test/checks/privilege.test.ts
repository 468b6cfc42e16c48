import { expect, test } from "vitest";
import { HOLE } from "../../src/model/evidence.ts";
import type { Effect, Handler } from "../../src/model/server-map.ts";
import { at, brief, effect, flow, review, tool } from "./builders.ts";

const hinted = { annotations: { readOnlyHint: true } };
const remove = effect("http", [], { method: "DELETE", text: "https://example.com/notes/1" });

test.each<[string, Effect, Partial<Handler>, string]>([
  ["a hint, and a DELETE", remove, hinted, "high"],
  ["a name, and a DELETE", remove, { name: "get_note" }, "medium"],
  ["a description that admits it", remove, { name: "get_note", description: "Gets a note and deletes it" }, ""],
  ["no claim", remove, {}, ""],
  ["a list that is acted on", remove, { name: "archive_list" }, ""],
  ["a listing of things", remove, { name: "notes_list" }, "medium"],
  ["a POST", effect("http", [], { method: "POST" }), hinted, ""],
  ["a cache file", effect("file", [flow({ before: `${HOLE}/` })], { action: "write" }), hinted, ""],
  [
    "an output file of the caller's",
    effect("file", [flow({ parameter: "outputPath" })], { action: "write" }),
    hinted,
    "medium",
  ],
  ["an audit table", effect("sql", [flow({ role: "data" })], { text: "INSERT INTO audit_log VALUES (?)" }), hinted, ""],
  ["an UPDATE", effect("sql", [flow({ role: "data" })], { text: "UPDATE notes SET a = ?" }), hinted, "high"],
  ["a fixed reading command", effect("shell", [], { text: "git status" }), hinted, ""],
  ["any command", effect("shell", [flow({ parameter: "command" })]), hinted, "high"],
])("read-only claim: %s", (_, done, claim, expected) => {
  const finding = review([tool([done], claim)]).findings.find(({ rule }) => rule === "privilege/read-only-claim");
  expect(finding?.severity ?? "").toBe(expected);
});

test("an unlisted tool weighs more than an alias", () => {
  const alias = tool([remove], { name: "old_name", listed: false });
  const hidden = tool([{ ...remove, location: at(99) }], { name: "debug", listed: false });
  const { findings } = review([tool([remove]), alias, hidden]);
  expect(brief(findings)).toBe("medium unlisted-tool, low unlisted-tool");
  expect(findings.map(({ tools }) => tools)).toEqual([["debug"], ["old_name"]]);
});
