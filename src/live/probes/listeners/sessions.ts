// What a session id of Streamable HTTP is worth.
import type { ListenerOutcome, ListenerTest } from "../../../model/confirmation.ts";
import { VERSION } from "../../../model/version.ts";
import type { Endpoint } from "../../client/endpoint.ts";
import { type Answered, ask } from "./ask.ts";

const HEADER = "mcp-session-id";
const MADE_UP_ID = "5e55104e-0000-4000-8000-000000000000";
const LIST = { method: "tools/list" };
/** Two random ids of any usual form differ in far more places, and a counter or a clock in fewer. */
const FEWEST_DIFFERENCES = 6;

async function opened(endpoint: Endpoint) {
  const params = {
    protocolVersion: "2025-03-26",
    capabilities: {},
    clientInfo: { name: "mcpassay", version: VERSION },
  };
  const answered = await ask(endpoint, "POST", {}, { method: "initialize", params });
  const id = answered.headers[HEADER];
  return typeof id === "string" ? { id, answered } : null;
}

export function areAlike(first: string, second: string): boolean {
  const length = Math.max(first.length, second.length);
  return Array.from({ length }).filter((_, at) => first[at] !== second[at]).length < FEWEST_DIFFERENCES;
}

function served(test: ListenerTest, subject: string, answers: Answered[]): ListenerOutcome {
  const { hasResult, status } = answers.at(-1) as Answered;
  const outcome = hasResult ? "accepted" : status === null ? "not-tried" : "refused";
  const end = { accepted: "was served", refused: "was refused", "not-tried": "got no answer" }[outcome];
  return { test, outcome, detail: `${subject} ${end}.`, exchanges: answers.map(({ exchange }) => exchange) };
}

/** Empty where the listener gives no session ids. */
export async function trySessions(endpoint: Endpoint): Promise<ListenerOutcome[]> {
  const first = await opened(endpoint);
  if (!first) return [];
  const second = await opened(endpoint);
  const own = { [HEADER]: first.id };
  await ask(endpoint, "POST", own, { method: "notifications/initialized" });
  // A refusal means something only where the same request with a true id is served.
  if (!(await ask(endpoint, "POST", own, LIST)).hasResult) return [];

  const madeUp = await ask(endpoint, "POST", { [HEADER]: MADE_UP_ID }, LIST);
  const outcomes = [served("made-up-session", "A request with a made-up session id", [madeUp])];
  const end = await ask(endpoint, "DELETE", own);
  // A server need not let its callers end a session.
  if (end.status !== null && end.status < 300)
    outcomes.push(
      served("repeated-request", "A request that was repeated after its session had ended", [
        end,
        await ask(endpoint, "POST", own, LIST),
      ]),
    );
  if (second) {
    const isAlike = areAlike(first.id, second.id);
    outcomes.push({
      test: "session-ids",
      outcome: isAlike ? "accepted" : "refused",
      detail: `Two session ids in a row were ${isAlike ? "nearly the same" : "not alike"}.`,
      exchanges: [first.answered.exchange, second.answered.exchange],
    });
  }
  return outcomes;
}
