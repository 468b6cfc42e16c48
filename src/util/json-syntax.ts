const SYNTAX: Record<string, string> = {
  CommaExpected: "a comma is missing",
  ColonExpected: "a colon is missing",
  ValueExpected: "a value is missing",
  CloseBraceExpected: "a } is missing",
  CloseBracketExpected: "a ] is missing",
  EndOfFileExpected: "text follows the last }",
  UnexpectedEndOfString: "a closing quote is missing",
  UnexpectedEndOfComment: "a comment is not closed",
  InvalidEscapeCharacter: "a backslash must be written as \\\\",
  InvalidUnicode: "a backslash must be written as \\\\",
};

/** What is wrong, for one of jsonc-parser's error codes. */
export function syntaxWords(code: string): string {
  return SYNTAX[code] ?? "something here is no key or value (text needs straight double quotes)";
}
