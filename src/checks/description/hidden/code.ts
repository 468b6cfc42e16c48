// The code of a Markdown document, in which markup is shown as it is written.

const FENCE = /^( {0,3})(`{3,}(?=[^`]*$)|~{3,})/;
/** A fence that is deeper in a list or a quotation, and HTML that runs on over blank lines. */
const UNCLEAR = /^[\s>*+.)\d-]*(?:```|~~~|<(?:pre|script|style|textarea|\?|![^-]))/i;
const HTML = /^[\s>*+.)\d-]*</;
/** A span of code, or what may change where one starts. */
const INLINE = /`([^`|]+)`(?!`)|\[[^[\]`<\\]*\]\([^()`<\\]*\)|([`<\\[])/g;

/** Tells whether a place lies in code. Where renderers could differ it says no, since the author may count on that. */
export function codeIn(text: string): (offset: number) => boolean {
  const isCode = new Uint8Array(text.length);
  let fence: { indent: string; marks: string; start: number } | undefined;
  let [isHtml, isComment, isPlain] = [false, false, true];
  for (const { 0: whole, index } of text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    const line = whole.replace(/[\r\n]+/, "");
    const isBlank = /^[ \t]*$/.test(line);
    if (fence) {
      const [, depth, marks = ""] = /^([ \t]*)(`+|~+)[ \t]*$/.exec(line) ?? [];
      const closes = marks.startsWith(fence.marks);
      if (!isBlank && (closes ? depth !== fence.indent : !line.startsWith(fence.indent))) break;
      if (!closes) continue;
      isCode.fill(1, fence.start, index);
      fence = undefined;
      continue;
    }
    const [, indent = "", marks] = FENCE.exec(line) ?? [];
    if (marks && !isHtml && !isComment) fence = { indent, marks, start: index + whole.length };
    else if (UNCLEAR.test(line)) break;
    else if (isBlank) [isHtml, isPlain] = [false, true];
    else {
      isHtml ||= HTML.test(line);
      isPlain &&= !isHtml && !isComment;
      let rest = isPlain ? "" : line;
      for (const { 0: span, 1: code, 2: doubt, index: at } of isPlain ? line.matchAll(INLINE) : []) {
        if (code) isCode.fill(1, index + at, index + at + span.length);
        if (!doubt) continue;
        [isPlain, rest] = [false, line.slice(at)];
        break;
      }
      const [opens, closes] = [rest.lastIndexOf("<!--"), rest.lastIndexOf("-->")];
      if (opens !== closes) isComment = opens > closes;
    }
  }
  return (offset) => isCode[offset] === 1;
}
