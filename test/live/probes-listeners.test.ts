import { beforeAll, describe, expect, test } from "vitest";
import type { Trials } from "../../src/model/confirmation.ts";
import type { Review } from "../../src/model/review.ts";
import { mapOf, probe, reviewWith } from "./probes-support.ts";

const server = mapOf("http-open");

const outcomesOf = ({ listeners }: Trials) =>
  listeners.map(({ settings, failure, outcomes }) => ({
    settings,
    failure,
    ...Object.fromEntries(outcomes.map(({ test, outcome }) => [test, outcome])),
  }));
const statuses = ({ findings }: Review) =>
  findings.flatMap(({ rule, confirmation }) => (confirmation ? `${rule} ${confirmation.status}` : [])).sort();
const item = ({ checklist }: Review, id: string) => checklist.find((answer) => answer.id === id);

describe("a server whose optional HTTP modes are open", () => {
  let trials: Trials;
  beforeAll(async () => {
    trials = await probe(server, "http-open");
  });

  test("is started in each, with no decoy for its optional token", () => {
    expect(outcomesOf(trials)).toEqual([
      {
        settings: ["MCP_TRANSPORT=streamable-http"],
        failure: null,
        address: "accepted",
        "no-token": "accepted",
        "foreign-host": "accepted",
        "foreign-origin": "accepted",
        "made-up-session": "refused",
        "repeated-request": "accepted",
        "session-ids": "accepted",
      },
      {
        settings: ["--sse"],
        failure: null,
        address: "refused",
        "no-token": "accepted",
        "foreign-host": "accepted",
        "foreign-origin": "refused",
      },
    ]);
  });

  test("has its findings confirmed", () => {
    const review = reviewWith(server, trials);
    const rules = [
      "all-interfaces",
      "dns-rebinding",
      "dns-rebinding",
      "guessable-session",
      "no-authentication",
      "no-authentication",
      "open-cors",
    ];
    expect(statuses(review)).toEqual(rules.map((rule) => `transport/${rule} confirmed`));
    const [exchange] =
      review.findings.find(({ rule }) => rule === "transport/dns-rebinding")?.confirmation?.exchanges ?? [];
    expect(exchange).toEqual({
      request: expect.stringContaining("host: foreign.test"),
      response: expect.stringContaining('"name":"now"'),
    });
    expect(item(review, "A6")).toMatchObject({
      status: "fail",
      detail: expect.stringContaining("after its session had ended was served"),
    });
  });

  test("gets findings for what its code did not show", () => {
    const unread = { ...server, transports: server.transports.map(({ listener, ...transport }) => transport) };
    expect(reviewWith(unread).findings.filter(({ rule }) => /authentication|rebinding/.test(rule))).toEqual([]);
    const review = reviewWith(unread, { flows: [], listeners: trials.listeners.slice(1) });
    expect(statuses(review)).toEqual(
      expect.arrayContaining(["transport/dns-rebinding confirmed", "transport/no-authentication confirmed"]),
    );
    expect(review.verdict).toBe("fix-before-network");
  });
});

test("its guarded twin refuses a page, an old session and a made-up token", async () => {
  const trials = await probe(server, "http-guarded");
  expect(outcomesOf(trials)).toMatchObject([
    {
      address: "refused",
      "no-token": "accepted",
      "foreign-host": "refused",
      "foreign-origin": "refused",
      "made-up-session": "refused",
      "repeated-request": "refused",
      "session-ids": "refused",
    },
    { "no-token": "refused", "made-up-token": "refused", "foreign-host": "refused" },
  ]);
  const confirmed = statuses(reviewWith(server, trials)).filter((line) => line.endsWith(" confirmed"));
  expect(confirmed).toEqual(["transport/no-authentication confirmed"]);
});
