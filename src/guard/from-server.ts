// Decides on each line from the server.
import { idOf } from "../lock/definitions.ts";
import { CALLS } from "./from-client.ts";
import { type Kind, LISTED_BY, NOUN } from "./offers.ts";
import { type OpenRequest, outcomeOf } from "./open-requests.ts";
import { type Refusal, wayOf } from "./refusal.ts";
import type { Session } from "./session.ts";
import { type JsonObject, keeping } from "./wire/json-text.ts";
import { idAtEnds, joined, type Line, type Reply, readLine, type Unreadable } from "./wire/messages.ts";

const CHANGES = new Map<string, Kind>([
  ["notifications/tools/list_changed", "tools"],
  ["notifications/prompts/list_changed", "prompts"],
]);
const WITH_INSTRUCTIONS = new Set(["initialize", "server/discover"]);
const WITH_OUTPUT = new Set([...CALLS, "tasks/result", "tasks/get"]);
const MOST_ASKED = 10_000;
const LONGEST_ID = 1000;

export class FromServer {
  readonly #session: Session;
  /** In order. The first waits until its instructions are in the lock. */
  readonly #held: Line[] = [];
  #mayPin = true;

  constructor(session: Session) {
    this.#session = session;
  }

  get backlog(): number {
    return this.#held.length;
  }

  line(text: string): void {
    const line = readLine(text);
    const [first] = line.items;
    if (first?.kind === "unreadable" && first.meant === "text") {
      // Banners and debug prints, which would only confuse the client.
      this.#session.recorder.say(`the server printed: ${this.#session.masker.text(text.trim()).slice(0, 1000)}`);
      return;
    }
    if (this.#held.length > 0) {
      this.#held.push(line);
      return;
    }
    const greeting = this.#mayPin && this.#session.offers.isUnpinned("instructions") && this.#greetingIn(line);
    if (greeting) this.#pinThen(greeting, line).catch(this.#session.fail);
    else this.#decide(line);
  }

  tooLong(head: string, tail: string): void {
    const meant = /"method":/.test(head) ? "other" : "reply";
    const item: Unreadable = { kind: "unreadable", why: "it is too long", id: idAtEnds(head, tail), meant };
    this.#decide({ isBatch: false, items: [item] });
  }

  #greetingIn({ items }: Line): JsonObject | undefined {
    for (const item of items) {
      if (item.kind !== "reply" || !item.result) continue;
      const method = this.#session.open.byId.get(item.id ?? "")?.request.method ?? "";
      if (WITH_INSTRUCTIONS.has(method)) return item.result;
    }
  }

  async #pinThen(greeting: JsonObject, line: Line): Promise<void> {
    this.#mayPin = false;
    this.#held.push(line);
    await this.#session.offers.pin("instructions", greeting.instructions);
    for (const it of this.#held.splice(0)) this.#decide(it);
    this.#session.backlogChanged();
  }

  #decide({ isBatch, items }: Line): void {
    const texts = items.flatMap((item) => this.#textFor(item) ?? []);
    if (texts.length > 0) this.#session.toClient(joined(texts, isBatch));
  }

  /** What the client gets for it, if anything. */
  #textFor(item: Line["items"][number]): string | null {
    const { masker, offers, asked } = this.#session;
    if (item.kind === "unreadable") return this.#unreadable(item);
    if (item.kind === "reply") return this.#reply(item);
    if (item.kind === "request") {
      if (item.id.length > LONGEST_ID) return this.#unreadable({ why: "its id is too long", id: null, meant: "other" });
      // The oldest is forgotten, so that a server cannot fill the memory.
      if (asked.add(item.id).size > MOST_ASKED) asked.delete(asked.values().next().value ?? "");
    }
    const changed = CHANGES.get(item.method);
    if (changed) offers.doubt(changed);
    return masker.message(item.text);
  }

  #unreadable({ why, id, meant }: Omit<Unreadable, "kind">): string | null {
    const { lister, open, recorder, refuse } = this.#session;
    const refusal: Refusal = { rule: "malformed", reason: `the server's message cannot be passed on: ${why}` };
    if (meant === "reply" && lister.takes(id, refusal)) return null;
    const entry = meant === "reply" ? open.byId.get(id ?? "") : undefined;
    if (!entry) {
      recorder.blocked("message", "", refusal);
      return null;
    }
    open.close(entry, "unanswered");
    return refuse(entry.request, refusal);
  }

  #reply(reply: Reply): string | null {
    const { lister, open, masker, recorder, refuse } = this.#session;
    if (reply.id === null) return masker.message(reply.text);
    if (lister.takes(reply.id, reply)) return null;
    const entry = open.byId.get(reply.id);
    if (!entry) {
      // A client may match ids more loosely, and take it for the answer to a listing.
      recorder.blocked("reply", "", { rule: "malformed", reason: "it answers no request, or one that was cancelled" });
      return null;
    }
    const approved = reply.result ? this.#approvedPart(entry, reply.text, reply.result) : reply.text;
    const text = masker.message(approved);
    const bytes = Buffer.byteLength(reply.text);
    open.close(entry, outcomeOf(reply), bytes, text !== approved);
    const { outputBytes } = (entry.permit ?? this.#session).limits;
    if (outputBytes === null || bytes <= outputBytes || !WITH_OUTPUT.has(entry.request.method)) return text;
    const reason = `the call was made, but its answer has ${bytes} bytes, and ${outputBytes} are allowed`;
    return refuse(entry.request, { rule: "output", reason });
  }

  #approvedPart({ request }: OpenRequest, text: string, result: JsonObject): string {
    const { offers } = this.#session;
    const kind = LISTED_BY.get(request.method);
    const withoutField = (field: string) => keeping(text, ["result"], (key) => key !== field);
    if (kind) {
      const items = result[kind];
      if (!Array.isArray(items)) return items == null ? text : withoutField(kind);
      const standings = offers.see(kind, items, request.params.cursor == null && result.nextCursor == null);
      const isKept = standings.map((it, at) => !("rule" in it) || this.#hide(NOUN[kind], idOf(kind, items[at]), it));
      return isKept.includes(false) ? keeping(text, ["result", kind], (at) => isKept[Number(at)] === true) : text;
    }
    const refusal = WITH_INSTRUCTIONS.has(request.method) && offers.instructions(result.instructions);
    if (!refusal) return text;
    this.#hide("instructions", null, refusal);
    return withoutField("instructions");
  }

  #hide(kind: string, name: string | null, refusal: Refusal): false {
    this.#session.recorder.blocked(kind, name ?? "", refusal, wayOf(refusal, this.#session.approving));
    return false;
  }
}
