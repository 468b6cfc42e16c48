// Small real servers, each flagged by a rule or left alone by it, in each language.
import { describe, expect, test } from "vitest";
import type { Review } from "../../src/model/review.ts";
import { reviewCase } from "./cases/case.ts";
import { CASES } from "./cases/index.ts";

const ofRule = ({ findings }: Review, rule: string) => findings.filter((finding) => finding.rule === rule);

describe.each(Object.entries(CASES))("%s", (_, cases) => {
  describe.each(Object.entries(cases.rules))("%s", (rule, { flagged, quiet }) => {
    test.each(flagged)("is %s for %j", (severity, parts) => {
      const review = reviewCase(cases, parts);
      expect(ofRule(review, rule).map((finding) => finding.severity)).toEqual([severity]);
      expect(review.checklist.filter(({ status, evidence }) => status === "pass" && !evidence.length)).toEqual([]);
    });

    test.each(quiet)("is quiet for %j", (parts) => {
      const review = reviewCase(cases, parts);
      expect(ofRule(review, rule)).toEqual([]);
      // Silence counts only where the server was understood.
      expect(review.doubts).toEqual([]);
    });

    test("keeps its fingerprint when lines move and the version changes", () => {
      const parts = flagged[0]?.[1] ?? {};
      const [before] = ofRule(reviewCase(cases, parts), rule);
      const [after] = ofRule(reviewCase(cases, parts, { above: "\n\n\n", version: "2.0.0" }), rule);
      expect(after?.location.line).toBe((before?.location.line ?? 0) + 3);
      expect(after?.fingerprint).toBe(before?.fingerprint);
    });
  });
});
