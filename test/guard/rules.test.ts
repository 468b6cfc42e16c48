import fs from "node:fs";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { credentialsInWords } from "../../src/guard/environment.ts";
import { Masker, StreamMasker } from "../../src/guard/masking.ts";
import { textsAt } from "../../src/guard/rules/arguments.ts";
import { CallCount, Repeats } from "../../src/guard/rules/limits.ts";
import { PathRule } from "../../src/guard/rules/paths.ts";
import { argumentCheck } from "../../src/guard/rules/schema.ts";
import { checkUrl } from "../../src/guard/rules/urls.ts";
import { DEFAULT_LIMITS } from "../../src/model/policy.ts";
import { Place } from "./support.ts";

describe("paths", () => {
  const place = new Place();
  const [root, outside] = [place.make("root"), place.make("outside/deep")];
  place.make("root/a/b");
  const links = { out: outside, dangling: place.at("outside/new"), inner: "a/b", loop: "loop", "a/up": "../.." };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, `${root}/${name}`);
  fs.symlinkSync(root, place.at("alias"));
  const kept = { read: [`${root}/state`], write: [`${root}/mcpassay.lock`] };
  const rule = new PathRule({
    folders: { read: [], write: [place.at("alias")] },
    kept,
    cwd: root,
    inSandbox: false,
    home: place.at("home"),
  });

  test.each([
    root,
    "new/file",
    "a/../b",
    "inner/x",
    `${place.at("alias")}/a`,
    "100% a..b",
    "$5 note",
    "~$draft.doc",
    `${pathToFileURL(root)}/a%20b`,
  ])("%s is inside", (text) => expect(rule.check(text, "write")).toBeNull());

  test.each([
    ...[
      "..",
      `${root}-sibling`,
      "out/x",
      "dangling",
      "a/up/x",
      "out/../x",
      "inner/../../x",
      "missing/../out/x",
      "loop",
    ],
    ...[
      "%2e%2e/x",
      "..\\x",
      " /x",
      "~/x",
      "~other/x",
      "~other",
      "$HOME/x",
      "a\0",
      "file:///x",
      "mcpassay.lock",
      "state/x",
    ],
  ])("%j is not", (text) => expect(rule.check(text, "write")).not.toBeNull());

  test("a subpath may not climb, nor leave through a link in an approved folder", () => {
    const passes = (text: string) => rule.check(text, "subpath") === null;
    expect(["notes/a", "a/../b", "a/../../b", "/x", "out/x"].map(passes)).toEqual([true, true, false, false, false]);
  });

  test("a relative path from a working folder that is not approved passes only where the sandbox has the last word", () => {
    const places = { folders: { read: [root], write: [] }, kept, cwd: outside, home: outside };
    const [open, closed] = [false, true].map((inSandbox) => new PathRule({ ...places, inSandbox }));
    expect([open?.check("a", "read"), closed?.check("a", "read")]).toEqual([expect.stringContaining("absolute"), null]);
    expect(closed?.check("../a", "read")).not.toBeNull();
  });

  test("every value at an argument's place is found", () => {
    const values = { files: [{ path: "a" }, { Path: "b" }], "x.y": "c", x: { y: ["d"] }, map: { e: 1 }, list: '["f"]' };
    const found = ["files[].path", "x.y", "map{}", "list[]", "file"].map((it) => textsAt(values, it).join(""));
    expect(found).toEqual(["ab", "cd", "e", "f", ""]);
  });
});

describe("URLs", () => {
  const HOSTS = ["api.example.test", "*.docs.test", "localhost:8080"];

  test.each([
    "https://api.example.test/a?b=@c d",
    "HTTP://API.example.test.:80",
    "a.b.docs.test/x",
    "http://127.0.0.1:8080",
  ])("%s is allowed", (url) => expect(checkUrl(url, HOSTS)).toBeNull());

  test.each([
    ...[
      "https://api.example.test.other.test",
      "https://xdocs.test",
      "https://api.example.test:8443",
      "http://localhost",
    ],
    ...[
      "https://api.example.test@other.test",
      "https://api.example.test\\@other.test",
      "https://other.test#@api.example.test",
    ],
    ...[
      "https://api.example\t.test",
      "https:api.example.test",
      "https:///api.example.test",
      "https://api%2eexample.test",
    ],
    ...["https://ａpi.example.test", "http://0x7f.1:8080", "//other.test", "file:///x", "ftp://api.example.test"],
  ])("%j is not", (url) => expect(checkUrl(url, HOSTS)).not.toBeNull());

  test("* is any public host", () => {
    const passes = (host: string) => checkUrl(`http://${host}/`, ["*"]) === null;
    expect(["any.test", "bücher.test", "203.0.113.5"].filter(passes)).toHaveLength(3);
    const others = [
      "localhost",
      "localhost.",
      "a.localhost",
      "127.0.0.2",
      "2130706433",
      "[::1]",
      "[::ffff:7f00:1]",
      "10.0.0.1",
      "printer",
    ];
    expect(others.filter(passes)).toEqual([]);
  });
});

