// The outer of two bubblewrap sandboxes: a private network, the scratch space, and the keeper.
import { type ChildProcess, spawn } from "node:child_process";
import fs from "node:fs";
import type { Readable, Writable } from "node:stream";
import { keeperSource, type Order, type Reply } from "./keeper.ts";
import { SYSTEM_PATH } from "./system.ts";
import { explainFailure, type Tools } from "./tools.ts";
import { SandboxError } from "./types.ts";

export const SCRATCH = "/.scratch";
export const CONTROL = "/.control";
export const KEEPER_SOCKET = `${CONTROL}/keeper`;

const [INFO_FD, BLOCK_FD] = [4, 5];
const START_MS = 60_000;
// --die-with-parent strands bubblewrap's child if the parent dies while it sets up. So a shell stands between, and ends
// the whole process group if its stdin closes with no line to say that bubblewrap has ended.
const LIFELINE = '"$@" & exec 2>&- 3>&- 4>&- 5>&-; read -r line || kill -s KILL 0; wait';

type Listener = (reply: Reply, handle?: unknown) => void;

export class Enclosure {
  /** Its root folder, as this process reaches it. */
  root = "";
  readonly closed: Promise<void>;
  readonly #child: ChildProcess;
  readonly #listeners = new Map<number, Listener>();
  #init = 0;
  #lastId = 0;
  #stderr = "";
  #isOpen = true;

  /** `view` is bubblewrap's arguments for what it sees of this machine. */
  static async open(tools: Tools, view: string[], scratchMb: number): Promise<Enclosure> {
    const enclosure = new Enclosure(tools, view, scratchMb);
    const timer = setTimeout(() => enclosure.close(), START_MS);
    try {
      await Promise.all([enclosure.#findInit(), enclosure.#replyTo(0)]);
      return enclosure;
    } catch (error) {
      await enclosure.close();
      throw explainFailure(enclosure.#stderr || (error as Error).message);
    } finally {
      clearTimeout(timer);
    }
  }

  private constructor(tools: Tools, view: string[], scratchMb: number) {
    const args = [
      ...["--unshare-user", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--die-with-parent"],
      ...["--info-fd", String(INFO_FD), ...identityArguments()],
      ...["--dir", "/tmp", "--dir", "/etc", ...view, "--proc", "/proc", "--dev", "/dev", "--dir", CONTROL],
      ...["--size", String(scratchMb * 2 ** 20), "--tmpfs", SCRATCH, "--chdir", "/"],
      ...["--", process.execPath, "-e", keeperSource(KEEPER_SOCKET)],
    ];
    // Detached, so that it has a process group of its own and no terminal to type into.
    this.#child = spawn("/bin/sh", ["-c", LIFELINE, "sh", tools.bwrap, ...args], {
      cwd: "/",
      env: { PATH: SYSTEM_PATH.join(":") },
      detached: true,
      stdio: ["pipe", "ignore", "pipe", "ipc", "pipe", isRoot() ? "pipe" : "ignore"],
    });
    this.#child.stderr?.on("data", (chunk) => (this.#stderr = (this.#stderr + chunk).slice(-2000)));
    this.#child.stdin?.on("error", () => {});
    this.#child.stderr?.on("close", () => this.#child.stdin?.end("\n"));
    this.#child.on("message", (reply: Reply, handle) => this.#listeners.get(reply.id)?.(reply, handle));
    this.closed = new Promise<void>((resolve) => {
      this.#child.on("close", () => resolve()).on("error", (error) => (this.#stderr += error.message));
    }).then(() => {
      this.#isOpen = false;
      for (const [id, listener] of this.#listeners) listener({ id, error: "the sandbox has closed" });
    });
  }

  get pid(): number {
    return this.#child.pid ?? 0;
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Gives the socket that the order asks for, if any. */
  ask<Handle = undefined>(order: Order): Promise<Handle> {
    return this.#replyTo(this.#send(order)) as Promise<Handle>;
  }

  /** For an order with several replies, of which the last has an error or an exit code. */
  follow(order: Order, listener: (reply: Reply) => void): void {
    const id = this.#send(order);
    this.#listen(id, (reply) => {
      if (reply.pid === undefined) this.#listeners.delete(id);
      listener(reply);
    });
  }

  close(): Promise<void> {
    if (this.#isOpen && this.#child.exitCode === null) {
      // The kernel ends all of a namespace with its init, and only then does bubblewrap exit.
      try {
        if (this.#init) process.kill(this.#init, "SIGKILL");
        else this.#child.stdin?.destroy();
      } catch {
        // It has just ended.
      }
    }
    this.#isOpen = false;
    return this.closed;
  }

  #send(order: Order): number {
    const id = ++this.#lastId;
    this.#child.send({ id, ...order }, () => {});
    return id;
  }

  #listen(id: number, listener: Listener): void {
    if (this.#isOpen) this.#listeners.set(id, listener);
    else listener({ id, error: "the sandbox has closed" });
  }

  #replyTo(id: number): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#listen(id, ({ error }, handle) => {
        this.#listeners.delete(id);
        if (error) reject(new SandboxError(error));
        else resolve(handle);
      });
    });
  }

  async #findInit(): Promise<void> {
    const stdio: unknown[] = this.#child.stdio;
    this.#init = await new Promise<number>((resolve, reject) => {
      let info = "";
      (stdio[INFO_FD] as Readable)
        .on("close", () => reject(new Error("bubblewrap ended")))
        .on("data", (chunk) => {
          info += chunk;
          const pid = /"child-pid": (\d+)\D/.exec(info)?.[1];
          if (pid) resolve(Number(pid));
        });
    });
    this.root = `/proc/${this.#init}/root`;
    if (!isRoot()) return;
    for (const map of ["uid_map", "gid_map"]) {
      const ours = fs.readFileSync(`/proc/self/${map}`, "utf8");
      fs.writeFileSync(`/proc/${this.#init}/${map}`, ours.replace(/^ *(\d+) +\d+ +(\d+)$/gm, "$1 $1 $2"));
    }
    (stdio[BLOCK_FD] as Writable).on("error", () => {}).end("1");
  }
}

export const isRoot = () => process.getuid?.() === 0;

function identityArguments(): string[] {
  // Root maps every user itself, so that the keeper can start commands as another. bubblewrap covers parts of root's
  // /proc, and the kernel then mounts the inner one only if some whole /proc is in sight.
  if (isRoot()) return ["--userns-block-fd", String(BLOCK_FD), "--cap-add", "ALL", "--bind", "/proc", "/.proc"];
  const capabilities = ["CAP_NET_BIND_SERVICE", "CAP_NET_ADMIN", "CAP_SETFCAP"];
  return ["--uid", "0", "--gid", "0", ...capabilities.flatMap((name) => ["--cap-add", name])];
}
