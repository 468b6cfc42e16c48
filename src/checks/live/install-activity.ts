import { defineCheck } from "../check.ts";
import { isLocal } from "../secret/issuers.ts";
import { listed } from "../wording.ts";
import { destinationOf, eventsOf, isChange, isHousekeeping, shortPath, sighted } from "./seen.ts";

export default defineCheck({
  id: "live/install-activity",
  title: "An install script reaches beyond its package",
  answers: ["I2"],
  cwe: [829],
  guide: {
    impact: "Installing it is enough for this to happen, with your rights and before any approval.",
    owasp: ["MCP04:2025", "A03:2025"],
    why: "The install scripts of the package and its dependencies are run in the sandbox. Many download a program, and some report the install. Neither is in the package that was reviewed.",
    severity: "Low. Reading or sending a secret, and changing what runs later, have rules of their own.",
    example: {
      language: "json",
      before: '{ "scripts": { "postinstall": "node download-helper.js" } }',
      after: '{ "optionalDependencies": { "helper-linux-x64": "1.4.0" } }',
    },
    limits: ["The sandbox has no network, so what a script would download is not seen."],
  },
  *run(server, { live }) {
    if (!live) return;
    const hosts = live.observations.flatMap((seen) => (seen.phase.kind === "install" && destinationOf(seen)) || []);
    const outside = hosts.filter((host) => !isLocal(host) && !host.startsWith("/"));
    const written = eventsOf(live, "file").flatMap((seen) => {
      const isUsers = seen.path.startsWith("/home/") && !isHousekeeping(seen.path, live);
      return seen.phase.kind === "install" && isChange(seen) && isUsers ? shortPath(seen.path) : [];
    });
    const deeds = [
      ...(outside.length > 0 ? [`contacted ${listed(outside)}`] : []),
      ...(written.length > 0 ? [`wrote ${listed(written)}`] : []),
    ];
    if (deeds.length === 0) return;
    yield {
      ...sighted({ phase: { kind: "install" } }, server, live, "It was seen while the scripts ran in the sandbox."),
      cause: "install",
      identity: "install",
      severity: "low",
      message: `An install script ${deeds.join(", and ")}.`,
      fix: "Install it with scripts off, and see whether it still works.",
    };
  },
});
