import {
  isPublicRegistry,
  isRepositoryAddress,
  isUnknown,
  type Supply,
  type TreePackage,
  type Upkeep,
} from "../../model/supply.ts";
import { defineCheck } from "../check.ts";
import { listed } from "../wording.ts";
import { A_YEAR, daysSince, hostInText, named, noted, placeOfPackage } from "./common.ts";

/** A lockfile entry that fetches another package's archive under this one's name. */
function isSwapped({ name, address }: TreePackage): boolean {
  const fetched =
    address && isPublicRegistry(address) ? /^https?:\/\/[^/]+\/(.+)\/-\/.+\.tgz/.exec(address)?.[1] : undefined;
  return fetched !== undefined && !`/${fetched.replace(/%2f/i, "/").replace("%40", "@")}`.endsWith(`/${name}`);
}

export const unlocked = defineCheck({
  id: "supply/unlocked-dependency",
  title: "A dependency can change without a new release",
  answers: ["G7"],
  cwe: [829],
  guide: {
    impact: "The next install can bring code that this review never saw.",
    owasp: ["MCP04:2025", "LLM03:2025", "A03:2025"],
    why: "A registry keeps each version as it was, and advisories cover it. A branch or a URL gives whatever is there that day. A lockfile is rarely read, which makes it a good place to hide another package.",
    severity:
      "High where a lockfile fetches one package under the name of another. Medium for a branch or URL that nothing pins, or plain HTTP. Low for one that is pinned. Info for npm ranges with no upper bound. Ordinary ranges are no finding, and only fail the checklist's item.",
    example: { language: "json", before: '"notes-core": "github:someone/notes-core"', after: '"notes-core": "2.1.0"' },
    limits: ["npm ignores the lockfile inside a published package, unless it is a shrinkwrap, and pip ignores any."],
  },
  *run(_server, { supply }) {
    if (!supply) return;
    const { declared, tree } = supply;
    const isLocked = (name: string) => tree.lockfile !== null && tree.packages.some((it) => it.through[0] === name);
    for (const { name, wanted, from, pin, location } of declared) {
      if (from !== "git" && from !== "url") continue;
      const isPlain = /^(git\+)?http:|^git:/.test(wanted) && from === "url";
      const isFixed = pin === "exact" || isLocked(name);
      yield noted(name, location, "not from a registry", {
        severity: isFixed && !isPlain ? "low" : "medium",
        message: `${name} comes from ${wanted}, ${isPlain ? "over plain HTTP" : isFixed ? "which no advisory covers" : "and nothing pins what is there"}.`,
        fix: `Take ${name} from a registry${isFixed ? "" : ", or name a commit or a hash"}.`,
      });
    }
    for (const one of tree.packages) {
      const { name, address } = one;
      const location = placeOfPackage(supply, one);
      if (isSwapped(one)) {
        yield noted(`swapped ${name}`, location, `see ${tree.lockfile}`, {
          severity: "high",
          message: `${tree.lockfile} fetches ${address} in the place of ${named(one)}.`,
          fix: `Delete ${tree.lockfile}, make it anew, and find out who changed it.`,
        });
      } else if (
        address &&
        isRepositoryAddress(address) &&
        !declared.some((it) => it.name === name && it.from !== "registry")
      ) {
        yield noted(`locked ${name}`, location, `see ${tree.lockfile}`, {
          severity: "low",
          message: `${tree.lockfile} takes ${named(one)} from a repository at ${hostInText(address.replace(/^\S*?ssh:/, "https:")) ?? "another host"}, which no advisory covers.`,
          fix: `Take ${name} from a registry.`,
        });
      }
    }
    // Python's packages are asked not to give upper bounds.
    const open =
      supply.ecosystem === "npm"
        ? declared.filter(({ name, from, pin }) => from === "registry" && pin === "open" && !isLocked(name))
        : [];
    for (const { location } of open) {
      yield noted("open", location, "any later version", {
        severity: "info",
        message: `Any future version of ${listed(open.map(({ name }) => name))} would be installed.`,
        fix: "Give each a range with an upper bound, such as ^1.2.0.",
      });
    }
  },
});

export const answeredUpkeep = ({ upkeep }: Supply): Upkeep[] => upkeep.flatMap((it) => (isUnknown(it) ? [] : [it]));

export const stale = defineCheck({
  id: "supply/stale-dependency",
  title: "A dependency is deprecated or idle",
  answers: ["G7"],
  cwe: [1104],
  guide: {
    impact: "A flaw in it is unlikely to be fixed.",
    owasp: ["MCP04:2025", "A03:2025"],
    why: "An idle package gets no fixes, and its account is easier to take over.",
    severity: "Low where the version in use is deprecated, yanked or retracted. Info after a year with no release.",
    example: { language: "js", before: 'import request from "request";', after: "const response = await fetch(url);" },
    limits: ["Only direct dependencies are looked up.", "A finished package looks like an abandoned one."],
  },
  *run(_server, { supply }) {
    if (!supply) return;
    const all = answeredUpkeep(supply);
    const deprecated = all.filter((it) => it.deprecated);
    const idle = all.filter((it) => !it.deprecated && it.lastReleased && daysSince(it.lastReleased, supply) > A_YEAR);
    for (const [group, state] of [
      [deprecated, "deprecated"],
      [idle, "idle"],
    ] as const) {
      const names = listed(group.map(({ name }) => name));
      for (const { name, lastReleased } of group) {
        yield noted(
          state,
          placeOfPackage(supply, { through: [name] }),
          state === "idle" ? `no release since ${lastReleased}` : state,
          {
            severity: state === "idle" ? "info" : "low",
            message:
              state === "idle"
                ? `${names} had no release in the past year.`
                : `It depends on a deprecated version of ${names}.`,
            fix: "Move to versions or libraries that are maintained.",
          },
        );
      }
    }
  },
});
