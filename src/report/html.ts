import type { Report, Review, Severity } from "../model/review.ts";
import { isMinor } from "../model/severity.ts";
import { list, type Tone } from "./document/blocks.ts";
import { type Context, contextsOf } from "./document/context.ts";
import { capitalised, LEVEL_TONES, VERDICT_MEANINGS, VERDICT_TONES } from "./document/labels.ts";
import { byline, contents, DISCLAIMER, datedWords, warnings } from "./document/overview.ts";
import { sectionsOf } from "./document/sections.ts";
import { html, type Markup } from "./html/markup.ts";
import { page } from "./html/page.ts";
import { PICTURE_FOCUS, picture } from "./html/picture.ts";
import { STYLE } from "./html/style.ts";
import { textHtml, writeHtml } from "./html/write.ts";
import { condensedReasons, openQuestions, subjectWords, VERDICT_WORDS } from "./wording.ts";

/** The written review as one page. */
export function renderHtml(report: Report): string {
  const summary = contents(report);
  const [only] = summary.length > 0 ? [] : report.reviews;
  const body = html`<main>${only ? "" : html`<header><h1>Security reviews</h1>\n${writeHtml(summary, 2)}</header>`}${contextsOf(report).map(article)}${writeHtml(warnings(report), 2)}</main>
<footer><p>${datedWords(report)}. ${DISCLAIMER}</p></footer>`;
  const title = only ? `Security review: ${subjectWords(only.subject)}` : "Security reviews";
  return page({ title, style: STYLE + PICTURE_FOCUS, body });
}

function article(context: Context): Markup {
  const { review, report, anchor } = context;
  const { name, version } = review.subject;
  const { tools } = review.server;
  const sections = sectionsOf(context);
  const links = sections.map(({ title, id }) => html`<a href="#${id ?? ""}">${textHtml(title)}</a>`);
  return html`<article id="${anchor("review")}">
<header>
<p class="kicker">Security review of an MCP server</p>
<h1>${name} <small>${version ?? ""}</small></h1>
<p class="byline">${textHtml(byline(context))}</p>
<p class="byline">${datedWords(report)}. This is not a certification.</p>
</header>
<div class="verdict ${VERDICT_TONES[review.verdict]}">
<h2>${capitalised(VERDICT_WORDS[review.verdict])}</h2>
<p>${VERDICT_MEANINGS[review.verdict]}</p>
${writeHtml(list(condensedReasons(review)), 3)}</div>
${figures(review)}
<nav aria-label="Sections of review ${report.reviews.indexOf(review) + 1}">${links}</nav>
${tools.length > 0 ? html`<section><h2>What the tools can reach</h2>\n${picture(tools)}</section>` : ""}
${writeHtml(sections, 2)}</article>
`;
}

function figures(review: Review): Markup {
  const { findings, suppressed, checklist, server } = review;
  const sure = (severity: Severity): [number, string, Tone] => [
    findings.filter((one) => one.severity === severity && one.confidence !== "low").length,
    severity,
    LEVEL_TONES[severity],
  ];
  const extras: [number, string, Tone][] = [
    [findings.filter((one) => one.confidence === "low" && !isMinor(one)).length, "unsure", "unsure"],
    [suppressed.length, "suppressed", "unsure"],
  ];
  const counts = [sure("critical"), sure("high"), sure("medium"), ...extras.filter(([count]) => count > 0)];
  const followed = server.tools.filter(({ coverage }) => coverage === "complete").length;
  const checked = checklist.filter(({ status }) => status !== "not-checked").length;
  return html`<ul class="figures">
${counts.map(([count, label, tone]) => html`<li class="${count > 0 ? tone : ""}"><b>${count}</b> ${label} ${count === 1 ? "finding" : "findings"}</li>`)}
<li><b>${followed} <small>of ${server.tools.length}</small></b> tools fully analysed</li>
<li><b>${checked} <small>of ${checklist.length}</small></b> questions checked</li>
<li><b>${openQuestions(review).length}</b> left for a person</li>
</ul>`;
}
