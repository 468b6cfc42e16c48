// Turns what the runs showed of the server's conduct into the form of the map.
import type { Conduct, Disclosure, NamedPractice, Practice } from "../../model/conduct.ts";
import { recordOf, type Sighting } from "../conduct/record.ts";
import type { Machine } from "../core/machine.ts";
import type { Outcome } from "./describe-effects.ts";
import { telling } from "./settings.ts";
import type { World } from "./startup.ts";

type Placed = Pick<Disclosure, "location" | "code" | "settings">;

/** Functions of the server's own that are known by their names. */
const TELLING_NAMES: [NamedPractice, RegExp][] = [
  ["rate-limit", /rate_?limit(?!.*(error|header|exce|retry))|throttl/i],
  ["truncation", /truncat|(limit|cap)_?(output|response|result)/i],
  ["scopes", /(check|require|has|assert|verify|ensure)\w*(scope|permission|role)/i],
];

/** What the `usual` runs show happens under the defaults. What only the `configured` ones show needs some setting. */
export function describeConduct(usual: Outcome[], configured: Outcome[]): Conduct {
  function gather<Fact>(part: (outcome: Outcome) => Map<string, Sighting<Fact>>): (Fact & Placed)[] {
    const all = new Map<string, Fact & Placed>();
    for (const outcome of [...usual, ...configured]) {
      for (const [key, { fact, site, when }] of part(outcome)) {
        if (all.has(key)) continue;
        const settings = usual.includes(outcome) ? [] : settingsFor(outcome, when, usual.length > 0);
        all.set(key, { ...fact, location: site.source.locate(site.at), code: site.source.excerpt(site.at), settings });
      }
    }
    return [...all.values()];
  }
  return {
    disclosures: gather(({ run }) => recordOf(run).disclosures),
    practices: gather(({ run }) => recordOf(run).practices),
  };
}

function settingsFor({ m, settings = [] }: Outcome, when: number, needsSome: boolean): string[] {
  const needed = m.settings
    .nearestDefault(m, when)
    .settings.filter((name) => !settings.includes(name) && !m.settings.supplied.has(name));
  return needed.length === 0 && needsSome ? ["some setting"] : telling(needed);
}

export const runsOf = ({ m, startup, requests }: World): Outcome[] =>
  [startup, ...requests.values()].map((run) => ({ m, run }));

function practicesByName(m: Machine): Practice[] {
  return TELLING_NAMES.flatMap(([kind, pattern]) => {
    const def = [...m.registry.entered].find(({ name }) => pattern.test(name));
    return def
      ? [{ kind, value: def.name, location: def.source.locate(def.at), code: def.source.excerpt(def.at), settings: [] }]
      : [];
  });
}

const READ_ONLY_MODE =
  /read.?only|non.?destructive|(allow|enable|disable|no|deny).?(write|mutat|destructive|delete)|write.?(access|enabled|mode)|access.?mode/i;

function modesOf({ settings, registry }: Machine): Practice[] {
  const given = [...Object.keys(settings.launch.env), ...settings.launch.args.filter((word) => word.startsWith("-"))];
  return [...new Set([...settings.asked, ...given])].flatMap((value): Practice[] => {
    const site = settings.variables.get(value) ?? registry.served[0]?.site ?? registry.sockets[0]?.site;
    if (!site || !READ_ONLY_MODE.test(value)) return [];
    return [
      {
        kind: "read-only-mode",
        value,
        location: site.source.locate(site.at),
        code: site.source.excerpt(site.at),
        settings: [],
      },
    ];
  });
}

/** Of start-up and of requests, once the handlers have run. */
export function describeServerConduct(usual: World, configured: World): Conduct {
  const { disclosures, practices } = describeConduct(runsOf(usual), runsOf(configured));
  return { disclosures, practices: [...practices, ...practicesByName(usual.m), ...modesOf(configured.m)] };
}
