// The `process` object: settings come in through it, and so do messages on standard input.
import { noteLog } from "../../../engine/conduct/outputs.ts";
import { ALWAYS } from "../../../engine/core/conditions.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { markOf } from "../../../engine/core/marks.ts";
import {
  Deferred,
  filled,
  Host,
  type MISSING,
  type Native,
  type Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { callLater, runApart } from "../../../engine/library/callbacks.ts";
import { handleFor } from "../../../engine/library/externals.ts";
import { commandLine } from "../../../engine/library/flags.ts";
import { platformOf } from "../../../engine/library/host.ts";
import { workingFolder } from "../../../engine/library/paths.ts";
import { itself, nothing, table, withMembers } from "../../table.ts";

class Environment extends Host {
  override readonly isEnvironment = true;

  override get(m: Machine, _self: Obj, key: string): Value | typeof MISSING {
    return m.settings.variable(m, key);
  }

  override keys(m: Machine): string[] {
    return Object.keys(m.settings.launch.env);
  }

  override any(m: Machine): Value {
    return new Unknown(m.settings.value("env", "(any)").marks, "string");
  }
}

export function standardInput(m: Machine): Obj {
  return m.singleton(standardInput, () => {
    const chunk = () => filled([markOf(m.registry.wire)], "string");
    const subscribe = (handler: Value): void => {
      const deliver = () => void runApart(m, handler, { self: input, args: [chunk()] });
      if (m.run.phase === "startup")
        m.registry.channels.push({ kind: "stdio", deliver, site: m.site(), when: m.reached() });
    };
    const members = table({
      "on|once|addListener": (_, { self, args: [event, handler] }) => {
        if (event === "data" || event === "line" || event === "readable") subscribe(handler);
        return self;
      },
      "%subscribe": (_, { args }) => void subscribe(args[0]),
      read: () => m.choose(m.logic.atom(), chunk(), null),
      "setEncoding|resume|pause|off|removeListener|removeAllListeners|ref|unref|close|destroy|pipe|setRawMode|prompt|question":
        itself,
    });
    const input: Obj = withMembers(m, m.object(), members);
    return input;
  });
}

export const exit: Native = (m) => void m.exit();

export function processObject(m: Machine): Obj {
  return m.singleton(processObject, () => {
    const process = handleFor(m, { module: "process", library: m.language.library("process"), path: "" });
    const env = m.object(undefined, new Environment());
    // A copy of the environment still answers for every variable.
    env.rest = m.object(undefined, env.host);
    const output = (write: Native) =>
      withMembers(
        m,
        m.object(),
        table({ "write|end": write, "on|once|off|removeListener|setEncoding": itself, "cork|uncork": nothing }),
      );
    const argv = new Deferred(() =>
      m.singleton("argv", () =>
        m.list([{ value: "node", when: ALWAYS }, { value: m.mainPath, when: ALWAYS }, ...commandLine(m)]),
      ),
    );
    const slots = {
      default: process,
      env,
      argv,
      execPath: "node",
      argv0: "node",
      execArgv: m.listOf([]),
      version: "v22.12.0",
      stdin: standardInput(m),
      stdout: output(() => true),
      stderr: output((_, { args }) => void noteLog(m, "write", args)),
    };
    for (const [name, slot] of Object.entries(slots)) process.slots.set(name, slot);
    process.slots.set("platform", new Deferred(() => platformOf(m)));
    process.slots.set("versions", m.object({ node: "22.12.0" }));
    return withMembers(
      m,
      process,
      table({
        "exit|abort": exit,
        cwd: () => workingFolder(m),
        nextTick: (_, { args: [callback, ...args] }) => void callLater(m, callback, { self: undefined, args }),
        getBuiltinModule: (_, { args }) => m.language.importModule(m, args[0], "library"),
      }),
    );
  });
}
