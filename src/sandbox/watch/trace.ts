// Turns strace's lines into events. Every string in them is in hex, so no name can be mistaken for syntax.
import path from "node:path";
import type { FileEvent, SandboxEvent } from "../../model/observation.ts";

type Access = FileEvent["access"];

/** What each call does to the paths that it names, in their order. Null is a path that it does not touch. */
const CHANGES: Record<string, (Access | null)[]> = {
  creat: ["write"],
  truncate: ["write"],
  mkdir: ["write"],
  mkdirat: ["write"],
  mknodat: ["write"],
  chmod: ["write"],
  fchmodat: ["write"],
  unlink: ["delete"],
  unlinkat: ["delete"],
  rmdir: ["delete"],
  rename: ["delete", "write"],
  renameat: ["delete", "write"],
  renameat2: ["delete", "write"],
  // A second name for a file is a way to read it.
  link: ["read", "write"],
  linkat: ["read", "write"],
  symlink: [null, "write"],
  symlinkat: [null, "write"],
};
const OPENS = ["open", "openat", "openat2"];
const EXECUTES = ["execve", "execveat"];
const FORKS = ["clone", "fork", "vfork"];
// Not sendmsg and sendmmsg, which runtimes use for all their output.
const ADDRESSES = ["connect", "bind", "sendto"];
const MAX_PROCESSES = 100_000;

export function straceArguments(output: string): string[] {
  // With `?`, a call that this architecture lacks is no error.
  const calls = [...Object.keys(CHANGES), ...OPENS, ...EXECUTES, ...FORKS, ...ADDRESSES, "chdir", "fchdir"];
  const format = ["-qq", "-y", "-xx", "-s", "2048", "--pidns-translation", "-e", "signal=none"];
  return ["-f", "--seccomp-bpf", ...format, "-e", `trace=${calls.map((call) => `?${call}`).join(",")}`, "-o", output];
}

const text = (escaped = "") => Buffer.from(escaped.replaceAll("\\x", ""), "hex").toString();
// A string, with the folder that it is relative to where the call names one.
const PATH = /(?:<([\\x0-9a-f]*)>(?:\(deleted\))?, )?"([\\x0-9a-f]*)"/g;
const UNFINISHED = " <unfinished ...>";

interface Process {
  program: string | null;
  cwd: string;
}

export class TraceReader {
  readonly #tell: (event: SandboxEvent) => void;
  readonly #onRenamed: (from: string, to: string) => void;
  readonly #launcher: string;
  readonly #main: Process;
  readonly #processes = new Map<string, Process>();
  readonly #unfinished = new Map<string, string>();
  #stage: "setting up" | "launching" | "running" = "setting up";
  #rest = "";

  /** The command is what `launcher` executes. All before that is the sandbox being made. */
  constructor(
    launcher: string,
    cwd: string,
    tell: (event: SandboxEvent) => void,
    onRenamed: (from: string, to: string) => void,
  ) {
    this.#launcher = launcher;
    this.#main = { program: null, cwd };
    this.#tell = tell;
    this.#onRenamed = onRenamed;
  }

