import { expect, test } from "vitest";
import type { Effect, Flow } from "../../src/model/server-map.ts";
import {
  at,
  brief,
  effect,
  equals,
  flow,
  is,
  judged,
  matching,
  not,
  replace,
  review,
  split,
  startsWith,
  step,
  tool,
} from "./builders.ts";

const FLAW = "high sql-injection";
const OPEN = "medium sql-injection advertised";
const LITERAL = "SELECT * FROM t WHERE a = '";
const several = { traits: ["multiple-statements"] };
const select = startsWith("select");

test.each<[string, Partial<Flow>, string, Partial<Effect>?]>([
  ["a literal", { before: LITERAL }, FLAW],
  ["bound", { role: "data" }, ""],
  ["quotes doubled", { before: LITERAL, steps: [replace(/'/g, "''")] }, ""],
  ["quotes doubled, for MySQL", { before: LITERAL, steps: [replace(/'/g, "''")] }, FLAW, { api: "mysql2.query" }],
  ["quotes doubled outside quotes", { before: "SELECT * FROM ", steps: [replace(/'/g, "''")] }, FLAW],
  ["a quoted name", { before: 'SELECT * FROM "', steps: [replace(/"/g, '""')] }, ""],
  ["a name in bare quotes", { before: 'SELECT * FROM "' }, FLAW],
  ["a known table", { before: "SELECT * FROM ", cases: [[is("member")]] }, ""],
  ["a name by pattern", { before: "SELECT * FROM ", cases: [[matching(/^\w+$/)]] }, ""],
  ["an open clause", { parameter: "where", before: "SELECT * FROM t WHERE " }, OPEN],
  ["any statement", { parameter: "sql" }, OPEN],
  ["a read-only connection", { parameter: "sql" }, "", { traits: ["read-only-connection"] }],
  ["starts with SELECT", { parameter: "sql", cases: [[select]] }, FLAW, several],
  ["one SELECT in SQLite", { parameter: "sql", cases: [[select]] }, "", { api: "better-sqlite3.prepare" }],
  [
    "a first word on a list",
    { parameter: "sql", cases: [[equals("with", [split("\\s+"), step("first")])]] },
    "high? sql-injection",
  ],
  ["a deny-list", { parameter: "sql", cases: [[not(matching(/\b(drop|delete)\b/i))]] }, FLAW, several],
])("%s", (_, arriving, expected, call) => {
  expect(judged("sql", arriving, call)).toBe(expected);
});

const statement = (parts: Partial<Flow> = {}, call: Partial<Effect> = {}) =>
  effect("sql", [flow({ parameter: "sql", ...parts })], call);
const begin = (settings: string[] = []) =>
  effect("sql", [], { text: "BEGIN TRANSACTION READ ONLY", location: at(9), settings });
const found = (...effects: Effect[]) => review([tool(effects)]).findings;

test("a read-only transaction holds only for one statement", () => {
  expect(brief(found(begin(), statement({}, several)))).toBe(FLAW);
  expect(brief(found(begin(), statement()))).toBe("");
});

test("a keyword test that only picks the call claims no limit", () => {
  expect(brief(found(statement({ cases: [[select]] }), statement({ cases: [[not(select)]] })))).toBe(OPEN);
});

test("a read-only mode is judged with the mode on, and named", () => {
  const mode = { withSettings: { settings: ["READONLY"], cases: [[select]] } };
  const findings = found(statement(mode, several));
  expect(brief(findings)).toBe(`${FLAW}, ${OPEN}`);
  expect(findings[0]?.message).toMatch(/^With READONLY set/);
  expect(brief(found(begin(["READONLY"]), statement(mode)))).toBe(OPEN);
});

test("a promise to only read needs something behind it", () => {
  expect(judged("sql", { parameter: "sql" }, {}, { description: "Run a read-only query" })).toBe("high? sql-injection");
  expect(judged("sql", { parameter: "sql" }, {}, { description: "Run a query (read-only if configured)" })).toBe(OPEN);
});
