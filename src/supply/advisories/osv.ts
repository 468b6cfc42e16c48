// OSV's API: one batch of questions gives ids, and each record is then fetched by itself.
import type { Package } from "../../model/package.ts";
import { type Advisories, type Advisory, isUnknown, type TreePackage } from "../../model/supply.ts";
import type { Question } from "../../sources/lookups.ts";
import { at, isFields, listAt, textAt } from "../../util/json.ts";
import { SUPPLY_LIMITS } from "../limits.ts";
import { askForJson } from "../lookups/json-service.ts";
import { HOUR_MS, type Lookups } from "../lookups/lookups.ts";
import { serviceAt } from "../lookups/services.ts";
import { affects, OSV_ECOSYSTEMS, toAdvisory } from "./records.ts";

type Hit = [index: number, id: string, modified: string];

const BATCH = 1_000;
const MOST_PAGES = 10;

export async function askOsv(
  ecosystem: Package["ecosystem"],
  packages: TreePackage[],
  lookups: Lookups,
): Promise<Omit<Advisories, "checked">> {
  const url = serviceAt("MCPASSAY_OSV_URL");
  if (packages.length === 0 || isUnknown(url))
    return { found: [], sources: [], gaps: isUnknown(url) ? [url.unknown] : [] };
  const service = { name: "OSV", url };
  // OSV writes Go's versions without their `v`.
  const queries = packages.map(({ name, version }) => ({
    package: { ecosystem: OSV_ECOSYSTEMS[ecosystem], name },
    version: version.replace(/^v/, ""),
  }));
  const question: Question = ["osv", url.href, JSON.stringify(queries)];
  const hits = await lookups.ask(service, { question, freshMs: HOUR_MS }, (signal) => idsFor(queries, url, signal));
  if (isUnknown(hits)) return { found: [], sources: [], gaps: [hits.unknown] };

  const records = new Map<string, Promise<unknown>>();
  async function advisoryOf([index, id, modified]: Hit): Promise<Advisory[]> {
    if (!records.has(id) && records.size < SUPPLY_LIMITS.advisoryRecords) {
      const kept = {
        question: ["osv-record", service.url.href, id, modified] satisfies Question,
        freshMs: Number.POSITIVE_INFINITY,
      };
      const fetch = async (signal: AbortSignal) => {
        const record = await askForJson(service.url, `v1/vulns/${id}`, signal);
        return textAt(record, "id") ? record : null;
      };
      records.set(id, lookups.ask(service, kept, fetch));
    }
    const fetched = await records.get(id);
    // The id alone still says that the version is affected.
    const record = textAt(fetched, "id") ? fetched : { id };
    const one = packages[index];
    return one && !at(record, "withdrawn")
      ? [toAdvisory(record, one, affects(record, ecosystem, one)?.fixedIn ?? null)]
      : [];
  }
  return { found: (await Promise.all(hits.map(advisoryOf))).flat(), sources: ["OSV"], gaps: [] };
}

/** Null where the answers are not OSV's, or never end. */
async function idsFor(queries: object[], url: URL, signal: AbortSignal): Promise<Hit[] | null> {
  const hits: Hit[] = [];
  const open = queries.map((query, index) => ({ query, index, page: 0 }));
  while (open.length > 0) {
    const batch = open.splice(0, BATCH);
    const results = listAt(
      await askForJson(url, "v1/querybatch", signal, { queries: batch.map(({ query }) => query) }),
      "results",
    );
    if (results.length !== batch.length || !results.every(isFields)) return null;
    for (const [position, { query, index, page }] of batch.entries()) {
      if (!Array.isArray(at(results[position], "vulns") ?? [])) return null;
      for (const vuln of listAt(results[position], "vulns")) {
        const id = textAt(vuln, "id") ?? "";
        if (!/^\w[\w.:-]{0,99}$/.test(id)) return null;
        hits.push([index, id, textAt(vuln, "modified") ?? ""]);
      }
      const token = textAt(results[position], "next_page_token");
      if (token && page >= MOST_PAGES) return null;
      if (token) open.push({ query: { ...query, page_token: token }, index, page: page + 1 });
    }
  }
  return hits;
}
