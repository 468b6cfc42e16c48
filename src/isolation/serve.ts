import { readSync, writeSync } from "node:fs";
import type { Analysis, AnalysisHooks, AnalysisRequest } from "../model/analysis.ts";
import { pack } from "./packing.ts";
import { REPLY_FD, type Reply } from "./protocol.ts";

export type Analyse = (request: AnalysisRequest, hooks: AnalysisHooks) => Promise<Analysis>;

/** Answers requests until the parent closes standard input, or goes away. */
export async function serve(analyse: Analyse, hasChores: () => boolean): Promise<void> {
  let lastParsed: string | null = null;
  // A parser in WebAssembly throws where a native one would crash, and its memory is then of no use to any later file.
  const endIfTrapped = (error: unknown) => {
    if (!(error instanceof Error) || error.name !== "RuntimeError") return;
    send({ kind: "parse", file: lastParsed });
    process.kill(process.pid, "SIGKILL");
  };
  const hooks: AnalysisHooks = {
    onFault: endIfTrapped,
    onParse(file) {
      lastParsed = file ?? lastParsed;
      send({ kind: "parse", file });
    },
    onProgress: (step) => send({ kind: "progress", step }),
  };
  for (let line = readLine(); line !== null; line = readLine()) {
    lastParsed = null;
    try {
      const analysis = pack(await analyse(JSON.parse(line), hooks));
      send({ kind: "done", analysis, residentBytes: process.memoryUsage.rss(), hasChores: hasChores() });
    } catch (error) {
      endIfTrapped(error);
      send({ kind: "threw", message: String(error) });
    }
  }
}

/** Synchronous, so that the name of a file has left the process before the parser can crash on it. */
function send(reply: Reply): void {
  const bytes = Buffer.from(`${JSON.stringify(reply)}\n`);
  try {
    for (let sent = 0; sent < bytes.length; ) sent += writeSync(REPLY_FD, bytes, sent);
  } catch {
    process.kill(process.pid, "SIGKILL"); // The parent is gone. Unlike exit(), this ends the process from a thread too.
  }
}

/** The parent sends one request at a time, so a line always ends where a read does. */
function readLine(): string | null {
  const chunks: Buffer[] = [];
  while (chunks.at(-1)?.at(-1) !== 0x0a) {
    const chunk = Buffer.allocUnsafe(64 * 1024);
    try {
      const length = readSync(0, chunk);
      if (length === 0) return null;
      chunks.push(chunk.subarray(0, length));
    } catch {
      return null; // Windows reports the end of a pipe as an error.
    }
  }
  return Buffer.concat(chunks).toString();
}
