import satisfies from "semver/functions/satisfies.js";
import type { Advisory, TreePackage } from "../../model/supply.ts";
import { at, isFields, listAt, textAt, textsIn } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { isMalware, severityNamed } from "./records.ts";

/** The answer to `npm audit`'s question: for each name, the advisories on any of its versions. Null for another answer. */
export function fromBulkAnswer(answer: unknown, packages: TreePackage[]): Advisory[] | null {
  const isEntry = (entry: unknown) => textAt(entry, "vulnerable_versions") !== null;
  if (!isFields(answer) || !Object.values(answer).every((list) => Array.isArray(list) && list.every(isEntry)))
    return null;
  return packages.flatMap(({ name, version }) =>
    listAt(answer, name)
      .filter((entry) =>
        satisfies(version, textAt(entry, "vulnerable_versions") ?? "", { includePrerelease: true, loose: true }),
      )
      .map((entry) => {
        const id = /GHSA(-\w{4}){3}/.exec(textAt(entry, "url") ?? "")?.[0] ?? shown(`npm-${at(entry, "id")}`, 60);
        const summary = shown(textAt(entry, "title") ?? "", 140);
        const malicious = isMalware(id, summary, textsIn(at(entry, "cwe")));
        return {
          id,
          aliases: [],
          summary,
          severity: severityNamed(textAt(entry, "severity")),
          malicious,
          name,
          version,
          fixedIn: null,
        };
      }),
  );
}
