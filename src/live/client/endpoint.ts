// Requests to one origin, and to no other: neither a redirect nor an address in an answer leads away from it.
import http, { type IncomingMessage, type RequestOptions } from "node:http";
import https from "node:https";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { VERSION } from "../../model/version.ts";
import { withinOrigin } from "../../protocol/addresses.ts";
import { errorCode } from "../../util/messages.ts";
import { LIVE_LIMITS } from "../limits.ts";
import { TOO_LONG, WireError } from "./wire.ts";

export interface Endpoint {
  url: URL;
  /** Sent with every request. */
  headers: Record<string, string>;
  /** How a socket is had: an agent for a proxy, or a way into a sandbox. */
  connection: Pick<RequestOptions, "agent" | "createConnection">;
}

export interface HttpRequest {
  method: "GET" | "POST" | "DELETE" | "OPTIONS";
  /** Relative to the endpoint's. */
  address?: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

export async function request(endpoint: Endpoint, asked: HttpRequest): Promise<IncomingMessage> {
  let url = followed(asked.address ?? "", endpoint.url);
  for (let redirects = 0; redirects <= LIVE_LIMITS.redirects; redirects++) {
    const response = await once(url, endpoint, asked);
    const { location } = response.headers;
    if (!location || ![301, 302, 307, 308].includes(response.statusCode ?? 0)) return response;
    response.destroy();
    url = followed(location, url);
  }
  throw new WireError("redirects without end");
}

function followed(address: string, base: URL): URL {
  const url = withinOrigin(address, base);
  if (url) return url;
  if (!URL.canParse(address, base.href)) throw new WireError("points to an address that is not valid");
  throw new WireError(`points to another origin, ${new URL(address, base).origin}, where mcpassay does not follow`);
}

function once(url: URL, endpoint: Endpoint, { method, headers, body, signal }: HttpRequest): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const all = { "user-agent": `mcpassay/${VERSION}`, ...endpoint.headers, ...headers };
    (url.protocol === "https:" ? https : http)
      .request(url, { ...endpoint.connection, method, headers: all, signal }, (response) =>
        resolve(response.on("error", () => {})),
      )
      .on("error", (error) => reject(new WireError(`could not be reached (${errorCode(error)})`)))
      .end(body);
  });
}

export const isOk = ({ statusCode = 0 }: IncomingMessage): boolean => statusCode >= 200 && statusCode < 300;

export const isEventStream = ({ headers }: IncomingMessage): boolean =>
  /^text\/event-stream\b/i.test(headers["content-type"] ?? "");

export function refusal({ statusCode = 0, headers }: IncomingMessage): WireError {
  return new WireError(`answered with HTTP ${statusCode}`, statusCode, headers["www-authenticate"] ?? null);
}

/** `take` returns true where a message has ended, so that the limit holds for each one. */
async function read(response: IncomingMessage, take: (text: string) => boolean): Promise<void> {
  let length = 0;
  try {
    for await (const text of response.setEncoding("utf8") as AsyncIterable<string>) {
      length = take(text) ? 0 : length + text.length;
      if (length > LIVE_LIMITS.messageBytes) throw new WireError(TOO_LONG);
    }
  } catch (error) {
    throw error instanceof WireError ? error : new WireError("broke off its answer");
  }
}

export async function bodyOf(response: IncomingMessage): Promise<string> {
  let body = "";
  await read(response, (text) => {
    body += text;
    return false;
  });
  return body;
}

export function readEvents(response: IncomingMessage, onEvent: (event: EventSourceMessage) => void): Promise<void> {
  let events = 0;
  const parser = createParser({
    onEvent(event) {
      events++;
      onEvent(event);
    },
  });
  return read(response, (text) => {
    const before = events;
    parser.feed(text);
    return events > before;
  });
}
