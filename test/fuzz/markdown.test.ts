import fc from "fast-check";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { expect, test } from "vitest";
import { codeIn } from "../../src/checks/description/hidden/code.ts";
import { runs } from "./damage.ts";

const COMMENT = "<!-- marked -->";
const MARKUP =
  "```|````|~~~|`|`a`|``| |  |    |\t|- |1. |> |# |a|\\|<div>|<pre>|<a b='|'>|<!--|-->|[a](b)|[a]: b '|'|![|](b)";
const piece = fc.constantFrom(...MARKUP.split("|"), "|", "-|-");
const lines = fc.array(fc.array(piece, { maxLength: 2 }), { maxLength: 5 }).map((all) => all.map((it) => it.join("")));

test("a comment that is taken for code is one that a renderer shows", () => {
  let quoted = 0;
  const around = fc.constantFrom("", "`", "\n", "\n```\n", "\n  ```\n  ");
  const property = fc.property(lines, around, lines, (before, mark, after) => {
    const text = before.join("\n") + mark + COMMENT + mark + after.join("\n");
    if (!codeIn(text)(text.indexOf(COMMENT))) return;
    quoted++;
    const html = micromark(text, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
    expect(html).toMatch(/<code[^>]*>[^<]*&lt;!-- marked --&gt;/);
  });
  fc.assert(property, runs(600));
  expect(quoted).toBeGreaterThan(50);
});
