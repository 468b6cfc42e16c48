// The entry of the process that analyses. It is apart from the main one because a parser can crash.
import { fileURLToPath } from "node:url";
import { analyse } from "../analyse.ts";
import type { FrontEnd, Search } from "../model/analysis.ts";
import { loadBundle } from "./compiled.ts";
import { startChild } from "./start.ts";

const searches = new Map<FrontEnd, Promise<Search>>();
const saves: (() => void)[] = [];

async function loadSearch(frontEnd: FrontEnd): Promise<Search> {
  const file = fileURLToPath(new URL(`./${frontEnd}.cjs`, import.meta.url));
  const bundle = loadBundle<{ loadSearch(): Promise<Search> }>(file, process.env.MCPASSAY_COMPILED);
  if (bundle.save) saves.push(bundle.save);
  return bundle.exports.loadSearch();
}

function loadOnce(frontEnd: FrontEnd): Promise<Search> {
  const search = searches.get(frontEnd) ?? loadSearch(frontEnd);
  searches.set(frontEnd, search);
  return search;
}

startChild(import.meta.url, (request, hooks) => analyse(request, hooks, loadOnce), {
  // A front end that cannot load says so when it is asked for.
  async before() {
    if (process.env.MCPASSAY_WARM) await loadOnce(process.env.MCPASSAY_WARM as FrontEnd).catch(() => {});
  },
  after: saves,
});
