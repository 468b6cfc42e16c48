// The inner sandbox, made anew for each command. It has no privileges, and sees nothing of the keeper or strace.
import { once } from "node:events";
import net from "node:net";
import { PassThrough } from "node:stream";
import type { Ending } from "../model/observation.ts";
import { type Enclosure, KEEPER_SOCKET } from "./enclosure.ts";
import { seccompFilter } from "./seccomp.ts";
import type { Tools } from "./tools.ts";
import { type Running, SandboxError } from "./types.ts";

const LAST_WORDS = 4000;

export interface CellPlan {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** bubblewrap's arguments for its files and its user. */
  view: string[];
  /** The real user that it runs as, where that is not ours. */
  uid?: number;
  /** The command that wraps bubblewrap. */
  tracer?: string[];
  maxOutputBytes?: number;
  boundMemory?: boolean;
}

export interface Cell extends Running {
  /** Ends it, and has `ended` give this reason. */
  end(reason: Ending): Promise<Ending>;
}

// The keeper tells one command's streams from another's by their order alone.
const queues = new WeakMap<Enclosure, Promise<unknown>>();

export function startCell(enclosure: Enclosure, tools: Tools, plan: CellPlan): Promise<Cell> {
  const started = (queues.get(enclosure) ?? Promise.resolve()).then(() => start(enclosure, tools, plan));
  queues.set(
    enclosure,
    started.catch(() => {}),
  );
  return started;
}

/** Through a descriptor, since the environment may hold secrets and a command line is public. */
function optionsOf({ view, env, cwd, argv }: CellPlan): Buffer {
  const options = [
    ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
    ...["--die-with-parent", "--new-session", "--cap-drop", "ALL", "--hostname", "localhost"],
    ...view,
    ...["--chdir", cwd, "--info-fd", "3", "--seccomp", "5"],
    ...Object.entries(env).flatMap(([name, value]) => ["--setenv", name, value]),
  ];
  // It would end one option and begin another.
  if ([...options, ...argv].some((text) => text.includes("\0"))) {
    throw new SandboxError("A path, an argument or a variable for the sandbox holds a NUL character. Remove it.");
  }
  return Buffer.from(options.map((option) => `${option}\0`).join(""));
}

async function connectStream(enclosure: Enclosure): Promise<net.Socket> {
  const socket = net.connect(enclosure.root + KEEPER_SOCKET).on("error", () => {});
  await once(socket, "connect").catch(() => {
    throw new SandboxError("The sandbox has closed.");
  });
  return socket;
}

async function start(enclosure: Enclosure, tools: Tools, plan: CellPlan): Promise<Cell> {
  if (!enclosure.isOpen) throw new SandboxError("The sandbox has closed.");
  const inputs = [optionsOf(plan), seccompFilter(tools.architecture, plan.boundMemory ?? false)].map((input) =>
    input.toString("base64"),
  );
  const stdin = await connectStream(enclosure);
  const output = await connectStream(enclosure);
  const stderr = await connectStream(enclosure);
  const argv = [...(plan.tracer ?? []), tools.bwrap, "--args", "4", "--", ...plan.argv];

  let init: number | undefined;
  let reason: Ending | undefined;
  let lastWords = Buffer.alloc(0);
  let onStart = () => {};
  const started = new Promise<void>((resolve) => (onStart = resolve));
  const exited = new Promise<Ending>((resolve) => {
    enclosure.follow({ do: "start", argv, inputs, uid: plan.uid }, ({ pid, code }) => {
      init = pid;
      onStart();
      if (pid === undefined) resolve(code === undefined ? { kind: "stopped" } : { kind: "exit", code });
    });
  });

  const isSilent = new Promise((resolve) => stderr.on("close", resolve));
  const ended = Promise.all([exited, isSilent]).then(([ending]) => {
    stdin.destroy();
    return reason ?? ending;
  });
  const end = async (why: Ending) => {
    await started;
    if (init !== undefined) {
      reason ??= why;
      await enclosure.ask({ do: "kill", pid: init }).catch(() => {});
    }
    return ended;
  };

  // Buffered up to the limit, so that a command whose output nobody reads yet still ends.
  const stdout = new PassThrough({ writableHighWaterMark: plan.maxOutputBytes });
  let left = plan.maxOutputBytes ?? Number.POSITIVE_INFINITY;
  for (const stream of [output, stderr]) {
    stream.on("data", (chunk: Buffer) => {
      left -= chunk.length;
      if (left >= 0) return;
      reason ??= { kind: "limit", limit: "output" };
      stream.destroy();
      end(reason);
    });
  }
  output.on("close", () => stdout.end()).pipe(stdout, { end: false });
  stderr.on("data", (chunk: Buffer) => (lastWords = Buffer.concat([lastWords, chunk]).subarray(-LAST_WORDS)));
  return {
    stdin,
    stdout,
    stderr,
    ended,
    end,
    stop: () => end({ kind: "stopped" }),
    lastWords: () => lastWords.toString(),
  };
}
