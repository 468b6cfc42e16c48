/** Characters that a terminal or an editor obeys or does not draw, and stacks of accents tall enough to cover a line. */
const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Default_Ignorable_Code_Point}\u2800\uFFFC]|(?! )\p{Z}|\p{M}(?<=\p{M}{5})/gu;
// Only runs that hold something unusual pay for the Unicode tables.
const NOT_PLAIN_ASCII = /[^ -~]+/g;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export function replaceHidden(text: string, replacement: (character: string) => string): string {
  return text.replace(NOT_PLAIN_ASCII, (run) => (run === "\n" ? replacement(run) : run.replace(HIDDEN, replacement)));
}

/** Reviewed text as one line that shows all that it holds, and does nothing to a terminal. */
export function visible(text: string): string {
  return replaceHidden(text, (character) => {
    return SHORT_ESCAPES[character] ?? `\\u{${character.codePointAt(0)?.toString(16).toUpperCase()}}`;
  });
}
