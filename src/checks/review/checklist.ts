import type { ChecklistAnswer, Finding } from "../../model/review.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { isMinor } from "../../model/severity.ts";
import { type Answerer, notChecked } from "../answers/answer.ts";
import { DATA_ANSWERS } from "../answers/data.ts";
import { INPUT_ANSWERS } from "../answers/input.ts";
import { LIVE_ANSWERS } from "../answers/live.ts";
import { OPERATION_ANSWERS } from "../answers/operation.ts";
import { PRIVILEGE_ANSWERS } from "../answers/privilege.ts";
import { SUPPLY_ANSWERS } from "../answers/supply.ts";
import { TRANSPORT_ANSWERS } from "../answers/transport.ts";
import { type Answer, type Check, type CheckContext, placeOf } from "../check.ts";
import { listed } from "../wording.ts";
import { afterListenerTrials } from "./confirmed.ts";
import type { Found } from "./findings.ts";
import { areaOf, QUESTIONS } from "./questions.ts";

const MAX_EVIDENCE = 10;

const ANSWERS: Record<string, Answerer> = {
  ...TRANSPORT_ANSWERS,
  ...PRIVILEGE_ANSWERS,
  ...INPUT_ANSWERS,
  ...DATA_ANSWERS,
  ...OPERATION_ANSWERS,
  ...SUPPLY_ANSWERS,
  ...LIVE_ANSWERS,
};

function citing(status: Answer["status"], findings: Finding[], detail: (titles: string) => string): Answer | null {
  if (!findings.length) return null;
  const titles = findings.map(({ title, tools, needsNetwork }) =>
    needsNetwork || !tools.length ? title : `${title} (${listed(tools)})`,
  );
  return {
    status,
    detail: detail([...new Set(titles)].slice(0, 3).join("; ")),
    evidence: findings.map(({ location }) => location),
  };
}

function fromFindings(findings: Finding[], advertisedFails: boolean): Answer | null {
  const weighty = findings.filter((finding) => !isMinor(finding));
  const sure = weighty.filter(({ confidence }) => confidence !== "low");
  return (
    citing(
      "fail",
      sure.filter(({ advertised }) => advertisedFails || !advertised),
      (titles) => `${titles}.`,
    ) ??
    citing("needs-person", sure, (titles) => `Do you want to grant this? ${titles}.`) ??
    citing("needs-person", weighty, (titles) => `Does the check shown in the finding hold? ${titles}.`)
  );
}

export function checklistOf(
  checks: Check[],
  server: ServerMap,
  context: CheckContext,
  { findings: allFindings, unfollowed }: Found,
  doubts: string[],
): ChecklistAnswer[] {
  function answer(id: string): Answer {
    const answering = checks.filter(({ answers }) => answers.includes(id));
    const isAnswering = ({ rule, advertised }: Finding) =>
      id === "B4" ? advertised && rule.startsWith("input/") : answering.some((check) => check.id === rule);
    const findings = allFindings.filter(isAnswering);
    const unsettled = unfollowed.filter((finding) => isAnswering(finding) && !isMinor(finding));
    const inquiry = { ...context, server, findings, allFindings: [...allFindings, ...unfollowed], doubts };
    const given =
      fromFindings(findings, id === "B4") ??
      citing("not-checked", unsettled, (titles) => `Checks that were not followed may rule this out: ${titles}.`) ??
      answering.reduce<Answer | null>((earlier, check) => earlier ?? check.answer?.(id, inquiry) ?? null, null);
    if (given) return given;
    const clean = ANSWERS[id]?.(inquiry) ?? notChecked("This version has no check for it.");
    if (clean.status !== "pass" || !findings.length) return clean;
    return {
      ...clean,
      detail: `Nothing above low severity; see ${listed(findings.map(({ rule }) => rule))}.`,
      evidence: findings.map(({ location }) => location),
    };
  }

  return Object.entries(QUESTIONS).map(([id, question]) => {
    const { evidence, ...rest } = afterListenerTrials(id, answer(id), context.trials);
    const distinct = new Map(evidence.map((location) => [placeOf(location), location]));
    return { id, area: areaOf(id), question, ...rest, evidence: [...distinct.values()].slice(0, MAX_EVIDENCE) };
  });
}
