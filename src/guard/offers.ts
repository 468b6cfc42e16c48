// What the server offers now, held against the lock.
import { idOf, sameInstructions, standingOf } from "../lock/definitions.ts";
import { whyNotAllowed } from "../lock/policy/read.ts";
import type { Definition, Part, SignedServer } from "../model/lock.ts";
import type { ServerPolicy } from "../model/policy.ts";
import { LIST_METHOD } from "../protocol/lists.ts";
import { shown } from "../util/messages.ts";
import type { Refusal } from "./refusal.ts";

/** Resources are left out: they are the user's data, and come and go. */
const KINDS = ["tools", "prompts", "resourceTemplates"] as const;
export type Kind = (typeof KINDS)[number];

export const LISTED_BY = new Map(KINDS.map((kind) => [LIST_METHOD[kind], kind]));
export const NOUN = { tools: "tool", prompts: "prompt", resourceTemplates: "resource template" } as const;

/** The name of any other field is the server's own text. */
const KNOWN_FIELDS = /^(title|description|(in|out)putSchema|annotations|arguments|icons|execution|mimeType|_meta)$/;

export type Standing = Refusal | { locked: Definition };

export interface Approved {
  server: SignedServer;
  policy: ServerPolicy;
  /** Writes a part that the lock left open into it, and returns the new entry. */
  pin(part: Part, offered: unknown): Promise<SignedServer>;
}

export class Offers {
  #server: SignedServer;
  readonly #approved: Approved;
  readonly #freshMs: number;
  readonly #listed = new Map<Kind, { at: number; byName: Map<string, Standing> }>();

  /** A server need not announce a change, so a listing is believed only for `freshMs`. */
  constructor(approved: Approved, freshMs: number) {
    this.#server = approved.server;
    this.#approved = approved;
    this.#freshMs = freshMs;
  }

  isUnpinned(part: Part): boolean {
    return this.#server.unpinned.includes(part);
  }

  async pin(part: Part, offered: unknown): Promise<void> {
    this.#server = await this.#approved.pin(part, offered);
  }

  isFresh(kind: Kind): boolean {
    return performance.now() - (this.#listed.get(kind)?.at ?? -Infinity) < this.#freshMs;
  }

  /** The next call lists again. */
  doubt(kind: Kind): void {
    const listed = this.#listed.get(kind);
    if (listed) listed.at = -Infinity;
  }

  /** The standing of each item, in order. One page of a list can only take approval away. */
  see(kind: Kind, items: unknown[], isWhole: boolean): Standing[] {
    if (isWhole) this.#listed.set(kind, { at: performance.now(), byName: new Map() });
    const byName = this.#listed.get(kind)?.byName;
    return items.map((item) => {
      const name = idOf(kind, item) ?? "";
      const standing = this.#judge(kind, name, item);
      const counts = "rule" in standing ? isWhole || byName?.has(name) : isWhole && !byName?.has(name);
      if (counts) byName?.set(name, standing);
      return standing;
    });
  }

  /** What refuses this name whatever the server lists. */
  bar(kind: Kind, name: string): Refusal | null {
    if (this.isUnpinned(kind)) return null;
    if (!this.#server.definitions[kind].some((it) => idOf(kind, it) === name)) {
      return { rule: "new", reason: `this ${NOUN[kind]} is not in the lock` };
    }
    const why = kind === "tools" ? whyNotAllowed(this.#server, this.#approved.policy, name) : null;
    return why ? { rule: "not-allowed", reason: `${shown(name)} is not allowed: ${why}` } : null;
  }

  /** By the latest listing. */
  standing(kind: Kind, name: string): Standing {
    const listed = this.#listed.get(kind)?.byName.get(name);
    return listed ?? this.bar(kind, name) ?? { rule: "not-offered", reason: `the server does not list ${shown(name)}` };
  }

  schemaOf(tool: string): unknown {
    const standing = this.standing("tools", tool);
    return "locked" in standing ? standing.locked.inputSchema : null;
  }

  instructions(offered: unknown): Refusal | null {
    if (offered === undefined || sameInstructions(this.#server.definitions, offered)) return null;
    return { rule: "changed", reason: "the instructions have changed since they were approved" };
  }

  #judge(kind: Kind, name: string, item: unknown): Standing {
    const standing = standingOf(this.#server.definitions, kind, item);
    if (standing.status === "new") return { rule: "new", reason: `this ${NOUN[kind]} is not in the lock` };
    if (standing.status === "approved") return this.bar(kind, name) ?? standing;
    const fields = new Set(standing.fields.map((it) => (KNOWN_FIELDS.test(it) ? it : "another field")));
    return { rule: "changed", reason: `${shown(name)} has changed since it was approved (${[...fields].join(", ")})` };
  }
}
