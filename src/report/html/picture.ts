import type { HandlerSummary } from "../../model/review.ts";
import { clip } from "../columns.ts";
import { LEVEL_TONES } from "../document/labels.ts";
import { shown } from "../document/shown.ts";
import { counted, listed } from "../wording.ts";
import { html, type Markup } from "./markup.ts";
import { type Group, isGrave, MOST_GROUPS, MOST_TARGETS, reachOf, type Target } from "./reach.ts";
import { breakable } from "./write.ts";

const LONGEST_NAME = 36;
const LONGEST_LIST = 52;

/** Shows the lines of the box under the pointer or the focus. */
export const PICTURE_FOCUS = Array.from({ length: Math.max(MOST_GROUPS, MOST_TARGETS) }, (_, index) =>
  ["from", "to"].map((end) => `.picture:has(.node.${end}-${index}:is(:hover, :focus)) path.${end}-${index}`),
)
  .flat()
  .join(",\n")
  .concat(" { opacity: 1; stroke-opacity: 1; stroke-width: 2.5; }\n");

/** As many names as fit in about one line. */
function few(names: string[]): Markup {
  const short = names.map((name) => clip(shown(name), LONGEST_NAME));
  const lists = [4, 3, 2].map((limit) => listed(short, limit));
  const first = short.length > 1 ? `${short[0]} and ${short.length - 1} more` : short.join();
  return breakable(lists.find((words) => words.length <= LONGEST_LIST) ?? first);
}

/** The tools on the left, what they reach on the right, and a line for each reach. */
export function picture(tools: HandlerSummary[]): Markup {
  const { groups, targets } = reachOf(tools);
  const height = (index: number, count: number) => ((100 * (index + 0.5)) / count).toFixed(2);
  const lines = groups.flatMap(({ links }, index) =>
    links.map(({ target, all }) => {
      const [from, to] = [height(index, groups.length), height(target, targets.length)];
      const classes = `${targets[target]?.tone} from-${index} to-${target}${all ? "" : " some"}`;
      return html`<path class="${classes}" d="M0 ${from}C50 ${from} 50 ${to} 100 ${to}"/>`;
    }),
  );
  const dashed = groups.some(({ links }) => links.some(({ all }) => !all));
  return html`<figure><div class="picture">
<p class="kicker">Tools</p><p class="kicker">What they do</p>
<ul>${groups.map((group, index) => groupBox(group, index, targets))}</ul>
<div class="lines"><svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">${lines}</svg></div>
<ul>${targets.map(targetBox)}</ul>
</div><figcaption class="aside">A tool is an action that the assistant can ask the server to take. Tools that reach the same things share a box.${dashed ? " A dashed line holds for only some tools in its box." : ""}
<span class="on-screen">Point at a box, or move to it with Tab, to single out its lines.</span></figcaption></figure>`;
}

function groupBox({ tools, links }: Group, index: number, targets: Target[]): Markup {
  const risk = tools[0]?.risk ?? "low";
  const grave = tools.some(isGrave);
  const names = few(tools.map(({ name }) => name));
  const riskWords = grave ? `${tools.every((tool) => tool.risk === risk) ? "" : "up to "}${risk} risk` : "";
  const label =
    tools.length === 1
      ? html`<b>${names}</b><small>${riskWords}</small>`
      : html`<b>${counted(tools.length, "tool")}${riskWords && `, ${riskWords}`}</b><small>${names}</small>`;
  const spoken = links.map(({ target, all }) => `${targets[target]?.title}${all ? "" : " (some)"}.`).join(" ");
  return html`<li><div class="node ${grave ? LEVEL_TONES[risk] : "quiet"} from-${index}" tabindex="0">${label}<span class="spoken">${spoken}</span></div></li>\n`;
}

function targetBox({ title, tone, names }: Target, index: number): Markup {
  return html`<li><div class="node ${tone} to-${index}" tabindex="0"><b>${title}</b><small>${few(names)}</small></div></li>\n`;
}
