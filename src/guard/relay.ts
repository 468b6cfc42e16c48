// Joins the client's streams to a server: what flows when, and how it all ends.
import type { Readable, Writable } from "node:stream";
import { FromClient } from "./from-client.ts";
import { FromServer } from "./from-server.ts";
import type { Server, ServerEvents } from "./servers/server.ts";
import { newSession, type Parts } from "./session.ts";
import { LineReader } from "./wire/lines.ts";

const MOST_HELD = 256;
/** A client may write much before it reads, so it is only held up once this many bytes wait for it. */
const MOST_UNREAD = 16 * 1024 * 1024;
const TICK_MS = 250;
/** After the client has closed its end: for the server to exit, and for open requests to be answered. */
const EXIT_MS = 1000;
const ANSWER_MS = 60_000;

export interface Ending {
  reason: string;
  exitCode: number;
}

export interface Ends {
  input: Readable;
  output: Writable;
  connect(events: ServerEvents): Server;
  /** Asked several times a second. */
  blocked(): string | null;
  /** Its reason is the name of the signal. */
  signal: AbortSignal;
}

type Judges = Omit<Parts, "toClient" | "toServer" | "backlogChanged" | "fail">;

/** Resolves when the server has been ended. */
export async function relay(judges: Judges, { input, output, connect, blocked, signal }: Ends): Promise<Ending> {
  let end: (ending: Ending) => void = () => {};
  const ended = new Promise<Ending>((resolve) => {
    end = (ending) => {
      isOver = true;
      resolve(ending);
    };
  });
  let isOver = false;
  let closedAt: number | null = null;
  let finishedAt: number | null = null;
  const parent = process.ppid;

  const fail = (error: unknown) => end({ reason: error instanceof Error ? error.message : String(error), exitCode: 2 });
  /** Whatever goes wrong in a decision, nothing more is passed on. */
  const step =
    <Args extends unknown[]>(action: (...args: Args) => void) =>
    (...args: Args) => {
      if (isOver) return;
      try {
        action(...args);
        regulate();
      } catch (error) {
        fail(error);
      }
    };
  const flow = step(() => {});
  const session = newSession({
    ...judges,
    toClient: (line) => void output.write(`${line}\n`),
    toServer: (line, messages) => isOver || server.send(line, messages),
    backlogChanged: flow,
    fail,
  });
  const fromClient = new FromClient(session);
  const fromServer = new FromServer(session);
  const server = connect({
    line: step((text) => fromServer.line(text)),
    tooLong: step((head, tail) => fromServer.tooLong(head, tail)),
    drained: flow,
    ended: (reason, exitCode) => end({ reason, exitCode }),
  });

  const paused = { client: false, server: false };
  function regulate(): void {
    const client = server.isFull || fromClient.backlog >= MOST_HELD || output.writableLength > MOST_UNREAD;
    const other = output.writableNeedDrain || fromServer.backlog > 0;
    if (client !== paused.client) input[client ? "pause" : "resume"]();
    if (other !== paused.server) server[other ? "pause" : "resume"]();
    paused.client = client;
    paused.server = other;
    if (closedAt === null || finishedAt !== null || fromClient.backlog > 0) return;
    finishedAt = performance.now();
    server.finish();
  }

  const lines = new LineReader({
    line: step((text) => fromClient.line(text)),
    tooLong: step((head, tail) => fromClient.tooLong(head, tail)),
  });
  const closed = { reason: "the client closed the connection", exitCode: 0 };
  const onClose = step(() => {
    lines.end();
    closedAt ??= performance.now();
  });
  input.on("data", (chunk: Buffer) => lines.push(chunk));
  input.on("end", onClose).on("error", onClose);
  output.on("drain", flow).on("error", () => end(closed));
  const onSignal = () => end({ reason: `the guard got ${signal.reason}`, exitCode: 0 });
  if (signal.aborted) onSignal();
  signal.addEventListener("abort", onSignal);

  const watch = step(() => {
    const why = blocked();
    if (why) end({ reason: why, exitCode: 2 });
    const now = performance.now();
    fromClient.cancelOverdue(now);
    // The end of the input is not seen while it is held up.
    if ((paused.client || closedAt !== null) && process.ppid !== parent) end(closed);
    if (closedAt !== null && now - closedAt > ANSWER_MS) end(closed);
    if (finishedAt !== null && now - finishedAt > EXIT_MS && !session.open.isWaiting) end(closed);
  });
  const ticks = setInterval(watch, TICK_MS);

  const ending = await ended;
  clearInterval(ticks);
  input.destroy();
  fromClient.abandon(ending.reason);
  session.recorder.write({ event: "stop", reason: ending.reason });
  await server.stop();
  return ending;
}
