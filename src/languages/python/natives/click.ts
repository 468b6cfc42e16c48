// click and typer: a function with parameters from the command line.
import { invoke } from "../../../engine/core/calls.ts";
import { truthy } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import { get, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { awaited } from "../../../engine/core/promises.ts";
import {
  type Call,
  closureOf,
  externalOf,
  filled,
  hostOf,
  isFunction,
  isList,
  type Native,
  Obj,
  type Value,
} from "../../../engine/core/values.ts";
import { itself, table, withMembers } from "../../table.ts";
import { attribute } from "../runtime/attributes.ts";
import { type Parameter as Declared, parametersOf } from "../runtime/functions.ts";
import { Class, Form } from "../runtime/kinds.ts";
import { Command, choicesOf, keyOf, mainSpelling, type Parameter, valuesOf } from "./commands.ts";
import { lastName, type Natives, Written } from "./support.ts";

class Program extends Command {
  declare readonly subcommands: Program[];
  action: Value;
  /** Its function runs even where no subcommand is given. */
  runsAlone = false;
  /** Its parameters are read from its function's signature. */
  readonly isTyped: boolean;

  constructor(isTyped: boolean) {
    super();
    this.isTyped = isTyped;
  }

  override method(name: string): Native | undefined {
    const method = METHODS.get(name);
    return method && ((m, call) => method(m, this, call));
  }
}

/** What the decorators below `@click.command()` have said of a function. */
const notes = new WeakMap<Obj, { parameters: Parameter[]; takes?: string }>();

function notesOn(fn: Value) {
  const found = (fn instanceof Obj && notes.get(fn)) || { parameters: [] };
  if (fn instanceof Obj) notes.set(fn, found);
  return found as NonNullable<ReturnType<typeof notes.get>>;
}

const textOrNothing = (value: Value) => {
  const first = isList(value) ? value.items[0]?.value : value;
  return typeof first === "string" ? first : undefined;
};

function clickParameter(m: Machine, { args, named }: Call, isOption: boolean): Parameter {
  const option = (name: string) => named?.get(name);
  const names = args.filter((name) => typeof name === "string");
  const spellings = names.filter((name) => name.startsWith("-")).map((name) => name.split("/")[0]?.trim() ?? "");
  const isSwitch =
    option("is_flag") === true ||
    option("count") === true ||
    names.some((name) => name.includes("/")) ||
    !!named?.has("flag_value");
  const isMany = option("multiple") === true || option("nargs") === -1;
  const written = option("default");
  const fallback = isFunction(written) ? invoke(m, written, { self: undefined, args: [] }) : written;
  const turnsOff = fallback === true && !named?.has("flag_value");
  return {
    key: keyOf(names.find((name) => !name.startsWith("-")) ?? mainSpelling(spellings)).toLowerCase(),
    spellings: turnsOff
      ? spellings.map((name) => names.find((both) => both.startsWith(`${name}/`))?.split("/")[1] ?? name)
      : spellings,
    kind: isSwitch ? "switch" : isMany ? "many" : "value",
    fallback: fallback ?? (option("count") === true ? 0 : isSwitch ? false : isMany ? m.listOf([]) : undefined),
    whenGiven: option("flag_value") ?? (option("count") === true ? 1 : !turnsOff),
    required: option("required") === true || (!isOption && option("required") !== false && written === undefined),
    env: textOrNothing(option("envvar")),
    type: externalOf(option("type"))?.made?.call.named?.get("path_type") ?? option("type"),
  };
}

function typerParameter(m: Machine, { name, annotation, default: written }: Declared): Parameter {
  const form = hostOf(annotation, Form);
  const [whole, ...extras] = form?.origin === "Annotated" ? form.args : [annotation];
  const optional = hostOf(whole, Form);
  const type = optional && /^(Optional|Union)$/.test(optional.origin) ? optional.args[0] : whole;
  const asDefault = hostOf(written, Written);
  const hint = asDefault ?? extras.map((extra) => hostOf(extra, Written)).find(Boolean);
  const [first, ...others] = hint?.call.args ?? [];
  const fallback = asDefault ? (first ?? hint?.call.named?.get("default")) : written;
  const isMissing =
    fallback === undefined || (fallback instanceof Obj && !fallback.host && !fallback.items && !fallback.parent);
  const own = (asDefault ? others : [first, ...others]).filter((text) => typeof text === "string");
  const isOption = hint ? hint.kind === "Option" : !isMissing;
  const dashed = name.replaceAll("_", "-");
  const isSwitch = hostOf(type, Class)?.name === "bool";
  const spelled = isSwitch ? `--${dashed}/--no-${dashed}` : `--${dashed}`;
  const named = new Map<string, Value>([
    ["type", type],
    ["required", isMissing],
    ["is_flag", isSwitch],
    ["envvar", hint?.call.named?.get("envvar")],
  ]);
  if (!isMissing) named.set("default", fallback);
  const args = [...(isOption ? (own.length > 0 ? own : [spelled]) : []), name];
  return { ...clickParameter(m, { self: undefined, args, named }, isOption), key: name };
}

const isContext = ({ annotation }: Declared) => externalOf(annotation)?.path.endsWith("Context") ?? false;
const currentContext = (m: Machine) => m.singleton(currentContext, () => ({ context: undefined as Value }));

function contextFor(m: Machine, values: ReturnType<typeof valuesOf>, shared: Value): Obj {
  const params = m.object(Object.fromEntries(values.map(([key, value]) => [key, value])));
  const context = m.object({ params, obj: shared ?? null, invoked_subcommand: null, resilient_parsing: false });
  context.rest = filled();
  return withMembers(
    m,
    context,
    table({
      get_parameter_source: (_, { args: [name] }) => {
        const spellings = values.find(([key]) => key === name)?.[2].spellings ?? [];
        return spellings.length === 0
          ? "DEFAULT"
          : m.narrow(m.choose(m.settings.given(m, mainSpelling(spellings)), "COMMANDLINE", "DEFAULT"));
      },
      ensure_object: () => {
        m.under(not(truthy(m, get(m, context, "obj"))), () => store(m, context, "obj", m.object()));
        return get(m, context, "obj");
      },
      "invoke|forward": (_, { args: [target, ...args], named }) => {
        const program = hostOf(target, Program);
        return program
          ? act(m, program, 0, get(m, context, "obj"), null, named)
          : invoke(m, target, { self: undefined, args, named });
      },
      "exit|abort|fail": () => void m.exit(),
    }),
  );
}

/** Runs a command's own function, and returns the object that it shares with those below. */
function act(m: Machine, program: Program, depth: number, shared: Value, next: Value, given?: Call["named"]): Value {
  const { action } = program;
  if (action === undefined) return shared;
  const declared = program.isTyped ? parametersOf(m, action) : [];
  if (program.parameters.length === 0)
    program.parameters.push(
      ...declared.filter((one) => !isContext(one) && one.kind !== "kwargs").map((one) => typerParameter(m, one)),
    );
  const values = valuesOf(m, program, depth);
  const context = contextFor(m, values, shared);
  context.slots.set("invoked_subcommand", next);
  currentContext(m).context = context;
  const named = new Map<string, Value>([
    ...values.map(([key, value]): [string, Value] => [key, value]),
    ...(given ?? []),
  ]);
  for (const { name } of declared.filter(isContext)) named.set(name, context);
  const { takes } = notesOn(action);
  awaited(
    m,
    invoke(m, action, { self: undefined, args: takes ? [takes === "pass_obj" ? shared : context] : [], named }),
  );
  return get(m, context, "obj");
}

function run(m: Machine, program: Program, depth = 0, shared?: Value): undefined {
  const { subcommands, action, isTyped, runsAlone } = program;
  const [only] = subcommands;
  // typer's one command is the program itself.
  if (isTyped && only && subcommands.length === 1 && action === undefined && depth === 0) return run(m, only);
  const [choices, none] = choicesOf(m, subcommands);
  for (const [command, chosen] of choices)
    m.under(chosen, () => run(m, command, depth + 1, act(m, program, depth, shared, command.name)));
  m.under(none, () => (subcommands.length === 0 || runsAlone ? act(m, program, depth, shared, null) : m.exit()));
}

function handleOf(m: Machine, program: Program): Obj {
  const handle = m.object({ callback: program.action, name: program.name }, program);
  handle.callable = () => run(m, program);
  if (program.isTyped) handle.slots.delete("callback");
  return handle;
}

/** A decorator that may be written with or without options. */
function decorator(m: Machine, call: Call, take: (fn: Value, options: Call) => Value): Value {
  const [first] = call.args;
  return closureOf(first) ? take(first, { self: undefined, args: [] }) : m.native((_, { args }) => take(args[0], call));
}

function commandFrom(m: Machine, fn: Value, { args, named }: Call, isTyped: boolean): Program {
  const program = new Program(isTyped);
  const name = args[0] ?? named?.get("name") ?? attribute(m, fn, "__name__");
  program.parameters.push(...notesOn(fn).parameters);
  return Object.assign(program, {
    action: fn,
    name: String(name).replaceAll("_", "-"),
    runsAlone: named?.get("invoke_without_command") === true,
  });
}

const METHODS = table<(m: Machine, program: Program, call: Call) => Value>({
  "command|group": (m, parent, call) =>
    decorator(m, call, (fn, options) => {
      const command = commandFrom(m, fn, options, parent.isTyped);
      parent.subcommands.push(command);
      return parent.isTyped ? fn : handleOf(m, command);
    }),
  callback: (m, program, call) =>
    decorator(m, call, (fn, { named }) => {
      program.action = fn;
      program.runsAlone ||= named?.get("invoke_without_command") === true;
      return fn;
    }),
  default: (m, program, call) =>
    decorator(m, call, (fn) => {
      Object.assign(program, { action: fn, runsAlone: true });
      return fn;
    }),
  "add_command|add_typer": (_, parent, { args: [child, name], named }) => {
    const command = hostOf(child, Program);
    if (command)
      parent.subcommands.push(Object.assign(command, { name: String(name ?? named?.get("name") ?? command.name) }));
    return null;
  },
  "main|__call__": (m, program) => run(m, program),
  result_callback: (m) => m.native(itself),
});

export const CLICK_NATIVES: Natives = {
  "click-command": (m, call) => decorator(m, call, (fn, options) => handleOf(m, commandFrom(m, fn, options, false))),
  "click-parameter": (m, call, external) =>
    m.native((_, { args: [target] }) => {
      const parameter = clickParameter(m, call, lastName(external) === "option");
      if (call.named?.get("expose_value") !== false)
        (hostOf(target, Program) ?? notesOn(target)).parameters.unshift(parameter);
      return target;
    }),
  "click-context": (_, { args: [fn] }, external) => {
    notesOn(fn).takes = lastName(external);
    return fn;
  },
  "current-context": (m) => currentContext(m).context ?? null,
  "typer-app": (m, { named }) =>
    handleOf(
      m,
      Object.assign(new Program(true), {
        action: named?.get("callback"),
        name: String(named?.get("name") ?? ""),
        runsAlone: named?.get("invoke_without_command") === true,
      }),
    ),
  "typer-run": (m, { args: [fn] }) => run(m, commandFrom(m, fn, { self: undefined, args: [] }, true)),
};
