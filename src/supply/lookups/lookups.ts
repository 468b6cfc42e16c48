import { setMaxListeners } from "node:events";
import { TargetError } from "../../model/errors.ts";
import type { Unknown } from "../../model/supply.ts";
import { type Question, recall, remember } from "../../sources/lookups.ts";
import { isMissing, RequestError } from "../../sources/net/request-error.ts";
import { at, textAt } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { SUPPLY_LIMITS } from "../limits.ts";

export const HOUR_MS = 60 * 60 * 1000;
export const DAY_MS = 24 * HOUR_MS;

export interface Service {
  /** Opens a sentence: "The registry". */
  name: string;
  url: URL;
  /** Many registries lack it, so a refusal is not worth a second try. */
  optional?: boolean;
  /** How long one answer may take. */
  answerMs?: number;
}

/** An answer is kept under `question` for `freshMs`. */
export interface Kept {
  question: Question;
  freshMs: number;
}

/** The service itself is in trouble, whatever it is asked. */
export class Outage extends Error {}

/** The service answers, but not this question. Asking again would change nothing. */
export class Refusal extends TargetError {}

/** `passing`: a service was in trouble, so the next review may learn it. */
export type Failure = Unknown & { passing?: boolean };

const passing = (unknown: string): Unknown => ({ unknown, passing: true }) as Failure;

const ONE_ANSWER = /^E(40[0-7]|409|41\d|451|PROTOCOL)$/;

/** The requests of one review: cached, a few at a time, within one deadline, and never a cause of failure. */
export class Lookups {
  readonly #ending = new AbortController();
  readonly #deadline: NodeJS.Timeout;
  readonly #closed: AbortSignal;
  readonly #resting = new Map<string, string | null>();
  readonly #answering = new Set<string>();
  readonly #waiting: (() => void)[] = [];
  #running = 0;

  constructor(closed: AbortSignal) {
    this.#closed = closed;
    this.#deadline = setTimeout(this.close, SUPPLY_LIMITS.lookupsMs);
    setMaxListeners(0, this.#ending.signal, closed);
    closed.addEventListener("abort", this.close);
    if (closed.aborted) this.close();
  }

  readonly close = (): void => {
    clearTimeout(this.#deadline);
    this.#closed.removeEventListener("abort", this.close);
    this.#ending.abort();
  };

  /** `work` gives null where the answer makes no sense. */
  async ask<Answer>(
    service: Service,
    kept: Kept | null,
    work: (signal: AbortSignal) => Promise<Answer | null>,
  ): Promise<Answer | Unknown> {
    const saved = kept && this.kept<Answer>(kept);
    if (saved !== null) return saved;
    const place = `${service.name} at ${shown(service.url.host || service.url.pathname)}`;
    if (++this.#running > SUPPLY_LIMITS.requestsAtOnce)
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const resting = this.#restingReason(place);
      if (resting) return passing(resting);
      const answer = await this.#inTime(work, place, service.answerMs ?? SUPPLY_LIMITS.answerMs);
      this.#answering.add(place);
      if (answer === null) return passing(`${place} gave an answer that could not be read.`);
      if (kept) this.keep(kept.question, answer);
      return answer;
    } catch (error) {
      if (this.#ending.signal.aborted) return passing(`${place} had not answered when the time for lookups ran out.`);
      const failure = {
        unknown: this.#failure(error, place, service),
        passing: !isMissing(error) && !(error instanceof Refusal),
      };
      if (kept && !failure.passing) this.keep(kept.question, failure, SUPPLY_LIMITS.restMs);
      return failure;
    } finally {
      this.#running--;
      this.#waiting.shift()?.();
    }
  }

  keep(question: Question, answer: unknown, atMostMs?: number): void {
    remember(question, { fetchedAt: Date.now(), atMostMs, answer });
  }

  kept<Answer>({ question, freshMs }: Kept): Answer | null {
    const saved = recall(question);
    const age = Date.now() - Number(at(saved, "fetchedAt"));
    return age < Math.min(freshMs, Number(at(saved, "atMostMs") ?? freshMs)) ? (at(saved, "answer") as Answer) : null;
  }

  /** A service that has answered other questions is only slow, and has until the deadline. */
  #inTime<Answer>(work: (signal: AbortSignal) => Promise<Answer>, place: string, limitMs: number): Promise<Answer> {
    const { signal } = this.#ending;
    signal.throwIfAborted();
    let giveUp = () => {};
    const late = new Promise<never>((_, reject) => (giveUp = () => reject(new Outage("did not answer in time"))));
    const timer = setTimeout(() => this.#answering.has(place) || giveUp(), limitMs);
    signal.addEventListener("abort", giveUp);
    return Promise.race([work(signal), late]).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    });
  }

  #restingReason(place: string): string | null {
    if (!this.#resting.has(place)) {
      const saved = recall(["resting", place]);
      this.#resting.set(place, Date.now() < Number(at(saved, "until")) ? textAt(saved, "why") : null);
    }
    return this.#resting.get(place) ?? null;
  }

  #failure(error: unknown, place: string, { optional }: Service): string {
    if (!(error instanceof RequestError || error instanceof Outage)) {
      if (error instanceof TargetError) return error.message;
      throw error;
    }
    const { code = "", retryAfterMs = 0 } = error instanceof RequestError ? error : {};
    const status = /^E(\d{3})$/.exec(code)?.[1];
    const problem = status
      ? `answered ${status}${status === "429" ? ", too many requests" : ""}`
      : code
        ? `could not be reached (${shown(code)})`
        : error.message;
    const why = `${place} ${problem}.`;
    const isDown = ONE_ANSWER.test(code) ? optional : status === "429" || !this.#answering.has(place);
    if (isDown) {
      this.#resting.set(place, why);
      remember(["resting", place], { why, until: Date.now() + Math.min(DAY_MS, retryAfterMs || SUPPLY_LIMITS.restMs) });
    }
    return why;
  }
}
