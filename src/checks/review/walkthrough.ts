// One consequential tool, from its schema to its log.
import type { Disclosure } from "../../model/conduct.ts";
import type { Fact, TraceStep } from "../../model/evidence.ts";
import type { Finding, Walkthrough } from "../../model/review.ts";
import type { Effect, Handler, ServerMap } from "../../model/server-map.ts";
import { describeEffect, isConsequential } from "../capabilities.ts";
import { placeOf } from "../check.ts";
import { changeOf, onlyInspects, runsOnHost } from "../effects.ts";
import { logsCalls } from "../operation/no-audit-log.ts";
import { isValidated, parametersOf } from "../schema/parameters.ts";
import { isCredential, nameOf } from "../secret/credentials.ts";
import { listed } from "../wording.ts";

const MAX_STEPS = 6;

type Stage = Omit<Walkthrough["stages"][number], "stage">;

const weightOf = (effect: Effect) =>
  (runsOnHost(effect) ? 8 : 0) +
  { delete: 5, write: 4, none: 0 }[changeOf(effect) ?? "none"] +
  (onlyInspects(effect) ? -4 : 0) +
  (effect.flows.some(({ role }) => role === "data") ? 2 : 0) +
  (effect.flows.some(({ role }) => role !== "data") ? 3 : 0) +
  (effect.settings.length ? -2 : 0);
const heaviest = <Item>(items: Item[], weigh: (item: Item) => number) =>
  items.reduce<Item | undefined>(
    (best, item) => (best === undefined || weigh(item) > weigh(best) ? item : best),
    undefined,
  );
const distinct = (steps: TraceStep[]) =>
  [...new Map(steps.map((step) => [placeOf(step), step])).values()].slice(0, MAX_STEPS);
const quoted = (names: string[]) =>
  listed(
    names.map((name) => (name ? `\`${name}\`` : "the input")),
    6,
  );

function schemaOf(tool: Handler): Stage {
  const parameters = parametersOf(tool).map(
    ({ name, type, bounded }) => `\`${name}\` (${type}${bounded && type !== "boolean" ? ", bounded" : ""})`,
  );
  const applied = isValidated(tool) ? "The schema is enforced." : "Nothing was seen to enforce the schema.";
  return {
    summary: parameters.length ? `It takes ${listed(parameters, 6)}. ${applied}` : "It declares no parameter.",
    steps: [{ ...tool.location, note: `${tool.name} is declared` }],
  };
}

function testOf({ test, holds }: Fact): string {
  if (test.kind === "unrecognised") return `it is given to ${test.name}`;
  const operand =
    "operand" in test
      ? ` ${test.operand.text.slice(0, 60)}`
      : "pattern" in test
        ? ` /${test.pattern.slice(0, 60)}/`
        : "";
  return `${holds ? "required" : "refused"}: ${test.kind.replace("-", " ")}${operand}`;
}

function validationOf(effect: Effect, finding: Finding | undefined): Stage {
  const steering = effect.flows.filter(({ role }) => role !== "data");
  const facts = steering.flatMap(({ cases }) => cases.flat()).filter(({ test }) => test.kind !== "empty");
  const steps = distinct(facts.map((fact) => ({ ...fact.location, note: testOf(fact) })));
  const names = quoted(steering.map(({ parameter }) => parameter));
  const tested = steering.length
    ? steps.length
      ? `The code tests ${names} on the way.`
      : `The code does not test ${names}.`
    : "No argument decides where the call goes or what it runs.";
  return { summary: finding ? `${tested} ${finding.message}` : tested, steps };
}

function callOf(effect: Effect): Stage {
  const flow = effect.flows.find(({ role }) => role !== "data");
  const data = effect.flows.filter(({ role }) => role === "data").map(({ parameter }) => parameter);
  const text = /\w/.test(effect.text)
    ? `: ${[effect.method, effect.text.slice(0, 160)].filter(Boolean).join(" ")}`
    : "";
  return {
    summary: `It ${describeEffect(effect)} through ${effect.api}${text}.${data.length ? ` It hands over ${quoted(data)} as data.` : ""}`,
    steps: flow?.trace.length ? flow.trace : [{ ...effect.location, note: describeEffect(effect) }],
  };
}

function outputOf(server: ServerMap, tool: Handler, sinks: RegExp): { what: string; steps: TraceStep[] } {
  const matters = ({ kind, name }: Disclosure) =>
    (kind !== "variable" && kind !== "flag") || isCredential(server, name);
  const said = (use: Disclosure) =>
    use.kind === "outside"
      ? "text from outside"
      : use.kind === "stack"
        ? "a stack trace"
        : use.kind === "argument" && !use.name
          ? "all its arguments"
          : nameOf(use);
  const uses = tool.conduct?.disclosures.filter((use) => sinks.test(use.sink) && matters(use)) ?? [];
  return {
    what: listed(uses.map(said)),
    steps: distinct(uses.map((use) => ({ ...use.location, note: said(use), code: use.code }))),
  };
}

/** The tool of the most urgent finding, or else the one with the weightiest effect. */
export function walkthroughOf(server: ServerMap, findings: Finding[]): Walkthrough | null {
  const candidates = server.tools.filter(isConsequential);
  const finding = findings.find(
    ({ rule, tools, severity }) =>
      rule.startsWith("input/") && severity !== "low" && candidates.some(({ name }) => name === tools[0]),
  );
  const tool =
    candidates.find(({ name }) => name === finding?.tools[0]) ??
    heaviest(candidates, ({ effects, conditional }) => Math.max(...effects.map(weightOf)) - (conditional ? 20 : 0));
  const effect =
    tool?.effects.find(({ location }) => finding && placeOf(location) === placeOf(finding.location)) ??
    heaviest(tool?.effects ?? [], weightOf);
  if (!tool || !effect) return null;
  const result = outputOf(server, tool, /^(result|markup|error)$/);
  const log = outputOf(server, tool, /log$/);
  const lines = logsCalls(tool) ? (tool.conduct?.practices.filter(({ kind }) => kind === "log") ?? []) : [];
  const logged = log.what
    ? `It logs ${log.what}.`
    : lines.length
      ? "It logs the call, without its arguments."
      : "It was not seen to log the call.";
  return {
    tool: tool.name,
    stages: [
      { stage: "schema", ...schemaOf(tool) },
      { stage: "validation", ...validationOf(effect, finding) },
      { stage: "call", ...callOf(effect) },
      {
        stage: "result",
        summary: result.what
          ? `It returns ${result.what}.`
          : "No credential, stack trace or unchanged outside text was seen in what it returns.",
        steps: result.steps,
      },
      {
        stage: "logging",
        summary: logged,
        steps: log.steps.length
          ? log.steps
          : distinct(lines.map(({ location, code }) => ({ ...location, code, note: "logged here" }))),
      },
    ],
  };
}
