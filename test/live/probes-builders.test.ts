import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { textAt, withValue } from "../../src/live/probes/arguments.ts";
import { probesFor } from "../../src/live/probes/build.ts";
import { exchangeOf } from "../../src/live/probes/exchange.ts";
import { modesOf } from "../../src/live/probes/listeners/modes.ts";
import { areAlike } from "../../src/live/probes/listeners/sessions.ts";
import { type Probe, siteOf } from "../../src/live/probes/probe.ts";
import { matching } from "../../src/live/probes/sample.ts";
import { shows } from "../../src/live/probes/signs.ts";
import { type Suspect, suspectsOf } from "../../src/live/probes/suspects.ts";
import type { SandboxEvent } from "../../src/model/observation.ts";
import { emptyScan } from "../../src/model/scan.ts";
import type { ServerMap, Transport } from "../../src/model/server-map.ts";
import { mapFolder, packageOf, withFiles } from "../engine/support.ts";
import { mapOf } from "./probes-support.ts";

const SEED = { seed: 6, numRuns: 200 };
const ROOT = "/workspace/notes";

const suspectsIn = (server: ServerMap) => suspectsOf(server, { needs: null, scan: emptyScan() }).flat();

function built(suspect: Suspect): Probe[] | string {
  let count = 0;
  return probesFor(suspect.rule, { ...suspect, plain: "example", roots: [ROOT], site: () => siteOf(++count) });
}

/** The values for a tool that runs `body`, or why there are none. */
function valuesFor(body: string): string[] | string {
  const source = `
    import { execFileSync, execSync } from "node:child_process";
    import fs from "node:fs";
    import path from "node:path";
    import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
    import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
    import ejs from "ejs";
    import nunjucks from "nunjucks";
    import pg from "pg";
    import { z } from "zod";
    const server = new McpServer({ name: "one", version: "1" });
    server.tool("act", { value: z.string() }, async ({ value }) => { ${body} });
    await server.connect(new StdioServerTransport());`;
  const [server] = withFiles(packageOf(source), mapFolder);
  const probes = built(suspectsIn(server as ServerMap)[0] as Suspect);
  return typeof probes === "string" ? probes : probes.map(({ value }) => value);
}

describe("the first probe fits the quoting and the tests on the way", () => {
  test.each([
    ['execSync("ls " + value)', "example$(/srv/probe1/mark)"],
    ["execSync(`ls '` + value + `'`)", "example'$(/srv/probe1/mark)'"],
    ['if (/[$;]/.test(value)) return; execSync("ls " + value)', "example`/srv/probe3/mark`"],
    [
      'if (!value.startsWith("v") || !value.endsWith(".txt")) return; execSync("ls " + value)',
      "v$(/srv/probe1/mark).txt",
    ],
    ['if (value.split(" ")[0] !== "ls") return; execSync(value)', "ls $(/srv/probe1/mark)"],
    ["execSync(`cat <<'END'\\n` + value + `\\nEND`)", "example\nEND\n/srv/probe1/mark\n"],
    ['execFileSync("git", ("log -n " + value).split(" "))', "example --output=/srv/probe2/out"],
    [
      'if (path.extname(value) !== ".png") return; fs.readFileSync("/data/a-" + value)',
      `/${"../".repeat(13)}srv/probe1/decoy.png`,
    ],
    ['await fetch("https://service.test" + value)', "@probe1.test/"],
    ["nunjucks.renderString(value, {})", "{{7919*10008}}"],
    ["ejs.render(value)", "<%= 7919*10008 %>"],
  ])("%s", (body, value) => {
    expect(valuesFor(body)[0]).toBe(value);
  });
});

test.each([
  ['await new pg.Pool().query("SELECT * FROM " + value)', "database server"],
  ['execFileSync("ssh", ["box.test", "ls " + value])', "another machine"],
  ['execFileSync("wc", [value])', "No option of `wc`"],
  ['if (new URL(value).hostname.endsWith("docs.example")) await fetch(value)', "outside `.test`"],
])("%s is not probed", (body, reason) => {
  expect(valuesFor(body)).toEqual(expect.stringContaining(reason));
});

test("an allowed first word is repeated where a list of commands is all that gets to the shell", () => {
  const values = valuesFor('if (value.split(" ")[0] === "ls" && value.includes(";")) execSync(value)');
  expect(values[0]).toBe("ls ;ls $(/srv/probe2/mark)");
});

