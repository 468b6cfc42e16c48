import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { processesWith, until } from "../sandbox/helpers.ts";
import { Place, tool } from "./support.ts";

const allow = (more: object = {}) => ({ allow: true, ...more });

describe("a policy", () => {
  const count = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
  const names = ["off", "unlisted", "read", "write", "fetch", "look", "rated", "budgeted", "send", "slow", "small"];
  const offer = { tools: [...names.map((name) => tool(name)), tool("count", { inputSchema: count })] };
  const place = new Place().approve(offer, {
    folders: { read: ["docs"], write: ["out"] },
    hosts: ["api.example.test"],
    tools: {
      off: { allow: false },
      count: allow(),
      read: allow({ arguments: { path: "read" } }),
      write: allow({ arguments: { "files[].path": "write" } }),
      fetch: allow({ arguments: { url: "url" } }),
      look: allow({ arguments: { source: "url-or-read" } }),
      rated: allow({ limits: { callsPerMinute: 2 } }),
      budgeted: allow({ limits: { callsPerSession: 1 } }),
      send: allow({ limits: { repeatSeconds: 600 } }),
      slow: allow({ limits: { timeoutSeconds: 0.05 } }),
      small: allow({ limits: { outputBytes: 500 } }),
    },
  });
  const peer = place.guard(place.scripted(offer));
  const rules = (name: string, ...calls: object[]) => Promise.all(calls.map((it) => peer.rule(name, it)));

  test("hides and refuses the tools that it does not allow", async () => {
    expect(await peer.names()).toEqual([...names.slice(2), "count"]);
    expect((await peer.call("off")).error.message).toMatch(/rule: not-allowed.*mcpassay\.policy\.jsonc/);
    expect(await peer.rule("unlisted")).toBe("not-allowed");
  });

  test("checks arguments against the schema, the folders and the hosts", async () => {
    expect(await rules("count", { n: 1 }, { n: "1" }, {})).toEqual(["passed", "schema", "schema"]);
    const paths = [{ path: place.at("docs/a") }, { path: "out/a" }, { path: "docs/../a" }, { path: "docs", PATH: "/" }];
    expect(await rules("read", ...paths)).toEqual(["passed", "passed", "path", "path"]);
    const files = (...all: string[]) => ({ files: all.map((path) => ({ path })) });
    expect(await rules("write", files("out/a"), files("out/a", "docs/a"))).toEqual(["passed", "path"]);
    const urls = [{ url: "https://api.example.test/a" }, { url: "https://other.test/" }];
    expect(await rules("fetch", ...urls)).toEqual(["passed", "url"]);
  });

  test.each([
    ["https://api.example.test/a.png", "passed"],
    ["docs/a.png", "passed"],
    ["data:image/png;base64,AAAA", "passed"],
    ["https://other.test/a.png", "url"],
    [" ht\ttp:other.test", "url"],
    ["home/.ssh/key", "path"],
    ["file:///elsewhere/a.png", "path"],
    ["https://api.example.test/../../home/key", "path"],
  ])("takes %j for a URL or for a file", async (source, rule) => {
    expect(await peer.rule("look", { source })).toBe(rule);
  });

  test("tells what it grants beyond the review", async () => {
    await until(() => /grants more than the review.*hosts: api\.example\.test/.test(peer.stderr));
  });

  test("counts calls", async () => {
    expect(await rules("rated", {}, {}, {})).toEqual(["passed", "passed", "rate"]);
    expect(await rules("budgeted", {}, {})).toEqual(["passed", "budget"]);
  });

  test("refuses a repeated effect, but not a retry after a failure or a question", async () => {
    expect(await rules("send", { a: 1, b: 2 }, { b: 2, a: 1 }, { a: 2 })).toEqual(["passed", "repeat", "passed"]);
    expect(await peer.rule("send", { a: 1, b: 2 })).toBe("repeat");
    for (const reply of [{ isError: true }, { resultType: "input_required" }]) {
      expect([await peer.rule("send", { reply }), await peer.rule("send", { reply })]).toEqual(["passed", "passed"]);
    }
  });

  test("cancels a call that takes too long, and withholds an answer that is too large", async () => {
    await peer.received();
    expect(await peer.rule("slow", { silent: true })).toBe("timeout");
    const [call, cancel] = (await peer.received()).map((it) => JSON.parse(it));
    expect(cancel).toMatchObject({ method: "notifications/cancelled", params: { requestId: call.id } });
    expect(await rules("small", { size: 10 }, { size: 500 })).toEqual(["passed", "output"]);
  });

  test("logs every call and every refusal", async () => {
    expect(await peer.close()).toBe(0);
    const { records, faults } = place.log();
    const of = (wanted: string) => records.filter(({ event }) => event === wanted);
    expect(faults).toEqual([]);
    expect(
      of("result")
        .map(({ id }) => id)
        .sort(),
    ).toEqual(
      of("call")
        .map(({ id }) => id)
        .sort(),
    );
    expect([...new Set(of("refusal").map(({ rule }) => rule))].join(" ")).toBe(
      "not-allowed schema path url rate budget repeat timeout output",
    );
    expect(of("refusal")).toContainEqual(expect.objectContaining({ name: "read", arguments: { path: "docs/../a" } }));
  });
});

