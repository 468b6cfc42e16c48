// The `mcp` package of `github.com/mark3labs/mcp-go`. Its options are functions here too, so the server's own can stand among them.

import { callFunction } from "../../../engine/core/calls.ts";
import { isNullishCond, truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, not } from "../../../engine/core/conditions.ts";
import { get, set } from "../../../engine/core/heap.ts";
import { append, forEachItem } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { type Call, isFunction, isList, MISSING, type Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { asserted, hasType, TYPE_ARGUMENT } from "../runtime/assertions.ts";
import { index, makeMap, setIndex } from "../runtime/collections.ts";
import { encode } from "../runtime/encoding.ts";
import { outsideFailure, succeeds, tuple } from "../runtime/errors.ts";
import { byMember, foreign, itemsFrom, type MemberNative, memberName } from "../runtime/foreign.ts";
import { typeAt } from "../runtime/packages.ts";
import { pointerTo } from "../runtime/pointers.ts";
import { STRING } from "../types.ts";
import { cast, typeNamedIn } from "./containers.ts";
import { sprintf } from "./format.ts";
import { callBySignature } from "./handlers.ts";
import { schemaFor } from "./schemas.ts";
import { unmarshal } from "./streams.ts";

export const MODULE = "github.com/mark3labs/mcp-go";
export const TYPES = `${MODULE}/mcp`;

const struct = (m: Machine, name: string, fields?: Record<string, Value>) =>
  Object.assign(foreign(m, TYPES, name, fields), { madeAt: m.site() });

/** A call that gives an option, which later changes its target. */
export const option =
  (apply: (m: Machine, target: Value, args: Value[], call: Call, name: string) => void): MemberNative =>
  (m, args, call, external) =>
    m.native((_, { args: [target] }) => void apply(m, target, args, call, memberName(external)));

export function withOptions<Target extends Value>(m: Machine, target: Target, call: Call, start: number): Target {
  forEachItem(m, itemsFrom(call, start), ({ value }) =>
    m.each(value, (one) => (isFunction(one) ? callFunction(m, one, target) : undefined)),
  );
  return target;
}

export const sets = (key: string) => option((m, target, [value]) => set(m, target, key, value));
const lowerFirst = (name: string) => name.replace(/^./, (letter) => letter.toLowerCase());
const KEYWORDS: Record<string, string> = { Min: "minimum", Max: "maximum", ArgumentDescription: "description" };

function newTool(m: Machine, name: Value): Obj {
  const InputSchema = struct(m, "ToolInputSchema", { Type: "object", Properties: makeMap(m), Required: m.list([]) });
  const hints = { ReadOnlyHint: false, DestructiveHint: true, IdempotentHint: false, OpenWorldHint: true };
  const Annotations = struct(
    m,
    "ToolAnnotation",
    Object.fromEntries(Object.entries(hints).map(([key, value]) => [key, pointerTo(m, value)])),
  );
  return struct(m, "Tool", { Name: name, InputSchema, Annotations });
}

function typed(m: Machine, name: string): Obj {
  const schema = makeMap(m);
  const type = /^With([A-Z][a-z]+)/.exec(name)?.[1]?.toLowerCase();
  if (type !== "any") setIndex(m, schema, "type", type);
  return schema;
}

const addsProperty = option((m, tool, [name], call, kind) => {
  const [schema, whole] = [withOptions(m, typed(m, kind), call, 1), get(m, tool, "InputSchema")];
  const required = get(m, whole, "Required");
  m.under(
    truthy(m, get(m, schema, "%required")),
    () => isList(required) && append(m, required, [{ value: name, when: ALWAYS }]),
  );
  setIndex(m, get(m, whole, "Properties"), name, schema);
});

export const argumentsOf = (m: Machine, request: Value): Value => get(m, get(m, request, "Params"), "Arguments");

/** `GetString`, `RequireInt`, `ParseBoolean` and their like. */
function getArgument(m: Machine, request: Value, [key, fallback]: Value[], name: string): Value {
  const [given, type] = [index(m, argumentsOf(m, request), key), typeNamedIn(name)];
  const value = type.kind === "string" ? asserted(m, given, type) : cast(m, given, type);
  const fits = type.kind === "string" ? hasType(m, given, STRING) : not(isNullishCond(m, given));
  if (name.startsWith("Require"))
    return given instanceof Unknown ? value : tuple(m, value, m.choose(fits, null, outsideFailure(m)));
  // The caller may as well send the default, so only one that the caller could not send need be kept apart.
  const addsNothing = given instanceof Unknown && (fallback === "" || type.kind !== "string" || fallback === undefined);
  return addsNothing ? value : m.narrow(m.choose(fits, value, fallback));
}

export const result = (m: Machine, content: Value[], IsError = false) =>
  struct(m, "CallToolResult", { Content: m.listOf(content), IsError });

export const MCP_GO_TYPES = byMember(
  {
    NewTool: (m, [name], call) => withOptions(m, newTool(m, name), call, 1),
    NewToolWithRawSchema: (m, [Name, Description, RawInputSchema]) =>
      struct(m, "Tool", { Name, Description, RawInputSchema }),
    NewPrompt: (m, [Name], call) => withOptions(m, struct(m, "Prompt", { Name }), call, 1),
    NewResource: (m, [URI, Name], call) => withOptions(m, struct(m, "Resource", { URI, Name }), call, 2),
    NewResourceTemplate: (m, [URITemplate, Name], call) =>
      withOptions(m, struct(m, "ResourceTemplate", { URITemplate, Name }), call, 2),
    "WithDescription|WithPromptDescription|WithResourceDescription|WithTemplateDescription": sets("Description"),
    "WithToolTitle|WithPromptTitle|WithResourceTitle|WithTemplateTitle": sets("Title"),
    WithRawInputSchema: sets("RawInputSchema"),
    "WithInputSchema|WithCachedInputSchema|WithCachedInputSchemaKey": option((m, tool, _, { named }) =>
      set(m, tool, "RawInputSchema", schemaFor(m, typeAt(m, named?.get(TYPE_ARGUMENT)))),
    ),
    WithToolAnnotation: sets("Annotations"),
    "WithTitleAnnotation|WithReadOnlyHintAnnotation|WithDestructiveHintAnnotation|WithIdempotentHintAnnotation|WithOpenWorldHintAnnotation":
      option((m, tool, [value], _, name) =>
        set(
          m,
          get(m, tool, "Annotations"),
          name.slice("With".length, -"Annotation".length),
          name.includes("Hint") ? pointerTo(m, value) : value,
        ),
      ),
    "WithString|WithNumber|WithInteger|WithBoolean|WithObject|WithArray|WithAny": addsProperty,
    Required: option((m, schema) => set(m, schema, "%required", true)),
    "Description|Title|Pattern|MaxLength|MinLength|Max|Min|MultipleOf|Properties|AdditionalProperties|Items|MinItems|MaxItems|UniqueItems":
      option((m, schema, [value], _, name) => setIndex(m, schema, KEYWORDS[name] ?? lowerFirst(name), value)),
    "DefaultString|DefaultNumber|DefaultBool|DefaultArray": option((m, schema, [value]) =>
      setIndex(m, schema, "default", value),
    ),
    Enum: option((m, schema, _, call) => setIndex(m, schema, "enum", m.list(itemsFrom(call, 0)))),
    "WithStringItems|WithNumberItems|WithIntegerItems|WithBooleanItems|WithStringEnumItems": option(
      (m, schema, [values], call, name) => {
        const items = withOptions(m, typed(m, name), call, 0);
        if (name.includes("Enum")) setIndex(m, items, "enum", values);
        setIndex(m, schema, "items", items);
      },
    ),
    "NewTypedToolHandler|NewStructuredToolHandler": (m, [handler]) =>
      m.native((_, { args: [context, request] }) =>
        callBySignature(m, handler, context, request, encode(m, argumentsOf(m, request))),
      ),
    "CallToolRequest#.GetArguments|GetRawArguments": (m, _, { self }) => argumentsOf(m, self),
    "CallToolRequest#.BindArguments": (m, [target], { self }) => unmarshal(m, argumentsOf(m, self), target),
    ExtractString: (m, [map, key]) => asserted(m, index(m, map, key), STRING),
    ExtractMap: (m, [map, key]) => index(m, map, key),
    "ToBoolPtr|ToInt64Ptr": (m, [value]) => pointerTo(m, value),
    NewToolResultJSON: (m, args) => succeeds(m, result(m, args)),
    "NewToolResultError|NewToolResultErrorFromErr": (m, args) => result(m, args, true),
    NewToolResultErrorf: (m, _, call) => result(m, [sprintf(m, call, 0)], true),
    "Tool#.GetName": (m, _, { self }) => get(m, self, "Name"),
  },
  (m, args, { self }, external) => {
    const name = memberName(external);
    if (/^CallToolRequest#\.(?:Get|Require)/.test(external.path)) return getArgument(m, self, args, name);
    if (/^Parse(?:Argument|Boolean|U?Int\d*|Float\d+|String|StringMap)$/.test(name))
      return getArgument(m, args[0], args.slice(1), name);
    if (name.startsWith("NewToolResult")) return result(m, args);
    if (/^New\w+(?:Content|Result|Message|Link|Resource)$/.test(name))
      return struct(m, name.slice("New".length), { Text: args[0], Content: m.listOf(args) });
    return /^(?:With|Argument|Required)/.test(name) ? m.native(() => undefined) : MISSING;
  },
);