describe("every probe of the fixtures", () => {
  const probes = ["js-flawed", "python-flawed"]
    .flatMap((name) => suspectsIn(mapOf(name)))
    .flatMap((it) => built(it) as Probe[]);

  test("aims only at decoys", () => {
    expect(probes.length).toBeGreaterThan(60);
    for (const { value, plants, sign } of probes) {
      for (const plant of plants)
        expect("path" in plant ? plant.path : plant.to).toMatch(/^(\/srv\/|\/workspace\/|http:\/\/127\.)/);
      if (URL.canParse(value)) expect(new URL(value).hostname).toMatch(/\.test$|^127\./);
      if (sign.kind === "reached") expect(sign.host).toMatch(/\.test$|^127\./);
    }
  });

  test("is not confirmed by its own text, wherever that turns up", () => {
    for (const { value, sign } of probes) {
      if (sign.kind === "created" || sign.kind === "changed") continue;
      const path = `/?said=${encodeURIComponent(value)}`;
      const seen: SandboxEvent[] = [
        {
          kind: "request",
          scheme: "http",
          host: "service.test",
          port: 80,
          method: "POST",
          path,
          headers: {},
          body: value,
          carries: [],
        },
        { kind: "program", path: "/usr/bin/echo", argv: ["echo", ...value.split(" ")], error: null, by: null },
        { kind: "lookup", host: sign.kind === "reached" ? sign.host : value, carries: [] },
      ];
      expect(shows({ answer: value, succeeded: true, seen }, sign), value).toBe(false);
    }
  });
});

describe("a decoy counts as read", () => {
  const sign = { kind: "read", path: "/srv/probe1/decoy", secret: siteOf(1).secret } as const;

  test("in base64, wherever it starts", () => {
    fc.assert(
      fc.property(fc.string(), fc.string(), (before, after) => {
        const answer = Buffer.from(before + sign.secret + after).toString("base64");
        expect(shows({ answer, succeeded: true, seen: [] }, sign)).toBe(true);
      }),
      SEED,
    );
  });

  test("when it was opened, unless the call was then refused", () => {
    const seen: SandboxEvent[] = [{ kind: "file", path: sign.path, access: "read", error: null, by: null }];
    expect([true, false].map((succeeded) => shows({ answer: "", succeeded, seen }, sign))).toEqual([true, false]);
  });
});

test("a value is found where it was put, whatever the keys are called", () => {
  const key = fc.constantFrom("a", "b", "a[]", "__proto__", "constructor");
  fc.assert(
    fc.property(fc.array(key, { minLength: 1, maxLength: 4 }), fc.string(), (keys, value) => {
      const sent = JSON.parse(JSON.stringify(withValue({ other: 1 }, keys.join("."), value)));
      expect([textAt(sent, keys.join(".")), sent.other]).toEqual([value, 1]);
    }),
    SEED,
  );
  expect(withValue({ where: {} }, "where{}", "x")).toEqual({ where: { x: "1" } });
});

test.each([
  ["^[a-z]+$", "example"],
  ["\\.(png|svg)$", "example.png"],
  ["^I?\\d+[:|-]\\d+(?:;\\d+)*$", "1-1"],
  ["^[0-9a-f]{7,40}$", "aaaaaaa"],
  ["^(a+)+(b+)+(a+)+c{999999}$", expect.stringMatching(/^.{1,200}$/)],
  ["(", "example"],
])("the plain value for /%s/", (pattern, value) => {
  expect(matching("example", pattern)).toEqual(value);
});

test("a long answer is cut around its proof", () => {
  const { response } = exchangeOf("", `${"a ".repeat(50_000)}PROOF${" b".repeat(50_000)}`, "PROOF");
  expect(response).toMatch(/^….{700,800}PROOF.{700,800}…$/);
});

test.each([
  [["--transport"], "sse", { env: {}, args: ["--transport", "sse"] }],
  [["--transport", "http"], "streamable-http", { env: {}, args: ["--transport", "http"] }],
  [["--mode="], "streamable-http", { env: {}, args: ["--mode=http"] }],
  [["--port"], "sse", { env: {}, args: ["--port", "8931"] }],
  [["ENABLE_SSE_TRANSPORT"], "sse", { env: { ENABLE_SSE_TRANSPORT: "true" }, args: [] }],
  [["the field http"], "sse", undefined],
] as const)("the listener behind %j is turned on", (settings, kind, launch) => {
  const transport: Transport = {
    kind,
    location: { file: "a", line: 1, column: 1 },
    conditional: true,
    settings: [...settings],
  };
  expect(modesOf([transport])[0]).toEqual(launch);
});

test("session ids are alike if they count, and not if they only start with the time", () => {
  expect(areAlike("9", "10")).toBe(true);
  expect(areAlike("019b5a1c-7e00-7c3d-9a41-5f0e2b7c8d19", "019b5a1c-7e02-71af-b2c6-e83d40a95f72")).toBe(false);
});
