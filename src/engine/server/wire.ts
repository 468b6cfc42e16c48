// Servers that parse JSON-RPC by hand. They are sent real messages, and their replies are read back.
import { ALWAYS } from "../core/conditions.ts";
import { get } from "../core/heap.ts";
import type { Machine } from "../core/machine.ts";
import { anyOf, merge } from "../core/merge.ts";
import { type Alternative, Obj, type Value } from "../core/values.ts";
import { fromJson } from "../library/json.ts";
import { LIMITS } from "../limits.ts";
import { bounded } from "./bounded.ts";
import type { Channel, Socket } from "./registry.ts";
import { sendRequest } from "./router.ts";
import { Run } from "./run.ts";

const METHODS = ["tools/list", "tools/call", "resources/list", "resources/read", "prompts/list", "prompts/get"];
const GREETING = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "client", version: "1" } };

/** Sends one message, and returns the `result` of each reply. */
function exchange(m: Machine, channel: Channel, method: Value, params: Value): Alternative<Value>[] {
  const isNotification = typeof method === "string" && method.startsWith("notifications/");
  m.run.message = m.object({ jsonrpc: "2.0", ...(!isNotification && { id: 1 }), method, params });
  m.run.replies.length = 0;
  const { pc } = m;
  channel.deliver();
  m.pc = pc;
  m.run.message = undefined;
  return m.run.replies.flatMap(({ value, when }) =>
    m
      .options(get(m, value, "result"))
      .filter((option) => option.value instanceof Obj)
      .map((option) => ({ value: option.value, when: m.logic.and(when, option.when) })),
  );
}

export function adoptHandWrittenDispatch(m: Machine, requests: Map<Socket, Run>): void {
  const channels: [Channel, Run | undefined][] = m.registry.channels.map((channel) => [channel, undefined]);
  for (const [socket, run] of requests) {
    if (run.reaches.length === 0 && !run.stopped)
      channels.push([
        { kind: "http", deliver: () => sendRequest(m, socket), site: socket.site, when: socket.when },
        run,
      ]);
  }
  let adopted = false;
  for (const [channel, request] of channels) {
    bounded(m, new Run("request"), channel.when, LIMITS.startupSteps, () => {
      const greetings = exchange(m, channel, "initialize", fromJson(m, GREETING));
      exchange(m, channel, "notifications/initialized", m.object());
      const lists = exchange(m, channel, "tools/list", m.object()).filter(
        ({ value }) => get(m, value, "tools") !== undefined,
      );
      if (lists.length === 0) return;
      m.registry.name ??= get(m, get(m, merge(m, greetings), "serverInfo"), "name");
      const { kind, site } = channel;
      if (request) request.reaches.push({ kind, site, when: anyOf(m, lists) });
      else m.registry.served.push({ kind, site, when: channel.when });
      if (!adopted) adopt(m, channel);
      adopted = true;
    });
  }
}

function adopt(m: Machine, channel: Channel): void {
  const handler = m.native((_, { args: [request] }) => {
    const replies = exchange(m, channel, get(m, request, "method"), get(m, request, "params"));
    // Of several replies on one path, the last is taken.
    return replies.reduce(
      (earlier: Value, { value, when }) => m.choose(earlier === undefined ? ALWAYS : when, value, earlier),
      undefined,
    );
  });
  for (const method of METHODS)
    m.registry.rawHandlers.push({
      method,
      handler,
      external: undefined,
      site: channel.site,
      when: channel.when,
      guessed: true,
    });
}
