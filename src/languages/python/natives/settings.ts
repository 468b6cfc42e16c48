// Settings that libraries read from the environment: pydantic-settings, dotenv and decouple.
import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { isNullishCond } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { type Call, hostOf, type Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { attribute, callMethod } from "../runtime/attributes.ts";
import { builtinClass } from "../runtime/classes.ts";
import { makeDict } from "../runtime/dicts.ts";
import { keyOf, publicFields } from "../runtime/hints.ts";
import { Class, Form, inherits, type RuntimeModule } from "../runtime/kinds.ts";
import { environment } from "../runtime/process.ts";
import { baseModel } from "../runtime/pydantic.ts";
import { defaultOf, type Field } from "../runtime/records.ts";
import { given, type Natives, raiseUnless } from "./support.ts";

const variable = (m: Machine, name: Value): Value => callMethod(m, environment(m), "get", [name]);

/** A variable's text as the field's type. A switch that is set is taken to be turned from its default. */
function asType(m: Machine, text: Value, { annotation, default: written }: Field): Value {
  const form = hostOf(annotation, Form);
  const type = form && /^(Optional|Union|Annotated)$/.test(form.origin) ? form.args[0] : annotation;
  const name = hostOf(type, Class)?.name;
  if (name === "bool")
    return typeof text === "string" ? /^(1|on|t|true|y|yes)$/i.test(text) : defaultOf(m, written) !== true;
  if (name === "int" || name === "float" || inherits(type, "Enum")) return callFunction(m, type, text);
  const isText = name === "str" || hostOf(type, Form)?.origin === "Literal";
  return isText || !(text instanceof Unknown) ? text : Object.assign(new Unknown(text.marks), { known: "filled" });
}

function readSettings(m: Machine, self: Obj, { named: passed }: Call): Value {
  const type = self.parent as Obj;
  const prefix =
    get(m, attribute(m, type, "model_config"), "env_prefix") ??
    attribute(m, attribute(m, type, "Config"), "env_prefix");
  const named = new Map(passed);
  for (const field of publicFields(m, type)) {
    const key = keyOf(field);
    if (named.has(key) || named.has(field.name)) continue;
    const text = variable(m, (key === field.name && typeof prefix === "string" ? prefix + key : key).toUpperCase());
    const isRequired =
      field.default === undefined ||
      (!hostOf(field.default, Form)?.named.has("default_factory") && defaultOf(m, field.default) === undefined);
    if (isRequired) raiseUnless(m, not(isNullishCond(m, text)), "ValueError");
    named.set(
      key,
      m.each(text, (value) => (value === null ? undefined : asType(m, value, field))),
    );
  }
  return invoke(m, attribute(m, baseModel(m), "__init__"), { self: undefined, args: [self], named });
}

export const PYDANTIC_SETTINGS: RuntimeModule = {
  functions: { SettingsConfigDict: (m, call) => makeDict(m, call) },
  values: {
    BaseSettings: (m) =>
      builtinClass(m, "BaseSettings", () => ({ bases: [baseModel(m)], methods: { __init__: readSettings } })),
  },
};

export const SETTINGS_NATIVES: Natives = {
  environment,
  "read-variable": (m, call) =>
    callMethod(m, environment(m), "get", [given(m, call, 0, "option"), given(m, call, 1, "default")]),
};
