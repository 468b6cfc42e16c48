import { beforeAll, describe, expect, test } from "vitest";
import { PROBE_LIMITS } from "../../src/live/probes/limits.ts";
import type { Review } from "../../src/model/review.ts";
import type { ServerMap } from "../../src/model/server-map.ts";
import { mapOf, probe, reviewWith } from "./probes-support.ts";

const ofInput = ({ findings }: Review) => findings.filter(({ rule }) => rule.startsWith("input/"));
const of = (review: Review, tool: string) => ofInput(review).find(({ tools }) => tools[0] === tool);
const toolsOf = ({ tools }: ServerMap) => tools.map(({ name }) => name).join();

/** The findings with another status, each with its reason, so that a failure explains itself. */
const otherThan = (review: Review, status: string) =>
  ofInput(review)
    .filter(({ confirmation }) => confirmation?.status !== status)
    .map(({ tools, confirmation }) => ({ tools, ...confirmation }));

describe.each([
  { language: "js", flaws: 25 },
  { language: "python", flaws: 7 },
])("the flaws of a $language server", ({ language, flaws }) => {
  const server = mapOf(`${language}-flawed`);

  test("are each confirmed, with the request and the response", async () => {
    const review = reviewWith(server, await probe(server, `${language}-flawed`));
    expect(otherThan(review, "confirmed")).toEqual([]);
    expect(ofInput(review)).toHaveLength(flaws);
    for (const { confirmed, confidence, confirmation, tools } of ofInput(review)) {
      expect({ confirmed, confidence }).toEqual({ confirmed: true, confidence: "high" });
      expect(confirmation?.exchanges.at(-1)?.request).toContain(tools[0]);
      expect(confirmation?.tool).toBe(tools[0]);
      expect(confirmation?.exchanges.at(-1)?.response).toMatch(/^\{.+/);
    }
    if (language !== "js") return;
    expect(of(reviewWith(server), "doubtful")).toMatchObject({ severity: "high", confidence: "low" });
    expect(of(review, "doubtful")).toMatchObject({
      severity: "critical",
      message: expect.not.stringContaining("unless"),
    });
    expect(of(review, "recall")?.confirmation?.exchanges).toHaveLength(2);
    expect(of(review, "read_note")?.confirmation?.exchanges[0]?.response).toMatch(/mcpassay\d+decoy/);
  }, 180_000);

  test.each([`${language}-safe`, "echo"])(
    "are not confirmed in the twin %s, and stay as they were",
    async (twin) => {
      const review = reviewWith(server, await probe(server, twin, { TOOLS: toolsOf(server) }));
      expect(otherThan(review, "not-confirmed")).toEqual([]);
      expect(ofInput(review).map(({ confirmation, ...finding }) => finding)).toEqual(ofInput(reviewWith(server)));
      for (const { confirmation } of ofInput(review))
        expect(confirmation?.probes).toBeLessThanOrEqual(PROBE_LIMITS.eachFinding);
    },
    180_000,
  );
});

describe("a probe that shows nothing says why", () => {
  const all = mapOf("js-flawed");
  const server = {
    ...all,
    resources: [],
    tools: all.tools.filter(({ name }) => /^(bare|read_note|preview|history)$/.test(name)),
  };
  let review: Review;
  beforeAll(async () => {
    review = reviewWith(server, await probe(server, "echo", { TOOLS: "bare,read_note,preview", EAGER: "1" }));
  });

  test.each([
    ["bare", "not-confirmed", "without the probe too"],
    ["read_note", "not-confirmed", "without the probe too"],
    ["preview", "not-confirmed", "only repeats the probe"],
    ["history", "not-tried", "does not offer history"],
  ])("%s", (tool, status, reason) => {
    expect(of(review, tool)?.confirmation).toMatchObject({ status, detail: expect.stringContaining(reason) });
  });
});

test("the options that probes give have their effect on the real programs", async () => {
  const server = mapOf("js-options");
  const review = reviewWith(server, await probe(server, "js-options"));
  expect(otherThan(review, "confirmed")).toEqual([]);
  expect(
    ofInput(review)
      .map(({ tools }) => tools[0])
      .sort(),
  ).toEqual(toolsOf(server).split(",").sort());
});
