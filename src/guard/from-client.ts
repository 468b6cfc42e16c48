// Decides on each line from the client.
import { DEFAULT_LIMITS } from "../model/policy.ts";
import type { Failure } from "./lister.ts";
import { type Kind, LISTED_BY } from "./offers.ts";
import type { OpenRequest } from "./open-requests.ts";
import { errorOf, type Refusal } from "./refusal.ts";
import type { Permit } from "./rules/calls.ts";
import type { Session } from "./session.ts";
import {
  cancelledId,
  errorReply,
  type Id,
  idAtEnds,
  joined,
  type Line,
  type Message,
  type Request,
  readLine,
  type Unreadable,
} from "./wire/messages.ts";

const USES = new Map<string, Kind>([
  ["tools/call", "tools"],
  ["prompts/get", "prompts"],
]);
export const CALLS = new Set([...USES.keys(), "resources/read"]);
const PARSE_ERROR = -32700;

export class FromClient {
  readonly #session: Session;
  /** In order. The first waits for the guard's own listing. */
  readonly #held: Line[] = [];

  constructor(session: Session) {
    this.#session = session;
  }

  get backlog(): number {
    return this.#held.length;
  }

  line(text: string): void {
    const line = readLine(text);
    const mustWait = this.#held.length > 0 ? !this.#isUrgent(line) : this.#listsNeededBy(line).size > 0;
    if (!mustWait) this.#decide(line);
    else if (this.#held.push(line) === 1) this.#release().catch(this.#session.fail);
  }

  tooLong(head: string, tail: string): void {
    const meant = /"method":/.test(head + tail) ? "request" : "other";
    const item: Unreadable = { kind: "unreadable", why: "it is too long", id: idAtEnds(head, tail), meant };
    this.#decide({ isBatch: false, items: [item] });
  }

  /** Called several times a second, which costs less than a timer for each call. */
  cancelOverdue(now: number): void {
    for (const entry of this.#session.open.byId.values()) {
      const seconds = (entry.permit ?? this.#session).limits.timeoutSeconds;
      if (entry.logged && seconds !== null && now - entry.logged.at >= seconds * 1000) this.#giveUp(entry, seconds);
    }
  }

  /** Answers all that the server no longer will. */
  abandon(reason: string): void {
    const { open, approving, masker, toClient } = this.#session;
    const error = errorOf({ rule: "stopped", reason }, approving);
    const entries = [...open.byId.values()];
    const unsent = this.#held.splice(0).flatMap(({ items }) => items.filter((it) => it.kind === "request"));
    for (const entry of entries) open.close(entry, "unanswered");
    for (const { id } of [...entries.map(({ request }) => request), ...unsent]) {
      toClient(masker.message(errorReply(id, error)));
    }
  }

  /** The server may need one of these before it can answer the listing. */
  #isUrgent({ items }: Line): boolean {
    const { byId } = this.#session.open;
    return items.every((it) => it.kind === "reply" || (it.kind !== "unreadable" && byId.has(cancelledId(it) ?? "")));
  }

  #listsNeededBy({ items }: Line): Map<Kind, Request> {
    const { offers } = this.#session;
    const needed = new Map<Kind, Request>();
    for (const item of items) {
      if (item.kind !== "request") continue;
      const [used, listed] = [USES.get(item.method), LISTED_BY.get(item.method)];
      if (used && !offers.isFresh(used) && !offers.bar(used, nameIn(item))) needed.set(used, item);
      if (listed && offers.isUnpinned(listed)) needed.set(listed, item);
    }
    return needed;
  }

  async #release(): Promise<void> {
    const { offers, lister, limits } = this.#session;
    for (let line = this.#held[0]; line; line = this.#held[0]) {
      const failures = new Map<Kind, Failure>();
      for (const [kind, like] of this.#listsNeededBy(line)) {
        const list = await lister.list(kind, like, limits.timeoutSeconds ?? DEFAULT_LIMITS.timeoutSeconds ?? 0);
        if (!Array.isArray(list)) failures.set(kind, list);
        else {
          if (offers.isUnpinned(kind)) await offers.pin(kind, list);
          offers.see(kind, list, true);
        }
      }
      if (this.#held[0] !== line) return;
      this.#decide(line, failures);
      this.#held.shift();
    }
    this.#session.backlogChanged();
  }

