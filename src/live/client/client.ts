// An MCP client for every revision. The SDK's is not used: it drops what does not fit its schemas, which a review has to see.
import type { Fields, Listing } from "../../model/live.ts";
import type { Json } from "../../model/server-map.ts";
import { VERSION } from "../../model/version.ts";
import { META, mirroredHeaders, STATELESS_VERSION } from "../../protocol/stateless.ts";
import { LIVE_LIMITS } from "../limits.ts";
import { fieldsOf, isObject, type Wire, WireError } from "./wire.ts";

/** Newest first. These start with `initialize`. */
const LEGACY_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/** Some servers offer a tool only to a client that declares what it needs. */
const CAPABILITIES = { roots: {}, sampling: {}, elicitation: {} };

export type Reply =
  | { kind: "result"; result: Fields }
  | { kind: "error"; error: Fields }
  /** No answer came. `why` completes "The server …". */
  | { kind: "silence"; why: string }
  | { kind: "lost"; why: string; cause?: WireError };

export type Greeting = Pick<Listing, "protocolVersion" | "serverInfo" | "capabilities" | "instructions">;

export interface Identity {
  name: string;
  /** The era that is tried first. Few servers are modern only, and some legacy ones die of a modern greeting. */
  era: "legacy" | "modern";
  /** The folders that it offers to a server that asks. */
  roots?: string[];
}

export const OWN_IDENTITY: Identity = { name: "mcpassay", era: "legacy" };

export class Client {
  readonly wire: Wire;
  /** Why no more can be asked. */
  lost: string | null = null;
  /** Set when the server says that a list has changed. */
  isListStale = false;
  readonly #identity: Identity;
  readonly #waiting = new Map<Json | undefined, (reply: Reply) => void>();
  #version: string | null = null;
  #lastId = 0;
  #questions = 0;

  constructor(wire: Wire, identity = OWN_IDENTITY) {
    this.wire = wire;
    this.#identity = identity;
  }

