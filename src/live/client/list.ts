import { type Fields, LIST_NAMES, type Listing, type ListName } from "../../model/live.ts";
import { LIST_METHOD } from "../../protocol/lists.ts";
import { LIVE_LIMITS } from "../limits.ts";
import { type Client, type Greeting, whyNot } from "./client.ts";
import { isObject } from "./wire.ts";

const UNKNOWN_METHOD = -32601;

/** `timeMs` is for each list, with all its pages. */
export async function listAll(client: Client, greeting: Greeting, timeMs: number): Promise<Listing> {
  client.isListStale = false;
  const listing: Listing = {
    ...greeting,
    tools: [],
    prompts: [],
    resources: [],
    resourceTemplates: [],
    incomplete: [],
  };
  for (const list of LIST_NAMES) {
    const isDeclared = (list === "resourceTemplates" ? "resources" : list) in greeting.capabilities;
    // Clients ask for tools whether or not a server declares them.
    if (!isDeclared && list !== "tools") continue;
    const why = await readPages(client, list, listing[list], timeMs);
    if (why && (isDeclared || listing[list].length > 0)) listing.incomplete.push({ list, why: `The server ${why}` });
  }
  return listing;
}

/** Fills `entries`, and says why it stopped short, if it did. */
async function readPages(client: Client, list: ListName, entries: Fields[], timeMs: number): Promise<string | null> {
  const method = LIST_METHOD[list];
  const deadline = performance.now() + timeMs;
  const cursors = new Set<string>();
  let params: Fields = {};
  let bytes = 0;
  while (cursors.size < LIVE_LIMITS.pages && performance.now() < deadline) {
    const reply = await client.request(method, params, timeMs);
    if (reply.kind === "error" && reply.error.code === UNKNOWN_METHOD && cursors.size === 0) return null;
    if (reply.kind !== "result") return whyNot(reply);
    const { [list]: page, nextCursor } = reply.result;
    if (!Array.isArray(page)) return `answered ${method} with no list`;
    const isRepeat = typeof nextCursor === "string" && cursors.has(nextCursor);
    // An empty cursor is valid, but some servers mean "no more" by it, and then give the same page again.
    if (isRepeat && nextCursor === "") return null;
    const named = page.filter((it): it is Fields => isObject(it) && typeof it.name === "string");
    entries.push(...named.slice(0, LIVE_LIMITS.listEntries - entries.length));
    bytes += JSON.stringify(page).length;
    if (entries.length === LIVE_LIMITS.listEntries || bytes > LIVE_LIMITS.listBytes) return "lists more than is read";
    if (named.length < page.length) return "listed an entry with no name";
    if (typeof nextCursor !== "string") return null;
    if (isRepeat) break;
    cursors.add(nextCursor);
    params = { cursor: nextCursor };
  }
  return "gives pages without end";
}
