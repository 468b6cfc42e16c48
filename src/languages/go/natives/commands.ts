// cobra and urfave/cli. A subcommand runs where its name is given, and is a setting like any other.

import { callFunction } from "../../../engine/core/calls.ts";
import { isNullishCond, truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, not } from "../../../engine/core/conditions.ts";
import { get, set } from "../../../engine/core/heap.ts";
import { itemsOf, liveItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { hostOf, type Item, isFunction, isNullish, MISSING, Obj, type Value } from "../../../engine/core/values.ts";
import { externalAt, importLibrary } from "../../../engine/library/externals.ts";
import { positionals } from "../../../engine/library/flags.ts";
import { lose } from "../runtime/buffers.ts";
import { index, length } from "../runtime/collections.ts";
import { asError, isTuple } from "../runtime/errors.ts";
import { byMember, Foreign, foreign, itemsFrom, memberName } from "../runtime/foreign.ts";
import { pointerTo } from "../runtime/pointers.ts";
import { zeroOf } from "../runtime/structs.ts";
import { cast, typeNamedIn } from "./containers.ts";
import { background } from "./contexts.ts";
import { define, flagValueOf, lookUp, newSet, parse, setOf } from "./flags.ts";

const NESTING = 4;
/** Beside `stdio`, these serve the same tools another way. */
const NETWORK_COMMAND = /^(?:serve-)?(?:http|sse|streamable(?:-?http)?)(?:-server)?$/;
/** Any other command is another program. */
const MAY_SERVE = /mcp|stdio|serv|start|run|http|sse|stream|daemon|listen|proxy|gateway/i;

interface Command {
  own: Obj;
  inherited: Obj;
  children: Item[];
  parent: Value;
}

const commands = new WeakMap<Obj, Command>();
const initializers = (m: Machine): Value[] => m.singleton(initializers, () => []);

function commandOf(m: Machine, value: Value): Command {
  const object = m.options(value).findLast((option) => option.value instanceof Obj)?.value;
  const command = (object instanceof Obj && commands.get(object)) || {
    own: newSet(m),
    inherited: newSet(m),
    children: [],
    parent: null,
  };
  if (object instanceof Obj) commands.set(object, command);
  return command;
}

const nameOf = (m: Machine, command: Value) =>
  String(get(m, command, "Use") ?? get(m, command, "Name") ?? "").split(" ")[0] ?? "";

function choose(m: Machine, children: Item[], run: (child: Value) => Value, own: () => Value): Value {
  const named = children.map((child) => ({ ...child, name: nameOf(m, child.value) }));
  return chooseNamed(m, named, ({ value }) => run(value), own);
}

type Named = Item & { name: string };

/** Runs the child that is named, or else `own`. The usual ways to start come first, in case the steps run out. */
export function chooseNamed(m: Machine, named: Named[], run: (child: Named) => Value, own: () => Value): Value {
  const hasLocal = named.some(({ name }) => name === "stdio");
  const given = (name: string): Cond =>
    m.settings.launch.args.includes(name)
      ? ALWAYS
      : m.settings.given(m, hasLocal && NETWORK_COMMAND.test(name) ? `the ${name} command` : name);
  return named
    .filter(({ name }) => MAY_SERVE.test(name) || m.settings.launch.args.includes(name))
    .sort((left, right) => Number(NETWORK_COMMAND.test(left.name)) - Number(NETWORK_COMMAND.test(right.name)))
    .reduce(
      (otherwise, child) => () =>
        m.branch(not(m.logic.and(child.when, given(child.name))), otherwise, () => run(child)),
      own,
    )();
}

/** Calls each in turn until one gives an error. */
function inTurn(m: Machine, [first, ...others]: Value[], args: Value[]): Value {
  if (first === undefined && others.length === 0) return null;
  const results = m.each(first, (hook) => (isFunction(hook) ? callFunction(m, hook, ...args) : null));
  const error = asError(
    m,
    m.each(results, (one) => (isTuple(one) ? get(m, one, 1) : one)),
  );
  return m.branch(
    isNullishCond(m, error),
    () => inTurn(m, others, args),
    () => error,
  );
}

const wordsAfter = (m: Machine, depth: number) =>
  m.list(liveItems(m, positionals(m)).filter((word, at) => word.many || at >= depth));

function execute(m: Machine, command: Value, line: Value[]): Value {
  const { own, children } = commandOf(m, command);
  const run = () => {
    for (const outer of line)
      for (const [name, flag] of setOf(m, commandOf(m, outer).inherited).flags) setOf(m, own).flags.set(name, flag);
    parse(m, own);
    const hook = (name: string, owners: Value[]) =>
      owners
        .flatMap((owner) => [get(m, owner, name), get(m, owner, `${name}E`)])
        .findLast((value) => !isNullish(value)) ?? null;
    const hooks = [hook("PersistentPreRun", line), hook("PreRun", [command]), hook("Run", [command])];
    return inTurn(m, [...initializers(m), ...hooks], [command, wordsAfter(m, line.length - 1)]);
  };
  return choose(m, line.length > NESTING ? [] : children, (child) => execute(m, child, [...line, child]), run);
}

function rootOf(m: Machine, command: Value, depth = 0): Value {
  const { parent } = commandOf(m, command);
  return parent && depth < NESTING ? rootOf(m, parent, depth + 1) : command;
}

export const COBRA = byMember({
  OnInitialize: (m, hooks) => void initializers(m).push(...hooks),
  CheckErr: (m, [error]) => void m.under(truthy(m, asError(m, error)), () => m.exit()),
  "Command#.AddCommand": (m, _, call) => {
    for (const child of itemsFrom(call, 0)) {
      commandOf(m, call.self).children.push({ ...child, when: m.logic.and(child.when, m.reached()) });
      commandOf(m, child.value).parent = call.self;
    }
    return undefined;
  },
  "Command#.Flags|LocalFlags|InheritedFlags": (m, _, { self }) => commandOf(m, self).own,
  "Command#.PersistentFlags": (m, _, { self }) => commandOf(m, self).inherited,
  "Command#.Flag": (m, [name], { self }) =>
    lookUp(m, commandOf(m, self).own, name) ?? lookUp(m, commandOf(m, self).inherited, name),
  "Command#.Root": (m, _, { self }) => rootOf(m, self),
  "Command#.Parent": (m, _, { self }) => commandOf(m, self).parent,
  "Command#.Name": (m, _, { self }) => nameOf(m, self),
  "Command#.Context": (m, _, { self }) => get(m, self, "%context") ?? background(m),
  "Command#.SetContext": (m, [context], { self }) => void set(m, self, "%context", context),
  "Command#.OutOrStdout|OutOrStderr|ErrOrStderr": (m) => externalAt(m, importLibrary(m, "os"), "Stdout"),
  "Command#.SetArgs": (m, [given]) => void lose(m, "a command line that cobra parses", given),
  "Command#.InOrStdin": (m) => externalAt(m, importLibrary(m, "os"), "Stdin"),
  "Command#.Execute|ExecuteContext": (m, _, { self }) => execute(m, self, [self]),
  Execute: (m, [, root]) => execute(m, root, [root]),
});

function runApp(m: Machine, command: Value, flags: Obj, module: string, depth: number): Value {
  const textsIn = (list: Value) => itemsOf(m, list).map(({ value }) => String(value));
  for (const { value: flag } of itemsOf(m, get(m, command, "Flags"))) {
    const [type, read] = [typeNamedIn(hostOf(flag, Foreign)?.name ?? ""), (key: string) => get(m, flag, key)];
    const [name = "", ...aliases] = [...String(read("Name")).split(/, */), ...textsIn(read("Aliases"))];
    const [env = read("EnvVar")] = textsIn(read("EnvVars") ?? read("Sources"));
    const defined = {
      name,
      aliases,
      env: typeof env === "string" ? env : undefined,
      fallback: read("Value") ?? zeroOf(m, type),
    };
    define(m, flags, defined, type, read("Destination") ?? pointerTo(m, undefined));
  }
  parse(m, flags);
  const context = foreign(m, module, "Context", {
    Context: background(m),
    App: command,
    "%flags": flags,
    "%words": wordsAfter(m, depth),
  });
  const args = module.endsWith("v3") ? [background(m), context] : [context];
  const children = depth > NESTING ? [] : itemsOf(m, get(m, command, "Commands") ?? get(m, command, "Subcommands"));
  const usual = children.find(({ value }) => nameOf(m, value) === get(m, command, "DefaultCommand"));
  const run = (child: Value) => runApp(m, child, flags, module, depth + 1);
  const act = m.native(() =>
    choose(m, children, run, () => (usual ? run(usual.value) : inTurn(m, [get(m, command, "Action")], args))),
  );
  return inTurn(m, [get(m, command, "Before") ?? null, act], args);
}

export const URFAVE = byMember(
  {
    NewApp: (m, _, __, { module }) => foreign(m, module, "App"),
    "EnvVars|NewStringSlice": (m, names) => m.listOf(names),
    "App#|Command#.Run|RunContext": (m, _, { self }, { module }) => runApp(m, self, newSet(m), module, 0),
    "Context#.IsSet": (m, [name], { self }) => get(m, lookUp(m, get(m, self, "%flags"), name), "Changed") ?? false,
    "Context#.Args|Root": (_m, _, { self }) => self,
    "Context#.Slice|Tail": (m, _, { self }) => get(m, self, "%words"),
    "Context#.NArg|Len": (m, _, { self }) => length(m, get(m, self, "%words")),
    "Context#.First|Get": (m, [at = 0], { self }) => m.each(index(m, get(m, self, "%words"), at), (word) => word ?? ""),
  },
  (m, [name], { self }, external) => {
    const flag = external.path.startsWith("Context#") ? lookUp(m, get(m, self, "%flags"), name) : null;
    return flag ? cast(m, flagValueOf(m, flag), typeNamedIn(memberName(external))) : MISSING;
  },
);
