import { isUnknown } from "../../model/supply.ts";
import { defineCheck } from "../check.ts";
import { listed } from "../wording.ts";
import { addressOf, filesThatRun, noted, provenanceOf, releaseOf } from "./common.ts";

export default defineCheck({
  id: "supply/source-mismatch",
  title: "The package is not what its source or signature says",
  answers: ["G2"],
  cwe: [494],
  guide: {
    impact: "What you install is not the code that anyone reading the repository has seen.",
    owasp: ["MCP04:2025", "LLM03:2025", "A08:2025"],
    why: "A stolen publishing token, or an author with something to hide, changes the package and leaves the repository clean. A release that lacks the provenance of the one before it was made some other way.",
    severity:
      "High for a signature or an attestation that does not fit the download, and for an install hook that the repository lacks. Medium where a file that runs differs or is added, or provenance has stopped. Low for any other file, and for an image with no signature.",
    example: {
      language: "text",
      before: "npm publish   # from a laptop",
      after: "npm publish --provenance   # from CI, at the release's tag",
    },
    limits: [
      "Build output is not compared, since nothing is built.",
      "An attestation's certificate is left to the registry, which checks it on upload.",
      "Only repositories on GitHub, GitLab, Bitbucket and Codeberg are fetched.",
    ],
  },
  *run(server, { supply }) {
    if (!supply) return;
    const { anchor, comparison, image } = supply;
    const release = releaseOf(supply);
    const broken =
      release?.signature === "invalid"
        ? "The registry's signature"
        : provenanceOf(supply)?.coversDownload === false
          ? "Its provenance"
          : null;
    if (broken) {
      yield noted("signature", anchor, "its manifest", {
        severity: "high",
        message: `${broken} is not for the file that ${release?.registry} serves under this version.`,
        fix: "Do not install it from this registry, and tell the registry's owner.",
      });
    }
    if (release?.provenance === "dropped") {
      yield noted("dropped", anchor, "its manifest", {
        severity: "medium",
        confidence: "medium",
        message: "This release has no provenance, though the one before it had.",
        fix: "Stay on the release before, or compare the two.",
      });
    }
    if (image?.signature === "none") {
      yield noted("image", anchor, "the image", {
        severity: "low",
        message: `cosign finds no signature for ${image.name}.`,
        fix: "Pin the image by its digest, or build it from source that you have reviewed.",
      });
    }
    if (isUnknown(comparison)) return;
    const source = `${addressOf(comparison.repository)} at ${comparison.ref}`;
    const fix = `Compare the package with ${source}, or install from the repository.`;
    if (comparison.addedHooks.length > 0) {
      const message = `Its ${listed(comparison.addedHooks)} script is not the one in ${source}.`;
      yield noted("hooks", anchor, "its manifest", { severity: "high", confidence: "medium", message, fix });
    }
    const running = filesThatRun(server);
    const places = [
      ...comparison.changed.map((location) => ({ location, how: "differs from the file in" })),
      ...comparison.added.map((file) => ({ location: { file, line: 1, column: 1 }, how: "is not in" })),
    ];
    for (const { location, how } of places) {
      const runs =
        running.has(location.file) ||
        supply.installScripts.some(({ effects }) => effects.some((it) => it.location.file === location.file));
      const message = `${location.file}${runs ? ", which runs," : ""} ${how} ${source}.`;
      yield noted("files", location, `this ${how} the repository`, {
        severity: runs ? "medium" : "low",
        confidence: "medium",
        message,
        fix,
      });
    }
  },
});
