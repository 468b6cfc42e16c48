// Arguments whose checks were too many to follow. Nothing was found of them, and nothing was ruled out.

import type { NotChecked } from "../../model/package.ts";
import type { Finding, Severity } from "../../model/review.ts";
import { isAtLeast } from "../../model/severity.ts";
import { listed } from "../wording.ts";

/** One note for each rule, of the arguments that would weigh at least `least`. */
export function unfollowedNotes(unfollowed: Finding[], least: Severity = "medium"): NotChecked[] {
  const weighty = unfollowed.filter(({ severity }) => isAtLeast(severity, least));
  return [...new Set(weighty.map(({ rule }) => rule))].map((rule) => {
    const all = weighty.filter((finding) => finding.rule === rule);
    const parameters = listed(all.flatMap(({ parameters }) => parameters.map((name) => `\`${name}\``)));
    const tools = listed(all.flatMap(({ tools }) => tools));
    const places = listed(
      all.map(({ location }) => `${location.file}:${location.line}`),
      2,
    );
    return {
      what: `Whether the checks on ${parameters || "the arguments"} of ${tools} hold against ${rule}`,
      why: `they were too many to follow on the way to ${places}`,
    };
  });
}

export const doubtsOfUnfollowed = (unfollowed: Finding[]): string[] =>
  unfollowedNotes(unfollowed, "high").map(({ what, why }) => `Not known: w${what.slice(1)} (${why}).`);
