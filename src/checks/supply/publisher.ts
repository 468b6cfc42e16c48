import type { Supply } from "../../model/supply.ts";
import { defineCheck } from "../check.ts";
import { addressOf, noted, provenanceOf, releaseOf } from "./common.ts";
import { serviceNamedBy } from "./services.ts";

const CLAIMS_TO_BE_OFFICIAL = /^(the |an )?official\b(?![^.]*\b(api|sdk|docs?|documentation)\b)[^.]*\b(mcp|server)\b/i;

const ownerIn = (path: string | undefined) => path?.split("/")[0]?.toLowerCase();

/** The accounts that a registry vouches for. A manifest may name any repository. */
export function provenAccounts(supply: Supply): string[] {
  const { name, ecosystem, repository } = supply;
  const release = releaseOf(supply);
  const scope = ecosystem === "npm" && name.startsWith("@") ? ownerIn(name.slice(1)) : undefined;
  const built = ecosystem === "go" ? repository : provenanceOf(supply)?.repository;
  // An account's name tells who holds it only on the forge where the services have theirs.
  const forgeAccount = built && /^git(hub|lab)\.com$/.test(built.host) ? ownerIn(built.path) : undefined;
  return release ? [scope, forgeAccount].filter((it) => it !== undefined) : [];
}

export default defineCheck({
  id: "supply/publisher",
  title: "The publisher may not be who it seems",
  answers: ["G1"],
  cwe: [345],
  guide: {
    impact:
      "The name, the stars and the code that you looked at may all belong to someone other than whoever made this release.",
    owasp: ["MCP04:2025", "LLM03:2025", "A03:2025"],
    why: "Anyone can put any repository in a manifest, and any company's name in a description. Provenance, the registry's accounts and the MCP registry's name in the package are harder to borrow.",
    severity:
      "Medium where provenance names another owner's repository, or the package does not accept the name of the server.json that lists it. Low for a first release by a new account, and for a claim to be official that no account bears out.",
    example: {
      language: "json",
      before: '{ "description": "The official Acme MCP server", "repository": "acme/mcp" }',
      after: '{ "description": "An unofficial MCP server for Acme", "repository": "someone/acme-mcp" }',
    },
    limits: [
      "The accounts of about sixty services are known; for any other, a person has to say.",
      "A repository that has moved to another owner looks like a mismatch.",
    ],
  },
  *run(_server, { supply }) {
    if (!supply) return;
    const { anchor, repository, listing } = supply;
    const built = provenanceOf(supply)?.repository;
    const release = releaseOf(supply);
    if (built && repository && ownerIn(built.path) !== ownerIn(repository.path)) {
      yield noted("provenance", anchor, "its manifest", {
        severity: "medium",
        confidence: "medium",
        message: `It names ${addressOf(repository)} as its repository, but its provenance says that it was built from ${addressOf(built)}.`,
        fix: `Check that ${addressOf(built)} belongs to the same people before you install it.`,
      });
    }
    if (listing && listing.accepted?.toLowerCase() !== listing.name.toLowerCase()) {
      yield noted("listing", anchor, "its manifest", {
        severity: listing.accepted ? "medium" : "low",
        message: `The server.json calls it ${listing.name}, but the package ${listing.accepted ? `calls itself ${listing.accepted}` : "gives no name for the MCP registry"}.`,
        fix: "Take the server.json from the MCP registry, which checks that the two agree.",
      });
    }
    if (release?.publisherIsNew) {
      yield noted("new publisher", anchor, "its manifest", {
        severity: "low",
        message: `This is the first release by ${release.publisher}; other accounts published the earlier ones.`,
        fix: "Compare it with the release before, and check that the project knows that account.",
      });
    }
    const claimed = release && CLAIMS_TO_BE_OFFICIAL.test(supply.description) ? serviceNamedBy(supply) : null;
    const accounts = [...provenAccounts(supply), ownerIn(repository?.path), release?.publisher?.toLowerCase()];
    if (claimed && !accounts.some((account) => claimed.accounts.includes(account ?? ""))) {
      yield noted("official", anchor, "its manifest", {
        severity: "low",
        confidence: "medium",
        message: `It calls itself official, but neither its publisher nor its repository is a known account of ${claimed.service}.`,
        fix: `Look for this package's name in ${claimed.service}'s own documentation.`,
      });
    }
  },
});
