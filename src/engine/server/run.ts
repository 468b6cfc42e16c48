// What one run of reviewed code did: a start-up, one HTTP request, or one call of a handler.
import type { FunctionDef } from "../../ir/ir.ts";
import type { Site } from "../../ir/source-file.ts";
import type { Effect, Flow, Gap, Transport } from "../../model/server-map.ts";
import { type Cond, NEVER } from "../core/conditions.ts";
import type { Machine, Meaning } from "../core/machine.ts";
import type { Chain, Source } from "../core/marks.ts";
import type { StoodIn } from "../core/stand-ins.ts";
import { type Alternative, now, type Value } from "../core/values.ts";
import { LIMITS } from "../limits.ts";

export interface FlowEvent extends Pick<Flow, "role" | "before" | "after" | "earlierWords"> {
  chain: Chain;
  when: Cond;
  /** The conditions under which it arrived again, until the run has ended and they are joined into `when`. */
  again: Set<Cond>;
  route: { site: Site; note: string }[];
}

export interface EffectEvent
  extends Pick<Effect, "kind" | "action" | "api" | "text" | "method" | "traits" | "variables"> {
  site: Site;
  when: Cond;
  flows: Map<string, FlowEvent>;
}

/** How much of the code after a `throw` is taken for its message. */
export const MESSAGE_LENGTH = 240;

export class Run {
  readonly phase: "startup" | "request" | "handler";
  /** Objects with a lower id were there before it. */
  readonly startedAt = now();
  readonly effects = new Map<string, EffectEvent>();
  /** Each effect again, every time that it happens. */
  readonly log: EffectEvent[] = [];
  /** The functions that were called. */
  readonly called = new Set<FunctionDef>();
  /** The optional settings that it asked for. */
  readonly asked = new Set<string>();
  /** It read a field that would put it in a read-only mode. */
  asksForMode = false;
  /** It threw an error that names a variable which is not set, so its work may lie beyond. */
  lacksSetting = false;
  readonly gaps = new Map<string, Gap>();
  /** Functions that were called although they were missing, which a working server would not do. */
  readonly lostCalls = new Set<string>();
  /** Undescribed libraries that were called without input. */
  readonly outsideCalls = new Set<string>();
  /** Where a request got through to an MCP transport. */
  readonly reaches: { kind: Transport["kind"]; site: Site; when: Cond }[] = [];
  readonly unknownMiddleware = new Set<string>();
  /** For hand-written dispatch: the message that parsing the wire gives, and what was written back. */
  message: Value = undefined;
  readonly replies: Alternative<Value>[] = [];
  /** When the code itself has thrown. */
  threw: Cond = NEVER;
  firstThrow: Site | undefined;
  /** Where start-up last threw, or else exited. */
  refusal: Site | undefined;
  /** The first call that was left out to save steps. It took no input. */
  passedOver: Site | undefined;
  /** To save steps, a call that keeps state or makes an object was not run again. */
  skippedState = false;
  /** After that, a function threw whatever the case, which may be for want of that state. */
  missedState = false;
  /** No such call is skipped. */
  careful = false;
  /** It has run out of steps before. */
  thrifty = false;
  /** The dear functions that only compute and were not run, by name. */
  readonly leftOut = new Map<string, Site>();
  /** The calls that provably only compute and were not run, and the texts in their code. */
  readonly stoodIn: StoodIn[] = [];
  readonly unreadTexts = new Set<string>();
  /** It went on to use what one of them may have handed back. */
  missedMember = false;
  withoutStandIns = false;
  /** Where it first waited for a promise that nothing on its own way settles. */
  unanswered: Site | undefined;
  stopped: { why: string; site: Site } | undefined;
  /** Where input was asked whether it is a link. */
  readonly linkTests = new Set<Meaning>();
  /** For each input, the tests of it that had to be forgotten. */
  readonly blurred = new Map<Source, Set<Meaning>>();

  /** Counts the times that input was lost sight of. */
  activity = 0;
  /** The steps after which it passes over what takes no input. */
  patience = Number.POSITIVE_INFINITY;
  #widestChoice = 0;

  constructor(phase: Run["phase"]) {
    this.phase = phase;
  }

  noteEffect(m: Machine, effect: Omit<EffectEvent, "when" | "flows">): EffectEvent {
    const key = [
      effect.site.source.file,
      effect.site.at,
      effect.kind,
      effect.action,
      effect.method,
      effect.traits,
      effect.text,
    ].join("\0");
    const event = this.effects.get(key) ?? { ...effect, when: NEVER, flows: new Map() };
    event.when = m.logic.or(event.when, m.reached());
    this.effects.set(key, event);
    this.log.push(event);
    return event;
  }

  carriedInput(): boolean {
    for (const effect of this.effects.values()) if (effect.flows.size > 0) return true;
    return this.gaps.size > 0;
  }

  noteGap(gap: Gap): void {
    this.activity++;
    const same = this.gaps.get(gap.name);
    const parameters = [...new Set([...(same?.parameters ?? []), ...gap.parameters])];
    this.gaps.set(gap.name, { ...(same?.sensitive || (same && !gap.sensitive) ? same : gap), parameters });
  }

  noteOutsideCall(library: string): void {
    this.outsideCalls.add(library);
  }

  noteThrow(m: Machine): void {
    if (this.phase === "startup" && m.pc !== NEVER) this.refusal = m.site();
    if (this.phase !== "handler" || m.pc === NEVER) return;
    // Once input has arrived somewhere, it no longer matters whether every path fails. Other effects may be set-up.
    if (!this.carriedInput()) this.threw = m.logic.or(this.threw, m.pc);
    this.firstThrow ??= m.site();
    this.missedState ||= this.skippedState && m.pc === m.frame.entry;
    const names = m.source.text.slice(m.at, m.at + MESSAGE_LENGTH).match(/\b[A-Z]+_[A-Z_\d]+\b/g) ?? [];
    this.lacksSetting ||= names.some((name) => m.settings.asked.has(name));
  }

  noteReply(m: Machine, value: Value): void {
    if (this.message !== undefined) this.replies.push({ value, when: m.pc });
  }

  extendBudget(m: Machine, choices: number): void {
    if (m.spent > LIMITS.serverSteps / 2) return;
    m.budget += Math.max(0, choices - this.#widestChoice) * LIMITS.stepsPerChoice;
    this.#widestChoice = Math.max(this.#widestChoice, choices);
  }
}
