import fc from "fast-check";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { expect, test } from "vitest";
import { parse as parseYaml, stringify as toYaml } from "yaml";
import { parseJson } from "../../src/clients/formats/json.ts";
import { parseToml as readToml } from "../../src/clients/formats/toml.ts";
import { parseYaml as readYaml } from "../../src/clients/formats/yaml.ts";
import { patched } from "../../src/protect/patch.ts";

const text = fc.oneof(
  fc.string({ unit: "grapheme", maxLength: 6 }),
  fc.constantFrom("#", "a, b", "'", '"', "\\", "\n", "//"),
);
const record = (values, minKeys = 0) =>
  fc.dictionary(fc.constantFrom("a", "b", "c", "d e", "on"), values, { minKeys, noNullPrototype: true });
const some = (values) => fc.option(values, { nil: undefined, freq: 2 });
const plain = some(fc.oneof(text, fc.array(text, { maxLength: 4 })));
const entry = fc
  .record({ a: plain, "b c": plain, name: text, on: plain, env: some(record(text, 1)), headers: some(record(text, 1)) })
  .map((it) => JSON.parse(JSON.stringify(it)));

test.each([
  ["json", (value) => JSON.stringify(value), parseJson, JSON.parse],
  ["json", (value) => JSON.stringify(value, null, 2), parseJson, JSON.parse],
  ["toml", toToml, readToml, parseToml],
  ["yaml", toYaml, readYaml, parseYaml],
])(
  "any %s entry becomes any other, as another parser reads it, and its neighbours stay (%#)",
  (format, write, parse, check) => {
    fc.assert(
      fc.property(entry, entry, (before, after) => {
        const around = (own) => ({ first: { a: "1" }, own, last: { a: "2" } });
        const result = patched({ text: write(around(before)), format, parse }, ["own"], after);
        expect(check(result)).toEqual(around(after));
      }),
      { seed: 7, numRuns: 150 },
    );
  },
);

test("a value that YAML shares with another entry is not edited", () => {
  const shared = "a:\n  args: &same [x]\nb:\n  args: *same\n";
  expect(patched({ text: shared, format: "yaml", parse: readYaml }, ["a"], { args: ["y", "x"] })).toBeNull();
});
