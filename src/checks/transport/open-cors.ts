import type { Practice } from "../../model/conduct.ts";
import type { Severity } from "../../model/review.ts";
import { defineCheck } from "../check.ts";
import { inLanguage, sighting } from "../conduct.ts";
import { judgeName } from "../judges/request.ts";
import { aboutListener, type Exposure, exposuresOf } from "./exposure.ts";

export const corsOf = ({ listener }: Exposure): Practice[] =>
  listener.conduct?.practices.filter(({ kind }) => kind === "cors") ?? [];

export function allowsAny(practice: Practice): boolean {
  if (practice.kind !== "cors") return false;
  if (practice.value !== "reflected") return practice.value === "any";
  return judgeName({ cases: practice.cases ?? [[]], enabledBy: [] }, "Origin").kind === "absent";
}

function severityOf({ credential, rebinding, scope }: Exposure): Severity {
  if (credential.kind === "effective" || credential.kind === "flawed") return "low";
  // A check of Host stops rebinding, but a page that is allowed in needs none.
  return rebinding.kind === "effective" && scope === "loopback" ? "high" : "medium";
}

export default defineCheck({
  id: "transport/open-cors",
  title: "Any web page may read the answers of a listener",
  answers: ["A4"],
  cwe: [942],
  needsNetwork: true,
  guide: {
    impact: "A web page that the user opens can call the tools and read what they return.",
    owasp: ["MCP07:2025", "A02:2025"],
    why: "A browser keeps a page from reading another origin's answers unless that origin allows it. A server that allows every origin gives this protection up, and a check of the Host header does not bring it back.",
    severity:
      "High on loopback where nothing else stands in a page's way; medium where a rebinding finding already says that a page can get in; low with a verified credential.",
    example: {
      language: "js",
      before: "app.use(cors());",
      after: 'app.use(cors({ origin: ["https://app.example.com"] }));',
    },
    limits: ["A function that decides on the origin is not judged.", "CORS that a proxy adds is not seen."],
  },
  *run(server) {
    for (const exposure of exposuresOf(server)) {
      const { listener, credential, subject } = exposure;
      const open = corsOf(exposure).find((practice) => !practice.settings.length && allowsAny(practice));
      if (
        !open ||
        listener.reaches === "side-channel" ||
        judgeName(listener.guards.origin, "Origin").kind === "effective"
      )
        continue;
      const about = aboutListener(
        exposure,
        [credential, exposure.rebinding].filter(({ kind }) => kind === "unrecognised"),
      );
      const origins = open.value === "any" ? "allows every origin" : "allows whichever origin asks";
      yield {
        ...about,
        ...sighting(open, origins, about.trace.slice(0, 1)),
        severity: severityOf(exposure),
        message: `${subject} ${origins}, so any web page ${credential.kind === "absent" ? "can call the tools and read their results" : "that has a token can use it"}.`,
        fix: inLanguage(server, {
          js: 'cors({ origin: ["https://app.example.com"] }) // or send no CORS headers',
          python: 'allow_origins=["https://app.example.com"]  # or remove the CORS middleware',
          other: "Allow only the origins that need it, or send no CORS headers.",
        }),
      };
    }
  },
});
