import type { IncomingHttpHeaders } from "node:http";
import type { Exchange } from "../../../model/confirmation.ts";
import type { Fields } from "../../../model/live.ts";
import { bodyOf, type Endpoint, type HttpRequest, isEventStream, readEvents, request } from "../../client/endpoint.ts";
import { messagesIn, WireError } from "../../client/wire.ts";
import { exchangeOf } from "../exchange.ts";
import { PROBE_LIMITS } from "../limits.ts";
import { requestText } from "./visit.ts";

const SHOWN_HEADERS = /^(access-control-allow-|mcp-session-id$)/;

export interface Answered {
  /** Null where there was no answer. */
  status: number | null;
  headers: IncomingHttpHeaders;
  hasResult: boolean;
  exchange: Exchange;
}

/** One HTTP request, outside any session that the client would keep. */
export async function ask(
  endpoint: Endpoint,
  method: HttpRequest["method"],
  own: Record<string, string>,
  message?: Fields,
): Promise<Answered> {
  const isTold = String(message?.method).startsWith("notifications/");
  const body = message && JSON.stringify({ jsonrpc: "2.0", ...(!isTold && { id: 1 }), ...message });
  const headers = {
    accept: "application/json, text/event-stream",
    ...(body && { "content-type": "application/json" }),
    ...own,
  };
  const asked = requestText(method, endpoint, own, body);
  const response = await request(endpoint, {
    method,
    headers,
    body,
    signal: AbortSignal.timeout(PROBE_LIMITS.requestMs),
  }).catch((error) => (error instanceof WireError ? error : Promise.reject(error)));
  if (response instanceof WireError)
    return {
      status: null,
      headers: {},
      hasResult: false,
      exchange: exchangeOf(asked, `The server ${response.message}`),
    };

  let text = "";
  const reading = isEventStream(response)
    ? readEvents(response, ({ data }) => {
        text = data;
        // The stream may stay open after the answer.
        if (!body || messagesIn(data).some((reply) => !("method" in reply))) response.destroy();
      })
    : bodyOf(response).then((whole) => {
        text = whole;
      });
  await reading.catch(() => {});
  const shown = Object.entries(response.headers).flatMap(([name, value]) =>
    SHOWN_HEADERS.test(name) ? `${name}: ${value}` : [],
  );
  return {
    status: response.statusCode ?? null,
    headers: response.headers,
    hasResult: messagesIn(text).some((reply) => "result" in reply),
    exchange: exchangeOf(asked, [`HTTP ${response.statusCode}`, ...shown, "", text].join("\n").trim()),
  };
}