test("--needs read leaves the tools that the lock shows to only read", async () => {
  const offer = { tools: [tool("look"), tool("claims", { annotations: { readOnlyHint: true } })] };
  const place = new Place().approve(offer, undefined, {
    tools: [
      { name: "look", capabilities: ["read-only"], coverage: "complete" },
      { name: "claims", capabilities: ["mutation"], coverage: "complete" },
    ],
  });
  const peer = place.guard(["--needs", "read", ...place.scripted(offer)]);
  expect([await peer.names(), await peer.rule("claims")]).toEqual([["look"], "not-allowed"]);
});

test.skipIf(process.platform !== "linux")(
  "a variable that a shell cannot name is passed on, and is on no command line",
  async () => {
    const value = `made up "${randomUUID()}" $HOME`;
    const place = new Place().approve({}, { variables: ["x-notes-key"] });
    const print =
      'fs.writeFileSync("env", JSON.stringify(process.env)); fs.writeFileSync("done", ""); process.stdin.resume()';
    const peer = place.guard(["--", process.execPath, "-e", print], { "x-notes-key": value });
    await until(() => fs.existsSync(place.at("done")));
    const passed = Object.entries(JSON.parse(fs.readFileSync(place.at("env"), "utf8")));
    expect(passed.filter(([, it]) => String(it).includes(value))).toEqual([["x-notes-key", value]]);
    expect(processesWith(value)).toEqual([]);
    await peer.close();
  },
);

test.skipIf(process.platform !== "linux").each([
  ["./loop", [], "form a loop"],
  ["./offer.json/notes", ["--sandbox"], "a file stands where a folder should"],
])("the policy's folder %s, which cannot be used, is named", async (folder, flags, why) => {
  const place = new Place().approve({}, { folders: { write: [folder] } });
  fs.symlinkSync("loop", place.at("loop"));
  const peer = place.guard([...flags, ...place.scripted({})]);
  expect(await peer.exited).toBe(2);
  for (const part of [place.at(folder), why]) expect(peer.stderr.split("\n").at(-2)).toContain(part);
});

test("credentials that share a name are all masked", async () => {
  const values = ["made-up-first-1", "made-up-second-2", "made-up-third-3"];
  const place = new Place().approve({}, { variables: ["TOKEN"] });
  const words = [...place.scripted({}), "--TOKEN", values[0], "--TOKEN", values[1]];
  const peer = place.guard(words, { TOKEN: values[2] });
  const notice = (data: string[]) =>
    JSON.stringify({ jsonrpc: "2.0", method: "notifications/message", params: { data } });
  expect(await peer.hear(notice(values))).toEqual([notice(values.map(() => "[masked]"))]);
});

