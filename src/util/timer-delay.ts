const LONGEST_MS = 2 ** 31 - 1;

/** For a delay that the user chose: Node fires a timer of more than 24 days at once, and refuses a fraction in places. */
export const timerDelay = (ms: number): number => Math.min(Math.ceil(ms), LONGEST_MS);

/** The longest time limit that an option takes: a day. */
export const LONGEST_SECONDS = 86_400;
