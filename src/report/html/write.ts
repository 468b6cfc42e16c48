import { type Block, type Inline, inlinesOf, isEmpty, type Section, type Step, type Text } from "../document/blocks.ts";
import { piecesOf, shown, shownLines } from "../document/shown.ts";
import { html, type Markup } from "./markup.ts";

/** A longer word would stretch its table past the page. */
const LONGEST_UNBROKEN = 24;
const LONGEST_UNWRAPPED_CELL = 12;
const LONG_WORD = new RegExp(`[^ ]{${LONGEST_UNBROKEN + 1}}`);
const WORD_PARTS = new RegExp(`[^_./ ]{0,${LONGEST_UNBROKEN}}[_./ ]|[^_./ ]{1,${LONGEST_UNBROKEN}}`, "gu");

/** Text that may break after `_`, `.` or `/`, and elsewhere in a word that has none. */
export function breakable(text: string): Markup {
  const parts = shown(text).match(WORD_PARTS) ?? [];
  return html`${parts.map((part, index) => (index === 0 || parts[index - 1]?.endsWith(" ") ? part : html`<wbr>${part}`))}`;
}

function wordsHtml(text: string): Markup {
  return LONG_WORD.test(shown(text)) ? breakable(text) : html`${text}`;
}

function codeHtml(text: string): Markup {
  return html`<code${shown(text).length <= LONGEST_UNBROKEN ? html` class="short"` : ""}>${wordsHtml(text)}</code>`;
}

function inlineHtml(inline: Inline): Markup {
  if (typeof inline === "string") {
    return html`${piecesOf(inline).map(({ text, isCode }) => (isCode ? codeHtml(text) : wordsHtml(text)))}`;
  }
  switch (inline.kind) {
    case "code":
      return codeHtml(inline.text);
    case "strong":
      return html`<strong>${inline.text}</strong>`;
    case "badge":
      return html`<span class="badge ${inline.tone}">${inline.text}</span>`;
    case "link":
      return html`<a href="${inline.to}">${wordsHtml(inline.text)}</a>`;
  }
}

export function textHtml(text: Text): Markup {
  return html`${inlinesOf(text).map(inlineHtml)}`;
}

/** `level` is that of the first headings. */
export function writeHtml(blocks: Block[], level: number): Markup {
  return html`${blocks.map((block) => html`${blockHtml(block, level)}\n`)}`;
}

function blockHtml(block: Block, level: number): Markup {
  switch (block.kind) {
    case "section":
      return sectionHtml(block, level);
    case "paragraph":
      return html`<p>${textHtml(block.text)}</p>`;
    case "aside":
      return html`<p class="aside">${textHtml(block.text)}</p>`;
    case "facts":
      return html`<dl>${block.rows.map(([label, value]) => html`<dt>${label}</dt><dd>${textHtml(value)}</dd>`)}</dl>`;
    case "list":
      return html`<ul>${block.items.map((item) => html`<li>${textHtml(item)}</li>`)}</ul>`;
    case "table":
      return tableHtml(block.headings, block.rows);
    case "steps":
      return html`<ol class="steps">${block.steps.map(stepHtml)}</ol>`;
    case "listing":
      return html`<pre><code>${shownLines(block.code).map((line) => html`${line}\n`)}</code></pre>`;
  }
}

function sectionHtml({ title, blocks, id, teaser }: Section, level: number): Markup {
  const anchor = id ? html` id="${id}"` : "";
  const heading = html`<h${level}>${textHtml(title)}</h${level}>`;
  const body = writeHtml(blocks, level + 1);
  if (teaser === undefined) return html`<section${anchor}>${heading}\n${body}</section>`;
  const summary = html`<summary>${heading}<span class="teaser">${textHtml(teaser)}</span></summary>`;
  return html`<details${anchor}>${summary}<div class="opened">${body}</div></details>`;
}

/** Each cell carries its heading, which a narrow screen shows beside it. */
function tableHtml(headings: string[], rows: Text[][]): Markup {
  const cell = (text: Text, column: number) => {
    if (column === 0) return html`<th scope="row">${textHtml(text)}</th>`;
    if (isEmpty(text)) return html`<td class="empty">–</td>`;
    const isShort = typeof text === "string" && text.length <= LONGEST_UNWRAPPED_CELL;
    return html`<td data-label="${headings[column] ?? ""}"><div${isShort ? html` class="short"` : ""}>${textHtml(text)}</div></td>`;
  };
  const head = html`<thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>`;
  return html`<table>${head}<tbody>\n${rows.map((row) => html`<tr>${row.map(cell)}</tr>\n`)}</tbody></table>`;
}

function stepHtml({ place, note, code }: Step): Markup {
  const quoted = code ? html`<pre><code>${code}</code></pre>` : "";
  return html`<li><span class="place">${textHtml(place)}</span> ${textHtml(note)}${quoted}</li>`;
}
