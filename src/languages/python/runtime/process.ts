// `os.environ` and `sys`: settings come in through them, and so do messages on standard input.
import { noteLog } from "../../../engine/conduct/outputs.ts";
import { ALWAYS } from "../../../engine/core/conditions.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { markOf } from "../../../engine/core/marks.ts";
import { filled, Host, type Native, type Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { runApart } from "../../../engine/library/callbacks.ts";
import { commandLine } from "../../../engine/library/flags.ts";
import { platformOf } from "../../../engine/library/host.ts";
import { itself, nothing, some, table, withMembers } from "../../table.ts";
import { loaderOf } from "../loader.ts";
import { callMethod } from "./attributes.ts";
import { putValue } from "./dicts.ts";
import { COMPLETE } from "./items.ts";
import { argument, type RuntimeModule } from "./kinds.ts";

class Variables extends Host {
  override readonly isEnvironment = true;
  override get = (m: Machine, _: Obj, name: string): Value => m.settings.variable(m, name);
  override keys = (m: Machine): string[] => Object.keys(m.settings.launch.env);
  override any = (m: Machine): Value => new Unknown(m.settings.value("env", "(any)").marks, "string");
}

/** A dict of what the program has set, over the variables that it was started with. */
export function environment(m: Machine): Obj {
  return m.singleton(environment, () => {
    const variables = m.object({ [COMPLETE]: true });
    variables.rest = m.object(undefined, new Variables());
    return variables;
  });
}

const reading = (m: Machine) => m.singleton(reading, (): { round?: Value } => ({}));

function subscribe(m: Machine, handler: Value): void {
  const deliver = () => void runApart(m, handler, { self: undefined, args: [line(m)] });
  m.registry.channels.push({ kind: "stdio", deliver, site: m.site(), when: m.reached() });
}

const line = (m: Machine) => filled([markOf(m.registry.wire)], "string");

/** Each `while` loop offers its body here, in case it goes on to read a message. */
export function loopReader(m: Machine): Obj {
  const offer: Native = (_, { args }) => {
    // The loop that reads a message's headers is inside the one that handles messages.
    if (m.run.phase === "startup" && !(reading(m).round && m.frame.def?.name.match(/read|receive/)))
      reading(m).round = args[0];
    return undefined;
  };
  return m.object({ "%subscribe": m.native(offer) });
}

/** At start-up, a read waits for a client, and the loop around it becomes the handler of messages. */
export function readLine(m: Machine): Value {
  const { round } = reading(m);
  if (m.run.phase !== "startup" || !round) return line(m);
  subscribe(m, round);
  return void m.exit();
}

export function standardInput(m: Machine): Obj {
  return m.singleton(standardInput, () => {
    const methods = table({
      "readline|read|readexactly|readuntil": () => readLine(m),
      "%subscribe": (_, { args }) => (m.run.phase === "startup" ? void subscribe(m, args[0]) : undefined),
      "isatty|at_eof": () => false,
      "readlines|reconfigure|detach|fileno": itself,
    });
    const input = withMembers(m, m.object(), methods);
    input.slots.set("buffer", input);
    return input;
  });
}

function output(m: Machine): Obj {
  const methods = table({
    "write|writelines": (_, { args }) => void noteLog(m, "print", args),
    "flush|reconfigure|close|fileno": nothing,
    isatty: () => false,
  });
  const stream = withMembers(m, m.object({ encoding: "utf-8" }), methods);
  stream.slots.set("buffer", stream);
  return stream;
}

export const exit: Native = (m) => void m.exit();

export const OS: RuntimeModule = {
  functions: {
    getenv: (m, call) => callMethod(m, environment(m), "get", [argument(call, 0, "key"), argument(call, 1, "default")]),
    putenv: (m, { args }) => putValue(m, environment(m), args[0], args[1]),
    "_exit|abort": (m) => void m.exit(),
  },
  values: { environ: environment, name: (m) => m.each(platformOf(m), (name) => (name === "win32" ? "nt" : "posix")) },
};

export const SYS: RuntimeModule = {
  functions: { exit, exc_info: (m) => m.listOf([some(), some(), some()]) },
  values: {
    argv: (m) => {
      const words = m.list([{ value: m.mainPath, when: ALWAYS }, ...commandLine(m)]);
      words.slots.set(COMPLETE, true);
      return words;
    },
    "stdin|__stdin__": standardInput,
    "stdout|stderr|__stdout__|__stderr__": output,
    platform: platformOf,
    executable: () => "/usr/bin/python3",
    version_info: (m) => {
      const version = m.listOf([3, 12, 0]);
      version.slots.set("major", 3).set("minor", 12).set("micro", 0);
      return version;
    },
    path: (m) => loaderOf(m).searchPath,
    modules: (m) => loaderOf(m).modules,
    frozen: () => false,
  },
};
