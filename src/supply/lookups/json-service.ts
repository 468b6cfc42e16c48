import { get } from "../../sources/net/get.ts";
import { parseOrNull } from "../../util/json.ts";

const MOST_BYTES = 32 * 1024 * 1024;
const ADVICE = { noun: "service", missing: "", refused: "", untrusted: "", tool: "proxy" };

/** A GET, or with `body` a POST, to a service that answers in JSON. Null where it does not. */
export async function askForJson(base: URL, route: string, signal: AbortSignal, body?: object): Promise<unknown> {
  const request = { base, url: new URL(route, base), label: "the answer", advice: ADVICE, mostBytes: MOST_BYTES };
  return parseOrNull(
    (await get({ ...request, headers: { accept: "application/json" }, signal, body })).body.toString(),
  );
}
