import type { Site } from "../ir/source-file.ts";

/** Every bound of the analysis. They count steps, never seconds, so that the same code gets the same review. */
export const LIMITS = {
  /** Steps for loading the modules of one start-up, and again for what runs after that. */
  startupSteps: 2_500_000,
  /** The same, for each further entry point once a server has been found. Most are other commands. */
  laterEntrySteps: 400_000,
  /** What the start-up with the settings unknown may take beyond the one with the defaults. */
  secondStartupSteps: 350_000,
  /** Steps for a request in that start-up, which only has to show what a setting adds. */
  secondRequestSteps: 80_000,
  /** Steps for one handler. */
  handlerSteps: 200_000,
  /** The same, at most, where there are few handlers to share the server's steps. */
  fewHandlersSteps: 600_000,
  /** Steps added for each further function where input picks which one runs. */
  stepsPerChoice: 20_000,
  /** Steps for all the handlers of one server together. */
  serverSteps: 2_000_000,
  /** The same for each handler, where that makes more, and the most that it can come to. */
  stepsPerHandler: 60_000,
  largestServerSteps: 6_000_000,
  /** Steps for calling again, with the settings unknown, the tools that work under the defaults. */
  secondTrialSteps: 40_000,
  /** Tools tried in turn for one open call, where the one before did not get to it under other settings. */
  furtherWitnesses: 2,
  /** Entry points tried in one package. */
  entries: 24,
  /** Sockets of one line of code that are sent a request. */
  socketsPerLine: 3,
  /** Timers and other callbacks run after the main program. */
  waitingCallbacks: 200,
  /** Steps within which such a callback counts as having found nothing to do. */
  idleSteps: 200,
  /** Other tools whose stored state one tool is run on top of. */
  stateDonors: 6,
  callDepth: 120,
  /** How often a function may be on the stack, where the recursion depends on something unknown. */
  unknownRecursion: 2,
  /** Calls of a function that has had no effect so far before its result is taken as unknown. */
  quietCalls: 4,
  /** Steps below which a call is always run. */
  cheapCall: 24,
  /** Steps from which a call that only computes is left out, in a handler that has run out of steps before. */
  dearCall: 600,
  /** Characters below which a function that has not run yet is taken to be cheap. */
  shortFunction: 400,
  /** Steps of all runs, after which a call that provably only works over an answer is not run. */
  busySteps: 20_000,
  /** The handlers that ran out of steps are tried again, and share these further steps. */
  retrySteps: 900_000,
  /** Steps of all runs, after which that goes also for functions that keep state or throw. */
  patientServerSteps: 250_000,
  /** Steps that a run may spend on conditions before it is hurried. */
  patientSteps: 15_000,
  /** Rounds of a loop whose end is known. */
  knownRounds: 3_000,
  knownRoundsInHandler: 100,
  /** Steps that a handler may spend on a long list of plain records, one by one. */
  dataLoopSteps: 4_000,
  /** Rounds of a loop whose end is not known. */
  unknownRounds: 2,
  /** Flags that a hand-written loop over the command line is seen to read together. */
  flagsTogether: 3,
  /** Outside calls in one `try` that are taken to be able to throw. */
  throwsPerTry: 3,
  /** Alternatives of a value: texts that are not constant, constants, and all kinds together. */
  openTexts: 3,
  numbers: 6,
  constants: 48,
  alternatives: 400,
  /** Alternatives that a concatenation is multiplied out to. */
  concatProduct: 8,
  templateParts: 400,
  textLength: 2_000_000,
  listLength: 50_000,
  /** Keys from which an object is taken for a namespace, whose members are worked out on demand. */
  namespaceSize: 8,
  marksPerValue: 96,
  stepsPerMark: 14,
  /** Nesting followed when looking for marks in an object, or turning one into JSON. */
  markDepth: 5,
  jsonDepth: 24,
  /** Nodes that one operation on conditions may visit before it is approximated. */
  conditionWork: 300,
  /** The same, once a run has spent `patientSteps` on conditions. */
  hurriedConditionWork: 32,
  /** The same, for joining paths, where an approximation loses the most. */
  joinWork: 2_000,
  /** The same, for reading the results. */
  finalConditionWork: 5_000,
  /** Nodes that the outcomes of a call may add to a condition and stay exact, and that they may add at all. */
  exactSummarySize: 4,
  conditionSize: 40,
  markConditionSize: 8,
  /** The same, where only tests of input are left, which are the last to be given up. */
  checksSize: 400,
  /** Ways through the code that are kept for one flow, and places kept for one mark in one text. */
  cases: 24,
  placesPerMark: 4,
  /** Ways made for one argument, and for a server, after which the checks that were set aside are no longer read. */
  caseWork: 120_000,
  serverCaseWork: 1_200_000,
} as const;

export class BudgetSpent extends Error {
  readonly site: Site;

  constructor(site: Site) {
    super();
    this.site = site;
  }
}
