import type { Confirmation } from "../model/confirmation.ts";
import type { Authentication, LiveSummary, Occasions } from "../model/live.ts";
import { counted, listed, TRANSPORT_NAMES } from "./wording.ts";

const CONFIRMATION_WORDS: Record<Confirmation["status"], string> = {
  confirmed: "Confirmed",
  "not-confirmed": "Not confirmed",
  "not-tried": "Not tried",
};

/** One tool's proof says nothing of the others that a finding lists. */
export function confirmationWords({ status, tool }: Confirmation, tools: string[]): string {
  return CONFIRMATION_WORDS[status] + (tool && tools.length > 1 && status !== "not-tried" ? ` on ${tool}` : "");
}

const PHASE_WORDS = { install: "install", "start-up": "start-up", idle: "between calls" };
const OUTCOME_WORDS = { answered: "answered", error: "gave an error", "no-answer": "timed out", died: "ended it" };

/** How the run went, in a sentence or two. */
export function runWords({ mode, failure, transport, protocolVersion, tools, calls }: LiveSummary): string {
  if (failure) return failure.message;
  const spoken = `${counted(tools.length, "tool")} over ${transport ? TRANSPORT_NAMES[transport] : "MCP"} (protocol ${protocolVersion})`;
  if (mode === "remote") return `It listed ${spoken}. No tool was called.`;
  const outcomes = Object.entries(OUTCOME_WORDS).flatMap(([outcome, words]) => {
    const { length } = calls.filter((call) => call.outcome === outcome);
    return length > 0 ? `${length} ${words}` : [];
  });
  return `In the sandbox it listed ${spoken}.${calls.length > 0 ? ` Of ${counted(calls.length, "call")}, ${outcomes.join(", ")}.` : ""}`;
}

export function occasionWords({ phases, tools }: Occasions, mostTools: number): string {
  const others = phases.flatMap((phase) => (phase === "call" ? [] : PHASE_WORDS[phase]));
  return [...others, ...(tools.length > mostTools ? [counted(tools.length, "tool")] : tools)].join(", ");
}

export function authenticationWords({ listsToAnyone, scheme, metadata }: Authentication): string {
  const issuers = metadata?.authorizationServers ?? [];
  const sentences = [
    listsToAnyone && "It lists to anyone; whether calls need a credential was not tried.",
    listsToAnyone === false && scheme && `It asks for a ${scheme} credential.`,
    !metadata && "It publishes no OAuth metadata.",
    metadata && `Its OAuth metadata names ${issuers.length > 0 ? listed(issuers, 3) : "no authorization server"}.`,
    metadata?.scopes.length && `Scopes: ${listed(metadata.scopes, 10)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
