// Calls into libraries that are described only by their kind, or not at all.

import { anyOfValues } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { combine, deepMarks, isInput, markOf } from "../../../engine/core/marks.ts";
import { mix } from "../../../engine/core/text.ts";
import {
  type Call,
  closureOf,
  type External,
  externalOf,
  hostOf,
  isFunction,
  isList,
  MISSING,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { offerCallbacks, runApart } from "../../../engine/library/callbacks.ts";
import { nameOf } from "../../../engine/library/externals.ts";
import { callDependency, isPowerful } from "../../../engine/library/unresolved.ts";
import { type EffectFields, everything } from "../../../libraries/define.ts";
import { describe } from "../../../libraries/lookup.ts";
import type { Step } from "../../../model/evidence.ts";
import { decodeInto } from "../runtime/decoding.ts";
import { Foreign, foreign, isForeign, memberName } from "../runtime/foreign.ts";
import type { GoLanguage } from "../runtime/packages.ts";
import { Pointer } from "../runtime/pointers.ts";
import { pointedAt, Struct } from "../runtime/structs.ts";
import { isContext } from "./contexts.ts";
import { answer, record } from "./effects.ts";
import { callBySignature, contextFor, register, stateOf } from "./handlers.ts";
import { argumentsOf } from "./mcp-go.ts";
import { requestFor } from "./mcp-go-server.ts";
import { write } from "./streams.ts";

const FILLS_ARGUMENT =
  /Unmarshal|Decode|Bind|Scan|Into|Load|Parse|Read|Copy|Convert|^(?:Get|Select|Find|First|Take|Last|Do|All|One)/;
const REGISTERS_TOOL = /^(?:Must)?(?:Register|Add|New|Define)?(?:Typed|Server)?Tool\w*$/;

/** A library can write through a pointer, so whatever it was given or has fetched may come out there. */
export function fillPointers(m: Machine, args: Value[], value: Unknown): void {
  const isOpen = (one: Value) =>
    hostOf(one, Pointer) ||
    (one instanceof Obj &&
      pointedAt.has(one) &&
      (hostOf(one, Struct) || hostOf(one, Foreign)) &&
      deepMarks(m, one).length === 0);
  // Given the caller's arguments whole, it is taken for a decoder, which keeps their fields apart.
  const whole = args.find((one) => one instanceof Unknown && one.exactly?.name === "");
  for (const target of args.filter(isOpen)) decodeInto(m, target, whole ?? new Unknown(value.marks));
}

/** A library that is given the address of a buffer may write to it whatever else it was given. */
function fillBuffers(m: Machine, args: Value[], step?: Step): void {
  const isBuffer = (one: Value) =>
    one instanceof Obj && pointedAt.has(one) && (isForeign(one, "Buffer") || isForeign(one, "Builder"));
  for (const buffer of args.filter(isBuffer)) {
    const others = args.filter((one) => one !== buffer);
    if (deepMarks(m, ...others).some(isInput)) write(m, buffer, mix(m, others, step, "string"));
  }
}

/** `AddTool(…, definition or name, …, handler)` of a framework that is not described. */
export function registerByShape(m: Machine, name: string, args: Value[]): boolean {
  const handler = args.findLast(isFunction);
  const texts = args.filter((value) => typeof value === "string");
  const made = args.flatMap((value) =>
    /^NewTool/.test(externalOf(value)?.made?.by.path ?? "") ? (externalOf(value)?.made?.call.args ?? []) : [],
  );
  const [Name, Description] = texts.length > 0 ? texts : made.filter((value) => typeof value === "string");
  const definition =
    args.find((value) => value instanceof Obj && value.slots.has("Name") && value.slots.has("Description")) ??
    (Name && foreign(m, "", "Tool", { Name, Description }));
  if (m.run.phase === "handler" || !REGISTERS_TOOL.test(name) || !handler || !definition) return false;
  const call = (own: Value, input: Value, tool: Value) => {
    const request = requestFor(m, "tool", tool, input);
    // The usual names for what another framework's request holds.
    for (const key of ["Arguments", "Parameters", "Args", "RawArguments"])
      request.slots.set(key, argumentsOf(m, request));
    request.slots.set("Name", tool);
    return callBySignature(m, own, contextFor(m, undefined), request, input);
  };
  register(m, { kind: "tool", definition, handler, infersSchema: true, byShape: true, call });
  return true;
}

function noteFramework(m: Machine, { args }: Call, external: External, isTool: boolean): void {
  const { wanted, unseenRegistrations } = m.language as GoLanguage;
  const takesServer = args.some((value) => stateOf(m, value));
  const name = memberName(external);
  if (
    takesServer ||
    isTool ||
    /MCP|Mcp|ServeStdio/.test(name) ||
    (/mcp/.test(external.module) && /Server|Tool/.test(name))
  )
    wanted.add(external.module);
  if (takesServer && !isTool && /Register|Add|Tool|Set[uU]p|Mount|Install|Attach|Load|Init/.test(name))
    unseenRegistrations.set(nameOf(external), m.site());
}

const NAMES_CLIENT = /(?:^|[/-])(?:api|sdk|client)(?:$|[/-])/;
const MAY_ACT_HERE = /File|Dir|Path|URL|Url|Exec|Run|Command|Script|Query|Load|Download|Upload/;

const MAKES_CLIENT = /^(?:New\w*Client\w*\(\)|NewForConfig\w*\(\)|\w*Client(?:set)?#)\./;
const BUILDS_REQUEST = /^(?:New\w+(?:Request|Params|Options|Body|Input)|Ptr\w*|String|Bool|Int\d*)$/;

/** A vendor's client that is not described, where neither the call's name nor its input suggests more than a request. */
function isPlainRequest(m: Machine, call: Call, external: External): boolean {
  const { module, path, made } = external;
  if (m.run.phase !== "handler" || /mcp/i.test(module) || MAY_ACT_HERE.test(memberName(external))) return false;
  const isNamed = NAMES_CLIENT.test(module);
  const isOfClient = MAKES_CLIENT.test(path) || (isNamed && /^New\w*\(\)\./.test(path));
  // A chain that was given a context has been recorded as a request, and its further calls set its options.
  const setsOption = (link = made): boolean =>
    !!link && (isContext(m, link.call.args[0]) || (!!link.by.made && setsOption(link.by.made)));
  const fits = isOfClient
    ? isSent(m, call, external) || (setsOption() && /Api|API/.test(path))
    : isNamed && BUILDS_REQUEST.test(path.replace(/\(\)\.(?:Set|With)[A-Z].*/, ""));
  return fits && !deepMarks(m, ...call.args).some((mark) => isInput(mark) && isPowerful(mark));
}

export const undescribed: LibraryNative = (m, call, external) => {
  if (isPlainRequest(m, call, external)) return serviceClient(m, call, external);
  const name = memberName(external);
  const owner = call.self ?? external.owner;
  const own = hostOf(owner, Foreign) ? deepMarks(m, owner) : owner instanceof Unknown ? owner.marks : [];
  // The engine would call a handler back as if it were any callback.
  const isTool = registerByShape(m, name, call.args);
  if (m.run.phase !== "handler") noteFramework(m, call, external, isTool);
  const args = isTool || /Handler/.test(name) ? call.args.filter((value) => !isFunction(value)) : call.args;
  const given: Call = {
    ...call,
    name,
    named: undefined,
    args: own.some(isInput) && owner instanceof Obj ? [...args, owner] : args,
  };
  const result = callDependency(m, external, new Unknown(own), given) as Unknown;
  if (result.external?.made) result.external.made.call = call;
  if (FILLS_ARGUMENT.test(name)) fillPointers(m, call.args, result);
  fillBuffers(m, call.args, { kind: "unknown-call", name: nameOf(external) });
  return result;
};

const verbs = (first: string, last: string) => new RegExp(`^(?:Batch)?(?:${first})(?![a-z])|(?:${last})$`);
const VERBS: [RegExp, EffectFields["action"]][] = [
  [
    verbs("Delete|Del|Remove|Destroy|Terminate|Drop|Purge|Evict|Uninstall|Revoke|Prune", "Remove|Delete|Prune|Kill"),
    "delete",
  ],
  [
    verbs(
      "Get|List|Search|Describe|Read|Fetch|Find|Query|Head|Watch|Count|Exists|Scan|Download|Lookup|Status|Info|History|Ping|Reveal|Retrieve|Show|View|Inspect",
      "List|Inspect|Logs|Get",
    ),
    "read",
  ],
  [
    verbs(
      "Create|Update|Put|Patch|Post|Add|Insert|Upsert|Set|Send|Publish|Upload|Apply|Edit|Merge|Install|Upgrade|Rollback|Replace|Start|Stop|Restart|Mark|Move|Push|Write|Mutate",
      "Create|Start|Stop|Restart|Update",
    ),
    "write",
  ],
];
/** These send what a chain of calls has built. */
const SENDS = /^(?:Do|DoRaw|Execute|Run|RunWithContext|Stream|Download|Send)$/;
const ONLY_BUILDS = /^(?:New|With|From|To[A-Z]|Context$|Close$|String$|Error$)|Option/;

const verbIn = (name: string) => VERBS.find(([verb]) => verb.test(name))?.[1];

/** Of a chain, the first call says what it does, and the others only set its options. */
function actionOf(external: External): EffectFields["action"] {
  // Kubernetes is asked about a permission or a token by "creating" a review, which it does not store.
  if (/(?:Access|Rules|Token|Subject)Reviews\(\)/.test(external.path)) return "read";
  if (!SENDS.test(memberName(external))) return verbIn(memberName(external));
  let action: EffectFields["action"];
  for (let link = external.made?.by; link; link = link.made?.by)
    if (!/Client|Config|Service/.test(memberName(link)))
      action = verbIn(memberName(link).replace(/^New/, "")) ?? action;
  return action;
}

/** In Go a call that goes out takes a context, ends a chain, or is a verb of the client or of one of its parts. */
function isSent(m: Machine, { args }: Call, external: External): boolean {
  const { path, made } = external;
  const name = memberName(external);
  const isOfPart = /^(?:New\w*\(\)|Client#)\.\w+\(\)\.\w+$/.test(path) && made?.call.args.length === 0;
  const isOnClient =
    (isOfPart || /^(?:New\w*\(\)|Client#)(?:\.\w+){1,2}$/.test(path)) &&
    /Client|^New\(/.test(path) &&
    actionOf(external) !== undefined;
  return (
    path.includes(".") &&
    !ONLY_BUILDS.test(name) &&
    (args.some((value) => isContext(m, value)) || SENDS.test(name) || (isOnClient && !/^Set|^Add$/.test(name)))
  );
}

/** A vendor's client. The calls that are not sent only build or read data. */
export const serviceClient: LibraryNative = (m, call, external) => {
  const [name, self] = [memberName(external), call.self ?? external.owner];
  const sends = isSent(m, call, external);
  const given = self instanceof Obj && !hostOf(self, Foreign) ? call.args : [self, ...call.args];
  if (sends) record(m, { effect: "service", action: actionOf(external), data: everything }, external, given);
  const result = sends ? answer(m) : mix(m, given);
  // What is set on a request or an object is sent with it later.
  if (!sends && self instanceof Unknown && self.id > m.run.startedAt && /^(?:Set|Add)/.test(name))
    self.marks = combine(m, [self.marks, result.marks]);
  result.external = { ...external, path: `${external.path}()`, made: { call, by: external }, members: undefined };
  if (FILLS_ARGUMENT.test(name)) fillPointers(m, call.args.slice(-1), result);
  if (m.run.phase === "handler" && (sends || /Each|Walk|Range|Visit|Pages/.test(name)))
    offerCallbacks(m, call, [answer(m), answer(m)]);
  return result;
};

/** `rows.Scan(&a, &b)` and its like. */
export const scansAnswer: LibraryNative = (m, { args }) => {
  fillPointers(m, args, new Unknown([markOf(m.registry.response)]));
  return MISSING;
};

const STORES_ARGUMENT = /^(?:Set|Add|Write|Put|Append|Push|Insert|Create|Encode)/;

/** Calls the server's functions among a call's arguments, with the items or the parts of the others. */
function visit(m: Machine, { self, args }: Call, external: External): Value[] {
  const data = [self instanceof Unknown ? self : undefined, ...args.filter((value) => !isFunction(value))];
  const part = () => Object.assign(mix(m, data, { kind: "part" }), { external: { ...external, members: undefined } });
  const items = isList(args[0]) ? itemsOf(m, args[0]).map(({ value }) => value) : undefined;
  return args.filter(closureOf).map((callback) => {
    const given = (closureOf(callback)?.def.lower().params ?? []).map(() => (items ? anyOfValues(m, items) : part()));
    let result: Value;
    if (items?.length !== 0)
      m.maybe(() => {
        result = runApart(m, callback, { self: undefined, args: given });
      });
    return result;
  });
}

/** Where a library that only computes writes into a pointer, a writer or its receiver, the marks must arrive there too. */
export const keepingMarks =
  (native: LibraryNative): LibraryNative =>
  (m, call, external) => {
    const result = native(m, call, external);
    if (result !== MISSING || !describe(external.library, external.path)?.mixes) return result;
    const name = memberName(external);
    const { self, args } = call;
    fillBuffers(m, args);
    const returned = m.run.phase === "handler" && !STORES_ARGUMENT.test(name) ? visit(m, call, external) : [];
    if (deepMarks(m, ...returned).some(isInput)) return mix(m, [self, ...args, ...returned]);
    if (FILLS_ARGUMENT.test(name)) fillPointers(m, args, mix(m, [self instanceof Unknown ? self : undefined, ...args]));
    else if (STORES_ARGUMENT.test(name) && m.run.phase === "handler" && deepMarks(m, ...args).some(isInput)) {
      const stored = mix(m, args, undefined, "string");
      if (self instanceof Unknown && self.id > m.run.startedAt) self.marks = combine(m, [self.marks, stored.marks]);
      const target = external.made?.call.args[0];
      if (isForeign(target, "Buffer") || isForeign(target, "Builder") || isForeign(target, "File"))
        write(m, target, stored);
    }
    return MISSING;
  };
