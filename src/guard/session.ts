// What both directions of the relay share.
import type { Limits } from "../model/policy.ts";
import { Lister } from "./lister.ts";
import type { Masker } from "./masking.ts";
import type { Offers } from "./offers.ts";
import { OpenRequests } from "./open-requests.ts";
import type { Recorder } from "./recorder.ts";
import { type Approving, errorOf, type Refusal } from "./refusal.ts";
import type { CallRules } from "./rules/calls.ts";
import { errorReply, type Id, type Message, type Request } from "./wire/messages.ts";

export interface Parts {
  offers: Offers;
  rules: CallRules;
  limits: Limits;
  masker: Masker;
  recorder: Recorder;
  approving: Approving;
  toClient(line: string): void;
  toServer(line: string, messages: Message[]): void;
  /** Fewer or more lines are waiting than before. */
  backlogChanged(): void;
  /** The guard cannot go on. */
  fail(error: unknown): void;
}

export interface Session extends Parts {
  open: OpenRequests;
  /** The ids of the server's requests that the client has yet to answer. */
  asked: Set<Id>;
  lister: Lister;
  /** Records a refusal, and returns the reply that tells the client. */
  refuse(request: Request, refusal: Refusal): string;
}

export function newSession(parts: Parts): Session {
  const { recorder, masker, approving, toServer } = parts;
  return {
    ...parts,
    open: new OpenRequests(recorder),
    asked: new Set(),
    lister: new Lister((request) => toServer(request.text, [request])),
    refuse(request, refusal) {
      recorder.refused(refusal, request);
      return masker.message(errorReply(request.id, errorOf(refusal, approving)));
    },
  };
}
