import { defineCheck } from "../check.ts";
import { offers, parameterOffers } from "../claims.ts";
import { fixFor } from "../fixes.ts";
import { hostJudge, urlPlace } from "../judges/url.ts";
import { namesCredential } from "../secrets.ts";
import { listed } from "../wording.ts";
import { type Arrival, type Hazard, observeArrivals } from "./arrival.ts";

function hazardOf({ server, owner, effect, flow }: Arrival): Hazard | null {
  if ((effect.kind !== "http" && effect.kind !== "navigate") || flow.role !== "text") return null;
  if (/^file:/i.test(flow.before)) return null;
  const place = urlPlace(flow);
  if (place === "path" || place === "query") return null;

  const wholeHost = flow.before.endsWith("//") && !flow.after.startsWith(".");
  const open =
    place === "whole"
      ? offers(owner, flow.parameter, "url")
      : wholeHost && parameterOffers(owner, flow.parameter, "url");
  const credentials = effect.kind === "http" ? effect.variables.filter(namesCredential) : [];
  // With no test of the host on any way, nothing can be deciding whether to attach it.
  const leaksCredential =
    credentials.length > 0 &&
    !flow.approximate &&
    flow.cases.every((facts) => facts.every(({ test }) => test.kind === "empty"));
  const request = effect.kind === "navigate" ? "a page that a browser opens" : "a request";
  const part = {
    whole: "is the URL",
    host: "is part of the host",
    "after-base": "follows, with no slash, the base URL",
  }[place];
  return {
    judge: hostJudge(effect, flow),
    arrives: `${part} of ${request}`,
    allows: `the caller can reach any host, internal ones too${credentials.length ? `, with ${listed(credentials)} attached` : ""}`,
    // The base is not known, and a slash at its end would close the host.
    severity: place === "after-base" ? "medium" : "high",
    confidence: place === "after-base" ? "low" : "high",
    advertised: open ? (leaksCredential ? "high" : "medium") : undefined,
    fix: fixFor(server, "host", place === "whole" ? flow.parameter : "url"),
  };
}

export default defineCheck({
  id: "input/ssrf",
  title: "An argument can choose the host of a request",
  advertisedTitle: "A tool fetches any URL",
  answers: ["D4"],
  cwe: [918],
  run: (server) => observeArrivals(server, hazardOf),
});