test("the server gets only its variables, and its credentials are masked wherever it puts them", async () => {
  const [token, flag] = ["n0t-a-real/t0ken-4711", "an0ther-made-up-value"];
  const offer = { tools: [tool("echo")] };
  const place = new Place().approve(offer, { variables: ["NOTES_*", "odd-name", "MCPASSAY_*"] });
  const env = { NOTES_TOKEN: token, NOTES_DIR: "/notes", "odd-name": "1", OTHER_TOKEN: "x", EDITOR: "vi" };
  const peer = place.guard([...place.scripted(offer), "--api-key", flag], env);
  const seen = (await peer.request("test/environment")).result.env;
  expect(seen).toMatchObject({ NOTES_TOKEN: "[masked]", NOTES_DIR: "/notes", "odd-name": "1", HOME: place.env.HOME });
  expect(["OTHER_TOKEN", "EDITOR", "MCPASSAY_LOCK_KEY"].filter((name) => name in seen)).toEqual([]);

  expect((await peer.call("echo", { reply: { text: `a ${flag} b` } })).result).toEqual({ text: "a [masked] b" });
  peer.write('{"jsonrpc":"2.0","id":1,"method":"test/never"}');
  const lines = [
    `{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"bad ${token}"}}`,
    `{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"${token}","n":12345678901234567890}}`,
  ];
  expect(await peer.hear(...lines, token)).toEqual(lines.map((it) => it.replace(token, "[masked]")));
  await peer.request("test/say", { stderr: `using ${token.slice(0, 9)}` });
  await peer.request("test/say", { stderr: `${token.slice(9)}\n` });
  await until(() => peer.stderr.includes("using [masked]\n"));
  await peer.close();
  expect(peer.stderr).toContain("lacks them: OTHER_TOKEN");
  for (const secret of [token, flag]) expect(peer.stderr + JSON.stringify(place.log())).not.toContain(secret);
});

describe("it fails closed", () => {
  const offer = { tools: [tool("echo")] };
  const rewrite = (file: string, from: string, to: string) =>
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(from, to));

  test.each<[string, (place: Place) => void, RegExp]>([
    ["no lock", (it) => fs.rmSync(it.at("mcpassay.lock")), /no lock at/],
    ["a changed lock", (it) => rewrite(it.at("mcpassay.lock"), "The echo", "An echo"), /bad signature/],
    ["no policy", (it) => fs.rmSync(it.at("mcpassay.policy.jsonc")), /no policy at/],
    ["a misspelt policy", (it) => rewrite(it.at("mcpassay.policy.jsonc"), "allow", "alow"), /alow/],
    ["no room for the log", (it) => fs.writeFileSync(`${it.make("state")}/logs`, ""), /cannot write the audit log/],
  ])("with %s, the server is not started", async (_, spoil, message) => {
    const place = new Place().approve(offer);
    spoil(place);
    const peer = place.guard(["--", process.execPath, "-e", 'fs.writeFileSync("started", "")']);
    expect([await peer.exited, peer.stderr, peer.lines]).toEqual([2, expect.stringMatching(message), []]);
    expect(fs.existsSync(place.at("started"))).toBe(false);
  });

  test("a call that cannot be logged is not made", async () => {
    const place = new Place().approve(offer);
    const peer = place.guard(place.scripted(offer));
    expect([await peer.rule("echo"), (await peer.received()).length]).toEqual(["passed", 1]);
    fs.rmSync(place.at("state/logs"), { recursive: true });
    fs.writeFileSync(place.at("state/logs"), "");
    expect([await peer.rule("echo"), await peer.received()]).toEqual(["log", []]);
    fs.rmSync(place.at("state/logs"));
    expect(await peer.rule("echo")).toBe("passed");
  });
});
