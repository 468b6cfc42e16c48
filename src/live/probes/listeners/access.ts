// Who gets in: a caller with no token, with a made-up one, and a web page.
import type { ListenerOutcome, ListenerTest } from "../../../model/confirmation.ts";
import type { Endpoint } from "../../client/endpoint.ts";
import { ask } from "./ask.ts";
import { type Visit, visit, type WireKind } from "./visit.ts";

/** Only ever written in headers. The socket is the sandbox's, whatever the name. */
const FOREIGN = "foreign.test";
const MADE_UP_TOKEN = { authorization: "Bearer made-up" };

const CALLERS = {
  "no-token": "A caller with no token",
  "made-up-token": "A caller with a made-up token",
  "foreign-host": `A caller with ${FOREIGN} as Host and Origin`,
} satisfies Partial<Record<ListenerTest, string>>;

function outcomeOf(test: keyof typeof CALLERS, { outcome, exchanges }: Visit): ListenerOutcome {
  const end = { accepted: "got to the tools", refused: "was refused", "not-tried": "got no clear answer" }[outcome];
  return { test, outcome, detail: `${CALLERS[test]} ${end}.`, exchanges };
}

/** Once the endpoint is known to be one, any error of the client's is a refusal. */
const ofPage = (page: Visit) =>
  outcomeOf("foreign-host", page.status && page.status < 500 ? { ...page, outcome: "refused" } : page);

function rebound(endpoint: Endpoint): Endpoint {
  const url = new URL(endpoint.url);
  url.hostname = FOREIGN;
  return { ...endpoint, url, headers: { ...endpoint.headers, origin: url.origin } };
}

export interface Access {
  outcomes: ListenerOutcome[];
  /** With the headers that got in. Null where none did. */
  open: Endpoint | null;
}

/** Null where this is no MCP endpoint. */
export async function tryAccess(endpoint: Endpoint, kind: WireKind): Promise<Access | null> {
  // The page goes first, as some servers serve only one caller in their life and would refuse it for being the second.
  const page = await visit(rebound(endpoint), kind);
  if (page.outcome === "accepted")
    return { outcomes: [outcomeOf("no-token", page), outcomeOf("foreign-host", page)], open: endpoint };
  if (page.status === 404 || page.status === 405) return null;

  const plain = await visit(endpoint, kind);
  if (plain.outcome === "not-tried") return null;
  if (plain.outcome === "accepted") return { outcomes: [outcomeOf("no-token", plain), ofPage(page)], open: endpoint };
  const withToken = { ...endpoint, headers: MADE_UP_TOKEN };
  const guess = await visit(withToken, kind);
  const isIn = guess.outcome === "accepted";
  // A page can make up a token too.
  const lastPage = isIn ? await visit(rebound(withToken), kind) : page;
  return {
    outcomes: [outcomeOf("no-token", plain), ofPage(lastPage), outcomeOf("made-up-token", guess)],
    open: isIn ? withToken : null,
  };
}

/** A browser asks first whether the page may post JSON, and then lets it read only an answer that allows it too. */
export async function tryOrigin(endpoint: Endpoint, kind: WireKind): Promise<ListenerOutcome> {
  const origin = `http://${FOREIGN}`;
  const preflight = { "access-control-request-method": "POST", "access-control-request-headers": "content-type" };
  const answers =
    kind === "sse"
      ? [await ask(endpoint, "GET", { origin })]
      : [
          await ask(endpoint, "OPTIONS", { origin, ...preflight }),
          await ask(endpoint, "POST", { origin }, { method: "ping" }),
        ];
  const exchanges = answers.map(({ exchange }) => exchange);
  const test = "foreign-origin";
  if (answers.some(({ status }) => status === null))
    return { test, outcome: "not-tried", detail: `A request from ${origin} got no answer.`, exchanges };
  const isAllowed = answers.every(
    ({ status, headers }) => status !== 403 && ["*", origin].includes(headers["access-control-allow-origin"] ?? ""),
  );
  const detail = `A page at ${origin} is ${isAllowed ? "" : "not "}allowed to read the answers.`;
  return { test, outcome: isAllowed ? "accepted" : "refused", detail, exchanges };
}
