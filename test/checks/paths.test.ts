import { expect, test } from "vitest";
import { type Fact, HOLE, type Step } from "../../src/model/evidence.ts";
import type { Flow } from "../../src/model/server-map.ts";
import {
  at,
  brief,
  contains,
  effect,
  endsWith,
  equals,
  flow,
  is,
  judged,
  matching,
  not,
  onLine,
  outcome,
  replace,
  review,
  split,
  startsWith,
  step,
  tool,
} from "./builders.ts";

const join: Step = { kind: "path-join", base: HOLE };
const resolve: Step = { kind: "path-resolve", base: null };
const real = [resolve, step("path-real")];
const parent = [resolve, step("path-parent"), step("path-real")];
const relative = [...real, step("path-relative")];
const ROOT = `${HOLE}/`;
const FLAW = "high path-traversal";
const OPEN = "medium path-traversal advertised";

const under = (facts: Fact[] = [], steps: Step[] = []): Partial<Flow> => ({
  parameter: "id",
  before: ROOT,
  steps: [...steps, join],
  cases: [facts],
});
const whole = (...cases: Fact[][]): Partial<Flow> => ({ parameter: "path", steps: [resolve], cases });

test.each<[string, Partial<Flow>, string]>([
  ["joined under a folder", under(), FLAW],
  ["concatenated", { before: "/notes/", after: ".md" }, FLAW],
  [
    "an id resolved under a folder",
    { parameter: "id", before: ROOT, steps: [{ kind: "path-resolve", base: HOLE }] },
    FLAW,
  ],
  ["base name only", under([], [step("path-name")]), ""],
  ["last piece only", under([], [split("/"), step("part")]), ""],
  ["one safe name", under([matching(/^[\w.-]+$/)]), ""],
  ["slashes replaced", under([], [replace(/[/\\]/g, "_")]), ""],
  ["../ removed once over", under([], [replace(/\.\.\//g, "")]), FLAW],
  [".. refused", under([not(contains(".."))]), "low path-traversal"],
  [".. refused as a piece", under([not(equals("..", [split("/")]))]), "low path-traversal"],
  ["a pattern with no room for ..", under([matching(/^\w+(\/\w+)*\.md$/)]), "low path-traversal"],
  [".. refused only at the start", under([not(startsWith(".."))]), FLAW],
  [".. sought after joining", under([not(contains("..", [join]))]), FLAW],
  ["any path, openly", whole([]), OPEN],
  ["noise", whole([not(startsWith("~")), endsWith(".md"), is("is-absolute")], [not(is("is-absolute"))]), OPEN],
  ["an absolute path demanded", whole([is("is-absolute"), not(contains(".."))]), OPEN],
  ["a prefix that only picks a route", whole([startsWith(HOLE, [resolve])], [not(startsWith(HOLE, [resolve]))]), OPEN],
  [".. refused with absolute paths open", whole([not(contains(".."))]), FLAW],
  ["real path under the root", whole([startsWith(ROOT, real)], [equals(HOLE, real)]), ""],
  ["the second of two roots", whole([not(startsWith("/a/", real)), startsWith("/b/", real)]), ""],
  [
    "a relative-path test",
    whole([not(startsWith("..", relative)), not(is("is-absolute", relative))], [is("empty", relative)]),
    "",
  ],
  ["no separator", whole([startsWith(HOLE, real)]), FLAW],
  ["not normalised", { parameter: "path", cases: [[startsWith(ROOT)]] }, FLAW],
  ["links not resolved", whole([startsWith(ROOT, [resolve])]), FLAW],
  [
    "a swallowed refusal",
    whole([startsWith(ROOT, real)], [not(startsWith(ROOT, real)), startsWith(ROOT, parent)]),
    FLAW,
  ],
  ["a new file's parent", whole([startsWith(ROOT, real)], [startsWith(ROOT, parent)]), "low path-traversal"],
  ["only ever the parent", whole([startsWith(ROOT, parent)]), "medium path-traversal"],
  ["a broken limit that may be off", whole([], [startsWith(ROOT, [resolve])]), `${FLAW}, ${OPEN}`],
  [
    "a sound limit that is off",
    { ...whole([]), withSettings: { settings: ["ROOT"], cases: [[startsWith(ROOT, real)]] } },
    OPEN,
  ],
])("writing: %s", (_, arriving, expected) => {
  expect(judged("file", arriving, { action: "write" })).toBe(expected);
});

test("a dangling link cannot be read through", () => {
  expect(judged("file", whole([startsWith(ROOT, real)], [startsWith(ROOT, parent)]), { action: "read" })).toBe("");
});

test("a validator's own look at the path is no use of it", () => {
  expect(judged("file", under(), { api: "fs.promises.realpath", action: "read" })).toBe("");
});

test("claimed confinement turns an open path, or an unresolved link, into a flaw", () => {
  const claim = { description: "Reads a file. Only works within allowed directories." };
  expect(judged("file", whole([]), {}, claim)).toBe(FLAW);
  expect(judged("file", under([not(contains(".."))]), {}, claim)).toBe(FLAW);
});

test("a name under a folder of the caller's choice is as open as the folder", () => {
  const flows = [flow({ parameter: "outputDir" }), flow(under())];
  expect(brief(review([tool([effect("file", flows)])]).findings)).toBe(OPEN);
});

test("a broken shared validator is one finding that shows the check", () => {
  const using = (name: string, line: number) =>
    tool([effect("file", [flow(whole([onLine(7, startsWith(HOLE, real))]))], { location: at(line) })], { name });
  const { findings } = review([using("a", 20), using("b", 30)]);
  expect(findings).toMatchObject([{ tools: ["a", "b"], message: expect.stringContaining("no separator") }]);
  expect(findings[0]?.trace.map(({ line }) => line)).toEqual([2, 7, 20, 30]);
});

const missing = not(is("exists", [resolve]));
const lexical = startsWith(ROOT, [resolve]);
const existing = flow({ parameter: "path", steps: real, cases: [[lexical, startsWith(ROOT, real)]] });
const writing = (...flows: Flow[]) => outcome(review([tool([effect("file", flows, { action: "write" })])]));

test("the ways of one validator are judged together", () => {
  const fresh = flow(whole([lexical, missing]));
  const walked = { ...fresh, steps: [resolve, step("path-relative"), split("/"), join] };
  expect(writing(existing, fresh)).toBe("medium? path-traversal");
  expect(writing(existing, walked)).toBe("");
  expect(writing(walked)).toBe(FLAW);
});

test("a real path that does not exist was not refused", () => {
  const fresh = flow(whole([lexical, missing, not(startsWith(ROOT, real)), startsWith(ROOT, parent)]));
  expect(writing(existing, fresh)).toBe("low path-traversal");
});

test("expanding ~ does not hide the test that follows", () => {
  const steps = [step("part"), join, ...real];
  expect(writing(flow({ parameter: "path", steps, cases: [[startsWith(ROOT, steps)]] }))).toBe("");
});

test("dropped tests are made up for only by the same validator", () => {
  const through = (line: number) => [2, line, 10].map((place) => ({ ...at(place), note: "" }));
  const second = (line: number) => flow({ parameter: "id", steps: real, approximate: true, trace: through(line) });
  expect(writing({ ...existing, trace: through(7) }, second(7))).toBe("");
  expect(writing({ ...existing, trace: through(7) }, second(8))).toBe("high?? path-traversal");
});

test("a root that the caller names claims no limit", () => {
  expect(writing(flow(whole([startsWith(HOLE, [resolve], [{ kind: "input", name: "root" }])])))).toBe(OPEN);
});

test("links refused part by part are no way out", () => {
  expect(writing(flow(whole([lexical, not(is("is-link", [split("/"), join]))])))).toBe("");
});

test("reading one fixed name in the caller's folder is slight", () => {
  const arriving = { parameter: "projectPath", after: "/package.json" };
  expect(judged("file", arriving, { action: "read" })).toBe("low path-traversal advertised");
  expect(judged("file", arriving, { action: "write" })).toBe(OPEN);
});

test("a file whose parent does not exist cannot be written, unless the tool makes folders", () => {
  const orphan = [lexical, not(is("exists", [resolve, step("path-parent")]))];
  const write = effect("file", [flow(whole([startsWith(ROOT, parent)], orphan))], {
    action: "write",
    api: "fs.writeFileSync",
  });
  const mkdir = effect("file", [], { action: "write", api: "fs.mkdirSync" });
  expect(brief(review([tool([write])]).findings)).toBe("medium path-traversal");
  expect(brief(review([tool([mkdir, write])]).findings)).toBe(FLAW);
});

test("only a dropped test that could be the guard casts doubt", () => {
  const dropping = (fact: Fact, arriving = under()) =>
    writing(flow({ ...arriving, approximate: true, dropped: [fact] }));
  expect(dropping(matching(/^\w+$/))).toBe("unfollowed");
  expect(dropping(endsWith(".md"))).toBe("high? path-traversal");
  expect(dropping(lexical, whole([]))).toBe("unfollowed");
});

const scheme = (...first: Step[]) =>
  equals("https:", [...first, step("url-parse"), { kind: "url-part", part: "scheme" }]);
const tidied = replace(/\.pdf$/, "");

test.each<[string, Partial<Flow>, string]>([
  ["as it is", { cases: [[scheme()]] }, ""],
  ["tidied for the test", { cases: [[scheme(tidied)]], steps: [step("decode")] }, ""],
  ["tidied for both", { cases: [[scheme(tidied)]], steps: [tidied] }, ""],
  ["given its scheme for the test", { cases: [[scheme(replace(/^/, "https://"))]] }, FLAW],
  ["used without its host", { cases: [[scheme()]], steps: [replace(/^https:\/\/docs\.test\//, "")] }, FLAW],
  [
    "parsed against a base",
    {
      cases: [
        [
          equals("https:", [
            { kind: "url-parse", hasBase: true },
            { kind: "url-part", part: "scheme" },
          ]),
        ],
      ],
    },
    FLAW,
  ],
  ["used without its scheme", { cases: [[scheme()]], steps: [replace(/^https:\/\//, "")] }, FLAW],
])("a web URL that reaches a file call %s", (_, parts, expected) => {
  expect(judged("file", { parameter: "id", ...parts }).replace("?", "")).toBe(expected);
});
