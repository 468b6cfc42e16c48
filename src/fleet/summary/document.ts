// The summary as a page, and as Markdown.

import {
  aside,
  type Block,
  badge,
  code,
  joined,
  list,
  paragraph,
  section,
  strong,
  type Text,
  type Tone,
  table,
} from "../../report/document/blocks.ts";
import { VERDICT_TONES } from "../../report/document/labels.ts";
import { datedWords } from "../../report/document/overview.ts";
import { html } from "../../report/html/markup.ts";
import { page } from "../../report/html/page.ts";
import { STYLE } from "../../report/html/style.ts";
import { writeHtml } from "../../report/html/write.ts";
import { writeMarkdown } from "../../report/markdown/write.ts";
import type { Standing } from "../../report/worst-first.ts";
import type { Change, Compared } from "./changes.ts";
import { STANDING_WORDS } from "./rows.ts";
import type { Summary } from "./summary.ts";

const TONES: Record<Standing, Tone> = { ...VERDICT_TONES, error: "unsure" };
const CHANGE_TONES: Record<Change["kind"], Tone> = {
  worse: "bad",
  new: "warn",
  changed: "warn",
  better: "good",
  removed: "quiet",
};
/** A pull request's comment and a job's summary have limits on their size. */
const MOST_MARKDOWN_ROWS = 100;
const WIDE =
  "body { max-width: 84rem; } h1 + .byline { margin-bottom: 1.5rem; } tbody th { width: 24%; } td[data-label=Findings] { width: 18%; } tbody th code { font-weight: 400; }";
const CAVEAT = "This is an automated review, not a certification. Review one target by itself to see its evidence.";

export function summaryAsHtml(summary: Summary): string {
  const figures = summary.counts.map(
    ([standing, count]) => html`<li class="${TONES[standing]}"><b>${count}</b> ${STANDING_WORDS[standing]}</li>`,
  );
  const body = html`<main>
<header>
<p class="kicker">Security review of MCP servers</p>
<h1>${summary.title}</h1>
<p class="byline">${datedWords(summary)}</p>
</header>
<ul class="figures">${figures}</ul>
${writeHtml(sections(summary, Number.POSITIVE_INFINITY), 2)}</main>
<footer><p>${CAVEAT}</p></footer>`;
  return page({ title: `Security review: ${summary.title}`, style: STYLE + WIDE, body });
}

export function summaryAsMarkdown(summary: Summary): string {
  return writeMarkdown(
    section(`Security review: ${summary.title}`, [
      ...list(summary.counts.map(([standing, count]) => `${count} ${STANDING_WORDS[standing]}`)),
      ...aside(`${datedWords(summary)}. ${CAVEAT}`),
      ...sections(summary, MOST_MARKDOWN_ROWS),
    ]),
  );
}

function sections(summary: Summary, most: number): Block[] {
  const { rows, changes, warnings, labelOf } = summary;
  const someRows = (headings: string[], all: Compared[], cells: (row: Compared) => Text[]) => [
    ...table(
      ["Server", "Verdict", ...headings],
      all.slice(0, most).map((row) => {
        const [name, ...where] = labelOf(row);
        const server = joined([strong(name), ...where.map(code)], " ");
        return [server, badge(STANDING_WORDS[row.standing], TONES[row.standing]), ...cells(row)];
      }),
    ),
    ...aside(all.length > most ? `And ${all.length - most} more. The HTML and CSV summaries list them all.` : ""),
  ];
  const change = ({ change }: Compared) =>
    change ? [badge(change.kind, CHANGE_TONES[change.kind]), change.details.join("; ")] : [];
  const facts = ({ tally, tools, completeTools, why }: Compared) => [
    tally,
    tools.size > 0 ? `${completeTools} of ${tools.size}` : "",
    why,
  ];
  return [
    ...section(
      "What changed",
      changes ? [...paragraph(`${changes.title}.`), ...someRows(["Change", "How"], changes.rows, change)] : [],
    ),
    ...section("Worst first", someRows(["Findings", "Tools analysed", "Why"], rows, facts)),
    ...section("Warnings", list(warnings)),
  ];
}
