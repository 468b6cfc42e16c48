import net from "node:net";
import { json } from "node:stream/consumers";
import { beforeAll, describe, expect, test, vi } from "vitest";
import * as judges from "../../src/checks/judges/request.ts";
import { afterListenerTrials } from "../../src/checks/review/confirmed.ts";
import { tryAccess } from "../../src/live/probes/listeners/access.ts";
import type { Trials } from "../../src/model/confirmation.ts";
import type { Review } from "../../src/model/review.ts";
import { listen } from "../sources/support.ts";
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

  test("loses the doubt of a check that could not be read", () => {
    const unread = { kind: "unrecognised", how: "guard" } as const;
    vi.spyOn(judges, "judgeName").mockReturnValue({ ...unread, checks: [] });
    vi.spyOn(judges, "judgeCredential").mockReturnValue({ ...unread, checks: [] });
    const doubts = ({ findings }: Review) => findings.filter(({ message }) => message.includes("unless that holds"));
    const counts = [doubts(reviewWith(server)).length, doubts(reviewWith(server, trials)).length];
    vi.restoreAllMocks();
    expect(counts).toEqual([4, 0]);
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

test("a made-up token that gets in fails A1, but does not confirm that no token is asked for", () => {
  const { location } = server.transports.find(({ kind }) => kind === "sse")?.listener ?? { location: null };
  const outcomes = [
    { test: "no-token", outcome: "refused", detail: "Refused.", exchanges: [] },
    { test: "made-up-token", outcome: "accepted", detail: "Any token got in.", exchanges: [] },
  ] satisfies Trials["listeners"][number]["outcomes"];
  const review = reviewWith(server, {
    flows: [],
    listeners: [{ location, transport: "sse", settings: [], failure: null, outcomes }],
  });
  expect(statuses(review)).toContain("transport/no-authentication not-confirmed");
  expect(item(review, "A1")).toMatchObject({ status: "fail", detail: expect.stringContaining("Any token got in.") });
});

test("a refusal that rests on a token which the sandbox made up is no pass", () => {
  const outcome = { test: "no-token", outcome: "refused", detail: "Refused." } as const;
  const statusWith = (madeUp: string[]) => {
    const trial = { location: null, transport: "sse", settings: [], failure: null, madeUp };
    const listeners = [{ ...trial, outcomes: [{ ...outcome, exchanges: [] }] }];
    return afterListenerTrials("A1", { status: "not-checked", detail: "", evidence: [] }, { flows: [], listeners })
      .status;
  };
  expect([statusWith([]), statusWith(["AUTH_TOKEN"])]).toEqual(["pass", "not-checked"]);
});

test("where any token gets in, a page is tried with one too", async () => {
  const { url } = await listen(async (request, response) => {
    if (!request.headers.authorization) return response.writeHead(401).end();
    const { id } = (await json(request)) as { id?: number };
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: {} }));
  });
  const connection = { createConnection: () => net.connect(Number(new URL(url).port), "127.0.0.1") };
  const access = await tryAccess({ url: new URL(url), headers: {}, connection }, "streamable-http");
  expect(access?.outcomes.map(({ test, outcome }) => `${test} ${outcome}`)).toEqual([
    "no-token refused",
    "foreign-host accepted",
    "made-up-token accepted",
  ]);
});
