import { setMaxListeners } from "node:events";
import type { Fields } from "../../model/live.ts";
import { bodyOf, type Endpoint, isEventStream, isOk, readEvents, refusal, request } from "./endpoint.ts";
import { messagesIn, type Receiver, type Wire, WireError } from "./wire.ts";

const POST_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };
const FAREWELL_MS = 1_000;

function ending(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

/** Streamable HTTP: each message is a POST, whose response holds the answer. */
export function streamableWire(endpoint: Endpoint): Wire {
  const closing = ending();
  let receiver: Receiver | undefined;
  let session: Record<string, string> = {};
  return {
    kind: "streamable-http",

    async open(given) {
      receiver = given;
    },

    async send(message, own) {
      const headers = { ...POST_HEADERS, ...session, ...own };
      const body = JSON.stringify(message);
      const response = await request(endpoint, { method: "POST", headers, body, signal: closing.signal });
      const id = response.headers["mcp-session-id"];
      if (message.method === "initialize" && typeof id === "string") session = { "mcp-session-id": id };
      if (!("id" in message && "method" in message)) return void response.destroy();
      if (response.statusCode === 401 || response.statusCode === 403) throw refusal(response.destroy());

      let isAnswered = false;
      const take = (text: string) => {
        for (const reply of messagesIn(text)) {
          isAnswered ||= reply.id === message.id && !("method" in reply);
          receiver?.message(reply);
        }
      };
      // A modern server sends its errors with a status of 400 or 404.
      await (isEventStream(response) ? readEvents(response, ({ data }) => take(data)) : bodyOf(response).then(take));
      if (isAnswered) return;
      throw isOk(response) ? new WireError("answered, but not with an MCP message") : refusal(response);
    },

    async close() {
      if (Object.keys(session).length > 0) {
        const farewell = { method: "DELETE", headers: session, signal: AbortSignal.timeout(FAREWELL_MS) } as const;
        (await request(endpoint, farewell).catch(() => null))?.destroy();
      }
      closing.abort();
    },
  };
}

/** HTTP+SSE: all answers come on one stream, whose first event says where to post. */
export function sseWire(endpoint: Endpoint): Wire {
  const closing = ending();
  const { signal } = closing;
  let address = "";
  return {
    kind: "sse",

    async open(receiver) {
      const response = await request(endpoint, { method: "GET", headers: { accept: "text/event-stream" }, signal });
      if (!isOk(response)) throw refusal(response);
      if (!isEventStream(response)) throw new WireError("answered, but not with a stream of events");
      await new Promise<void>((resolve, reject) => {
        readEvents(response, ({ event, data }) => {
          if (event !== "endpoint") for (const message of messagesIn(data)) receiver.message(message);
          else address = data;
          if (address) resolve();
        })
          .then(() => Promise.reject(new WireError("ended its stream")))
          .catch((error: WireError) => {
            reject(error);
            receiver.closed(error.message);
          });
      });
    },

    async send(message: Fields) {
      const body = JSON.stringify(message);
      const response = await request(endpoint, { method: "POST", address, headers: POST_HEADERS, body, signal });
      response.destroy();
      if (!isOk(response)) throw refusal(response);
    },

    async close() {
      closing.abort();
    },
  };
}
