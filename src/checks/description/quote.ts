import { maskSecrets } from "../secrets.ts";

const LONGEST = 220;

/** One line of a reviewed text. It is masked before it is cut, since half a secret is not recognised. */
export function quoted(text: string): string {
  const line = maskSecrets(
    text
      .slice(0, LONGEST * 10)
      .replace(/\s+/g, " ")
      .trim(),
  );
  return `"${line.length > LONGEST ? `${line.slice(0, LONGEST).toWellFormed()}…` : line}"`;
}
