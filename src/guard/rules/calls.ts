// Holds a call of an approved tool to the policy.
import type { Outcome } from "../../audit/format.ts";
import { policyOfTool } from "../../lock/policy/read.ts";
import type { Definition } from "../../model/lock.ts";
import type { Limits, ServerPolicy, ToolPolicy } from "../../model/policy.ts";
import { sha256 } from "../../util/sha256.ts";
import type { Refusal } from "../refusal.ts";
import { canonical, nodeAt } from "../wire/json-text.ts";
import type { Request } from "../wire/messages.ts";
import { readingsOf, textsAt } from "./arguments.ts";
import { CallCount, Repeats } from "./limits.ts";
import type { PathRule } from "./paths.ts";
import { type ArgumentCheck, argumentCheck } from "./schema.ts";
import { checkUrl } from "./urls.ts";

/** A call that the policy allows. It counts once `start` is called. */
export interface Permit {
  limits: Limits;
  start(): void;
  end(outcome: Outcome): void;
}

/** After any other outcome, the call may have had its effect. */
const NOT_DONE: Outcome[] = ["error", "tool-error", "input-required"];

interface ToolState {
  policy: ToolPolicy;
  count: CallCount;
  repeats: Repeats | null;
}

export class CallRules {
  readonly #policy: ServerPolicy;
  /** Null for a remote server, whose disk is not ours. */
  readonly #paths: PathRule | null;
  readonly #count: CallCount;
  readonly #tools = new Map<string, ToolState>();
  readonly #schemas = new WeakMap<Definition, ArgumentCheck>();

  constructor(policy: ServerPolicy, paths: PathRule | null) {
    this.#policy = policy;
    this.#paths = paths;
    this.#count = new CallCount(policy.limits, "this server");
  }

  judge(request: Request, name: string, locked: Definition): Refusal | Permit {
    const { policy, count, repeats } = this.#stateOf(name);
    const now = performance.now();
    const call = repeats ? digestOf(request) : "";
    const refusal =
      this.#count.refusal(now) ??
      count.refusal(now) ??
      this.#faultIn(request.params.arguments ?? {}, locked, policy) ??
      repeats?.refusal(call, now);
    if (refusal) return refusal;
    return {
      limits: policy.limits,
      start: () => {
        this.#count.count(now);
        count.count(now);
        repeats?.start(call);
      },
      end: (outcome) => repeats?.end(call, performance.now(), !NOT_DONE.includes(outcome)),
    };
  }

  #stateOf(name: string): ToolState {
    let state = this.#tools.get(name);
    if (!state) {
      const policy = policyOfTool(this.#policy, name) ?? {
        allow: true,
        arguments: new Map(),
        limits: this.#policy.limits,
      };
      const { repeatSeconds } = policy.limits;
      const repeats = repeatSeconds === null ? null : new Repeats(repeatSeconds);
      state = { policy, repeats, count: new CallCount(policy.limits, name) };
      this.#tools.set(name, state);
    }
    return state;
  }

  #faultIn(values: unknown, locked: Definition, policy: ToolPolicy): Refusal | null {
    const check = this.#schemas.get(locked) ?? argumentCheck(locked.inputSchema);
    this.#schemas.set(locked, check);
    const misfit = check(values);
    if (misfit) return { rule: "schema", reason: `the arguments do not fit the approved schema: ${misfit}` };
    for (const [place, kind] of policy.arguments) {
      // Models write an empty string for an argument that they mean to leave out.
      for (const text of textsAt(values, place).filter((it) => it !== "")) {
        for (const way of readingsOf(text, kind)) {
          const why = way === "url" ? checkUrl(text, this.#policy.hosts) : this.#paths?.check(text, way);
          if (why) return { rule: way === "url" ? "url" : "path", reason: `\`${place}\` ${why}` };
        }
      }
    }
    return null;
  }
}

function digestOf({ text }: Request): string {
  const node = nodeAt(text, ["params", "arguments"]);
  return sha256(node ? canonical(text, node) : "{}");
}