  #decide({ isBatch, items }: Line, failures?: Map<Kind, Failure>): void {
    const forwarded: Message[] = [];
    const answers: string[] = [];
    for (const item of items) {
      if (item.kind === "unreadable") answers.push(this.#unreadable(item));
      else if (item.kind !== "request") {
        if (this.#passes(item)) forwarded.push(item);
      } else {
        const answer = this.#answerTo(item, failures);
        if (answer === null) forwarded.push(item);
        else answers.push(answer);
      }
    }
    const texts = forwarded.map(({ text }) => text);
    if (answers.length > 0) this.#session.toClient(joined(answers, isBatch));
    if (texts.length > 0) this.#session.toServer(joined(texts, isBatch), forwarded);
  }

  #unreadable({ why, id, meant }: Unreadable): string {
    const refusal: Refusal = { rule: "malformed", reason: `the message cannot be passed on: ${why}` };
    this.#session.recorder.refused(refusal);
    const error = errorOf(refusal, this.#session.approving);
    return errorReply(meant === "request" ? id : null, meant === "text" ? { ...error, code: PARSE_ERROR } : error);
  }

  #passes(message: Exclude<Message, Request>): boolean {
    const { asked, open, recorder } = this.#session;
    if (message.kind === "reply") return message.id === null || asked.delete(message.id);
    if (CALLS.has(message.method)) {
      recorder.refused({ rule: "malformed", reason: `a ${message.method} has no id` });
      return false;
    }
    const cancelled = open.byId.get(cancelledId(message) ?? "");
    if (cancelled) open.close(cancelled, "cancelled");
    return true;
  }

  /** Null if it goes to the server. */
  #answerTo(request: Request, failures?: Map<Kind, Failure>): string | null {
    const { open, refuse, masker, recorder } = this.#session;
    const { id, method } = request;
    if (open.byId.has(id)) return refuse(request, { rule: "malformed", reason: "an open request has the same id" });
    const kind = USES.get(method) ?? LISTED_BY.get(method);
    const failure = kind && failures?.get(kind);
    if (failure && "rule" in failure) return refuse(request, failure);
    if (failure) {
      if (CALLS.has(method)) recorder.refused({ rule: "not-offered", reason: "the server would not list it" }, request);
      return masker.message(errorReply(id, failure.error));
    }
    const entry: OpenRequest = { request };
    if (CALLS.has(method)) {
      const permit = this.#permitFor(request);
      if (permit && "rule" in permit) return refuse(request, permit);
      const about = recorder.about(request);
      const unlogged = recorder.write({ event: "call", ...about });
      if (unlogged) return refuse(request, unlogged);
      permit?.start();
      entry.logged = { name: about.name, at: performance.now() };
      entry.permit = permit;
    }
    open.byId.set(id, entry);
    return null;
  }

  #permitFor(request: Request): Refusal | Permit | undefined {
    const { offers, rules } = this.#session;
    const kind = USES.get(request.method);
    if (!kind) return undefined;
    const standing = offers.standing(kind, nameIn(request));
    if ("rule" in standing) return standing;
    return kind === "tools" ? rules.judge(request, nameIn(request), standing.locked) : undefined;
  }

  #giveUp(entry: OpenRequest, seconds: number): void {
    const { open, refuse, toClient, toServer } = this.#session;
    open.close(entry, "unanswered");
    const reason = `the server did not answer in ${seconds} s. The call was cancelled, but may have had its effect`;
    toClient(refuse(entry.request, { rule: "timeout", reason }));
    const cancel = cancellation(entry.request.id);
    toServer(cancel.text, [cancel]);
  }
}

const nameIn = ({ params }: Request) => (typeof params.name === "string" ? params.name : "");

function cancellation(id: Id): Message {
  const [method, params] = ["notifications/cancelled", `{"requestId":${id},"reason":"timeout"}`];
  const text = `{"jsonrpc":"2.0","method":"${method}","params":${params}}`;
  return { kind: "notification", method, params: JSON.parse(params), text };
}
