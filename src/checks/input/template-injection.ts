import { defineCheck } from "../check.ts";
import { parameterOffers } from "../claims.ts";
import { fixFor } from "../fixes.ts";
import { TEMPLATE_DANGER } from "../judges/code.ts";
import { probingJudge } from "../judges/probing.ts";
import { observeArrivals } from "./arrival.ts";

export default defineCheck({
  id: "input/template-injection",
  title: "An argument can run as a template",
  advertisedTitle: "A tool renders any template it is given",
  answers: ["D5"],
  cwe: [1336],
  run: (server) =>
    observeArrivals(server, ({ owner, effect, flow }) => {
      if (effect.kind !== "template" || flow.role !== "text") return null;
      return {
        judge: probingJudge(flow.steps, TEMPLATE_DANGER),
        arrives: `is compiled as a template by \`${effect.api}\``,
        allows: "a tag in it is evaluated on the server",
        severity: "high",
        advertised: parameterOffers(owner, flow.parameter, "template") ? "medium" : undefined,
        fix: fixFor(server, "template", flow.parameter),
      };
    }),
});
