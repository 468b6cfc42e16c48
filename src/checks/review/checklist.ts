import type { ChecklistAnswer, Finding } from "../../model/review.ts";
import type { EffectKind, ServerMap } from "../../model/server-map.ts";
import { type Answer, type Check, type CheckContext, handlersOf, placeOf } from "../check.ts";
import { severityRank } from "../levels.ts";
import { counted, listed } from "../wording.ts";
import { areaOf, QUESTIONS } from "./questions.ts";

const MAX_EVIDENCE = 10;

const TRANSPORT_PASSES: Record<string, string> = {
  A1: "Every listener that reaches the tools verifies a credential.",
  A2: "No listener exposes the tools on every interface without authentication.",
  A3: "Every listener that reaches the tools checks Host or Origin against a fixed list, or verifies a credential.",
};

const INPUT_ITEMS: Record<string, { kinds: EffectKind[]; noun: string }> = {
  D1: { kinds: ["shell", "process"], noun: "a command" },
  D2: { kinds: ["file"], noun: "a file path" },
  D3: { kinds: ["sql"], noun: "the text of a statement" },
  D4: { kinds: ["http", "navigate"], noun: "a URL" },
  D5: { kinds: ["code", "template", "deserialize", "page-code"], noun: "code, a template or a deserialiser" },
};

const notChecked = (detail: string): Answer => ({ status: "not-checked", detail, evidence: [] });
const isNote = (finding: Finding) => severityRank(finding.severity) < severityRank("medium");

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
  const weighty = findings.filter((finding) => !isNote(finding));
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

function transportAnswer(id: string, server: ServerMap): Answer {
  const network = server.transports.filter(({ kind }) => kind !== "stdio");
  if (!server.transports.length) return notChecked("No transport was found.");
  if (server.blindSpots.length)
    return notChecked("Part of the server was not seen, so a listener may have been missed.");
  if (network.some(({ listener }) => !listener))
    return notChecked("The listener of a network transport was not found.");
  if (id === "A2" && network.some(({ listener }) => listener?.host === null))
    return notChecked("The address could not be worked out.");
  const evidence = (network.length ? network : server.transports).map(
    ({ listener, location }) => listener?.location ?? location,
  );
  if (!network.length) return { status: "not-applicable", detail: "It speaks over stdio only.", evidence };
  if (network.every(({ listener }) => listener?.reaches === "side-channel")) {
    return { status: "not-applicable", detail: "No listener leads to the tools.", evidence };
  }
  return { status: "pass", detail: TRANSPORT_PASSES[id] as string, evidence };
}

function handlerAnswer(id: string, server: ServerMap): Answer {
  const handlers = handlersOf(server);
  const partial = handlers.filter(({ coverage }) => coverage !== "complete").map(({ name }) => name);
  // What a library does with input is unknown, so nothing can be said of all that such a tool does.
  if (partial.length && (id === "B1" || id === "B2"))
    return notChecked(`What ${listed(partial)} can do was followed only in part.`);
  const pass = (detail: string, evidence = handlers.map(({ location }) => location)): Answer => ({
    status: "pass",
    detail,
    evidence,
  });
  const scope = partial.length ? " in the package's own code" : "";
  const item = INPUT_ITEMS[id];
  if (item) {
    const reached = handlers
      .flatMap(({ effects }) => effects)
      .filter(({ kind, flows }) => item.kinds.includes(kind) && flows.some(({ role }) => role !== "data"));
    if (!reached.length) return pass(`No argument reaches ${item.noun}${scope}.`);
    return pass(
      `Where an argument reaches ${item.noun}${scope}, its place or a check keeps it from doing harm.`,
      reached.map(({ location }) => location),
    );
  }
  if (id === "B1") return pass(`${counted(handlers.length, "handler")} followed to the end; see the table of tools.`);
  if (id === "B2")
    return pass("No tool that claims to read was seen to change anything, and no unlisted tool adds power.");
  return pass(`No tool openly takes any command, code, SQL, path or URL${scope}.`);
}

export function checklistOf(
  checks: Check[],
  server: ServerMap,
  context: CheckContext,
  findings: Finding[],
  doubts: string[],
): ChecklistAnswer[] {
  function answer(id: string): Answer {
    const rules = checks.filter(({ answers }) => answers.includes(id)).map((check) => check.id);
    if (!rules.length && id !== "B1" && id !== "B4") return notChecked("This version has no check for it.");
    const own = findings.filter((finding) => (id === "B4" ? finding.advertised : rules.includes(finding.rule)));
    const found = fromFindings(own, id === "B4");
    if (found) return found;
    for (const check of checks.filter(({ answers }) => answers.includes(id))) {
      const given = check.answer?.(id, { ...context, server, findings: own, doubts });
      if (given) return given;
    }
    const clean =
      id in TRANSPORT_PASSES
        ? transportAnswer(id, server)
        : doubts[0]
          ? notChecked(doubts[0])
          : handlerAnswer(id, server);
    if (clean.status !== "pass" || !own.length) return clean;
    return {
      ...clean,
      detail: `Nothing above low severity; see ${listed(own.map(({ rule }) => rule))}.`,
      evidence: own.map(({ location }) => location),
    };
  }

  return Object.entries(QUESTIONS).map(([id, question]) => {
    const { evidence, ...rest } = answer(id);
    const distinct = new Map(evidence.map((location) => [placeOf(location), location]));
    return { id, area: areaOf(id), question, ...rest, evidence: [...distinct.values()].slice(0, MAX_EVIDENCE) };
  });
}
