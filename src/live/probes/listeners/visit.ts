// One caller's whole visit to a listener: greeting, list and a call.
import type { Exchange, ListenerOutcome } from "../../../model/confirmation.ts";
import { answerOf, Client, type Reply } from "../../client/client.ts";
import type { Endpoint } from "../../client/endpoint.ts";
import { sseWire, streamableWire } from "../../client/http.ts";
import { WireError } from "../../client/wire.ts";
import { exchangeOf } from "../exchange.ts";
import { PROBE_LIMITS } from "../limits.ts";

export type WireKind = "streamable-http" | "sse";

export interface Visit {
  outcome: ListenerOutcome["outcome"];
  /** Of a refusal. */
  status: number | null;
  exchanges: Exchange[];
}

export function requestText(
  method: string,
  { url, headers }: Endpoint,
  more: Record<string, string>,
  body = "",
): string {
  const lines = Object.entries({ host: url.host, ...headers, ...more }).map(([name, value]) => `${name}: ${value}`);
  return [`${method} ${url.pathname}`, ...lines, "", body].join("\n").trim();
}

const statusOf = (reply: Reply) => (reply.kind === "lost" ? (reply.cause?.status ?? null) : null);
const asksForLogin = (reply: Reply) =>
  reply.kind !== "result" || reply.result.isError === true
    ? /unauthori[sz]ed|unauthenticated|forbidden|authenticat|\b(token|api.?key)\b/i.test(answerOf(reply))
    : false;

export async function visit(endpoint: Endpoint, kind: WireKind): Promise<Visit> {
  const client = new Client((kind === "sse" ? sseWire : streamableWire)(endpoint));
  const told = (body: object, answer: string) =>
    exchangeOf(requestText(kind === "sse" ? "GET, then POST" : "POST", endpoint, {}, JSON.stringify(body)), answer);
  try {
    await client.connect(PROBE_LIMITS.requestMs);
    const list = await client.request("tools/list", {}, PROBE_LIMITS.requestMs);
    // Some servers list for anyone, and ask for a credential only of a call. No tool has this name, so nothing is run.
    const params = { name: "mcpassay_no_such_tool", arguments: {} };
    const call = await client.request("tools/call", params, PROBE_LIMITS.requestMs);
    const exchanges = [
      told({ method: "tools/list" }, answerOf(list)),
      told({ method: "tools/call", params }, answerOf(call)),
    ];
    const status = statusOf(list) ?? statusOf(call) ?? (asksForLogin(list) || asksForLogin(call) ? 401 : null);
    const isIn = list.kind === "result" && (call.kind === "result" || call.kind === "error");
    return { outcome: status ? refusalBy(status) : isIn ? "accepted" : "not-tried", status, exchanges };
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
    const exchanges = [told({ method: "initialize" }, `The server ${error.message}`)];
    return { outcome: refusalBy(error.status), status: error.status, exchanges };
  } finally {
    await client.close();
  }
}

/** Any other status may mean only that this is not the endpoint. */
const refusalBy = (status: number | null) =>
  status === 401 || status === 403 || status === 421 ? "refused" : "not-tried";
