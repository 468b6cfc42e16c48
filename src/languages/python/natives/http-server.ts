// The standard library's `http.server`: a handler class with a method for each verb.
import { noteReplyHeaders } from "../../../engine/conduct/practices.ts";
import { equal } from "../../../engine/core/compare.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { filled, hostOf, MISSING, Obj, type Value } from "../../../engine/core/values.ts";
import { instanceOf } from "../../../engine/library/externals.ts";
import { nothing, table, withMembers } from "../../table.ts";
import { callMethod } from "../runtime/attributes.ts";
import { blankInstance, findInClass } from "../runtime/classes.ts";
import { Class } from "../runtime/kinds.ts";
import { exchangeOf } from "./exchange.ts";
import { given, type Natives } from "./support.ts";

function handle(m: Machine, type: Value): undefined {
  const exchange = exchangeOf(m);
  if (!exchange || !(type instanceof Obj) || !hostOf(type, Class))
    return void m.run.unknownMiddleware.add("a handler that could not be resolved");
  const { request, headers, asgi } = exchange;
  const handler = blankInstance(m, type);
  const method = get(m, request, "method");
  const wfile = withMembers(
    m,
    m.object(),
    table({ write: (_, { args }) => m.run.noteReply(m, args[0]) ?? null, flush: nothing }),
  );
  const rfile = m.object({ read: get(m, request, "body") });
  const fields = { headers, path: get(m, asgi[0], "path"), command: method, rfile, wfile, server: filled() };
  for (const [name, value] of Object.entries(fields)) handler.slots.set(name, value);
  handler.slots.set(
    "send_header",
    m.native((_, { args }) => void noteReplyHeaders(m, args)),
  );
  for (const verb of ["GET", "POST"]) {
    if (findInClass(m, type, `do_${verb}`) !== MISSING)
      m.under(equal(m, method, verb), () => callMethod(m, handler, `do_${verb}`));
  }
}

export const HTTP_SERVER_NATIVES: Natives = {
  "http-server": (m, call, external) => {
    const [address, type] = [given(m, call, 0, "server_address"), given(m, call, 1, "RequestHandlerClass")];
    m.registry.sockets.push({
      app: m.native(() => m.each(type, (single) => handle(m, single))),
      style: "asgi",
      host: get(m, address, 0),
      port: get(m, address, 1),
      site: m.site(),
      when: m.reached(),
    });
    return instanceOf(m, external, "Server#");
  },
};
