const LIGHT = `
  color-scheme: light;
  --page: #fff; --panel: #f6f7f9; --ink: #1a2029; --soft: #566070; --rule: #dde1e7; --link: #1552a8;
  --grave: #a3141c; --bad: #b02a1a; --warn: #845400; --good: #17683a; --unsure: #6439a6;
  --bad-tint: #fdeeec; --warn-tint: #fdf4dc; --good-tint: #e8f5ec; --unsure-tint: #f2edfb;`;

const DARK = `
  color-scheme: dark;
  --page: #12161c; --panel: #1b212a; --ink: #e4e8ee; --soft: #a0aab8; --rule: #323b48; --link: #8ab8ff;
  --grave: #ff8e88; --bad: #ff9b8c; --warn: #ecc063; --good: #74d499; --unsure: #c5a9f7;
  --bad-tint: #351d1d; --warn-tint: #302815; --good-tint: #162c20; --unsure-tint: #282040;`;

const PAGE = `
:root { ${LIGHT} }
@media screen and (prefers-color-scheme: dark) { :root { ${DARK} } }
.grave { --tone: var(--grave); --tint: var(--bad-tint); }
.bad { --tone: var(--bad); --tint: var(--bad-tint); }
.warn { --tone: var(--warn); --tint: var(--warn-tint); }
.good { --tone: var(--good); --tint: var(--good-tint); }
.unsure { --tone: var(--unsure); --tint: var(--unsure-tint); }
.quiet { --tone: var(--soft); --tint: var(--panel); }

* { box-sizing: border-box; }
body {
  max-width: 66rem; margin: 0 auto; padding: 2.5rem 2rem 3rem; background: var(--page); color: var(--ink);
  font: 1rem/1.55 system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif;
  overflow-wrap: break-word; -webkit-text-size-adjust: 100%;
}
h1, h2, h3, h4 { margin: 0; line-height: 1.25; }
h1 { font-size: 2rem; letter-spacing: -.02em; }
h1 small { color: var(--soft); font-size: 1.25rem; font-weight: 400; letter-spacing: 0; }
h2 { margin: 3rem 0 1rem; padding-bottom: .5rem; border-bottom: 2px solid var(--ink); font-size: 1.3rem; }
h3 { margin: 1.75rem 0 .5rem; font-size: 1.05rem; }
p, ul, dl { margin: .75rem 0; }
p, li { max-width: 52rem; }
ul { padding-left: 1.25rem; }
li + li { margin-top: .25rem; }
a { color: var(--link); text-underline-offset: .15em; }
:focus-visible { outline: 3px solid var(--link); outline-offset: 2px; }
code { font: .875em/1.5 ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace; unicode-bidi: isolate; }
pre {
  margin: .5rem 0; padding: .6rem .8rem; border: 1px solid var(--rule); border-radius: 6px; background: var(--panel);
  white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.35;
}
.aside, footer { color: var(--soft); font-size: .875rem; }
.kicker { margin: 0 0 .4rem; color: var(--soft); font-size: .8rem; font-weight: 600; letter-spacing: .08em; text-transform: uppercase; }
.byline { margin: .2rem 0 0; color: var(--soft); font-size: .95rem; }
article:not(:first-child) { margin-top: 5rem; padding-top: 3rem; border-top: 6px double var(--rule); }
footer { margin-top: 3.5rem; padding-top: .5rem; border-top: 1px solid var(--rule); }
nav { display: flex; flex-wrap: wrap; gap: .35rem 1.25rem; margin-top: 1.25rem; font-size: .9rem; }

.verdict { margin: 1.5rem 0 0; padding: 1.25rem 1.5rem; border-left: 6px solid var(--tone); border-radius: 6px; background: var(--tint); }
.verdict h2 { margin: 0; padding: 0; border: 0; color: var(--tone); font-size: 1.6rem; }
.verdict > p { margin: .4rem 0 0; }
.verdict h2 + p { font-size: 1.1rem; }
.verdict ul { margin-bottom: 0; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(7.5rem, 1fr)); gap: .75rem; margin: .75rem 0 0; padding: 0; }
.figures li { margin: 0; padding: .6rem .9rem; line-height: 1.3; border: 1px solid var(--rule); border-radius: 6px; color: var(--soft); font-size: .85rem; list-style: none; }
.figures b { display: block; color: var(--tone, var(--ink)); font-size: 1.5rem; line-height: 1.2; }
.figures small { color: var(--soft); font-size: .85rem; font-weight: 400; white-space: nowrap; }

.badge { padding: .1em .55em; border-radius: 4px; background: var(--tint); color: var(--tone); font-size: .8rem; font-weight: 600; white-space: nowrap; }
.badge.grave { background: var(--tone); color: var(--page); }

dl { display: grid; grid-template-columns: 9.5rem minmax(0, 1fr); gap: .4rem 1rem; }
dt { color: var(--soft); }
dd { margin: 0; }

table { width: 100%; margin: .75rem 0; border-collapse: collapse; font-size: .9rem; line-height: 1.45; }
th, td { padding: .5rem 1rem .5rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline; }
td:last-child { padding-right: 0; }
thead th { color: var(--soft); font-size: .78rem; font-weight: 600; white-space: nowrap; }
tbody th { font-weight: 600; }
tbody th:has(code) { font-weight: 400; }
tbody th:has(code + code) { width: 38%; }
td.empty { color: var(--soft); }
td:last-child a, .short { white-space: nowrap; }
:is(th, td div, dd) > code { display: inline-block; max-width: 100%; baseline-source: first; }

details { margin: .6rem 0; border: 1px solid var(--rule); border-radius: 6px; }
summary { position: relative; display: block; padding: .8rem 1rem .8rem 2.4rem; border-radius: 6px; cursor: pointer; }
summary::-webkit-details-marker { display: none; }
summary::before {
  content: ""; position: absolute; top: 1.2rem; left: 1rem; width: .5rem; height: .5rem;
  border: solid var(--soft); border-width: 2px 2px 0 0; transform: rotate(45deg);
}
details[open] > summary::before { transform: rotate(135deg); }
summary:hover { background: var(--panel); }
summary h3 { margin: 0; font-size: 1rem; line-height: 1.4; }
.teaser { display: block; margin-top: .2rem; color: var(--soft); font-size: .9rem; }
.opened { margin: 0 1rem .9rem 2.4rem; border-top: 1px solid var(--rule); font-size: .95rem; }
.opened dl { grid-template-columns: 7rem minmax(0, 1fr); }

.steps { margin: .75rem 0; padding: 0; counter-reset: step; list-style: none; }
.steps li { position: relative; max-width: none; margin: 0 0 0 .7rem; padding: 0 0 .6rem 1.4rem; border-left: 2px solid var(--rule); }
.steps li:last-child { padding-bottom: 0; border-color: transparent; }
.steps li::before {
  counter-increment: step; content: counter(step); position: absolute; left: calc(-.7rem - 1px); width: 1.4rem;
  border-radius: .7rem; background: var(--soft); color: var(--page); font-size: .75rem; line-height: 1.4rem; text-align: center;
}
.steps pre { margin: .25rem 0 0; padding: .35rem .6rem; }
.place { margin-right: .4rem; color: var(--soft); }
`;

