// The routers of gin, echo, chi and gorilla/mux.
import { callFunction } from "../../../engine/core/calls.ts";
import { get, set } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { type Item, isFunction, MISSING, Obj, type Value } from "../../../engine/core/values.ts";
import { encode } from "../runtime/encoding.ts";
import { byMember, foreign, itemsFrom, type MemberNative, memberName } from "../runtime/foreign.ts";
import { headers } from "./requests.ts";
import { addRoute, dispatch, listen, routerOf, routers, serve } from "./serving.ts";
import { PAIR_MEMBERS } from "./urls.ts";

const METHOD = /^(?:get|post|put|patch|delete|head|options|any|handle|handlefunc|method|methodfunc|match|add)$/i;

function group(m: Machine, parent: Value, module: string, prefix: Value, middleware: Item[]): Obj {
  const [outer, made] = [routerOf(parent), foreign(m, module, "Group")];
  routers.set(made, {
    prefix: outer.prefix + (typeof prefix === "string" ? prefix.replace(/\/$/, "") : ""),
    parent: outer,
    middleware,
    routes: outer.routes,
  });
  return made;
}

const onRouter: MemberNative = (m, args, call, external) => {
  const [name, { self }, { module }, [first, second]] = [memberName(external), call, external, args];
  const placed = (start: number) =>
    itemsFrom(call, start).map((item) => ({ ...item, when: m.logic.and(item.when, m.reached()) }));
  if (!(self instanceof Obj) || !/^(?:Engine|Echo|Mux|Group)#/.test(external.path)) return MISSING;
  if (name === "Use" || name === "Pre") routerOf(self).middleware.push(...placed(0));
  else if (name === "ServeHTTP") dispatch(m, self, first, second);
  else if (/^(?:Run|Start)(?:TLS)?$/.test(name)) return listen(m, first ?? ":8080", self);
  else if (name === "Mount") addRoute(m, self, first, placed(1), { subtree: true, strips: true });
  else if (name === "With") return group(m, self, module, "", placed(0));
  else if (/^(?:Group|Route|PathPrefix|Path)$/.test(name)) {
    const build = module.includes("chi") ? args.find(isFunction) : undefined;
    const made = group(m, self, module, first, build ? [] : placed(1));
    if (build) callFunction(m, build, made);
    return made;
  } else if (/^Handler(?:Func)?$/.test(name) && args.length === 1) addRoute(m, self, "/", placed(0));
  else if (METHOD.test(name)) {
    const start = args.length > 2 && (typeof second === "string" || name === "Match") ? 1 : 0;
    addRoute(m, self, args[start], placed(start + 1));
  }
  return self;
};

const requestIn = (m: Machine, context: Value) =>
  get(m, context, isFunction(get(m, context, "Request")) ? "%request" : "Request");
const ofRequest = (m: Machine, context: Value, key: string) => get(m, requestIn(m, context), key);

export const ROUTERS = byMember(
  {
    "New|Default|NewRouter|NewMux": (m, _, __, { module }) => {
      const made = foreign(m, module, module.includes("gin") ? "Engine" : module.includes("echo") ? "Echo" : "Mux");
      routerOf(made);
      return made;
    },
    "WrapH|WrapF|WrapHandler": (m, [handler]) =>
      m.native((_, { args: [context] }) => serve(m, handler, get(m, context, "Writer"), requestIn(m, context))),
    "HandlerFunc|MiddlewareFunc": (_, [handler]) => handler,
    "Context#.GetHeader": (m, args, call, external) =>
      PAIR_MEMBERS.Get?.(m, args, { ...call, self: ofRequest(m, call.self, "Header") }, external),
    "Context#.Query|QueryParam|DefaultQuery": (m, [name], { self }) =>
      get(m, get(m, ofRequest(m, self, "URL"), "%query"), name),
    "Context#.Path|FullPath": (m, _, { self }) => get(m, ofRequest(m, self, "URL"), "Path"),
    "Context#.Response": (m, _, { self }) => get(m, self, "Writer"),
    "Context#.SetRequest": (m, [request], { self }) => void set(m, self, "%request", request),
    "Context#.Header": (m, args, call, external) =>
      PAIR_MEMBERS["Set|Add"]?.(m, args, { ...call, self: headers(m) }, external),
    "Context#.Abort|AbortWithStatus|AbortWithStatusJSON|AbortWithError": (m, _, { self }) =>
      void set(m, self, "%aborted", true),
    "Context#.JSON": (m, [, body]) => void m.run.noteReply(m, encode(m, body)),
  },
  onRouter,
);
