// Counts the calls of one run.
import type { Limits } from "../../model/policy.ts";
import type { Refusal } from "../refusal.ts";

const MINUTE_MS = 60_000;

export class CallCount {
  #total = 0;
  /** The times of the latest calls, as a ring of `callsPerMinute`. */
  readonly #times: number[] = [];
  readonly #limits: Limits;
  readonly #whose: string;

  constructor(limits: Limits, whose: string) {
    this.#limits = limits;
    this.#whose = whose;
  }

  refusal(now: number): Refusal | null {
    const { callsPerMinute, callsPerSession } = this.#limits;
    if (callsPerSession !== null && this.#total >= callsPerSession) {
      return { rule: "budget", reason: `${this.#whose} has had the ${callsPerSession} calls that one session allows` };
    }
    const oldest = callsPerMinute === null ? undefined : this.#times[this.#total % callsPerMinute];
    if (oldest === undefined || now - oldest >= MINUTE_MS) return null;
    const wait = Math.ceil((oldest + MINUTE_MS - now) / 1000);
    return {
      rule: "rate",
      reason: `${this.#whose} has had ${callsPerMinute} calls in a minute. Try again in ${wait} s`,
    };
  }

  count(now: number): void {
    const { callsPerMinute } = this.#limits;
    if (callsPerMinute !== null) this.#times[this.#total % callsPerMinute] = now;
    this.#total++;
  }
}

/** One tool's calls that are under way, or that may have had their effect a short while ago. */
export class Repeats {
  readonly #running = new Set<string>();
  /** Oldest first. */
  readonly #ended = new Map<string, number>();
  readonly #seconds: number;

  constructor(seconds: number) {
    this.#seconds = seconds;
  }

  refusal(call: string, now: number): Refusal | null {
    for (const [old, time] of this.#ended) {
      if (now - time < this.#seconds * 1000) break;
      this.#ended.delete(old);
    }
    if (!this.#running.has(call) && !this.#ended.has(call)) return null;
    const when = this.#running.has(call) ? "is still under way" : `was made in the last ${this.#seconds} s`;
    return { rule: "repeat", reason: `the same call with the same arguments ${when}` };
  }

  start(call: string): void {
    this.#running.add(call);
  }

  end(call: string, now: number, mayHaveActed: boolean): void {
    this.#running.delete(call);
    if (mayHaveActed) this.#ended.set(call, now);
  }
}
