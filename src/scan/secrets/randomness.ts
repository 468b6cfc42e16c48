const PLACEHOLDER =
  /example|sample|dummy|fake|mock|your|placeholder|redacted|change_?-?me|replace|insert|invalid|x{4}|\*{3}|0{6}|\.\.\.|…|(^|[^a-z\d])(test|demo|my|here|foo|bar|todo|dev)([^a-z\d]|$)/i;

/** Whether nobody would take this for a working credential: a filler word, a repeated character, the alphabet. */
export function isPlaceholder(value: string): boolean {
  if (PLACEHOLDER.test(value.replace(/^[sr]k_test_/, "")) || /(.)\1{6}/.test(value)) return true;
  const lower = value.toLowerCase();
  let rising = 0;
  let longest = 0;
  for (let index = 1; index < lower.length; index++) {
    rising = lower.charCodeAt(index) === lower.charCodeAt(index - 1) + 1 ? rising + 1 : 0;
    longest = Math.max(longest, rising);
  }
  return longest >= 5 || /(test|demo|admin|secure|pass)123|abc123|123abc|a1b2c3|1a2b3c|deadbeef/.test(lower);
}

const DIGIT = 0;
const LOWER = 1;
const UPPER = 2;
const OTHER = 3;

function classOf(code: number): number {
  if (code >= 97 && code <= 122) return LOWER;
  if (code >= 65 && code <= 90) return UPPER;
  return code >= 48 && code <= 57 ? DIGIT : OTHER;
}

/** Generated text keeps changing between digits, small and capital letters; names and words seldom do. */
export function looksGenerated(value: string): boolean {
  let changes = 0;
  let counted = 0;
  let previous = OTHER;
  for (let index = 0; index < value.length && index < 256; index++) {
    const current = classOf(value.charCodeAt(index));
    if (current !== OTHER) counted++;
    // A capital before small letters starts a word.
    const startsWord = previous === UPPER && current === LOWER;
    if (current !== previous && current !== OTHER && previous !== OTHER && !startsWord) changes++;
    previous = current;
  }
  return changes >= 4 && changes >= counted * (/\d/.test(value) ? 0.2 : 0.24);
}
