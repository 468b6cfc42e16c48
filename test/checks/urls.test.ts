import { expect, test } from "vitest";
import { type Fact, HOLE, type Step } from "../../src/model/evidence.ts";
import type { Flow } from "../../src/model/server-map.ts";
import { contains, endsWith, equals, is, judged, matching, not, startsWith, step } from "./builders.ts";

const part = (name: "host" | "scheme"): Step[] => [step("url-parse"), { kind: "url-part", part: name }];
const host = part("host");
const address = [...host, step("dns")];
const url = (...facts: Fact[]): Partial<Flow> => ({ parameter: "url", cases: [facts] });
const OPEN = "medium ssrf advertised";
const FLAW = "high ssrf";

test.each<[string, Partial<Flow>, string]>([
  ["any URL, openly", url(), OPEN],
  ["a URL that is not called one", { parameter: "avatar" }, FLAW],
  ["scheme only", url(equals("https:", part("scheme")), startsWith("https://"), matching(/^https?:\/\//)), OPEN],
  ["a host on a list", url(equals("api.example.com", host)), ""],
  ["a host on a configured list", url(is("member", host)), ""],
  ["a suffix with its dot", url(endsWith(".example.com", host)), ""],
  ["a suffix without", url(endsWith("example.com", host)), FLAW],
  ["a host pattern", url(matching(/(^|\.)example\.com$/, host)), ""],
  ["a loose host pattern", url(matching(/example\.com/, host)), FLAW],
  ["a substring", url(contains("example.com")), FLAW],
  ["a prefix that closes the host", url(startsWith("https://example.com/")), ""],
  ["a prefix that does not", url(startsWith("https://example.com")), FLAW],
  ["a pattern that closes the host", url(matching(/^https:\/\/(www\.)?example\.com\/\w+/)), ""],
  ["a pattern that does not", url(matching(/^https:\/\/example\.com/)), FLAW],
  ["names refused", url(not(equals("localhost", host)), not(matching(/^10\./, host))), FLAW],
  ["address checked, redirects followed", url(not(startsWith("10.", address))), "medium? ssrf"],
  ["a subdomain", { before: "https://", after: ".example.com/v1" }, FLAW],
  ["a checked subdomain", { before: "https://", after: ".example.com/v1", cases: [[matching(/^[a-z\d-]+$/)]] }, ""],
  ["an encoded subdomain", { before: "https://", after: ".example.com/v1", steps: [step("url-encode")] }, ""],
  ["straight after an origin", { before: "https://example.com" }, FLAW],
  ["the same, with a slash demanded", { before: "https://example.com", cases: [[startsWith("/")]] }, ""],
  ["a resolved host", { before: "http://", after: "/", steps: [step("dns")] }, FLAW],
  ["a port", { before: "http://localhost:", after: "/json" }, FLAW],
  ["straight after an unknown base", { before: HOLE }, "medium?? ssrf"],
  ["in the path", { before: `${HOLE}/` }, "low url-path-injection"],
  ["encoded in the path", { before: "https://example.com/a/", steps: [step("url-encode")] }, ""],
  ["in the query", { before: "https://example.com/a?q=" }, ""],
])("%s", (_, arriving, expected) => {
  expect(judged("http", arriving)).toBe(expected);
});

test("an address check holds where redirects are not followed", () => {
  expect(judged("http", url(not(startsWith("10.", address))), { traits: ["no-redirects"] })).toBe("");
});
