// What carries messages to a server and back. Nothing here trusts what arrives.
import type { Fields } from "../../model/live.ts";
import type { Json } from "../../model/server-map.ts";
import { LIVE_LIMITS } from "../limits.ts";

export interface Receiver {
  message(message: Fields): void;
  /** Nothing more will come. `why` completes "The server …". */
  closed(why: string): void;
}

export interface Wire {
  readonly kind: "stdio" | "streamable-http" | "sse";
  open(receiver: Receiver): Promise<void>;
  /** Rejects where this message cannot be answered. `headers` count only over Streamable HTTP. */
  send(message: Fields, headers: Record<string, string>): Promise<void>;
  close(): Promise<void>;
}

/** Its message completes "The server …". */
export class WireError extends Error {
  readonly status: number | null;
  /** The `WWW-Authenticate` header of a refusal. */
  readonly challenge: string | null;

  constructor(why: string, status: number | null = null, challenge: string | null = null) {
    super(why);
    this.status = status;
    this.challenge = challenge;
  }
}

export const TOO_LONG = `sent a message of more than ${LIVE_LIMITS.messageBytes / 2 ** 20} MB`;

export const isObject = (value: Json | undefined): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const fieldsOf = (value: Json | undefined): Fields => (isObject(value) ? value : {});

/** The JSON-RPC messages in a text, of which a batch has several. Empty where it is anything else. */
export function messagesIn(text: string): Fields[] {
  let parsed: Json;
  try {
    parsed = JSON.parse(text);
  } catch {
    return [];
  }
  const messages = [parsed].flat().filter((it): it is Fields => isObject(it) && ("method" in it || "id" in it));
  return messages.map((message) => {
    if (!isTooDeep(message)) return message;
    const id = typeof message.id === "number" ? message.id : null;
    return { id, error: { code: 0, message: `the answer is nested more than ${LIVE_LIMITS.messageDepth} deep` } };
  });
}

function isTooDeep(message: Json): boolean {
  let level = [message];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > LIVE_LIMITS.messageDepth) return true;
    level = level.flatMap((it) => (it && typeof it === "object" ? Object.values(it) : []));
  }
  return false;
}