  read(chunk: string): void {
    const lines = (this.#rest + chunk).split("\n");
    this.#rest = lines.pop() ?? "";
    for (const line of lines) this.#line(line);
  }

  #line(line: string): void {
    const [, pid = "", said = ""] = /^(\d+) +(.*)$/.exec(line) ?? [];
    const process = this.#processOf(pid);
    if (said.endsWith(UNFINISHED)) {
      this.#unfinished.set(pid, said.slice(0, -UNFINISHED.length));
      return;
    }
    // A thread that executes a program takes the pid of its process, and only success does that.
    let whole = said.replace(/ <pid changed to \d+ \.\.\.>$/, ") = 0");
    const resumed = /^<\.\.\. \w+ resumed>/.exec(said)?.[0];
    if (resumed) whole = (this.#unfinished.get(pid) ?? "") + said.slice(resumed.length);
    this.#unfinished.delete(pid);
    const [, call, args = "", result = ""] = /^(\w+)\((.*)\) += (.*)$/.exec(whole) ?? [];
    if (!call) return;
    const error = /^(?:-1|\?) (E\w+)/.exec(result)?.[1] ?? null;
    if (error?.startsWith("ERESTART")) return;
    if (this.#stage === "running") this.#call(process, call, args, result, error);
    else if (EXECUTES.includes(call) && !error) {
      if (this.#stage === "launching") this.#stage = "running";
      else if (pathsIn(args, process)[0] === this.#launcher) this.#stage = "launching";
    }
  }

  /** A child may speak before the call that made it has returned. */
  #processOf(pid: string): Process {
    const known = this.#processes.get(pid);
    if (known || this.#stage !== "running") return known ?? this.#main;
    const [parent = "", call = ""] = [...this.#unfinished].findLast(([, said]) => /^(clone|v?fork)\(/.test(said)) ?? [];
    return this.#adopt(pid, this.#processes.get(parent) ?? this.#main, parent ? call : "CLONE_THREAD");
  }

  #adopt(pid: string, parent: Process, flags: string): Process {
    const child = flags.includes("CLONE_THREAD") ? parent : { ...parent };
    if (this.#processes.size < MAX_PROCESSES) this.#processes.set(pid, child);
    return child;
  }

  #call(process: Process, call: string, args: string, result: string, error: string | null): void {
    const by = process.program;
    const cwd = /AT_FDCWD<([^>]*)>/.exec(args)?.[1];
    if (cwd) process.cwd = text(cwd);
    if (FORKS.includes(call)) {
      const child = /\/\* (\d+) in strace's PID NS/.exec(result)?.[1];
      if (child && !this.#processes.has(child)) this.#adopt(child, process, args);
    } else if (ADDRESSES.includes(call)) {
      this.#address(process, call, args, error);
    } else if (OPENS.includes(call)) {
      const opened = /^\d+<([^>]*)>/.exec(result)?.[1];
      const file = opened ? text(opened) : pathsIn(args, process)[0];
      const writes = /O_(WRONLY|RDWR|CREAT|TRUNC)/.test(args);
      if (!file?.startsWith("/") || args.includes("O_PATH")) return;
      if (opened && args.includes("O_RDWR") && !/O_(TRUNC|EXCL|TMPFILE)/.test(args)) {
        this.#tell({ kind: "file", path: file, access: "read", error, by });
      }
      const access = writes ? "write" : args.includes("O_DIRECTORY") ? "list" : "read";
      this.#tell({ kind: "file", path: file, access, error, by });
    } else if (EXECUTES.includes(call)) {
      const [file = ""] = pathsIn(args, process);
      const argv = [...(/\[(.*)\]/.exec(args)?.[1] ?? "").matchAll(PATH)].map((match) => text(match[2]));
      this.#tell({ kind: "program", path: file, argv, error, by });
      if (!error) process.program = file;
    } else if (call.endsWith("chdir")) {
      if (!error) process.cwd = pathsIn(args, process)[0] ?? text(/<([^>]*)>/.exec(args)?.[1]);
    } else {
      const files = pathsIn(args, process);
      files.forEach((file, index) => {
        const access = CHANGES[call]?.[index];
        if (access && error !== "EEXIST") this.#tell({ kind: "file", path: file, access, error, by });
      });
      if (!error && /^(rename|link)/.test(call)) this.#onRenamed(files[0] ?? "/", files[1] ?? "/");
    }
  }

  #address(process: Process, call: string, args: string, failure: string | null): void {
    const error = failure === "EINPROGRESS" ? null : failure;
    const [, port, address] = /sin6?_port=htons\((\d+)\).*?"([^"]*)"/.exec(args) ?? [];
    const [, abstract, socket] = /sun_path=(@?)"([^"]*)"/.exec(args) ?? [];
    const connection = { kind: "connection", host: null, error, by: process.program } as const;
    if (address !== undefined) {
      const place = { address: address.startsWith("\\x") ? text(address) : address, port: Number(port) };
      if (call !== "bind") this.#tell({ ...connection, ...place });
      else if (!error && place.port > 0) this.#tell({ kind: "listen", ...place });
    } else if (socket !== undefined && call !== "bind") {
      this.#tell({
        ...connection,
        address: abstract ? `@${text(socket)}` : path.resolve(process.cwd, text(socket)),
        port: null,
      });
    }
  }
}

const pathsIn = (args: string, { cwd }: Process) =>
  [...args.matchAll(PATH)].map(([, folder, name]) => path.resolve("/", folder ? text(folder) : cwd, text(name)));
