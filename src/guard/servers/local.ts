import { once } from "node:events";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import { type Masker, StreamMasker } from "../masking.ts";
import { LineReader } from "../wire/lines.ts";
import type { ServerProcess } from "./process.ts";
import type { Server, ServerEvents } from "./server.ts";

/** How long the output of a server that has ended may stay silent before it is given up: a child may hold it open. */
const LAST_WORDS_MS = 250;

/** A server that speaks on its standard streams. */
export function localServer(
  child: ServerProcess,
  events: ServerEvents,
  masker: Masker,
  errors: NodeJS.WritableStream,
): Server {
  const { stdin, stdout, stderr } = child;
  const lines = new LineReader(events);
  stdout.on("data", (chunk: Buffer) => lines.push(chunk)).on("end", () => lines.end());
  // A server that has ended takes no more input, and its end is reported below.
  stdin.on("error", () => {}).on("drain", events.drained);

  const masking = new StreamMasker(masker);
  const decoder = new StringDecoder();
  stderr.on("data", (chunk: Buffer) => {
    // The callback comes also when the write fails.
    if (!errors.write(masking.push(decoder.write(chunk)), () => stderr.resume())) stderr.pause();
  });

  const closed = Promise.all([stdout, stderr].map((stream) => once(stream, "close").catch(() => {})));
  child.exited.then(async (code) => {
    const isClosed = () => Promise.race([closed, sleep(LAST_WORDS_MS, false, { ref: false })]);
    while (!(await isClosed()) && stdout.isPaused() && !stdout.destroyed) await sleep(LAST_WORDS_MS);
    events.ended(code === null ? "a signal ended the server" : `the server exited with code ${code}`, code ?? 1);
  });

  return {
    send: (text) => void stdin.write(`${text}\n`),
    get isFull() {
      return stdin.writableNeedDrain;
    },
    pause: () => void stdout.pause(),
    resume: () => void stdout.resume(),
    finish: () => void stdin.end(),
    async stop() {
      await child.stop();
      errors.write(masking.end());
      for (const stream of [stdin, stdout, stderr]) stream.destroy();
    },
  };
}
