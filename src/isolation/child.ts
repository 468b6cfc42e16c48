import type { ChildProcess } from "node:child_process";
import type { Readable } from "node:stream";
import type { Analysis, AnalysisRequest } from "../model/analysis.ts";
import { unpack } from "./packing.ts";
import { HEAP_MB, REPLY_FD, type Reply } from "./protocol.ts";
import { handlesOf, type SpawnOptions, spawnChild } from "./spawn.ts";

export type Attempt =
  | { analysis: Analysis; residentBytes: number }
  /** `parsing` is the file that the parser had when the process died. */
  | { failure: string; parsing: string | null };

interface Job {
  parsing: string | null;
  onProgress(step: string): void;
  finish(attempt: Attempt): void;
}

/** How long an idle child may take to leave by itself, which is when it saves its compiled code. */
const GRACE_MS = 1_000;

/** One analysing process, which takes one request at a time. */
export class Child {
  readonly #process: ChildProcess;
  readonly #ended: Promise<void>;
  #job: Job | null = null;
  #death: string | null = null;
  #hasChores = false;
  #unread = "";
  #errorOutput = "";

  constructor(options: SpawnOptions) {
    const child = spawnChild(options);
    this.#process = child;
    const kill = () => child.kill("SIGKILL");
    process.once("exit", kill);
    this.#ended = new Promise((resolve) => {
      const end = (cause: string) => {
        process.off("exit", kill);
        this.#death ??= cause;
        this.#job?.finish({ failure: this.#death, parsing: this.#job.parsing });
        resolve();
      };
      child.on("error", (error) => end(`its process could not be started (${error.message})`));
      // Not "exit": only by "close" has all that it wrote been read.
      child.on("close", (code, signal) => end(this.#causeOfDeath(code, signal)));
    });
    const replies = child.stdio?.[REPLY_FD] as Readable | undefined;
    replies?.setEncoding("utf8").on("data", (text: string) => this.#receive(text));
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      if (this.#errorOutput.length < 10_000) this.#errorOutput += text;
    });
    // A broken pipe is a death, and "close" reports that.
    for (const stream of child.stdio ?? []) stream?.on("error", () => {});
  }

  get alive(): boolean {
    return this.#death === null;
  }

  analyse(request: AnalysisRequest, timeLimitMs: number, onProgress: (step: string) => void): Promise<Attempt> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.#death = `it was stopped after ${Math.round(timeLimitMs / 1000)} s`;
        this.#process.kill("SIGKILL");
        finish({ failure: this.#death, parsing: null });
      }, timeLimitMs);
      const finish = (attempt: Attempt) => {
        clearTimeout(timer);
        this.#job = null;
        resolve(attempt);
      };
      this.#job = { parsing: null, onProgress, finish };
      this.#process.stdin?.write(`${JSON.stringify(request)}\n`);
    });
  }

  /** Unless `untilGone`, it does not wait while the system takes back the child's memory. */
  async close(untilGone = false): Promise<void> {
    if (!this.#job && !this.#hasChores && !untilGone) {
      this.#death ??= "it was closed";
      this.#process.kill("SIGKILL");
      for (const handle of handlesOf(this.#process)) handle.unref();
      return;
    }
    const timer = setTimeout(() => this.#process.kill("SIGKILL"), this.#hasChores && !this.#job ? GRACE_MS : 0);
    this.#process.stdin?.end();
    await this.#ended;
    clearTimeout(timer);
  }

  #receive(text: string): void {
    const lines = text.split("\n");
    lines[0] = this.#unread + lines[0];
    this.#unread = lines.pop() ?? "";
    for (const line of lines) {
      const reply: Reply = JSON.parse(line);
      const job = this.#job;
      if (!job) continue;
      if (reply.kind === "parse") job.parsing = reply.file;
      else if (reply.kind === "progress") job.onProgress(reply.step);
      else if (reply.kind === "done") {
        this.#hasChores = reply.hasChores;
        job.finish({ analysis: unpack(reply.analysis), residentBytes: reply.residentBytes });
      } else job.finish({ failure: `it hit an internal error (${reply.message.split("\n")[0]})`, parsing: null });
    }
  }

  #causeOfDeath(code: number | null, signal: string | null): string {
    if (/out of memory|OUT_OF_MEMORY/.test(this.#errorOutput)) return `it needed more than ${HEAP_MB} MB of memory`;
    return `its process died (${signal ?? `exit code ${code}`})`;
  }
}
