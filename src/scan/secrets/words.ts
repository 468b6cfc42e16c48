const SHORTEST = 20;

/** Letters, digits, `_`, `+`, `/` and `-`. */
function isInWord(code: number): boolean {
  if (code >= 97) return code <= 122;
  return code >= 65 ? code <= 90 || code === 95 : (code >= 47 && code <= 57) || code === 43 || code === 45;
}

/**
 * The next run of at least 20 characters that a token can hold. It tests the last character of each window first, and so
 * skips most of a text: a regular expression takes four times as long.
 */
export function nextLongWord(text: string, from: number): [start: number, end: number] | null {
  for (let start = from; start + SHORTEST <= text.length; ) {
    let at = start + SHORTEST - 1;
    while (at >= start && isInWord(text.charCodeAt(at))) at--;
    if (at < start) {
      let end = start + SHORTEST;
      while (end < text.length && isInWord(text.charCodeAt(end))) end++;
      return [start, end];
    }
    start = at + 1;
  }
  return null;
}
