// Calls into libraries that are described only by their kind, or not at all.
import type { Machine } from "../../../engine/core/machine.ts";
import { combine, deepMarks, isInput, markOf } from "../../../engine/core/marks.ts";
import { mix } from "../../../engine/core/text.ts";
import {
  type Call,
  type External,
  externalOf,
  hostOf,
  isFunction,
  MISSING,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { offerCallbacks } from "../../../engine/library/callbacks.ts";
import { callDependency } from "../../../engine/library/unresolved.ts";
import { type EffectFields, everything } from "../../../libraries/define.ts";
import { decodeInto } from "../runtime/decoding.ts";
import { Foreign, foreign, memberName } from "../runtime/foreign.ts";
import { Pointer } from "../runtime/pointers.ts";
import { pointedAt, Struct } from "../runtime/structs.ts";
import { isContext } from "./contexts.ts";
import { answer, record } from "./effects.ts";
import { callBySignature, contextFor, register } from "./handlers.ts";
import { requestFor } from "./mcp-go.ts";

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
  for (const target of args.filter(isOpen)) decodeInto(m, target, new Unknown(value.marks));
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
  const call = (own: Value, input: Value, tool: Value) =>
    callBySignature(m, own, contextFor(m, undefined), requestFor(m, "tool", tool, input), input);
  register(m, { kind: "tool", definition, handler, infersSchema: true, byShape: true, call });
  return true;
}

export const undescribed: LibraryNative = (m, call, external) => {
  const name = memberName(external);
  const owner = call.self ?? external.owner;
  const own = hostOf(owner, Foreign) ? deepMarks(m, owner) : owner instanceof Unknown ? owner.marks : [];
  // The engine would call a handler back as if it were any callback.
  const args =
    registerByShape(m, name, call.args) || /Handler/.test(name)
      ? call.args.filter((value) => !isFunction(value))
      : call.args;
  const given: Call = {
    ...call,
    name,
    named: undefined,
    args: own.some(isInput) && owner instanceof Obj ? [...args, owner] : args,
  };
  const result = callDependency(m, external, new Unknown(own), given) as Unknown;
  if (result.external?.made) result.external.made.call = call;
  if (FILLS_ARGUMENT.test(name)) fillPointers(m, call.args, result);
  return result;
};

const VERBS: [RegExp, EffectFields["action"]][] = [
  [
    /^(?:Batch)?(?:Delete|Del$|Remove|Destroy|Terminate|Drop|Purge|Evict|Uninstall|Revoke|Flush(?:All|DB)|Prune)|(?:Remove|Delete|Prune|Kill)$/,
    "delete",
  ],
  [
    /^(?:Batch)?(?:Get|List|Search|Describe|Read|Fetch|Find|Query|Head|Watch|Count|Exists|Scan|Download|Stream|Lookup|Status|Info|History|Ping)|(?:List|Inspect|Logs|Get)$/,
    "read",
  ],
  [
    /^(?:Batch)?(?:Create|Update|Put|Patch|Post|Add|Insert|Upsert|Set|Send|Publish|Upload|Apply|Edit|Merge|Install|Upgrade|Rollback|Replace|Start|Stop|Restart|Mark|Move|Push|Write)|(?:Create|Start|Stop|Restart|Update)$/,
    "write",
  ],
];
/** These send what a chain of calls has built. */
const SENDS = /^(?:Do|DoRaw|Execute|Run|RunWithContext|Stream|Download|Send)$/;
const ONLY_BUILDS = /^(?:New|With|From|To[A-Z]|Context$|Close$|String$|Error$)|Option/;

function actionOf(external: External): EffectFields["action"] {
  for (let link: External | undefined = external; link; link = link.made?.by) {
    const name = memberName(link).replace(/^New/, "");
    const found = !SENDS.test(name) && VERBS.find(([verb]) => verb.test(name));
    if (found) return found[1];
    if (link === external && !SENDS.test(name)) return undefined;
  }
  return undefined;
}

/** A vendor's client. In Go a call that goes out takes a context, or ends a chain; the others only build or read data. */
export const serviceClient: LibraryNative = (m, call, external) => {
  const [name, self] = [memberName(external), call.self ?? external.owner];
  const isMethod = external.path.includes(".");
  const isOnClient =
    /^(?:New\w*\(\)|Client#)(?:\.\w+){1,2}$/.test(external.path) &&
    /Client|^New\(/.test(external.path) &&
    actionOf(external) !== undefined;
  const sends =
    isMethod &&
    !ONLY_BUILDS.test(name) &&
    (call.args.some((value) => isContext(m, value)) || SENDS.test(name) || (isOnClient && !/^Set|^Add$/.test(name)));
  const given = self instanceof Obj && !hostOf(self, Foreign) ? call.args : [self, ...call.args];
  if (sends) record(m, { effect: "service", action: actionOf(external), data: everything }, external, given);
  const result = sends ? answer(m) : mix(m, given);
  // What is set on a request or an object is sent with it later.
  if (!sends && self instanceof Unknown && m.run.phase === "handler" && /^(?:Set|Add)/.test(name))
    self.marks = combine(m, [self.marks, result.marks]);
  result.external = { ...external, path: `${external.path}()`, made: { call, by: external }, members: undefined };
  if (FILLS_ARGUMENT.test(name)) fillPointers(m, call.args.slice(-1), result);
  if (m.run.phase === "handler") offerCallbacks(m, call, [answer(m), answer(m)]);
  return result;
};

/** `rows.Scan(&a, &b)` and its like. */
export const scansAnswer: LibraryNative = (m, { args }) => {
  fillPointers(m, args, new Unknown([markOf(m.registry.response)]));
  return MISSING;
};
