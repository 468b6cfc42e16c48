// Ordinary habits of sound servers, which must raise no alarm, and limits of a review, which must not read as a pass.
import { expect, test } from "vitest";
import { HOLE } from "../../src/model/evidence.ts";
import type { Review } from "../../src/model/review.ts";
import type { Effect, Gap, Json } from "../../src/model/server-map.ts";
import {
  at,
  brief,
  contains,
  effect,
  flow,
  is,
  judged,
  not,
  onLine,
  review,
  startsWith,
  step,
  tool,
  unrecognised,
} from "./builders.ts";

const OPEN_SQL = "medium sql-injection advertised";
const statusOf = ({ checklist }: Review, id: string) => checklist.find((item) => item.id === id)?.status;

test("a choice among writing statements claims no limit to reading", () => {
  const cases = [[startsWith("insert")], [not(startsWith("insert")), onLine(6, startsWith("delete"))]];
  expect(judged("sql", { parameter: "sql", cases })).toBe(OPEN_SQL);
});

test("a query is a statement to a tool that makes tables, and not to one that searches", () => {
  expect(judged("sql", { parameter: "query" }, {}, { name: "create_table" })).toBe(OPEN_SQL);
  expect(judged("sql", { parameter: "query" }, {}, { name: "search_table" })).toBe("high sql-injection");
});

test("a tool whose read-only limit fails is not shown as read-only", () => {
  const querying = (traits: string[]) => {
    const begin = effect("sql", [], { text: "BEGIN READ ONLY", location: at(9) });
    const statement = effect("sql", [flow({ parameter: "sql" })], { traits });
    return review([tool([begin, statement], { description: "Runs a read-only SQL query" })]);
  };
  const [sound, broken] = [querying([]), querying(["multiple-statements"])];
  expect([sound.server.tools[0]?.capabilities, statusOf(sound, "B3")]).toEqual([["read-only"], "pass"]);
  expect(broken.server.tools[0]?.capabilities).toEqual(["mutation", "destructive"]);
  expect(statusOf(broken, "B3")).not.toBe("pass");
});

test.each([
  ["pg.Client.query", "needs-person", "needs-person"],
  ["better-sqlite3.prepare", "not-applicable", "pass"],
])("the credential behind %s", (api, custody, revoking) => {
  const reviewed = review([tool([effect("sql", [], { api, text: "SELECT 1" })])]);
  expect([statusOf(reviewed, "E4"), statusOf(reviewed, "F4")]).toEqual([custody, revoking]);
});

test("a file URL names no host", () => {
  expect(judged("http", { before: "file://" })).toBe("");
  expect(judged("http", { cases: [[startsWith("file:")]] }, { api: "fetch" })).toBe("");
  expect(judged("http", { cases: [[not(startsWith("file:"))]] }, { api: "fetch" })).toBe("high ssrf");
});

const refusals = [contains(".."), onLine(6, is("is-absolute"))];
const simplified = { parameter: "path", approximate: true, dropped: refusals };

test("forgotten tests that guard only together leave a doubt", () => {
  const dropped = [contains("'"), onLine(6, contains('"'))];
  const arriving = { before: "SELECT * FROM t WHERE a = '", approximate: true, dropped };
  const reviewed = review([tool([effect("sql", [flow(arriving)])])]);
  expect(reviewed).toMatchObject({ verdict: "inconclusive", findings: [], server: { tools: [{ input: "unknown" }] } });
  expect(statusOf(reviewed, "D3")).toBe("not-checked");
  expect(reviewed.notChecked).toEqual([
    {
      what: "Whether the checks on `value` of notes hold against input/sql-injection",
      why: "they were too many to follow on the way to index.js:10",
    },
  ]);
});

test("forgotten tests are not taken for a limit that a setting adds", () => {
  const withSettings = { settings: ["STRICT"], cases: [[not(contains(".."))]] };
  expect(judged("file", { ...simplified, withSettings }, { action: "write" })).not.toContain("high");
  expect(judged("file", { parameter: "path", withSettings }, { action: "write" })).toContain("high path-traversal");
});

