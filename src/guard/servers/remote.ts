// A server at a URL: Streamable HTTP with or without sessions, or the older HTTP+SSE. The SDK's transports would parse
// and rewrite each message, which changes long numbers and drops batches.
import type { Agent, IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { withinOrigin } from "../../protocol/addresses.ts";
import { mirroredHeaders } from "../../protocol/stateless.ts";
import { cancelledId, errorReply, type Id, type Message, readLine } from "../wire/messages.ts";
import { type Exchange, exchange, isEventStream, readEvents } from "./http.ts";
import type { Server, ServerEvents } from "./server.ts";

const MOST_WAITING = 256;
const RETRY_MS = 1000;
const MOST_RETRIES = 3;
const FAREWELL_MS = 1000;
const INTERNAL_ERROR = -32603;

export interface Remote {
  url: URL;
  headers: Record<string, string>;
  agent: Agent;
  schemaOf(tool: string): unknown;
}

/** One stream of events, across reconnections. */
interface Stream {
  /** The requests that it has yet to answer. */
  unanswered: Set<Id>;
  abort: AbortController;
  isStateless: boolean;
  lastEventId?: string;
  retryMs: number;
}

export class RemoteServer implements Server {
  readonly #remote: Remote;
  readonly #events: ServerEvents;
  readonly #streams = new Set<Stream>();
  readonly #responses = new Set<IncomingMessage>();
  /** The session's id and revision. */
  readonly #session: Record<string, string> = {};
  /** Where HTTP+SSE takes messages. */
  #endpoint: URL | null = null;
  #initializeId: Id | null = null;
  /** A request must not overtake the handshake. */
  #turn: Promise<void> = Promise.resolve();
  #waiting = 0;
  #isPaused = false;

  constructor(remote: Remote, events: ServerEvents) {
    this.#remote = remote;
    this.#events = events;
  }

  get isFull(): boolean {
    return this.#waiting >= MOST_WAITING;
  }

  send(text: string, messages: Message[]): void {
    const [first] = messages;
    const id = first && cancelledId(first);
    if (id) {
      const stream = [...this.#streams].find(({ unanswered }) => unanswered.delete(id));
      // With no session, closing the stream is the cancellation.
      if (stream?.isStateless) stream.abort.abort();
      if (stream?.isStateless && messages.length === 1) return;
    }
    const mirrored = first?.kind === "request" ? mirroredHeaders(first, this.#remote.schemaOf) : null;
    const stream = this.#open(messages, mirrored !== null);
    const method = first?.kind === "reply" ? undefined : first?.method;
    if (first?.kind === "request" && method === "initialize") this.#initializeId = first.id;
    this.#waiting++;
    const posted = this.#turn
      .then(() => this.#post(text, method, mirrored, stream))
      .finally(() => this.#waiting-- === MOST_WAITING && this.#events.drained());
    if (method === "initialize" || method === "notifications/initialized") {
      this.#turn = posted.then(
        () => {},
        () => {},
      );
    }
    this.#settle(
      stream,
      posted.then((response) => this.#answer(response, stream)),
    );
  }

  pause(): void {
    this.#isPaused = true;
    for (const response of this.#responses) response.pause();
  }

  resume(): void {
    this.#isPaused = false;
    for (const response of this.#responses) response.resume();
  }

  finish(): void {}

  async stop(): Promise<void> {
    for (const { abort } of this.#streams) abort.abort();
    if (this.#session["mcp-session-id"]) {
      await this.#ask({ method: "DELETE", signal: AbortSignal.timeout(FAREWELL_MS) }).catch(() => {});
    }
    this.#remote.agent.destroy();
  }

  #open(messages: Message[] = [], isStateless = false): Stream {
    const unanswered = new Set(messages.flatMap((it) => (it.kind === "request" ? [it.id] : [])));
    const stream = { unanswered, abort: new AbortController(), isStateless, retryMs: RETRY_MS };
    this.#streams.add(stream);
    return stream;
  }

  /** `work` resolves to why a request may have been left unanswered. */
  async #settle(stream: Stream, work: Promise<string>): Promise<void> {
    const why = await work.catch((error) => `could not be reached (${error.code ?? error.message})`);
    this.#streams.delete(stream);
    const message = `mcpassay guard: ${this.#remote.url.origin} ${why}`;
    for (const id of stream.unanswered) this.#events.line(errorReply(id, { code: INTERNAL_ERROR, message }));
  }

  #ask({ url = this.#remote.url, headers, ...rest }: Partial<Exchange> & Pick<Exchange, "method">) {
    const all = { ...this.#remote.headers, ...this.#session, ...headers };
    return exchange({ ...rest, url, headers: all }, this.#remote.agent);
  }

  async #post(body: string, method: string | undefined, mirrored: object | null, stream: Stream) {
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream", ...mirrored };
    const { signal } = stream.abort;
    const post = () => this.#ask({ method: "POST", url: this.#endpoint ?? this.#remote.url, headers, body, signal });
    const response = await post();
    const { statusCode = 0 } = response;
    if (method === "notifications/initialized" && !this.#endpoint) {
      const unasked = this.#open();
      this.#settle(unasked, this.#listen(unasked));
    }
    if (method !== "initialize") return response;
    const id = response.headers["mcp-session-id"];
    if (typeof id === "string" && statusCode < 300) this.#session["mcp-session-id"] = id;
    if (this.#endpoint || ![400, 404, 405].includes(statusCode) || !(await this.#findEndpoint())) return response;
    response.resume();
    return post();
  }

  async #answer(response: IncomingMessage, stream: Stream): Promise<string> {
    const { statusCode = 0 } = response;
    // HTTP+SSE answers on its one stream.
    if (this.#endpoint && statusCode < 300) stream.unanswered.clear();
    await this.#read(response, stream);
    if (statusCode === 404 && this.#session["mcp-session-id"] && !stream.isStateless) {
      this.#events.ended("the server ended the session", 1);
    }
    if (statusCode === 401) return "wants a credential (HTTP 401). Give the guard one with --header";
    if (statusCode >= 300) return `answered with HTTP ${statusCode}`;
    return stream.lastEventId !== undefined && stream.unanswered.size > 0 ? this.#listen(stream) : "gave no answer";
  }

  /** Opens the stream for what the server says unasked, or resumes one that owes answers. */
  async #listen(stream: Stream): Promise<string> {
    const { signal } = stream.abort;
    const owes = stream.unanswered.size > 0;
    for (
      let failures = 0, waits = owes;
      failures < MOST_RETRIES && (!owes || stream.unanswered.size > 0);
      waits = true
    ) {
      if (waits) await sleep(stream.retryMs, null, { signal });
      const response = await this.#get(stream).catch(() => null);
      if (response && isEventStream(response)) {
        failures = 0;
        await this.#read(response, stream);
      } else {
        response?.resume();
        failures += response && (response.statusCode ?? 0) < 500 ? MOST_RETRIES : 1;
      }
    }
    return "broke off its answer";
  }

  #get({ lastEventId, abort: { signal } }: Stream): Promise<IncomingMessage> {
    const headers = { accept: "text/event-stream", ...(lastEventId && { "last-event-id": lastEventId }) };
    return this.#ask({ method: "GET", headers, signal });
  }

  async #findEndpoint(): Promise<boolean> {
    const stream = this.#open();
    const response = await this.#get(stream);
    if (!isEventStream(response)) response.destroy();
    else {
      await new Promise<void>((found) => {
        const reading = this.#read(response, stream, (address) => {
          if (address) this.#endpoint ??= withinOrigin(address, this.#remote.url);
          found();
        });
        reading.then(() => (this.#endpoint ? this.#events.ended("the server closed the connection", 1) : found()));
      });
    }
    return this.#endpoint !== null;
  }

  async #read(response: IncomingMessage, stream: Stream, endpoint?: (address: string) => void): Promise<void> {
    this.#responses.add(response);
    const reading = readEvents(response, {
      retry: (ms) => {
        stream.retryMs = Math.min(Math.max(ms, 10), 60_000);
      },
      event: ({ event = "message", id, data }) => {
        if (id) stream.lastEventId = id;
        if (event === "endpoint") endpoint?.(data);
        else if (event === "message") this.#receive(data, stream, (response.statusCode ?? 0) >= 300);
      },
    });
    if (this.#isPaused) response.pause();
    await reading;
    this.#responses.delete(response);
  }

  #receive(text: string, stream: Stream, isFailure: boolean): void {
    const { items } = readLine(text);
    const [first] = items;
    if (isFailure) {
      // A refusal at the level of HTTP names no request, or makes an id up.
      if (first?.kind !== "reply" || typeof first.error?.code !== "number") return;
      for (const id of stream.unanswered) this.#events.line(id === first.id ? text : errorReply(id, first.error));
      stream.unanswered.clear();
      return;
    }
    if (first?.kind === "unreadable" && first.meant === "text") return;
    for (const item of items) {
      if (item.kind !== "reply" || item.id === null) continue;
      stream.unanswered.delete(item.id);
      const version = item.id === this.#initializeId && item.result?.protocolVersion;
      if (typeof version === "string" && /^[\w.-]+$/.test(version)) this.#session["mcp-protocol-version"] = version;
    }
    this.#events.line(text);
  }
}
