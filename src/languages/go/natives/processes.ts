// `os/exec`. A command is recorded where it is written, and again where it runs if it has been changed since.
import { ALWAYS } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isInput, marksOf } from "../../../engine/core/marks.ts";
import { fromParts } from "../../../engine/core/text.ts";
import { type External, isNullish, Obj, Template, type Value } from "../../../engine/core/values.ts";
import type { Site } from "../../../ir/source-file.ts";
import { arg, type EffectFields } from "../../../libraries/define.ts";
import { mayFail, succeeds } from "../runtime/errors.ts";
import { byMember, foreign, itemsFrom, type MemberNative } from "../runtime/foreign.ts";
import { answer, record } from "./effects.ts";
import { contentOf, reader, write, writer } from "./streams.ts";
import { textOf } from "./strings.ts";

const PROCESS: EffectFields = {
  effect: "process",
  program: arg(0),
  args: arg(1),
  directory: arg(2),
  data: arg(3),
  environment: arg(4),
};
/** With no script named, these run what they read. */
const SHELL = /(?:^|\/)(?:ba|z|da|k)?sh$/;

const origins = new WeakMap<Obj, { site: Site; external: External; words: Value }>();

/** The `NAME=value` entries that hold input, as a map. */
function callersVariables(m: Machine, environment: Value): Obj | undefined {
  const entries = isNullish(environment) ? [] : itemsOf(m, environment);
  const given = entries.filter(({ value }) => marksOf(m, value).some(isInput));
  if (given.length === 0) return undefined;
  const variables = m.object();
  variables.entries = [];
  for (const item of given) {
    for (const { value: entry, when } of m.options(item.value)) {
      const [key, value] = splitEntry(m, entry);
      variables.entries.push({ key, value, when: m.logic.and(item.when, when) });
    }
  }
  return variables;
}

function splitEntry(m: Machine, entry: Value): [name: Value, value: Value] {
  const parts = entry instanceof Template ? entry.parts : [entry];
  const at = parts.findIndex((part) => typeof part === "string" && part.includes("="));
  if (at === -1) return [entry, ""];
  const [name, ...start] = String(parts[at]).split("=");
  return [fromParts(m, [...parts.slice(0, at), name]), fromParts(m, [start.join("="), ...parts.slice(at + 1)])];
}

function launch(m: Machine, command: Value, stdin?: Value): void {
  m.each(command, (single) => {
    if (!(single instanceof Obj)) return;
    const [words, directory, source] = ["Args", "Dir", "Stdin"].map((key) => get(m, single, key));
    const origin = origins.get(single);
    const given = stdin ?? (isNullish(source) ? undefined : contentOf(m, source));
    const variables = callersVariables(m, get(m, single, "Env"));
    if (origin?.words === words && !directory && given === undefined && !variables) return;
    const [first, ...others] = itemsOf(m, words);
    const program = get(m, single, "Path") ?? first?.value;
    const external = origin?.external ?? { module: "os/exec", library: undefined, path: "Cmd" };
    const context = get(m, single, "%context");
    const readsScript =
      given !== undefined &&
      SHELL.test(String(program)) &&
      others.every(({ value }) => /^-[a-bd-z]*$/.test(String(value)));
    if (readsScript)
      record(
        m,
        { effect: "shell", text: arg(0), directory: arg(1) },
        external,
        [given, directory || undefined, context],
        origin?.site,
      );
    else {
      const data = variables ? m.listOf([given, variables]) : given;
      record(
        m,
        PROCESS,
        external,
        [program, m.list(others), directory || undefined, data, variables, context],
        origin?.site,
      );
    }
    return undefined;
  });
}

const command: MemberNative = (m, args, call, external) => {
  const start = external.path === "CommandContext" ? 1 : 0;
  const [program, context] = [textOf(m, args[start]), start > 0 ? args[0] : undefined];
  const others = itemsFrom(call, start + 1);
  const words = m.list([{ value: program, when: ALWAYS }, ...others]);
  const made = foreign(m, "os/exec", "Cmd", { Path: program, Args: words, Dir: "", Env: null, "%context": context });
  origins.set(made, { site: m.site(), external, words });
  record(m, PROCESS, external, [program, m.list(others), undefined, undefined, undefined, context]);
  return made;
};

export const PROCESSES = byMember({
  "Command|CommandContext": command,
  LookPath: (m, [name]) => textOf(m, name),
  "Cmd#.Run|Start": (m, _, { self }) => {
    launch(m, self);
    for (const key of ["Stdout", "Stderr"]) write(m, get(m, self, key), answer(m, "string"));
    if (self instanceof Obj)
      for (const key of ["Process", "ProcessState"]) self.slots.set(key, foreign(m, "os/exec", key));
    return mayFail(m);
  },
  "Cmd#.Output|CombinedOutput": (m, _, { self }) => {
    launch(m, self);
    return answer(m, "string");
  },
  "Cmd#.StdoutPipe|StderrPipe": (m) => succeeds(m, reader(m, answer(m, "string"))),
  "Cmd#.StdinPipe": (m, _, { self }) =>
    succeeds(
      m,
      writer(m, (text) => launch(m, self, text)),
    ),
  "Start|StartWithSize": (m, [started]) => {
    launch(m, started);
    const terminal = writer(m, (text) => launch(m, started, text));
    terminal.slots.set("%text", answer(m, "string"));
    return terminal;
  },
});
