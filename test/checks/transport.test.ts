import { expect, test } from "vitest";
import { HOLE } from "../../src/model/evidence.ts";
import type { Transport } from "../../src/model/server-map.ts";
import {
  brief,
  effect,
  endsWith,
  equals,
  is,
  listening,
  matching,
  not,
  review,
  split,
  startsWith,
  step,
  tool,
  unrecognised,
} from "./builders.ts";

const present = not(is("empty"));
const secret = equals(`Bearer ${HOLE}`, [], [{ kind: "env", name: "TOKEN" }]);
const LOCAL = "medium no-authentication";
const REBOUND = `high dns-rebinding, ${LOCAL}`;
const WIDE = "no-authentication, medium dns-rebinding, medium all-interfaces";
const UNVERIFIED = `${LOCAL}, medium?? dns-rebinding`;

test.each<[string, Transport, string]>([
  ["every interface, by default", listening({}, { host: "" }), `critical ${WIDE}`],
  ["every interface, on request", listening({}, { host: "0.0.0.0" }, { conditional: true }), `high ${WIDE}`],
  ["loopback", listening(), REBOUND],
  ["a secret", listening({ credential: [[present, secret]] }), ""],
  ["a secret, on every interface", listening({ credential: [[secret]] }, { host: "::" }), "low all-interfaces"],
  [
    "a token that must end with the secret",
    listening({ credential: [[endsWith(HOLE, [], [{ kind: "env", name: "TOKEN" }])]] }),
    "",
  ],
  [
    "authentication that the user waives",
    listening({}, { host: "" }, { conditional: true, settings: ["ALLOW_UNAUTHENTICATED"] }),
    "low no-authentication, low dns-rebinding, low all-interfaces",
  ],
  [
    "a secret whose comparison may not matter",
    listening({
      credential: [
        [present, secret],
        [present, not(secret)],
      ],
    }),
    "high?? dns-rebinding, medium?? no-authentication",
  ],
  ["a verifier", listening({ credential: [[unrecognised("verifyToken")]] }), ""],
  ["a secret that may be left out", listening({ credential: [[secret], [is("empty")]] }), REBOUND],
  ["any bearer token", listening({ credential: [[present, startsWith("Bearer ")]] }), REBOUND],
  ["only the scheme compared", listening({ credential: [[equals("Bearer", [split(" "), step("first")])]] }), REBOUND],
  ["Host on a list", listening({ host: [[is("member")]] }), LOCAL],
  ["Host on a list, for a WebSocket", listening({ host: [[is("member")]] }, {}, { kind: "websocket" }), REBOUND],
  ["Origin on a list, or missing", listening({ origin: [[is("empty")], [equals("http://localhost")]] }), LOCAL],
  ["Origin by pattern", listening({ origin: [[matching(/^http:\/\/localhost(:\d+)?$/)]] }), LOCAL],
  ["Origin by prefix", listening({ origin: [[startsWith("http://localhost")]] }), REBOUND],
  ["Origin noted but not refused", listening({ origin: [[is("member")], [not(is("member"))]] }), REBOUND],
  [
    "Origin against Host",
    listening({ origin: [[is("empty")], [equals(HOLE, [], [{ kind: "request", name: "host" }])]] }),
    REBOUND,
  ],
  [
    "unknown middleware",
    listening({}, { unknownMiddleware: ["morgan"] }),
    "high? dns-rebinding, medium? no-authentication",
  ],
  [
    "middleware that may be a guard",
    listening({}, { unknownMiddleware: ["express-jwt"] }),
    "high?? dns-rebinding, medium?? no-authentication",
  ],
  ["a side channel", listening({}, { reaches: "side-channel" }), "low no-authentication"],
])("%s", (_, transport, expected) => {
  expect(brief(review([tool([effect("shell")])], { transports: [transport] }).findings)).toBe(expected);
});

test("harmless tools are not critical, and two transports on a socket count once", () => {
  const transports = [listening({}, { host: "" }), listening({}, { host: "" }, { kind: "sse" })];
  const { findings, verdict } = review([tool()], { transports });
  expect(brief(findings)).toBe(`high ${WIDE}`);
  expect(verdict).toBe("fix-before-network");
});

test("a token that is only demanded counts where the tools have none of their own", () => {
  const transports = [listening({ credential: [[startsWith("Bearer ")]] })];
  const calling = (variables: string[]) =>
    brief(review([tool([effect("http", [], { variables })])], { transports }).findings);
  expect(calling([])).toBe(UNVERIFIED);
  expect(calling(["API_TOKEN"])).toBe(REBOUND);
});
