import type { Capability, HandlerSummary } from "../../model/review.ts";
import { groupedBy } from "../../util/grouped.ts";
import { doesWords } from "../does.ts";
import { INPUT_WORDS, listed, noneWords } from "../wording.ts";
import {
  aside,
  type Block,
  badge,
  code,
  type Inline,
  joined,
  paragraph,
  type Section,
  section,
  steps,
  strong,
  type Text,
  type Tone,
  table,
} from "./blocks.ts";
import { type Context, stepOf } from "./context.ts";
import { capitalised, levelBadge } from "./labels.ts";

const RISK_ORDER: HandlerSummary["risk"][] = ["critical", "high", "unknown", "medium", "low"];

const INPUT_MEANINGS: Record<HandlerSummary["input"], { meaning: string; tone?: Tone }> = {
  none: { meaning: "it takes no input" },
  data: { meaning: "no input becomes a command, path, URL, SQL or code" },
  checked: { meaning: "a check that holds limits the input", tone: "good" },
  free: { meaning: "it openly takes any command, path, URL, SQL or code", tone: "warn" },
  flawed: { meaning: "a check is missing or broken", tone: "bad" },
  unknown: { meaning: "the code could not be followed", tone: "unsure" },
};

const CAPABILITY_MEANINGS: Record<Capability, string> = {
  "read-only": "it changes nothing",
  mutation: "it changes something",
  destructive: "it can delete or overwrite",
  network: "it calls other computers",
  "credential-access": "it uses a password, key or token",
  execution: "it starts programs or runs code",
};

const capabilityWords = (capability: Capability) => (capability === "credential-access" ? "credentials" : capability);

/** Past this many, handlers of which the same is true share a row. */
const MOST_SINGLE_ROWS = 30;

/** The riskiest first. */
export function byRisk(handlers: HandlerSummary[]): HandlerSummary[] {
  return handlers.toSorted((a, b) => RISK_ORDER.indexOf(a.risk) - RISK_ORDER.indexOf(b.risk));
}

export function matrix({ review: { server }, anchor }: Context): Section[] {
  const { tools, resources, prompts } = server;
  const all = [...tools, ...resources, ...prompts];
  const capabilities = [...new Set(all.flatMap((handler) => handler.capabilities))];
  const inputs = [...new Set(all.map(({ input }) => input))];
  const blocks = [
    ...(tools.length > 0 ? tableOf("Tool", tools) : paragraph("No tool was found.")),
    ...tableOf("Resource", resources),
    ...tableOf("Prompt", prompts),
    ...key(
      "Capability",
      capabilities.map((one) => [capabilityWords(one), CAPABILITY_MEANINGS[one]]),
    ),
    ...key(
      "Input",
      inputs.map((one) => [INPUT_WORDS[one], INPUT_MEANINGS[one].meaning]),
    ),
  ];
  return section("Tool risk matrix", blocks, { id: anchor("matrix") });
}

function key(column: string, terms: [term: string, meaning: string][]): Block[] {
  const entries = terms.map(([term, meaning]) => [strong(term), `, ${meaning}`]);
  return aside(entries.length > 0 ? [`${column}: `, ...joined(entries, "; "), "."] : "");
}

function tableOf(title: string, handlers: HandlerSummary[]): Block[] {
  const described = byRisk(handlers).map((handler) => ({ name: code(handler.name), cells: cellsOf(handler) }));
  const alike = groupedBy(described, (one) => (handlers.length > MOST_SINGLE_ROWS ? JSON.stringify(one.cells) : one));
  const rows = alike.map((same) => [
    joined(
      same.map(({ name }) => name),
      ", ",
    ),
    ...same[0].cells,
  ]);
  return table([title, "Claims", "Capability", "Really does", "Input", "Risk"], rows);
}

function cellsOf(handler: HandlerSummary): Text[] {
  const { claim, capabilities, input, risk } = handler;
  const { tone } = INPUT_MEANINGS[input];
  return [
    claim ?? "",
    capabilities
      .filter((one) => one !== "mutation" || !capabilities.includes("destructive"))
      .map(capabilityWords)
      .join(", "),
    joined([doesWords(handler), ...marks(handler)], " · "),
    tone ? badge(INPUT_WORDS[input], tone) : INPUT_WORDS[input],
    levelBadge(risk),
  ];
}

function marks({ listed: isListed, conditional, settings, coverage }: HandlerSummary): Inline[] {
  return [
    isListed ? "" : badge("unlisted", "bad"),
    conditional ? `off by default${settings.length > 0 ? ` (${listed(settings, 1)})` : ""}` : "",
    coverage === "complete" ? "" : badge(coverage === "partial" ? "partly analysed" : "not analysed", "unsure"),
  ];
}

export function walkthrough(context: Context): Section[] {
  const { walkthrough: traced } = context.review;
  const blocks = traced
    ? [
        ...paragraph(["A call to ", code(traced.tool), ", from its arguments to its result."]),
        ...traced.stages.flatMap((one) => [
          ...paragraph([strong(`${capitalised(one.stage)}.`), " ", one.summary]),
          ...steps(one.steps.map((step) => stepOf(step, context))),
        ]),
      ]
    : paragraph(noneWords("consequential tool", context.review));
  return section("One tool, end to end", blocks, { id: context.anchor("walkthrough") });
}
