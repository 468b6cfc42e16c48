// Parsers that are built by a chain of calls and have subcommands: commander, cac and yargs.
import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { ALWAYS, not } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { awaited } from "../../../engine/core/promises.ts";
import {
  type Call,
  Host,
  hostOf,
  isConstant,
  isFunction,
  isList,
  MISSING,
  type Native,
  Obj,
  type Value,
} from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { type Flag, positional, positionals } from "../../../engine/library/flags.ts";
import { itself, some, table } from "../../table.ts";
import { camelCase, flagFrom, flagsFrom, parsedFlags } from "./flags.ts";

type Method = (m: Machine, command: Command, args: Value[], self: Obj) => Value;

class Command extends Host {
  readonly dialect: "commander" | "yargs";
  name = "";
  isDefault = false;
  readonly flags = new Map<string, Flag>();
  /** As written: `<dir>`, `[files...]`. */
  operands: string[] = [];
  readonly subcommands: Obj[] = [];
  parent: Obj | undefined;
  readonly before: Value[] = [];
  builder: Value;
  action: Value;

  constructor(dialect: Command["dialect"]) {
    super();
    this.dialect = dialect;
  }

  override get(m: Machine, self: Obj, key: string): Value | typeof MISSING {
    if (key === "argv") return run(m, self);
    return key === "args"
      ? positionals(m)
      : key === "parent"
        ? this.parent
        : key === "commands"
          ? m.listOf(this.subcommands)
          : MISSING;
  }

  override method(name: string): Native | undefined {
    const method = (this.dialect === "yargs" ? YARGS : COMMANDER).get(name);
    if (!method) return /^(then|catch|\W)/.test(name) ? undefined : itself;
    return (m, { self, args }) => (self instanceof Obj ? (method(m, this, args, self) ?? self) : undefined);
  }

  declare(usage: Value): void {
    const [name = "", ...operands] = String(usage ?? "").split(/\s+/);
    const isOperand = /^[<[]/.test(name);
    Object.assign(this, {
      name,
      operands: isOperand ? [name, ...operands] : operands,
      isDefault: isOperand || name === "$0" || name === "*" || name === "",
    });
  }
}

class Option extends Host {
  readonly flag: Flag;

  constructor(flag: Flag) {
    super();
    this.flag = flag;
  }

