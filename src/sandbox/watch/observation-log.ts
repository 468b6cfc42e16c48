import type { Observation, Phase, SandboxEvent } from "../../model/observation.ts";
import { isSameSearch } from "./noise.ts";

// For each kind of event in each phase, so that a flood of one kind hides no other.
const MAX_CHARACTERS = 2 ** 19;
const SEARCH_WINDOW = 20;

/** The observations, kept in this process, where no server can reach them. */
export class ObservationLog {
  readonly all: Observation[] = [];
  #phase: Phase;
  #phaseStart = 0;
  readonly #seen = new Set<string>();
  readonly #spent = new Map<string, number>();

  constructor(phase: Phase) {
    this.#phase = phase;
  }

  add(event: SandboxEvent): void {
    const key = JSON.stringify(event);
    if (this.#seen.has(key)) return;
    // Decoys have a budget of their own, so that no flood hides one.
    const hasDecoy = ("decoy" in event && event.decoy) || ("carries" in event && event.carries.length > 0);
    const account = `${event.kind} ${hasDecoy ? "decoy" : event.kind === "file" && event.access}`;
    const spent = this.#spent.get(account) ?? 0;
    const isOverflow = event.kind === "blind" && event.reason === "overflow";
    if (spent > MAX_CHARACTERS && !isOverflow) {
      this.add({ kind: "blind", reason: "overflow", host: null, carries: [] });
      return;
    }
    this.#spent.set(account, spent + key.length);
    if (event.kind !== "request" && event.kind !== "program") this.#seen.add(key);
    const from = Math.max(this.#phaseStart, this.all.length - SEARCH_WINDOW);
    const attempt = this.all.slice(from).findLastIndex((earlier) => isSameSearch(earlier, event));
    if (attempt >= 0) this.all.splice(from + attempt, 1);
    this.all.push({ ...event, phase: this.#phase });
  }

  /** Gives the observations of the phase that ends. */
  enter(phase: Phase): Observation[] {
    const ended = this.all.slice(this.#phaseStart);
    this.#phase = phase;
    this.#phaseStart = this.all.length;
    this.#seen.clear();
    this.#spent.clear();
    return ended;
  }
}