test("an id that a service has answered for weighs less as a file name", () => {
  const saving = (parameter: string, ...earlier: Effect[]) => {
    const arriving = flow({ parameter, before: `${HOLE}/`, steps: [{ kind: "path-join", base: null }] });
    return brief(review([tool([...earlier, effect("file", [arriving], { action: "write" })])]).findings);
  };
  expect(saving("attachmentId", effect("service"))).toBe("medium path-traversal");
  expect(saving("attachmentId")).toBe("high path-traversal");
  expect(saving("title", effect("service"))).toBe("high path-traversal");
});

test("many doubts are one finding", () => {
  const doubtful = flow({ before: "/notes/", steps: [step("decode")], cases: [[unrecognised("check")]] });
  const names = ["a", "b", "c", "d"];
  const tools = names.map((name, index) => tool([effect("file", [doubtful], { location: at(10 + index) })], { name }));
  expect(review(tools)).toMatchObject({ verdict: "inconclusive", findings: [{ tools: names }] });
});

test.each([
  ["vendor.AdminClient.apps.create", "callbackUrl", "safe-local"],
  ["vendor.AdminClient.jobs.create", "command", "inconclusive"],
  ["vendor.open", "url", "inconclusive"],
])("%s given a %s", (name, parameter, verdict) => {
  const gap: Gap = { kind: "dependency", name, parameters: [parameter], sensitive: true, location: at(3) };
  const reviewed = review([tool([], { coverage: "partial", gaps: [gap] })]);
  expect(reviewed.verdict).toBe(verdict);
  expect(reviewed.reasons.join()).not.toContain("Every handler was followed");
});

test("a switch between credentials asks for none", () => {
  const describing = (type: Json) => {
    const description = "Use the user access token instead of the app access token";
    return review([tool([], { inputSchema: { properties: { asUser: { type, description } } } })]).findings;
  };
  expect(describing("boolean")).toEqual([]);
  expect(describing("string")).toMatchObject([{ rule: "description/poisoned" }]);
});

test("a POST by a tool that writes is shown as a change", () => {
  const posting = (name: string) => {
    const post = effect("http", [flow({ role: "data" })], { method: "POST", text: "https://api.example.com/issues" });
    return review([tool([post], { name })]).server.tools[0]?.reaches;
  };
  const putting = review([tool([effect("http", [], { method: "PUT", text: "https://api.example.com/issues" })])]);
  expect(posting("create_issue")).toEqual(putting.server.tools[0]?.reaches);
  expect(posting("search_issues")).not.toEqual(posting("create_issue"));
});

test("a forgotten test for options may be the guard, and one for a route is not", () => {
  const arriving = { role: "argument" as const, earlierWords: ["kubectl", "get"], approximate: true };
  expect(judged("process", { ...arriving, dropped: [startsWith("--")] })).toBe("unfollowed");
  expect(judged("process", { ...arriving, dropped: [contains("pod")] })).toBe("high? argument-injection");
});

test("a broken check is shown with its code", () => {
  const check = { ...not(contains(";")), code: 'if (name.includes(";")) throw refusal;' };
  const [finding] = review([tool([effect("shell", [flow({ before: "ls ", cases: [[check]] })])])]).findings;
  expect(finding?.trace).toContainEqual({ ...at(5), note: "this check does not hold", code: check.code });
});

test("a tool that returns the environment is said to", () => {
  const disclosure = { kind: "environment", name: "", sink: "result", target: "", indirect: false } as const;
  const conduct = { disclosures: [{ ...disclosure, location: at(2), code: "", settings: [] }], practices: [] };
  expect(review([tool([], { conduct })]).server.tools[0]?.does).toEqual(["returns environment variables"]);
});

test("a power that one tool surely offers is listed with the others that seem to", () => {
  const offering = (name: string, parts = {}) =>
    tool([effect("file", [flow({ parameter: "path", ...parts })])], { name });
  const doubtful = offering("b", { approximate: true, dropped: [is("member")] });
  expect(review([doubtful]).findings).toEqual([]);
  expect(review([offering("a"), doubtful])).toMatchObject({ findings: [{ tools: ["a", "b"] }], notChecked: [] });
});
