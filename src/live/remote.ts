// A server that runs elsewhere gets what any client does: a greeting, a look at how to sign in, and the lists.
import { getAgent } from "@npmcli/agent";
import { TargetError } from "../model/errors.ts";
import { type Authentication, emptyRecord, type LiveRecord } from "../model/live.ts";
import type { Json } from "../model/server-map.ts";
import { isLoopback } from "../protocol/addresses.ts";
import { shown, shownTarget } from "../util/messages.ts";
import { connectHttp } from "./client/connect-http.ts";
import { bodyOf, type Endpoint, isOk, request } from "./client/endpoint.ts";
import { listAll } from "./client/list.ts";
import { fieldsOf, WireError } from "./client/wire.ts";
import { LIVE_LIMITS } from "./limits.ts";

const WELL_KNOWN = "/.well-known/oauth-protected-resource";
const MOST_NAMES = 50;

function addressOf(target: string): URL {
  const label = shown(shownTarget(target));
  if (!URL.canParse(target)) throw new TargetError(`${label} is not a valid address. Check it.`);
  const url = new URL(target);
  if (url.username || url.password)
    throw new TargetError(
      `${label} holds a user or a password. For a server, give --header instead; for a repository, put git+ before it.`,
    );
  if (url.protocol === "http:" && !isLoopback(url))
    throw new TargetError(`${label} is plain HTTP, which is used only on loopback. Give its https:// address.`);
  return url;
}

/** Throws `TargetError` where no MCP server answers. One that wants a credential is a record with a `failure`. */
export async function listRemote(target: string, headers: Record<string, string>, timeMs: number): Promise<LiveRecord> {
  const url = addressOf(target);
  const startedAt = performance.now();
  const done = new AbortController();
  // An agent of its own, with the user's proxy, whose sockets end with the signal.
  const agent = isLoopback(url)
    ? false
    : getAgent(url.href, { signal: done.signal, rejectUnauthorized: true, timeouts: { id: crypto.randomUUID() } });
  const endpoint = { url, headers, connection: { agent } } as Endpoint;
  const hasHeaders = Object.keys(headers).length > 0;
  const record = emptyRecord("remote");
  let challenge: string | null = null;
  try {
    try {
      const { client, greeting } = await connectHttp(endpoint, timeMs);
      record.startUpMs = Math.round(performance.now() - startedAt);
      record.transport = client.wire.kind;
      record.listing = await listAll(client, greeting, timeMs).finally(() => client.close());
    } catch (error) {
      if (!(error instanceof WireError)) throw error;
      if (error.status !== 401 && error.status !== 403) throw notAServer(target, error);
      challenge = error.challenge;
      const message = hasHeaders
        ? `The server ${error.message}, so it refused the headers that you gave. Check the token.`
        : `The server ${error.message}, so it wants a credential. Give yours with --header "Authorization: Bearer …".`;
      record.failure = { stage: "connect", message };
    }
    record.authentication = {
      listsToAnyone: hasHeaders ? null : record.listing !== null && record.listing.incomplete.length === 0,
      scheme: /^[\w-]{1,40}/.exec(challenge ?? "")?.[0] ?? null,
      metadata: await metadataOf({ ...endpoint, headers: {} }, challenge),
    };
    return { ...record, runMs: Math.round(performance.now() - startedAt) };
  } finally {
    done.abort();
  }
}

function notAServer(target: string, { message }: WireError): TargetError {
  const advice = message.startsWith("points to another")
    ? "If you trust that address, name it as the target."
    : "Check the address, which often ends in /mcp or /sse. If it is a repository, put git+ before it.";
  return new TargetError(`${shown(shownTarget(target))} ${shown(message, 400)}. ${advice}`);
}

/** From the server's own origin only: it has no say in which other host is contacted. */
async function metadataOf(endpoint: Endpoint, challenge: string | null): Promise<Authentication["metadata"]> {
  const named = /resource_metadata="?([^\s",]+)/i.exec(challenge ?? "")?.[1] ?? [];
  const signal = AbortSignal.timeout(LIVE_LIMITS.callMs);
  for (const address of new Set([named, WELL_KNOWN + endpoint.url.pathname.replace(/\/$/, ""), WELL_KNOWN].flat())) {
    const fields = await request(endpoint, { method: "GET", address, headers: { accept: "application/json" }, signal })
      .then(async (response) =>
        isOk(response) ? fieldsOf(JSON.parse(await bodyOf(response))) : void response.destroy(),
      )
      .catch(() => undefined);
    if (!fields?.resource && !fields?.authorization_servers) continue;
    return {
      resource: textsIn([fields.resource ?? null])[0] ?? null,
      authorizationServers: textsIn(fields.authorization_servers),
      scopes: textsIn(fields.scopes_supported),
    };
  }
  return null;
}

const textsIn = (list: Json | undefined): string[] =>
  (Array.isArray(list) ? list : []).flatMap((it) => (typeof it === "string" ? shown(it) : [])).slice(0, MOST_NAMES);
