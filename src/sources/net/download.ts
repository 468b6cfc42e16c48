import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { ClientRequest } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { createSecureContext, type SecureContext } from "node:tls";
import { getAgent } from "@npmcli/agent";
import registryFetch from "npm-registry-fetch";
import { TargetError } from "../../model/errors.ts";
import { VERSION } from "../../model/version.ts";
import { errorCode } from "../../util/messages.ts";
import { timerDelay } from "../../util/timer-delay.ts";
import { checkDownloadSize } from "../limits.ts";
import { type Advice, RequestError } from "./request-error.ts";

export interface Download {
  url: URL;
  /** Names what is asked for, in an error. */
  label: string;
  advice: Advice;
  headers: Record<string, string>;
  /** Makes it a POST of this, as JSON. It must be a question, since it may be sent twice. */
  body?: object | undefined;
  /** Credentials, proxies and certificates, as npm-registry-fetch takes them. */
  connection: Record<string, unknown>;
  /** How long the server may stay silent. */
  silenceMs?: number;
  mostBytes: number;
  signal: AbortSignal;
}

export interface Downloaded {
  body: Buffer;
  /** Where the redirects ended. */
  url: URL;
}

const SILENCE_MS = 20_000;

const PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 2_000;
const PASSING = /^(E408|E429|E5\d\d|ECONNRESET|ECONNREFUSED|EPIPE|EAI_AGAIN)$/;

/** One request with npm's own handling of credentials, proxies and certificates, and a second after a passing failure. */
export async function download(request: Download): Promise<Downloaded> {
  try {
    return await attempt(request);
  } catch (error) {
    const mayPass = error instanceof RequestError && PASSING.test(error.code) && error.retryAfterMs <= LONGEST_PAUSE_MS;
    if (!mayPass) throw error;
    await sleep(error.retryAfterMs || PAUSE_MS, null, { signal: request.signal }).catch(() => Promise.reject(error));
    return attempt(request);
  }
}

/** Retry-After holds seconds or a date. */
function retryAfterOf(error: unknown): number {
  const [asked = ""] = (error as { headers?: Record<string, string[]> }).headers?.["retry-after"] ?? [];
  return Math.max(0, (/^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now()) || 0);
}

async function attempt(request: Download): Promise<Downloaded> {
  const silenceMs = timerDelay(request.silenceMs || SILENCE_MS);
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), silenceMs);
  const stop = () => silence.abort();
  request.signal.addEventListener("abort", stop);
  try {
    request.signal.throwIfAborted();
    const response = await registryFetch(request.url.href, {
      ...request.connection,
      agent: agentFor(request),
      headers: request.headers,
      userAgent: `mcpassay/${VERSION}`,
      retry: { retries: 0 },
      ...(request.body && { method: "POST", body: request.body }),
      timeout: silenceMs,
      signal: silence.signal,
    } as registryFetch.Options);
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response.body as AsyncIterable<Buffer>) {
      timer.refresh();
      chunks.push(chunk);
      bytes += chunk.length;
      checkDownloadSize(
        request.label,
        Math.max(bytes, Number(response.headers.get("content-length"))),
        request.mostBytes,
      );
    }
    return { body: Buffer.concat(chunks), url: new URL(response.url) };
  } catch (error) {
    if (error instanceof TargetError) throw error;
    const code = silence.signal.aborted ? "ETIMEDOUT" : errorCode(error);
    throw new RequestError(code, request.url, request.label, request.advice, retryAfterOf(error));
  } finally {
    clearTimeout(timer);
    request.signal.removeEventListener("abort", stop);
  }
}

const agentIds = new WeakMap<AbortSignal, string>();

/**
 * An agent whose sockets end with the request's signal. Aborting a request alone leaves a socket that is still
 * connecting, and behind a firewall that drops packets it would keep the process alive for minutes.
 */
function agentFor({ url, signal, connection }: Download) {
  const id = agentIds.get(signal) ?? randomUUID();
  agentIds.set(signal, id);
  setMaxListeners(0, signal);
  const { proxy, noProxy, localAddress, ca, strictSSL = true } = connection;
  // The library shares agents by a key that takes in `timeouts` but not `signal`.
  const agent = getAgent(url.href, {
    proxy,
    noProxy,
    localAddress,
    ca,
    secureContext: url.protocol === "https:" ? sharedContext(connection) : undefined,
    rejectUnauthorized: strictSSL,
    signal,
    timeouts: { id, origin: url.origin },
  });
  return keepingCredentialsTo(url, agent);
}

interface Agent {
  addRequest(request: ClientRequest, options: { port?: number | string }): void;
}

/** The client drops credentials where a redirect names another host, but not another port or scheme. */
function keepingCredentialsTo<Any>(url: URL, agent: Any): Any {
  const { addRequest } = Object.getPrototypeOf(agent) as Agent;
  (agent as Agent).addRequest = (request, options) => {
    const { origin } = new URL(`${request.protocol}//${url.hostname}:${options.port}`);
    const isUpgrade = url.port === "" && origin === `https://${url.hostname}`;
    if (origin !== url.origin && !isUpgrade) request.removeHeader("authorization");
    addRequest.call(agent, request, options);
  };
  return agent;
}

const contexts = new Map<string, SecureContext>();

/** Node would parse the user's whole bundle of certificates again for each connection, which takes about 30 ms. */
function sharedContext(connection: Download["connection"]): SecureContext | undefined {
  const hasOwnCertificate = Object.keys(connection).some((key) => /^cert$|:certfile$/.test(key) && connection[key]);
  if (!connection.ca || hasOwnCertificate) return undefined;
  const ca = [connection.ca].flat().join("\n");
  if (!contexts.has(ca)) contexts.set(ca, createSecureContext({ ca }));
  return contexts.get(ca);
}
