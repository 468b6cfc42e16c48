import type { Location } from "./evidence.ts";

/** A request to a server in the sandbox and its answer, each as text and cut short. The answer is the server's own words. */
export interface Exchange {
  request: string;
  response: string;
}

/** What came of trying a finding on the running server. */
export interface Confirmation {
  /** `not-confirmed` is no acquittal: the sandbox has no real service, data or credential behind the tool. */
  status: "confirmed" | "not-confirmed" | "not-tried";
  /** The effect that was seen, or why none was, in one sentence. */
  detail: string;
  /** The tool that it was tried on or seen in. It says nothing of a finding's other tools. */
  tool?: string;
  /** How many probes were sent. */
  probes: number;
  /** The calls that had the effect, in order; or else the first probe. Empty where none was sent. */
  exchanges: Exchange[];
}

/** The confirmation of one argument at one call in the code. The first three fields name the check's observation. */
export interface FlowTrial {
  rule: string;
  location: Location;
  message: string;
  confirmation: Confirmation;
}

export type ListenerTest =
  /** Whether it binds every interface. */
  | "address"
  | "no-token"
  | "made-up-token"
  /** The Host and Origin of a page that has pointed its own name at the listener. */
  | "foreign-host"
  /** A page of another origin that calls the true address. */
  | "foreign-origin"
  | "made-up-session"
  /** A request of a session that has ended. */
  | "repeated-request"
  /** Whether two ids in a row are nearly the same. */
  | "session-ids";

export interface ListenerOutcome {
  test: ListenerTest;
  /** `accepted` is always the unsafe outcome. */
  outcome: "accepted" | "refused" | "not-tried";
  detail: string;
  exchanges: Exchange[];
}

/** What a listener in the sandbox made of requests that it should refuse. */
export interface ListenerTrial {
  /** The call that binds the socket. Null where the code did not show one. */
  location: Location | null;
  /** The first transport that the code shows behind it. */
  transport: string | null;
  /** The variables and flags that were added to make it listen. */
  settings: string[];
  /** The credentials that it held only because the sandbox made them up. Without them it may ask for none. */
  madeUp?: string[];
  /** Why nothing could be tried. `outcomes` is then empty. */
  failure: string | null;
  outcomes: ListenerOutcome[];
}

export interface Trials {
  flows: FlowTrial[];
  listeners: ListenerTrial[];
}
