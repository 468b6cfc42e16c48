import type { Fields, Listing } from "../model/live.ts";
import type { Observation } from "../model/observation.ts";
import type { Json } from "../model/server-map.ts";
import type { Running, Sandbox } from "../sandbox/types.ts";
import type { Reply } from "./client/client.ts";
import type { Connected } from "./client/connect-http.ts";
import { listAll } from "./client/list.ts";
import { endingWords, withLastWords } from "./last-words.ts";
import { LIVE_LIMITS } from "./limits.ts";

/** One start of a server that has answered its greeting. */
export interface Started extends Connected {
  running: Running;
  /** The first line on its stdout that was no message. */
  stray(): string | null;
  startUpMs: number;
}

export interface Called {
  /** Where it is `lost`, its `why` ends with the server's last words. */
  reply: Reply;
  /** What happened in the sandbox meanwhile. */
  seen: Observation[];
}

/** A server in the sandbox, which is started again when it has died or hangs. */
export class Session {
  started: Started;
  /** The latest. */
  listing: Listing;
  readonly #box: Sandbox;
  readonly #restart: () => Promise<Started>;
  readonly #listMs: number;
  #restarts = 0;
  #isHung = false;

  constructor(box: Sandbox, started: Started, listing: Listing, restart: () => Promise<Started>, listMs: number) {
    this.#box = box;
    this.started = started;
    this.listing = listing;
    this.#restart = restart;
    this.#listMs = listMs;
  }

  /** True once it has died more often than it is restarted. */
  get isSpent(): boolean {
    return this.#isDown && this.#restarts >= LIVE_LIMITS.restarts;
  }

  get #isDown(): boolean {
    return this.#isHung || this.started.client.lost !== null;
  }

  call(name: string, args: Fields): Promise<Called> {
    const inputSchema = this.listing.tools.find((tool) => tool.name === name)?.inputSchema;
    return this.request({ name, inputSchema }, { method: "tools/call", params: { name, arguments: args } });
  }

  /** For `resources/read` and `prompts/get` too. The handler's name is that of the phase. */
  async request(
    handler: { name: string; inputSchema?: Json },
    { method, params }: { method: string; params: Fields },
    timeMs = LIVE_LIMITS.callMs,
  ): Promise<Called> {
    const failure = await this.#revive();
    if (failure) return { reply: { kind: "lost", why: failure }, seen: [] };
    const { client, running } = this.started;
    await this.#box.enter({ kind: "call", tool: handler.name });
    let reply = await client.request(method, params, timeMs, handler.inputSchema);
    if (reply.kind === "silence") {
      // What it does later must not be laid at the door of the next call.
      this.#isHung = true;
      await this.close();
    } else if (reply.kind === "lost" && (client.lost !== null || reply.cause?.status === null)) {
      reply = { kind: "lost", why: withLastWords(await endingWords(running, reply.why), running.lastWords()) };
      await this.close();
    }
    return { reply, seen: await this.#box.enter({ kind: "idle" }) };
  }

  /** Null where the server is down for good. */
  async listAgain(): Promise<Listing | null> {
    if (await this.#revive()) return null;
    this.listing = await listAll(this.started.client, this.started.greeting, this.#listMs);
    return this.listing;
  }

  async #revive(): Promise<string | null> {
    if (!this.#isDown) return null;
    if (this.isSpent) return "has died too often to be started again";
    // One that waits for a service which the sandbox lacks is not at fault, and is bounded by time alone.
    if (!this.#isHung) this.#restarts++;
    await this.close();
    try {
      this.started = await this.#restart();
      this.#isHung = false;
      return null;
    } catch {
      this.#restarts = LIVE_LIMITS.restarts;
      return "could not be started again";
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.started.running.stop(), this.started.client.close()]);
  }
}