  override method(name: string): Native {
    return (_, { self, args: [value] }) => {
      if (name === "default") this.flag.fallback = value;
      else if (name === "env" && typeof value === "string") this.flag.env = value;
      else if (name === "makeOptionMandatory") this.flag.required = true;
      return self;
    };
  }
}

const commandOf = (handle: Obj) => handle.host as Command;
const makeCommand = (m: Machine, dialect: Command["dialect"]) => m.object(undefined, new Command(dialect));

function addSubcommand(parent: Obj, child: Obj): Obj {
  commandOf(parent).subcommands.push(child);
  commandOf(child).parent = parent;
  return child;
}

function flagFromUsage(usage: Value, fallback: Value): Flag {
  const text = String(usage);
  const names = [...text.matchAll(/(?:^|[\s,|])--?([\w-]+)/g)].map((match) => match[1] ?? "");
  const long = names.at(-1) ?? "";
  const negated = long.startsWith("no-");
  const type = !/[<[]/.test(text) ? "boolean" : text.includes("...") ? "list" : "string";
  return {
    name: negated ? long.slice(3) : long,
    aliases: names.slice(0, -1),
    type,
    fallback: negated ? true : fallback,
    negated,
  };
}

function options(m: Machine, handle: Obj, withParents: boolean): Obj {
  const flags: Flag[] = [];
  for (let link: Obj | undefined = handle; link; link = withParents ? commandOf(link).parent : undefined)
    flags.unshift(...commandOf(link).flags.values());
  return parsedFlags(m, flags, commandOf(handle).dialect === "yargs");
}

/** Picks the subcommand that the settings ask for, and calls its action. Returns the parsed flags. */
function run(m: Machine, handle: Obj): Value {
  const command = commandOf(handle);
  if (isFunction(command.builder)) callFunction(m, command.builder, handle);
  else for (const flag of flagsFrom(m, command.builder)) command.flags.set(flag.name, flag);
  command.builder = undefined;
  let none = ALWAYS;
  for (const sub of command.subcommands.filter((one) => !commandOf(one).isDefault)) {
    const chosen = m.logic.and(none, m.settings.given(m, commandOf(sub).name));
    none = m.logic.and(none, not(chosen));
    m.under(chosen, () => run(m, sub));
  }
  const fallback = command.subcommands.find((one) => commandOf(one).isDefault);
  let parsed: Value;
  m.under(none, () => {
    parsed = fallback ? run(m, fallback) : act(m, handle);
  });
  return parsed ?? options(m, handle, true);
}

function act(m: Machine, handle: Obj): Obj {
  const command = commandOf(handle);
  const parsed = options(m, handle, command.dialect === "yargs");
  const skipped = command.parent && !command.isDefault && m.settings.launch.args.length > 0 ? 1 : 0;
  const operands = command.operands.map((usage, index) =>
    usage.includes("..") ? positionals(m) : positional(m, index + skipped, usage.startsWith("<")),
  );
  if (command.dialect === "yargs") {
    parsed.slots.set("_", positionals(m));
    for (const [index, usage] of command.operands.entries())
      parsed.slots.set(camelCase(usage.replace(/[<>[\].]/g, "")), operands[index]);
    for (let link: Obj | undefined = handle; link; link = commandOf(link).parent)
      for (const hook of commandOf(link).before) awaited(m, callFunction(m, hook, parsed));
  }
  if (isFunction(command.action))
    invoke(m, command.action, {
      self: handle,
      args: command.dialect === "yargs" ? [parsed] : [...operands, parsed, handle],
    });
  return parsed;
}

const stop: Method = (m) => void m.exit();
const addFlag = (command: Command, flag: Flag): undefined => void command.flags.set(flag.name, flag);

function defaultOf(m: Machine, args: Value[]): Value {
  const value = args.slice(2).find((given) => !isFunction(given) && !(given instanceof Obj && given.host));
  // cac gives it in an object.
  return value instanceof Obj && !isList(value) && value.slots.has("default") ? get(m, value, "default") : value;
}

const COMMANDER = table<Method>({
  option: (m, command, args) => addFlag(command, flagFromUsage(args[0], defaultOf(m, args))),
  requiredOption: (m, command, args) =>
    addFlag(command, { ...flagFromUsage(args[0], defaultOf(m, args)), required: true }),
  addOption: (_, command, [option]) => {
    const flag = hostOf(option, Option)?.flag;
    return flag && addFlag(command, flag);
  },
  "argument|arguments": (_, command, [usage]) => void command.operands.push(...String(usage).split(/\s+/)),
  name: (_, command, [name]) =>
    name === undefined ? command.name : void Object.assign(command, { name: String(name) }),
  command: (m, _, [usage, ...others], self) => {
    const child = addSubcommand(self, makeCommand(m, "commander"));
    commandOf(child).declare(usage);
    commandOf(child).isDefault ||= others.some(
      (given) => !isConstant(given) && (get(m, given, "isDefault") ?? get(m, given, "default")) === true,
    );
    return child;
  },
  addCommand: (m, _, [child, settings], self) => {
    if (child instanceof Obj && child.host instanceof Command)
      commandOf(addSubcommand(self, child)).isDefault = get(m, settings, "isDefault") === true;
    return self;
  },
  action: (_, command, [action]) => void Object.assign(command, { action }),
  "parse|parseAsync": (m, _, __, self) => void self.slots.set("options", run(m, self)),
  opts: (m, _, __, self) => options(m, self, false),
  optsWithGlobals: (m, _, __, self) => options(m, self, true),
  getOptionValue: (m, _, [name], self) => get(m, options(m, self, false), name) ?? null,
  "getOptionValueSource|helpInformation": () => some("string"),
  error: stop,
  help: (m, command, args, self) =>
    command.subcommands.length > 0 && !command.action && !self.slots.has("options")
      ? undefined
      : stop(m, command, args, self),
});

function changeFlags(change: (flag: Flag, value: Value) => void): Method {
  return (m, command, [names, value]) => {
    for (const { value: name } of typeof names === "string" ? [{ value: names }] : itemsOf(m, names)) {
      const flag = command.flags.get(String(name)) ?? flagFrom(m, String(name), undefined);
      change(flag, value);
      addFlag(command, flag);
    }
    return undefined;
  };
}

const YARGS = table<Method>({
  "option|options": (m, command, [name, settings]) => {
    for (const flag of typeof name === "string" ? [flagFrom(m, name, settings)] : flagsFrom(m, name))
      addFlag(command, flag);
    return undefined;
  },
  default: changeFlags((flag, fallback) => Object.assign(flag, { fallback })),
  boolean: changeFlags((flag) => Object.assign(flag, { type: "boolean" })),
  demandOption: changeFlags((flag) => Object.assign(flag, { required: true })),
  middleware: (_, command, [hook]) => void (isFunction(hook) && command.before.push(hook)),
  "command|commands": (m, _, args, self) => {
    const [first] = args;
    const isModule = first instanceof Obj && !isList(first);
    const [usage, builder, action] = isModule
      ? ["command", "builder", "handler"].map((key) => get(m, first, key))
      : [first, args[2], args[3]];
    const usages = isList(usage) ? itemsOf(m, usage).map((item) => item.value) : [usage];
    const child = commandOf(addSubcommand(self, makeCommand(m, "yargs")));
    child.declare(usages[0]);
    Object.assign(child, {
      builder,
      action,
      isDefault: child.isDefault || usages.includes("$0") || usages.includes("*"),
    });
    return undefined;
  },
  "parse|parseSync|parseAsync": (m, _, __, self) => run(m, self),
  terminalWidth: () => some("number"),
  exit: stop,
});

const named = (m: Machine, { args: [name] }: Call): Obj => {
  const handle = makeCommand(m, "commander");
  commandOf(handle).name = typeof name === "string" ? name : "";
  return handle;
};

export const COMMAND_NATIVES: Record<string, LibraryNative> = {
  command: named,
  /** commander's ready-made `program`, and yargs used without calling it: the first method call makes the parser. */
  "shared-command": (m, call, { module, path }) => {
    const handle = m.singleton(`parser ${module}`, () =>
      makeCommand(m, module.startsWith("yargs") ? "yargs" : "commander"),
    );
    return handle.host?.method?.(path.slice(path.lastIndexOf(".") + 1))?.(m, { ...call, self: handle });
  },
  "command-option": (m, { args }) => m.object(undefined, new Option(flagFromUsage(args[0], undefined))),
  yargs: (m) => makeCommand(m, "yargs"),
  "hide-bin": (m, { args }) => m.list(itemsOf(m, args[0]).slice(2)),
};
