export const PROBE_LIMITS = {
  /** Different values for one argument at one call. */
  eachFlow: 4,
  /** Requests with a probe in them, for one finding. */
  eachFinding: 12,
  /** The flows of one finding that share them. */
  flowsAtOnce: 6,
  eachServer: 150,
  /** No probe is begun after this. */
  allMs: 90_000,
  /** For a program or a request that the tool did not wait for. */
  lateEffectMs: 250,
  /** Starts of the server for one listener, each with another guess at its setting. */
  startsEachListener: 3,
  listeners: 3,
  listenMs: 30_000,
  /** For a port to open once the server has answered on stdio. */
  listenLateMs: 500,
  /** For one answer. */
  requestMs: 10_000,
  /** Of a request or an answer in the report. */
  shownCharacters: 1_500,
};
