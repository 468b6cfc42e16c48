// The client's requests that the server has yet to answer.
import type { Outcome } from "../audit/format.ts";
import type { Recorder } from "./recorder.ts";
import type { Permit } from "./rules/calls.ts";
import type { Id, Reply, Request } from "./wire/messages.ts";

export interface OpenRequest {
  request: Request;
  /** For what the log records as a call. */
  logged?: { name: string; at: number };
  permit?: Permit;
}

export class OpenRequests {
  readonly byId = new Map<Id, OpenRequest>();
  readonly #recorder: Recorder;

  constructor(recorder: Recorder) {
    this.#recorder = recorder;
  }

  /** Whether one of them is owed an answer. A subscription never gets one. */
  get isWaiting(): boolean {
    return [...this.byId.values()].some(
      ({ request }) => !/^(subscriptions\/listen|events\/stream)$/.test(request.method),
    );
  }

  close({ request, logged, permit }: OpenRequest, outcome: Outcome, bytes = 0, masked = false): void {
    this.byId.delete(request.id);
    permit?.end(outcome);
    if (!logged) return;
    const ms = Math.round(performance.now() - logged.at);
    const id = this.#recorder.id(request.id);
    this.#recorder.write({ event: "result", id, name: logged.name, outcome, ms, bytes, masked });
  }
}

export function outcomeOf({ result }: Reply): Outcome {
  if (!result) return "error";
  if (result.resultType === "input_required") return "input-required";
  if (result.resultType === "task" || result.task) return "task";
  return result.isError === true ? "tool-error" : "ok";
}
