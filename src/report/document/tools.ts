import type { HandlerSummary, Walkthrough } from "../../model/review.ts";
import { doesWords, INPUT_WORDS, listed } from "../wording.ts";
import {
  aside,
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
import { levelBadge } from "./labels.ts";

const RISK_ORDER: HandlerSummary["risk"][] = ["critical", "high", "unknown", "medium", "low"];

const INPUT_MEANINGS: Record<HandlerSummary["input"], { meaning: string; tone?: Tone }> = {
  none: { meaning: "it takes no input" },
  data: { meaning: "no input becomes a command, path, URL, SQL or code" },
  checked: { meaning: "a check that holds limits the input", tone: "good" },
  free: { meaning: "it openly takes any command, path, URL, SQL or code", tone: "warn" },
  flawed: { meaning: "a check is missing or broken", tone: "bad" },
  unknown: { meaning: "the code could not be followed", tone: "unsure" },
};

const STAGE_TITLES: Record<Walkthrough["stages"][number]["stage"], string> = {
  schema: "What it takes.",
  validation: "What it checks.",
  call: "What it does.",
  result: "What comes back.",
  logging: "What is logged.",
};

/** The riskiest first. */
export function byRisk(handlers: HandlerSummary[]): HandlerSummary[] {
  return handlers.toSorted((a, b) => RISK_ORDER.indexOf(a.risk) - RISK_ORDER.indexOf(b.risk));
}

export function matrix({ review: { server }, anchor }: Context): Section[] {
  const { tools, resources, prompts } = server;
  const inputs = new Set([...tools, ...resources, ...prompts].map(({ input }) => input));
  const key = Object.entries(INPUT_MEANINGS).flatMap(([input, { meaning }]) =>
    inputs.has(input as HandlerSummary["input"])
      ? [[strong(INPUT_WORDS[input as HandlerSummary["input"]]), `: ${meaning}`]]
      : [],
  );
  const tableOf = (title: string, handlers: HandlerSummary[]) =>
    table([title, "Claims", "Capability", "Really does", "Input", "Risk"], byRisk(handlers).map(row));
  const blocks = [
    ...(tools.length > 0 ? tableOf("Tool", tools) : paragraph("No tool was found.")),
    ...tableOf("Resource", resources),
    ...tableOf("Prompt", prompts),
    ...aside(key.length > 0 ? ["Input validation. ", ...joined(key, "; "), "."] : ""),
  ];
  return section("Tool risk matrix", blocks, { id: anchor("matrix") });
}

function row(handler: HandlerSummary): Text[] {
  const { name, claim, capabilities, input, risk } = handler;
  const { tone } = INPUT_MEANINGS[input];
  return [
    code(name),
    claim ?? "",
    capabilities.join(", ").replace("credential-access", "credentials"),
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
          ...paragraph([strong(STAGE_TITLES[one.stage]), " ", one.summary]),
          ...steps(one.steps.map((step) => stepOf(step, context))),
        ]),
      ]
    : paragraph("No consequential tool was found to trace.");
  return section("One tool, end to end", blocks, { id: context.anchor("walkthrough") });
}
