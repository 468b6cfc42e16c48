// Starting programs and running code with the standard library, and with the event loops that mirror it.
import { arg, everything, type Member, named, param, rest, type Selector } from "../../define.ts";
import { anyOf, evaluates, inert, library, type Members, mixes, native, passes, unpickles } from "../shapes.ts";

const surroundings = { directory: named("cwd"), data: named("input"), environment: named("env") };
const child = { returns: "Process#" };

export const shell = (name: string, more: Member = {}): Member => ({
  effect: "shell",
  text: param(0, name),
  ...surroundings,
  ...more,
});
export const starts = (program: Selector, more: Member = {}): Member => ({
  effect: "process",
  program,
  wholeWords: true,
  ...surroundings,
  ...more,
});
/** A text goes through the shell, and a list does not. */
const either = (more: Member = {}): Member => native("shell-or-list", starts(param(0, "command"), more));

const process: Members = {
  "Process#.communicate": native("feed-process"),
  "Process#.stdin.write|send|send_all": native("feed-process"),
  "Process#.**": inert,
};

const subprocessOfLoop: Members = {
  create_subprocess_shell: shell("cmd", child),
  create_subprocess_exec: starts(arg(0), { args: rest(1), ...child }),
};

export const osProcesses: Members = {
  system: shell("command"),
  popen: shell("cmd"),
  // The list repeats the program's name as its first word.
  "execv|execve|execvp|execvpe|posix_spawn|posix_spawnp": starts(arg(1)),
  "execl|execlp|execle|execlpe": starts(arg(0), { args: rest(2) }),
  "spawnv|spawnve|spawnvp|spawnvpe": starts(arg(2)),
  "spawnl|spawnlp|spawnle|spawnlpe": starts(arg(1), { args: rest(3) }),
  startfile: starts(param(0, "path")),
};

const loadsObjects: Members = {
  loads: unpickles(arg(0)),
  load: native("load-objects", unpickles(arg(0))),
  "dump|dumps|Pickler|Unpickler": mixes,
  "HIGHEST_PROTOCOL|DEFAULT_PROTOCOL": { value: 5 },
};

export default [
  library("subprocess", {
    "run|call|check_call|check_output": native("run-with-input", starts(param(0, "args"), { shellIf: named("shell") })),
    Popen: starts(param(0, "args"), { shellIf: named("shell"), ...child }),
    "getoutput|getstatusoutput": shell("cmd"),
    "list2cmdline|CompletedProcess|TimeoutExpired|STARTUPINFO": mixes,
    PIPE: { value: -1 },
    STDOUT: { value: -2 },
    DEVNULL: { value: -3 },
    ...process,
  }),
  library("asyncio", {
    ...subprocessOfLoop,
    "subprocess.create_subprocess_shell|create_subprocess_exec": { is: "*" },
    "subprocess.PIPE|STDOUT|DEVNULL": { is: "*", module: "subprocess" },
    open_connection: { effect: "service", data: everything },
    ...process,
  }),
  library("anyio trio", {
    "create_memory_object_stream|open_memory_channel": native("both-ends"),
    run_process: either(),
    open_process: either(child),
    Path: { is: "Path", module: "pathlib" },
    open_file: { is: "open", module: "builtins" },
    ...process,
  }),
  library("pty", { spawn: starts(param(0, "argv")), "openpty|fork": inert }),
  library("shlex", {
    quote: native("shell-quote"),
    join: native("shell-join"),
    split: native("shell-split"),
    "shlex.**": mixes,
  }),
  library("pipes", { quote: { is: "quote", module: "shlex" } }),
  library("builtins", {
    open: native("open-file"),
    "eval|exec": evaluates(arg(0), { data: rest(1) }),
    compile: passes("source"),
    "input|breakpoint": inert,
    "File#.**": inert,
  }),
  library("ast", {
    // Code that walks the tree before it runs it has a check, which cannot be read here.
    parse: { mixes: true, step: { kind: "unknown-call", name: "ast.parse" } },
    "**": mixes,
  }),
  library("code", {
    "InteractiveInterpreter|InteractiveConsole": { returns: "Interpreter#" },
    compile_command: passes("source"),
    "Interpreter#.runsource|runcode|push": evaluates(arg(0)),
  }),
  library("runpy", { "run_path|run_module": evaluates(arg(0)) }),
  library("timeit", { "timeit|repeat|Timer": evaluates(param(0, "stmt")), default_timer: inert }),
  library("pickle _pickle cPickle marshal dill cloudpickle", loadsObjects),
  library("pexpect", {
    "spawn|run": native("split-and-start", starts(param(0, "command"), { args: param(1, "args"), ...child })),
    "Process#.send|sendline": native("feed-process"),
    "Process#.**": inert,
    [anyOf("EOF TIMEOUT")]: inert,
  }),
  library("invoke", { "run|sudo": shell("command") }),
  library("webbrowser", {
    "open|open_new|open_new_tab": { effect: "navigate", text: param(0, "url") },
  }),
];
