// Requests to one origin, and the reading of their answers.
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { VERSION } from "../../model/version.ts";
import { isLoopback, withinOrigin } from "../../protocol/addresses.ts";
import type { Environment } from "../../util/environment.ts";
import { LONGEST_LINE } from "../wire/lines.ts";

const MOST_REDIRECTS = 3;

export interface Exchange {
  method: "GET" | "POST" | "DELETE";
  url: URL;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

export async function agentFor(url: URL, env: Environment): Promise<http.Agent> {
  const hasProxy = Object.keys(env).some((name) => /^https?_proxy$/i.test(name) && env[name]);
  if (hasProxy && !isLoopback(url)) {
    return (await import("@npmcli/agent")).getAgent(url.href, { maxSockets: Infinity });
  }
  return new (url.protocol === "https:" ? https : http).Agent({ keepAlive: true });
}

/** The headers hold credentials, so only a redirect within the origin is followed. */
export async function exchange(asked: Exchange, agent: http.Agent, redirects = 0): Promise<IncomingMessage> {
  const { method, url, body, signal } = asked;
  const headers = { "user-agent": `mcpassay/${VERSION}`, ...asked.headers };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const request = (url.protocol === "https:" ? https : http).request(url, { method, headers, agent, signal });
    request.on("response", resolve).on("error", reject).end(body);
  });
  response.on("error", () => {});
  const { location } = response.headers;
  const next = [307, 308].includes(response.statusCode ?? 0) && location && withinOrigin(location, url);
  if (!next || redirects >= MOST_REDIRECTS) return response;
  response.resume();
  return exchange({ ...asked, url: next }, agent, redirects + 1);
}

export const isEventStream = ({ headers, statusCode }: IncomingMessage): boolean =>
  statusCode === 200 && /^text\/event-stream/i.test(headers["content-type"] ?? "");

export interface Reading {
  event(event: EventSourceMessage): void;
  retry(ms: number): void;
}

/** A body that is no event stream counts as one event. Resolves when the answer ends or breaks off. */
export function readEvents(response: IncomingMessage, reading: Reading): Promise<void> {
  response.setEncoding("utf8");
  if (isEventStream(response)) {
    const parser = createParser({
      maxBufferSize: LONGEST_LINE,
      onEvent: reading.event,
      onRetry: reading.retry,
      onError: ({ type }) => type === "max-buffer-size-exceeded" && response.destroy(),
    });
    response.on("data", (piece: string) => response.destroyed || parser.feed(piece));
  } else {
    let data = "";
    response.on("data", (piece: string) => {
      data += piece;
      if (data.length > LONGEST_LINE) response.destroy();
    });
    response.on("end", () => reading.event({ data }));
  }
  return new Promise((resolve) => response.once("close", resolve));
}
