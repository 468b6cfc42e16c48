import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { renderJson } from "../../src/report/json.ts";
import { hiddenCharacters, hostileReport, SEEDED } from "./hostile.ts";
import { aReport, aReview, FULL_REVIEW, LIVE_REVIEW } from "./reviews.ts";
import { closedSchemaFaults, schemaFaults } from "./schema.ts";

const report = aReport([FULL_REVIEW, aReview(), LIVE_REVIEW], [{ target: "./gone", message: "no such file" }]);
// Never regenerate this sample: it stands for the reports that users have stored, and the scripts that read them.
const frozen = JSON.parse(fs.readFileSync(new URL("format-1.json", import.meta.url), "utf8"));

test("the schema describes every field", () => {
  expect(closedSchemaFaults(JSON.parse(renderJson(report)))).toEqual([]);
});

test("the published schema admits an added field, which the closed one catches", () => {
  const extended = { ...report, reviews: [{ ...FULL_REVIEW, added: true }] };
  expect(schemaFaults(extended)).toEqual([]);
  expect(closedSchemaFaults(extended)).toEqual(['/reviews/0 {"additionalProperty":"added"}']);
});

test("the schema refuses an unknown verdict and a missing field", () => {
  expect(schemaFaults({ ...report, reviews: [{ ...FULL_REVIEW, verdict: "fine" }] })).toHaveLength(1);
  expect(schemaFaults({ ...report, reviews: undefined })).toHaveLength(1);
});

test("a stored report of format 1 stays valid, and the schema keeps all its fields", () => {
  expect(closedSchemaFaults(frozen)).toEqual([]);
});

test("hostile text is escaped, and parses back unchanged", () => {
  fc.assert(
    fc.property(hostileReport, (hostile) => {
      const text = renderJson(hostile);
      expect(hiddenCharacters(text)).toEqual([]);
      expect(JSON.parse(text)).toEqual(hostile);
    }),
    SEEDED,
  );
});
