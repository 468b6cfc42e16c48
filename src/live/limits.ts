export const LIVE_LIMITS = {
  installSeconds: 600,
  startSeconds: 30,
  /** For the answer to one call. A tool that waits for a real service would wait for ever. */
  callMs: 5_000,
  /** For all the plain calls of one server. */
  allCallsMs: 60_000,
  calls: 500,
  restarts: 5,
  /** When a server says, between calls, that a list has changed. */
  relistings: 5,
  messageBytes: 16 * 1024 * 1024,
  /** Of objects and arrays in one message. Deeper ones would overflow the stack of whatever reads them. */
  messageDepth: 200,
  pages: 200,
  listEntries: 5_000,
  listBytes: 32 * 1024 * 1024,
  /** How often a modern server may ask for input in one call. */
  inputRounds: 3,
  /** Requests of a legacy server that are answered. */
  questions: 100,
  redirects: 5,
};
