import { expect, test } from "vitest";
import { HOLE } from "../../src/model/evidence.ts";
import type { Review } from "../../src/model/review.ts";
import type { Flow, Gap } from "../../src/model/server-map.ts";
import { at, brief, effect, flow, listening, review, tool, unrecognised } from "./builders.ts";

const shell = (parts: Partial<Flow> = {}, line = 10) =>
  effect("shell", [flow({ before: "tool -n ", ...parts })], { location: at(line) });
const withGap = (gap: Partial<Gap>) =>
  tool([], {
    coverage: "partial",
    gaps: [
      {
        kind: "dependency",
        name: "vendor.send",
        library: "vendor",
        parameters: ["a"],
        sensitive: false,
        location: at(3),
        ...gap,
      },
    ],
  });
const statuses = ({ checklist }: Review, ids: string) =>
  ids.split(" ").map((id) => checklist.find((answer) => answer.id === id)?.status);
const unanalysed = tool([], { coverage: "unanalysed" });

test.each<[string, Review, string]>([
  ["a critical finding, whatever else", review([tool([shell()]), unanalysed]), "do-not-run"],
  ["a high one", review([tool([shell({ parameter: "command", before: "" })])]), "restrict"],
  ["a tool known only by its shape", review([tool([shell()], { confidence: "medium" })]), "restrict"],
  ["a doubtful high one", review([tool([shell({ cases: [[unrecognised("check")]] })])]), "inconclusive"],
  ["no handlers", review([]), "inconclusive"],
  ["no code", review([tool()], { entry: null }), "inconclusive"],
  ["a blind spot", review([tool()], { blindSpots: [{ what: "start-up", why: "cut short" }] }), "inconclusive"],
  ["an unanalysed tool, before the network", review([unanalysed], { transports: [listening()] }), "inconclusive"],
  ["unresolved own code", review([withGap({ kind: "own-code" })]), "inconclusive"],
  ["a path given to an unknown library", review([withGap({ sensitive: true })]), "inconclusive"],
  ["a vendor's client", review([withGap({})]), "safe-local"],
  ["a flaw in a resource", review([], { resources: [tool([shell()], { kind: "resource" })] }), "do-not-run"],
])("verdict: %s", (_, { verdict, reasons }, expected) => {
  expect(verdict).toBe(expected);
  expect(reasons).not.toEqual([]);
});

test("the checklist has every item, and passes only what was followed", () => {
  const clean = review([tool()]);
  expect(clean.checklist).toHaveLength(56);
  expect(statuses(clean, "A1 B1 B2 B4 D1 E1")).toEqual([
    "not-applicable",
    "pass",
    "pass",
    "pass",
    "pass",
    "not-checked",
  ]);
  expect(clean.checklist.filter(({ status, evidence }) => status === "pass" && !evidence.length)).toEqual([]);
  expect(
    review([tool(), unanalysed]).checklist.filter(({ area, status }) => area !== "description" && status === "pass"),
  ).toEqual([]);
  expect(statuses(review([tool([shell()])], { transports: [listening()] }), "A1 A2 A3 D1")).toEqual([
    "fail",
    "pass",
    "fail",
    "fail",
  ]);
  expect(statuses(review([tool([effect("file", [flow({ parameter: "path" })])])]), "B4 D2")).toEqual([
    "fail",
    "needs-person",
  ]);
});

test("gaps are named by library", () => {
  const { notChecked } = review([withGap({}), withGap({ name: "vendor.list" })]);
  expect(notChecked).toEqual([
    { what: "Calls into vendor", why: expect.stringContaining("vendor.send and vendor.list") },
  ]);
});

test("one sink is one finding, all open uses are one, and the gravest comes first", () => {
  const open = (name: string, line: number) => tool([shell({ parameter: "command", before: "" }, line)], { name });
  const { findings } = review([
    open("a", 1),
    open("b", 2),
    tool([shell()], { name: "c" }),
    tool([shell({ storedBy: "c" })], { name: "d" }),
  ]);
  expect(brief(findings)).toBe("critical command-injection, high command-injection advertised");
  expect(findings.map(({ tools }) => tools)).toEqual([
    ["c", "d"],
    ["a", "b"],
  ]);
});

test("fingerprints are distinct, and survive moved lines", () => {
  const prints = (offset: number) =>
    review([tool([shell({}, offset), shell({ parameter: "other" }, offset + 1)])]).findings.map(
      ({ fingerprint }) => fingerprint,
    );
  expect(new Set(prints(10)).size).toBe(2);
  expect(prints(70)).toEqual(prints(10));
});

test("the summary tells what each tool does, and where credentials go", () => {
  const call = effect("http", [], {
    method: "GET",
    text: `https://api.example.com/${HOLE}`,
    variables: ["NOTES_TOKEN"],
  });
  const environment = ["NOTES_TOKEN", "MAX_TOKENS"].map((name) => ({ name, location: at(1), required: false }));
  const { server } = review([tool([call], { name: "get_note" }), withGap({}), tool([shell()], { name: "grep" })], {
    environment,
  });
  expect(server.tools).toMatchObject([
    {
      claim: "read-only",
      capabilities: ["read-only", "network", "credential-access"],
      does: ["calls api.example.com"],
      input: "none",
    },
    { capabilities: [], input: "data", unresolved: ["vendor.send"] },
    { capabilities: ["execution"], input: "flawed" },
  ]);
  expect(server.environment).toMatchObject([
    { credential: true, sentTo: ["api.example.com"] },
    { credential: false, sentTo: [] },
  ]);
  expect(server.hosts).toMatchObject([{ host: "api.example.com", tools: ["get_note"] }]);
});

test("no string of a review holds a secret", () => {
  const secret = `ghp_${"a1".repeat(18)}`;
  const trace = [{ ...at(2), note: "argument", code: `run("${secret}")` }];
  const inputSchema = { properties: { apiKey: { type: "string", default: "abc123def" } } };
  const printed = JSON.stringify(review([tool([shell({ trace })], { description: secret, inputSchema })]));
  expect(printed).not.toMatch(/ghp_|abc123def/);
  expect(printed).toContain('"type":"string"');
});

test("a language with no code fix gets one in words", () => {
  expect(review([tool([shell()])], { language: "Ruby" }).findings[0]?.fix).toMatch(/^Start the program/);
});