// Rows of equal height let the lines between the columns be drawn without knowing the size of any text.
const PICTURE = `
figure { margin: 1rem 0; }
figcaption { margin-top: .75rem; }
.picture { display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 3fr) minmax(0, 4fr); }
.picture > .kicker:last-of-type { grid-column: 3; }
.picture ul { display: grid; grid-auto-rows: 1fr; grid-template-columns: minmax(0, 1fr); margin: 0; padding: 0; }
.picture li { display: flex; align-items: center; margin: 0; padding: .2rem 0; }
.node {
  position: relative; width: 100%; min-width: 0; padding: .4rem .7rem; border: 1px solid var(--rule); border-radius: 6px;
  background: var(--tint); font-size: .9rem; line-height: 1.35; overflow-wrap: anywhere;
}
.node:not(.quiet) { border-color: var(--tone); }
.node b, .node small { display: block; }
.node:not(.quiet) b { color: var(--tone); }
.node small { color: var(--soft); font-size: .8rem; }
.lines { position: relative; grid-column: 2; }
.lines svg { position: absolute; width: 100%; height: 100%; }
.lines path { fill: none; stroke: var(--tone); stroke-width: 1.75; vector-effect: non-scaling-stroke; }
.lines .quiet { stroke-width: 1.25; stroke-opacity: .6; }
.lines .some { stroke-dasharray: 4 4; }
.picture:has(.node:hover, .node:focus) path { opacity: .12; }
.spoken { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
`;

const NARROW = `
@media screen and (max-width: 52rem) {
  table, tbody, tr, tbody th { display: block; }
  tbody th:has(code + code) { width: auto; }
  thead { display: none; }
  tr { padding: .6rem 0; border-bottom: 1px solid var(--rule); }
  th, td { padding: .1rem 0; border: 0; }
  td { display: grid; grid-template-columns: 6.5rem minmax(0, 1fr); gap: .5rem; }
  td::before { content: attr(data-label); color: var(--soft); }
  td.empty { display: none; }
}
@media screen and (max-width: 36rem) {
  body { padding: 1.25rem 1rem 2rem; }
  h1 { font-size: 1.5rem; }
  dl, .opened dl { display: block; }
  dt { margin-top: .5rem; font-size: .85rem; }
  .verdict { padding: 1rem; }
  .figures { grid-template-columns: repeat(3, minmax(0, 1fr)); gap: .5rem; }
  .figures li { padding: .5rem .6rem; font-size: .8rem; }
  .opened { margin-left: 1rem; }
  .picture { grid-template-columns: minmax(0, 5fr) minmax(0, 2fr) minmax(0, 5fr); }
  .node { padding: .3rem .45rem; font-size: .8rem; }
  .node small { font-size: .72rem; }
}
`;

const PRINT = `
@page { margin: 16mm 14mm; }
@media print {
  html { font-size: 9.5pt; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
  body { max-width: none; padding: 0; }
  nav, summary::before, .teaser, .on-screen { display: none; }
  a { color: inherit; text-decoration: none; }
  details::details-content { display: block; content-visibility: visible; }
  summary { padding-left: 1rem; }
  .opened { margin-left: 1rem; }
  h2 { margin-top: 2rem; }
  h2, h3, summary { break-after: avoid; }
  tr, dd, pre, figure, summary, .steps li, .verdict { break-inside: avoid; }
  article:not(:first-child) { margin: 0; padding: 0; border: 0; break-before: page; }
}
`;

export const STYLE = PAGE + PICTURE + NARROW + PRINT;
