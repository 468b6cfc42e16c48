import type { Message } from "../wire/messages.ts";

/** A server as the relay sees it, wherever it runs. */
export interface Server {
  /** `messages` are what `text` holds. */
  send(text: string, messages: Message[]): void;
  /** Whether it has more than it can take. `drained` follows. */
  readonly isFull: boolean;
  pause(): void;
  resume(): void;
  /** The client has no more to send. */
  finish(): void;
  /** Ends it, and all that it started. */
  stop(): Promise<void>;
}

export interface ServerEvents {
  line(text: string): void;
  tooLong(head: string, tail: string): void;
  drained(): void;
  ended(reason: string, exitCode: number): void;
}
