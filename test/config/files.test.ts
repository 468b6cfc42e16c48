import fs from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { createBaseline, readBaseline } from "../../src/config/baseline.ts";
import { readConfig } from "../../src/config/config.ts";
import { ConfigError } from "../../src/model/errors.ts";
import { aReport, FULL_REVIEW } from "../report/reviews.ts";
import { folderWith } from "../sources/support.ts";

const here = import.meta.dirname;
const textOf = (file: string) => fs.readFileSync(`${here}/${file}`, "utf8");
const fits = (name: string) =>
  new Ajv2020({ strictRequired: false }).compile(JSON.parse(textOf(`../../schema/${name}.schema.json`)));
const configFrom = (text: string | Buffer) => readConfig("c.json", folderWith({ "c.json": text }));
const sample = textOf("config-1.jsonc");

// The two samples are format 1 as it was released. They never change.
describe("format 1", () => {
  test("a config is read", () => {
    const none = { version: null, expires: null };
    expect(configFrom(sample)).toEqual({
      suppressions: [
        {
          ...none,
          server: "notes",
          fingerprint: "0123456789abcdef",
          rule: null,
          tools: null,
          file: null,
          reason: "Only administrators can call it.",
          expires: "2031-06-30",
          source: "c.json:5",
        },
        {
          ...none,
          server: "*",
          version: "1.0.0",
          fingerprint: null,
          rule: "input/command-injection",
          tools: ["search", "count"],
          file: "dist/",
          reason: "It runs in a container with no network.",
          source: "c.json:11",
        },
      ],
      answers: [
        {
          ...none,
          server: "notes",
          item: "B7",
          status: "pass",
          note: "Its database user can only read.",
          source: "c.json:20",
        },
      ],
    });
    expect(fits("config")(parse(sample))).toBe(true);
  });

  test("a baseline is read, and what is written fits its schema", () => {
    const baseline = readBaseline("baseline-1.json", here);
    expect(baseline).toEqual(JSON.parse(textOf("baseline-1.json")));
    const written = createBaseline(aReport([FULL_REVIEW]), baseline);
    expect(written.findings.length).toBeGreaterThan(1);
    expect(fits("baseline")(written)).toBe(true);
  });
});

test.each([
  ["a BOM and CRLF", `\uFEFF${sample.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${sample}`, "utf16le")],
  ["a trailing comma and a null", sample.replace('read." }]', 'read.", "expires": null, },],')],
])("%s changes nothing", (_what, text) => {
  expect(configFrom(text)).toEqual(configFrom(sample));
});

test.each([
  [
    '"reason": "Only',
    '"reasn": "Only',
    "c.json:8: suppressions[0].reasn is not a known key. Use server, reason, fingerprint,",
  ],
  ['"Only administrators can call it."', '" "', "c.json:8: suppressions[0].reason must not be empty"],
  ['"server": "*",', "", 'c.json:11: suppressions[1] needs "server"'],
  ['"rule": "input/command-injection",', "", 'c.json:11: suppressions[1] needs "fingerprint" or "rule"'],
  ["2031-06-30", "30/06/2031", 'c.json:9: suppressions[0].expires must be a day as YYYY-MM-DD, not "30/06/2031"'],
  ["2031-06-30", "2031-06-31", "c.json:9: suppressions[0].expires is 2031-06-31, which is no day"],
  ['["search", "count"]', '"search"', "c.json:15: suppressions[1].tools must be a list"],
  ['"file": "dist/",', '"file": "a", "file": "b",', "c.json:16: suppressions[1].file is given twice"],
  ["B7", "B77", "c.json:20: answers[0].item must be the id of a checklist item"],
  ['"pass"', '"yes"', 'c.json:20: answers[0].status must be one of pass, fail, not-applicable, not "yes"'],
  [
    '"formatVersion": 1,',
    '"later": 1, "formatVersion": 2,',
    "c.json:2: formatVersion is 2, and this mcpassay reads only 1",
  ],
  ['"formatVersion": 1,', "", 'c.json:1: the file needs "formatVersion": 1'],
  ['"dist/",', '"dist/"', "c.json:17: this is not JSON: a comma is missing"],
  [sample, "", "c.json:1: the config is empty"],
  [sample, "[".repeat(100_000), "c.json: the config is nested too deeply"],
])("mistake %# names its file, line and key", (from, to, message) => {
  expect(() => configFrom(sample.replace(from, to))).toThrow(message);
});

test("a config that was damaged anywhere is read, or refused at a line", () => {
  const root = folderWith();
  fc.assert(
    fc.property(fc.nat(sample.length), fc.nat(30), fc.oneof(fc.string(), fc.json({ maxDepth: 1 })), (at, cut, text) => {
      fs.writeFileSync(`${root}/c.json`, sample.slice(0, at) + text + sample.slice(at + cut));
      try {
        readConfig("c.json", root);
      } catch (error) {
        expect(error).toBeInstanceOf(ConfigError);
        expect((error as Error).message).toMatch(/^c\.json:\d+: [^\n]+$/);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("the example in the manual is a config", () => {
  const example = /```jsonc\n(.*?)```/s.exec(textOf("../../docs/configuration.md"))?.[1] ?? "";
  expect(configFrom(example)).toMatchObject({ suppressions: [{ tools: ["read_note"] }], answers: [{ item: "F4" }] });
});
