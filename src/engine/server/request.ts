// An HTTP request from a stranger: every part of it is unknown, and every test on it leaves a fact.
import type { Guard } from "../../libraries/define.ts";
import { undecided } from "../core/compare.ts";
import type { Cond } from "../core/conditions.ts";
import { field } from "../core/heap.ts";
import type { Machine } from "../core/machine.ts";
import { exactly, type Source } from "../core/marks.ts";
import type { Unknown, Value } from "../core/values.ts";

export interface Request {
  path: Value;
  method: Value;
  headers: Unknown;
  query: Unknown;
  /** The parsed body, and the same as it comes off the wire. */
  body: Value;
  rawBody: Value;
  /** Tells the router that a reply has been sent on this path. */
  replied(): void;
}

export const headersOf = (m: Machine): Unknown => m.singleton(headersOf, () => exactly(m.registry.request, "object"));
export const queryOf = (m: Machine): Unknown =>
  m.singleton(queryOf, () => exactly(m.registry.request.child("query"), "object"));

const PEER = "(peer)";

/** The address that the request came from. */
export const peerOf = (m: Machine): Value => field(m, headersOf(m), PEER);
export const isPeer = (source: Source): boolean => source.kind === "request" && source.name === PEER;

const HEADER: Record<Guard, string> = { credential: "authorization", host: "host", origin: "origin" };
const CREDENTIAL = /auth|token|key|secret|cookie|password|credential/;

export const isCredentialName = (name: string): boolean => CREDENTIAL.test(name);

export function isAbout(guard: Guard, source: Source): boolean {
  if (source.kind !== "request") return false;
  return guard === "credential" ? isCredentialName(source.name) : source.name === HEADER[guard];
}

/** The condition that a library's own guard has let the request through. */
export function passedGuard(m: Machine, guard: Guard): Cond {
  return undecided(m, field(m, headersOf(m), HEADER[guard]) as Unknown, `guard at ${m.source.file}:${m.at}`, {
    kind: "member",
  });
}
