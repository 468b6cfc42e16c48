import { defineCheck } from "../check.ts";
import { fixFor } from "../fixes.ts";
import { urlPathJudge, urlPlace } from "../judges/url.ts";
import { observeArrivals } from "./arrival.ts";

export default defineCheck({
  id: "input/url-path-injection",
  title: "An argument goes unencoded into the path of a URL",
  answers: ["D4"],
  cwe: [74],
  run: (server) =>
    observeArrivals(server, ({ effect, flow }) => {
      if (effect.kind !== "http" || flow.role !== "text" || urlPlace(flow) !== "path") return null;
      return {
        judge: urlPathJudge(flow),
        arrives: "goes unencoded into the path of a URL",
        allows: "`../` or `?` in it reaches other endpoints of the same host",
        severity: "low",
        cause: "unencoded path",
        fix: fixFor(server, "urlPath", flow.parameter),
      };
    }),
});
