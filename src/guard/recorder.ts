// What the guard tells the log and the user: masked, short, and not as often as a hostile server would like.
import type { AuditEvent } from "../audit/format.ts";
import type { AuditLog } from "../audit/write.ts";
import { printable } from "../checks/secrets.ts";
import { isFields } from "../util/json.ts";
import type { Masker } from "./masking.ts";
import type { Refusal } from "./refusal.ts";
import type { Id, Request } from "./wire/messages.ts";

const LONGEST_TEXT = 1000;
const LONGEST_NAME = 200;
/** Characters, of all the arguments of one call. */
const ROOM = 8000;
const DEEPEST = 12;
/** More of the server's own doing than this could push the calls out of the log. */
const MOST_COMPLAINTS = 1000;

export class Recorder {
  readonly #log: AuditLog;
  readonly #masker: Masker;
  readonly say: (line: string) => void;
  readonly #complaints = new Set<string>();
  #failure = "";

  constructor(log: AuditLog, masker: Masker, say: (line: string) => void) {
    this.#log = log;
    this.#masker = masker;
    this.say = (line) => say(masker.text(line));
  }

  /** A refusal if the line cannot be written. */
  write(event: AuditEvent): Refusal | null {
    try {
      this.#log.write(event);
      return null;
    } catch (error) {
      const { message } = error as Error;
      if (message !== this.#failure) this.say(message);
      this.#failure = message;
      return { rule: "log", reason: message };
    }
  }

  /** A request as the log shows it. */
  about({ id, method, params }: Request) {
    const name = params.name ?? params.uri;
    return {
      id: this.id(id),
      method: this.#text(method, LONGEST_NAME),
      name: typeof name === "string" ? printable(this.#text(name, LONGEST_TEXT)) : "",
      arguments: printable(this.#shortened(params.arguments, { room: ROOM }, 0)),
    };
  }

  id(id: Id): string {
    return this.#text(id, LONGEST_NAME);
  }

  refused({ rule, reason }: Refusal, request?: Request): void {
    const about = request && this.about(request);
    const why = printable(this.#text(reason, LONGEST_TEXT));
    this.write({ event: "refusal", ...about, rule, reason: why });
    this.say(`refused ${about ? about.name || about.method : "a message"} (${rule}): ${why}`);
  }

  /** Something of the server that is not let through. Each is told once. */
  blocked(kind: string, given: string, { rule, reason }: Refusal, way = ""): void {
    const name = printable(this.#text(given, LONGEST_NAME));
    const key = JSON.stringify([kind, name, reason]);
    if (this.#complaints.has(key) || this.#complaints.size >= MOST_COMPLAINTS) return;
    this.#complaints.add(key);
    this.write({ event: "blocked", kind, name, rule, reason: this.#text(reason, LONGEST_TEXT) });
    this.say(
      `blocked the server's ${name ? `${kind} ${name}` : kind} (${rule}): ${reason.replace(/\.$/, "")}. ${way}`.trim(),
    );
  }

  #text(text: string, longest: number): string {
    // Masked first, or the cut could leave half of a credential.
    const masked = this.#masker.text(text);
    return masked.length > longest ? `${masked.slice(0, longest)}… (${text.length} characters)` : masked;
  }

  #shortened(value: unknown, left: { room: number }, depth: number): unknown {
    left.room -= typeof value === "string" ? Math.min(value.length, LONGEST_TEXT) + 3 : 8;
    if (typeof value === "string") return this.#text(value, LONGEST_TEXT);
    if (typeof value !== "object" || value === null) return value;
    if (depth >= DEEPEST) return "…";
    const entries: [string, unknown][] = [];
    for (const [key, item] of Object.entries(value)) {
      // Each argument of the call itself keeps a place, so that a long one cannot hide the next.
      if (left.room <= 0 && (depth > 0 || entries.length >= 50)) {
        entries.push(["…", "…"]);
        break;
      }
      left.room -= Math.min(key.length, LONGEST_NAME);
      entries.push([this.#text(key, LONGEST_NAME), this.#shortened(item, left, depth + 1)]);
    }
    return isFields(value) ? Object.fromEntries(entries) : entries.map(([, item]) => item);
  }
}