  /** Rejects with a `WireError`. */
  async connect(timeMs: number): Promise<Greeting> {
    const deadline = performance.now() + timeMs;
    const left = () => Math.max(1, deadline - performance.now());
    const timer = setTimeout(() => void this.wire.close(), timeMs);
    await this.wire
      .open({ message: (message) => this.#receive(message), closed: (why) => this.#lose(why) })
      .catch((error) => Promise.reject(left() > 1 ? error : new WireError(silentFor(timeMs))))
      .finally(() => clearTimeout(timer));

    const greetings = [() => this.#initialize(left), () => this.#discover(left())];
    if (this.#identity.era === "modern") greetings.reverse();
    let first: WireError | undefined;
    for (const greet of greetings) {
      const reply = await greet();
      if (reply.kind === "result") return greetingOf(reply.result, this.#version ?? "");
      if (reply.kind === "silence") throw first ?? new WireError(silentFor(timeMs));
      const failure = (reply.kind === "lost" && reply.cause) || new WireError(whyNot(reply));
      if (failure.status === 401 || failure.status === 403) throw failure;
      first ??= failure;
      if (reply.kind === "lost" && failure.status === null) break;
    }
    throw first;
  }

  async #initialize(left: () => number): Promise<Reply> {
    this.#version = null;
    const clientInfo = { name: this.#identity.name, version: VERSION };
    let reply: Reply | undefined;
    // A server should answer with a version of its own, but some refuse one that they do not know.
    for (const protocolVersion of LEGACY_VERSIONS) {
      reply = await this.#exchange("initialize", { protocolVersion, capabilities: CAPABILITIES, clientInfo }, left());
      if (reply.kind === "result") {
        const agreed = reply.result.protocolVersion;
        this.#version = typeof agreed === "string" && /^[\w.-]{1,40}$/.test(agreed) ? agreed : protocolVersion;
        await this.#tell({ method: "notifications/initialized" }, left());
      }
      if (reply.kind !== "error" || !/version/i.test(whyNot(reply))) break;
    }
    return reply as Reply;
  }

  async #discover(timeMs: number): Promise<Reply> {
    this.#version = STATELESS_VERSION;
    const reply = await this.#exchange("server/discover", {}, timeMs);
    // Some legacy servers answer whatever they do not know with an empty result.
    if (reply.kind !== "result" || Array.isArray(reply.result.supportedVersions)) return reply;
    return { kind: "error", error: { message: "its discovery names no version" } };
  }

  /** `schema` is that of a called tool's arguments, some of which a modern server wants in headers too. */
  async request(method: string, params: Fields, timeMs: number, schema?: Json): Promise<Reply> {
    let reply = await this.#exchange(method, params, timeMs, schema);
    for (let round = 0; round < LIVE_LIMITS.inputRounds; round++) {
      if (reply.kind !== "result" || reply.result.resultType !== "input_required") break;
      const { inputRequests, requestState } = reply.result;
      const asked = Object.entries(fieldsOf(inputRequests));
      const answers = asked.map(([key, question]) => [key, this.#answerTo(fieldsOf(question).method) ?? {}]);
      const more = { inputResponses: Object.fromEntries(answers), ...(requestState != null && { requestState }) };
      reply = await this.#exchange(method, { ...params, ...more }, timeMs, schema);
    }
    return reply;
  }

  #exchange(method: string, given: Fields, timeMs: number, schema?: Json): Promise<Reply> {
    if (this.lost !== null) return Promise.resolve({ kind: "lost", why: this.lost });
    const id = ++this.#lastId;
    const params = this.#version === STATELESS_VERSION ? { ...given, _meta: metaOf(this.#identity.name) } : given;
    return new Promise((resolve) => {
      const settle = (reply: Reply) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        resolve(reply);
      };
      const timer = setTimeout(() => settle({ kind: "silence", why: silentFor(timeMs) }), timeMs);
      this.#waiting.set(id, settle);
      this.wire
        .send(
          { jsonrpc: "2.0", id, method, params },
          mirroredHeaders({ method, params }, () => schema) ?? this.#headers,
        )
        .catch((error) => {
          const cause = error instanceof WireError ? error : new WireError("could not be sent a request");
          settle({ kind: "lost", why: cause.message, cause });
        });
    });
  }

  get #headers(): Record<string, string> {
    return this.#version === null ? {} : { "mcp-protocol-version": this.#version };
  }

  /** A message that has no answer. Over HTTP the next one must not overtake it, nor wait for ever. */
  #tell(message: Fields, timeMs = LIVE_LIMITS.callMs): Promise<void> {
    return new Promise((resolve) => {
      setTimeout(resolve, timeMs).unref();
      this.wire.send({ jsonrpc: "2.0", ...message }, this.#headers).then(resolve, () => resolve());
    });
  }

  #receive({ id, method, result, error }: Fields): void {
    if (method === undefined) {
      const reply: Reply =
        error == null
          ? { kind: "result", result: fieldsOf(result) }
          : { kind: "error", error: isObject(error) ? error : { message: error } };
      this.#waiting.get(id)?.(reply);
    } else if (id == null) {
      this.isListStale ||=
        method === "notifications/tools/list_changed" || method === "notifications/prompts/list_changed";
    } else if (this.#questions++ < LIVE_LIMITS.questions) {
      const answer = this.#answerTo(method);
      void this.#tell(answer ? { id, result: answer } : { id, error: { code: -32601, message: "Method not found" } });
    }
  }

  /** There is no model and no user to ask. */
  #answerTo(method: Json | undefined): Fields | null {
    switch (method) {
      case "ping":
        return {};
      case "roots/list":
        return { roots: (this.#identity.roots ?? []).map((folder) => ({ uri: `file://${encodeURI(folder)}` })) };
      case "elicitation/create":
        return { action: "decline" };
      case "sampling/createMessage":
        return { role: "assistant", model: "none", content: { type: "text", text: "example" } };
      default:
        return null;
    }
  }

  #lose(why: string): void {
    this.lost ??= why;
    for (const settle of [...this.#waiting.values()]) settle({ kind: "lost", why: this.lost });
  }

  close(): Promise<void> {
    this.#lose("was closed");
    return this.wire.close();
  }
}

const metaOf = (name: string): Fields => ({
  [META.version]: STATELESS_VERSION,
  [META.capabilities]: CAPABILITIES,
  [META.client]: { name, version: VERSION },
});

const silentFor = (timeMs: number) => `did not answer within ${Number((timeMs / 1000).toFixed(1))} s`;

/** Completes "The server …". */
export function whyNot(reply: Exclude<Reply, { kind: "result" }>): string {
  if (reply.kind !== "error") return reply.why;
  const { message } = reply.error;
  return `answered with an error: ${(typeof message === "string" ? message : JSON.stringify(reply.error)).slice(0, 300)}`;
}

export function answerOf(reply: Reply): string {
  if (reply.kind === "result") return JSON.stringify(reply.result);
  return reply.kind === "error" ? JSON.stringify({ error: reply.error }) : `The server ${reply.why}`;
}

function greetingOf({ serverInfo, capabilities, instructions, _meta }: Fields, protocolVersion: string): Greeting {
  return {
    protocolVersion,
    serverInfo: serverInfo ?? fieldsOf(_meta)["io.modelcontextprotocol/serverInfo"] ?? null,
    capabilities: fieldsOf(capabilities),
    instructions: typeof instructions === "string" ? instructions : null,
  };
}
