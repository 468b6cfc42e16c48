// strace writes a call's line before it lets the server go on. So once the server has answered, all that it did is in
// the pipe, and emptying the pipe at once is an exact end to a phase.
import fs from "node:fs";
import net from "node:net";
import { CONTROL, type Enclosure } from "../enclosure.ts";

export interface TracePipe {
  /** In the enclosure, which no command can see into. */
  path: string;
  drain(): void;
  close(): void;
}

const MAX_READS = 64;
let made = 0;

export async function openTracePipe(enclosure: Enclosure, read: (text: string) => void): Promise<TracePipe> {
  const path = `${CONTROL}/trace-${++made}`;
  await enclosure.ask({ do: "make-pipe", path });
  // Also for writing, so that it has no end before strace opens it.
  const fd = fs.openSync(enclosure.root + path, fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
  const socket = new net.Socket({ fd, writable: false }).on("error", () => {});
  socket.on("data", (chunk: Buffer) => read(chunk.toString("latin1")));
  const buffer = Buffer.alloc(2 ** 16);
  const drain = () => {
    try {
      for (let reads = 0; reads < MAX_READS && !socket.destroyed; reads++) {
        read(buffer.toString("latin1", 0, fs.readSync(fd, buffer)));
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
    }
  };
  const close = () => {
    drain();
    socket.destroy();
  };
  return { path, drain, close };
}
