// What each run showed of the server's conduct.
import type { Site } from "../../ir/source-file.ts";
import type { Disclosure, PracticeFact } from "../../model/conduct.ts";
import { type Cond, NEVER } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import type { Run } from "../server/run.ts";

export type DisclosureFact = Omit<Disclosure, "location" | "code" | "settings">;

export interface Sighting<Fact> {
  fact: Fact;
  site: Site;
  when: Cond;
}

interface Record {
  disclosures: Map<string, Sighting<DisclosureFact>>;
  practices: Map<string, Sighting<PracticeFact>>;
  /** How often a library was asked for something that cannot be guessed. */
  draws: number;
}

const records = new WeakMap<Run, Record>();

export function recordOf(run: Run): Record {
  const record = records.get(run) ?? { disclosures: new Map(), practices: new Map(), draws: 0 };
  records.set(run, record);
  return record;
}

/** The first sighting at a place stands for the rest: joining their conditions would cost more than it tells. */
function add<Fact>(seen: Map<string, Sighting<Fact>>, name: string, fact: Fact, site: Site, when: () => Cond): void {
  const key = `${site.source.file}:${site.at} ${name}`;
  const cond = seen.has(key) ? NEVER : when();
  if (cond !== NEVER) seen.set(key, { fact, site, when: cond });
}

export function notePractice(m: Machine, fact: PracticeFact, site = m.site(), when = () => m.reached()): void {
  add(recordOf(m.run).practices, `${fact.kind} ${fact.value}`, fact, site, when);
}

export function noteDisclosure(m: Machine, fact: DisclosureFact, site: Site, when: () => Cond): void {
  add(recordOf(m.run).disclosures, `${fact.kind} ${fact.name} ${fact.sink} ${fact.target}`, fact, site, when);
}
