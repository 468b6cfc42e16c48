// Python's regular expressions and replacement texts, in JavaScript's syntax.

const TOKEN =
  /\\[\s\S]|\[\^?\]?(?:\\[\s\S]|[^\]\\])*\]|\(\?P=\w+\)|\(\?(?:P<|>|#[^)]*\)|[a-zA-Z]+:)|\{,\d+\}|[*+?}]\+|[\s\S]/g;
const ESCAPES: Record<string, string> = { "\\A": "^", "\\Z": "$", "\\z": "$", "\\a": "\\x07" };

export function translatePattern(pattern: string, given: string): { source: string; flags: string } {
  const [opening = "", inline = ""] = /^\s*\(\?([aiLmsux]+)\)/.exec(pattern) ?? [];
  const letters = given + inline;
  let inComment = false;
  const source = pattern.slice(opening.length).replace(TOKEN, (token) => {
    if (letters.includes("x")) {
      inComment = token === "#" || (inComment && !token.includes("\n"));
      if (inComment || token.trim() === "") return "";
    }
    return translateToken(token, letters.includes("m"));
  });
  return { source, flags: [..."ims"].filter((letter) => letters.includes(letter)).join("") };
}

function translateToken(token: string, multiline: boolean): string {
  // Python's `$` also matches before a last line break.
  if (token === "$") return multiline ? "$" : "\\n?$";
  if (token[0] === "\\") return ESCAPES[token] ?? token;
  if (token[0] === "[") return token.replace(/^(\[\^?)\]/, "$1\\]");
  if (token === "(?P<") return "(?<";
  if (token.startsWith("(?P=")) return `\\k<${token.slice(4, -1)}>`;
  if (token.startsWith("(?#")) return "";
  if (token.startsWith("(?")) return "(?:";
  if (token.startsWith("{,")) return `{0${token.slice(1)}`;
  return token.length === 2 && token[1] === "+" ? (token[0] as string) : token;
}

const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\\": "\\" };

export const translateReplacement = (text: string): string =>
  text.replace(/\\g<(\w+)>|\\([1-9]\d?)|\\([\s\S])|\$/g, (whole, name, index, other) => {
    if (whole === "$") return "$$";
    if (other) return CONTROLS[other] ?? whole;
    const group = name ?? index;
    return group === "0" ? "$&" : /^\d+$/.test(group) ? `$${group}` : `$<${group}>`;
  });