describe("schemas", () => {
  const of = (schema: object) => (value: unknown) => argumentCheck({ properties: { a: schema } })({ a: value });

  test("a misfit names the argument", () => {
    const check = argumentCheck({
      properties: { a: { $ref: "#/$defs/n" } },
      $defs: { n: { maximum: 3 } },
      additionalProperties: false,
    });
    expect([check({ a: 3 }), check({ a: 4 }), check({ b: 1 })]).toEqual([
      null,
      expect.stringMatching(/^arguments\.a: 4 is greater than 3/),
      expect.stringContaining('"b"'),
    ]);
  });

  test("a name in another case cannot slip past its schema", () => {
    const check = of({ items: { properties: { mode: { enum: ["safe"] } } } });
    expect([check([{ mode: "safe", other: 1 }]), check([{ MODE: "any" }])]).toEqual([
      null,
      expect.stringContaining("case"),
    ]);
  });

  test("neither a pattern nor a reference can hang the check", () => {
    expect(of({ pattern: "^(a+)+$" })(`${"a".repeat(64)}!`)).toContain("took too long");
    expect(argumentCheck({ $ref: "#" })({})).not.toBeNull();
    expect(of({ pattern: "^(?!x)a+$" })("aa")).toBeNull();
  });

  test("what servers write loosely refuses nothing", () => {
    const loose = [{ format: "uri" }, { pattern: "(?P<n>a)" }, { $ref: "https://other.test/s" }, { required: true }];
    expect(loose.map((it) => of(it)("plain"))).toEqual([null, null, null, null]);
    expect(of({ type: "string", nullable: true })(null)).toBeNull();
    expect(of({ minimum: 1, exclusiveMinimum: false, maximum: 9, exclusiveMaximum: false })(5)).toBeNull();
    expect(argumentCheck({ properties: { constructor: { type: "string" } } })({})).toBeNull();
  });
});

test("a rate and a repeat are forgotten in time", () => {
  const count = new CallCount({ ...DEFAULT_LIMITS, callsPerMinute: 2 }, "it");
  for (const time of [0, 30_000]) count.count(time);
  expect([count.refusal(59_000)?.reason, count.refusal(60_000)]).toEqual([expect.stringContaining("in 1 s"), null]);
  const repeats = new Repeats(10);
  repeats.end("a", 0, true);
  expect([repeats.refusal("a", 9999)?.rule, repeats.refusal("a", 10_000)]).toEqual(["repeat", null]);
});

describe("masking", () => {
  const SECRET = 'made/up+"välue"-4711';
  const masker = new Masker([["TOKEN", SECRET]]);

  test("finds a credential however it is spelt, and changes nothing else", () => {
    const spellings = fc.constantFrom(SECRET, JSON.stringify(SECRET).slice(1, -1), encodeURIComponent(SECRET));
    fc.assert(
      fc.property(fc.string(), spellings, fc.boolean(), (around, spelt, escapes) => {
        const message = (text: string) =>
          `{"id":1,"result":{"n":1e400,"a":"\\u00e9\\/","text":${JSON.stringify(text)}}}`;
        const sent = message(around + spelt + around);
        const masked = masker.message(escapes ? sent.replace("made", "m\\u0061de") : sent);
        expect([masked, masker.message(message(around))]).toEqual([
          message(`${around}[masked]${around}`),
          message(around),
        ]);
      }),
      { seed: 7 },
    );
  });

  test("finds it in base64, which stays base64", () => {
    for (const before of ["", "a", "ab"]) {
      const masked = masker.text(Buffer.from(`${before}${SECRET}.`).toString("base64"));
      expect(masked).toMatch(/^[\w+/]+=*$/);
      expect(Buffer.from(masked, "base64").toString()).not.toContain("välue");
    }
  });

  test("masks a password that is an ordinary word only where it stands as one", () => {
    const weak = new Masker(
      Object.entries({ DB_PASSWORD: "postgres", DB_URL: "db://app:test@db.test/app", KEY_FILE: "/keys/a.json" }),
    );
    const ordinary = 'A test of postgres, with /keys/a.json. "token": "ghp_notOursAndSoNotMasked0123456789"';
    expect(weak.text(ordinary)).toBe(ordinary);
    expect(weak.text('DB_PASSWORD=postgres {"DB_PASSWORD": "postgres"} db://app:test@db.test')).toBe(
      'DB_PASSWORD=[masked] {"DB_PASSWORD": "[masked]"} db://app:[masked]@db.test',
    );
  });

  test("leaves alone what must come back unchanged", () => {
    const state = JSON.stringify({ id: SECRET, result: { requestState: SECRET, rows: [{ id: SECRET }] } });
    expect(JSON.parse(masker.message(state))).toEqual({
      id: SECRET,
      result: { requestState: SECRET, rows: [{ id: "[masked]" }] },
    });
  });

  test("finds it in a stream with no line end, wherever the pieces are cut", () => {
    for (const cut of [1, 7, 19]) {
      const stream = new StreamMasker(masker);
      const text =
        stream.push("x".repeat(70_000) + SECRET.slice(0, cut)) + stream.push(SECRET.slice(cut)) + stream.end();
      expect(text).toBe(`${"x".repeat(70_000)}[masked]`);
    }
  });

  test("knows the credentials on a command line", () => {
    const words = [
      "--port",
      "8080",
      "--token=abc",
      "--api-key",
      "def",
      "db://u:ghi@db.test",
      "https://a.test/?key=jkl",
      "/docs",
    ];
    expect(credentialsInWords(words).map(([, value]) => value)).toEqual(["abc", "def", "db://u:ghi@db.test", "jkl"]);
  });
});
