// The guard's own requests. A client may call a tool that it never listed, or listed long ago.
import { randomBytes } from "node:crypto";
import { LIST_METHOD } from "../protocol/lists.ts";
import { META, statelessVersion } from "../protocol/stateless.ts";
import { isFields } from "../util/json.ts";
import { timerDelay } from "../util/timer-delay.ts";
import type { Kind } from "./offers.ts";
import type { Refusal } from "./refusal.ts";
import type { JsonObject } from "./wire/json-text.ts";
import { LONGEST_LINE } from "./wire/lines.ts";
import type { Id, Reply, Request } from "./wire/messages.ts";

const MOST_PAGES = 1000;

/** The server's error is passed on, since it may tell the client which revision to use. */
export type Failure = Refusal | { error: JsonObject };

export class Lister {
  readonly #prefix = `mcpassay-${randomBytes(4).toString("hex")}`;
  #count = 0;
  #open: { id: Id; settle(answer: Reply | Refusal): void } | null = null;
  readonly #send: (request: Request) => void;

  constructor(send: (request: Request) => void) {
    this.#send = send;
  }

  /** Whether the answer was to a request of its own. */
  takes(id: Id | null, answer: Reply | Refusal): boolean {
    if (!this.#open || this.#open.id !== id) return false;
    this.#open.settle(answer);
    return true;
  }

  /** All pages, asked for in the same revision as `like`. One at a time. */
  async list(kind: Kind, like: Request, seconds: number): Promise<unknown[] | Failure> {
    const meta = statelessVersion(like.params) && isFields(like.params._meta) ? like.params._meta : null;
    const envelope = meta && Object.entries(meta).filter(([key]) => Object.values(META).includes(key));
    const late: Refusal = { rule: "timeout", reason: `the server did not answer ${LIST_METHOD[kind]} in ${seconds} s` };
    const timer = setTimeout(() => this.#open?.settle(late), timerDelay(seconds * 1000)).unref();
    try {
      let items: unknown[] = [];
      let cursor: string | undefined;
      for (let pages = 0, size = 0; pages < MOST_PAGES && size < LONGEST_LINE; pages++) {
        const params = { cursor, _meta: envelope ? Object.fromEntries(envelope) : undefined };
        const answer = await this.#ask(LIST_METHOD[kind], params);
        if ("rule" in answer) return answer;
        if (!answer.result) return { error: answer.error ?? {} };
        const { [kind]: page, nextCursor } = answer.result;
        if (Array.isArray(page)) items = items.concat(page);
        // An empty cursor is a cursor only in the stateless revision. Older servers write it for none.
        if (typeof nextCursor !== "string" || nextCursor === cursor || (nextCursor === "" && !meta)) return items;
        cursor = nextCursor;
        size += answer.text.length;
      }
      return { rule: "malformed", reason: `the server's answer to ${LIST_METHOD[kind]} has no end` };
    } finally {
      clearTimeout(timer);
      this.#open = null;
    }
  }

  #ask(method: string, params: JsonObject): Promise<Reply | Refusal> {
    const id = `${this.#prefix}-${++this.#count}`;
    return new Promise((settle) => {
      this.#open = { id: JSON.stringify(id), settle };
      const text = JSON.stringify({ jsonrpc: "2.0", id, method, params });
      this.#send({ kind: "request", id: this.#open.id, method, params, text });
    });
  }
}
