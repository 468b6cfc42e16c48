import { expect, test } from "vitest";
import { withSettings } from "../../src/checks/wording.ts";
import { HOLE } from "../../src/model/evidence.ts";
import type { Flow } from "../../src/model/server-map.ts";
import { at, brief, effect, equals, flow, judged, listening, review, tool, unrecognised } from "./builders.ts";

const write = (line: number, parts: Partial<Flow> = {}) =>
  effect("file", [flow({ parameter: "id", before: "/notes/", ...parts })], { action: "write", location: at(line) });

test("one argument at several calls is one finding", () => {
  const { findings } = review([tool([write(10), write(11)])]);
  expect(findings.map(({ trace }) => trace.map(({ line }) => line))).toEqual([[2, 10, 11]]);
});

test("a doubt about an argument that is surely flawed is left out", () => {
  const doubtful = write(11, { cases: [[unrecognised("check")]] });
  expect(brief(review([tool([write(10), doubtful])]).findings)).toBe("high path-traversal");
});

test("options of one program are one finding where there are many", () => {
  const running = (name: string, line: number) =>
    tool([effect("process", [flow({ role: "argument", earlierWords: ["kubectl", name] })], { location: at(line) })], {
      name,
    });
  const names = ["get", "logs", "scale", "patch"];
  const tools = names.map((name, index) => running(name, 10 + index));
  expect(review(tools).findings).toMatchObject([{ tools: names }]);
  expect(review(tools.slice(1)).findings).toHaveLength(3);
});

test("a tool that only stores the value is said to", () => {
  const tools = [tool([write(10, { storedBy: "configure" }), write(10)]), tool([], { name: "configure" })];
  expect(review(tools).findings).toMatchObject([
    { tools: ["notes", "configure"], message: expect.stringMatching(/^`id` of notes .* configure only stores/) },
  ]);
});

test("a choice from a list offers nothing, whatever its name", () => {
  const inputSchema = { properties: { command: { enum: ["a", "b"] } } };
  expect(judged("shell", { parameter: "command" }, {}, { inputSchema })).toBe("critical command-injection");
});

test("any URL with a credential attached weighs more than any URL", () => {
  expect(judged("http", { parameter: "url" }, { variables: ["API_TOKEN"] })).toBe("high ssrf advertised");
});

test("a plain listener that was not followed is only a doubt", () => {
  const transports = [listening({}, { reaches: "unknown" }, { kind: "http" })];
  expect(review([tool()], { transports }).findings.map(({ confidence }) => confidence)).toEqual(["low", "low"]);
});

test("deleting a fixed file breaks a read-only hint, unless it is housekeeping", () => {
  const deleting = (text: string) =>
    review([tool([effect("file", [], { action: "delete", text })], { annotations: { readOnlyHint: true } })]);
  expect(brief(deleting("/srv/inbox.txt").findings)).toBe("high read-only-claim");
  expect(brief(deleting("/srv/cache/index").findings)).toBe("");
});

test("an undescribed library is named, and the tool is not called read-only", () => {
  const { server, notChecked, verdict } = review([tool([], { otherLibraries: ["vendor"] })]);
  expect(server.tools[0]).toMatchObject({ capabilities: [], does: ["uses vendor"] });
  expect(notChecked).toContainEqual(expect.objectContaining({ what: expect.stringContaining("vendor") }));
  expect(verdict).toBe("safe-local");
});

test("a tool followed under the defaults only is named, and leaves the verdict alone", () => {
  const gaps = [{ kind: "settings" as const, name: "stopped", parameters: [], sensitive: false, location: at(1) }];
  const { verdict, notChecked } = review([tool([], { coverage: "partial", gaps })]);
  expect(verdict).toBe("safe-local");
  expect(notChecked).toContainEqual(expect.objectContaining({ what: "What notes may do under other settings" }));
});

test("a blind spot is given once", () => {
  const spot = { what: "A tool", why: "its name is not known" };
  expect(review([tool()], { blindSpots: [spot, spot] }).reasons).toHaveLength(1);
});

test.each([
  [["PORT"], "With PORT set"],
  [["--transport", "http"], "With --transport http"],
  [["sse"], "With the argument `sse`"],
])("settings %s in words", (settings, words) => {
  expect(withSettings(settings)).toBe(words);
});

test("a dropped comparison with a constant is a route, unless the schema lists the choices", () => {
  const arriving = { before: "tool -n ", approximate: true, dropped: [equals("main")] };
  const inputSchema = { properties: { value: { enum: ["main"] } } };
  expect(judged("shell", arriving)).toBe("high? command-injection");
  expect(judged("shell", arriving, {}, { inputSchema })).toBe("unfollowed");
});

test("a simplified value after an unknown word may be an option's value", () => {
  const arriving = { role: "argument" as const, earlierWords: ["kubectl", "get", HOLE], dropped: [equals("main")] };
  expect(judged("process", arriving)).toBe("high? argument-injection");
  expect(judged("process", { ...arriving, approximate: true })).toBe("high?? argument-injection");
});
