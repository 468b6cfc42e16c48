// The keeper runs inside the private network, and outside the server's own namespaces. It holds no secret and no
// record: it starts commands and hands sockets to mcpassay, which does all the rest.
import type { Socket } from "node:net";
import type { Writable } from "node:stream";

export type Order =
  /** Makes every address local, so that all traffic arrives at our listeners. */
  | { do: "route"; ip: string }
  | { do: "listen"; port: number }
  | { do: "listen-dns" }
  | { do: "connect"; port: number; host: string }
  /** Takes the next three connections to its socket as stdio. Each of `inputs`, in base64, is a further descriptor. */
  | { do: "start"; argv: string[]; inputs: string[]; uid?: number }
  | { do: "make-pipe"; path: string }
  | { do: "kill"; pid: number };

/** `start` has two replies: the pid of the command's init, and then its exit code. */
export interface Reply {
  id: number;
  error?: string;
  pid?: number;
  code?: number;
}

/** Its source is given to `node -e`, so it may name nothing outside itself. */
function keep(load: NodeJS.Require, socketPath: string) {
  const net: typeof import("node:net") = load("node:net");
  const processes: typeof import("node:child_process") = load("node:child_process");
  const fs: typeof import("node:fs") = load("node:fs");

  // A descriptor that mcpassay inherited leads to a real file, and would be handed on to every command.
  const CLOSE_ON_EXEC = 0o2000000;
  for (const fd of fs.readdirSync("/proc/self/fd").map(Number)) {
    const info = `/proc/self/fdinfo/${fd}`;
    const flags = fd > 2 && fs.existsSync(info) && /^flags:\s+(\d+)/m.exec(fs.readFileSync(info, "utf8"))?.[1];
    if (flags && !(Number.parseInt(flags, 8) & CLOSE_ON_EXEC)) fs.closeSync(fd);
  }

  const streams: Socket[] = [];
  let onStream = () => {};

  async function start(order: Extract<Order, { do: "start" }>, reply: (reply: Partial<Reply>) => void) {
    while (streams.length < 3) await new Promise<void>((resolve) => (onStream = resolve));
    const stdio = streams.splice(0, 3);
    try {
      const [command = "", ...args] = order.argv;
      const child = processes.spawn(command, args, {
        stdio: [...stdio, "pipe", ...order.inputs.map(() => "pipe" as const)],
        uid: order.uid,
        gid: order.uid,
        env: {},
      });
      child.on("error", (error) => reply({ error: error.message }));
      child.on("exit", (code) => reply({ code: code ?? 137 }));
      let info = "";
      child.stdio[3]?.on("data", (chunk) => {
        info += chunk;
        const pid = /"child-pid": (\d+)\D/.exec(info)?.[1];
        if (pid) reply({ pid: Number(pid) });
      });
      order.inputs.forEach((input, index) => {
        (child.stdio[4 + index] as Writable).on("error", () => {}).end(input, "base64");
      });
    } finally {
      for (const stream of stdio) stream.destroy();
    }
  }

  process.on("disconnect", () => process.exit());
  process.on("message", async (order: Order & { id: number }) => {
    const reply = (fields: Partial<Reply>) => process.send?.({ id: order.id, ...fields });
    const fail = (error: NodeJS.ErrnoException) => reply({ error: error.code ?? error.message });
    const handOver = (handle: { close(): unknown }) =>
      process.send?.({ id: order.id }, handle as never, () => handle.close());
    try {
      if (order.do === "start") await start(order, reply);
      else if (order.do === "listen") {
        const server = net.createServer().on("error", fail);
        server.listen(order.port, () => handOver(server));
      } else if (order.do === "listen-dns") {
        const socket = load("node:dgram").createSocket("udp4").on("error", fail);
        socket.bind(53, "127.0.0.53", () => handOver(socket));
      } else if (order.do === "connect") {
        const socket = net.connect(order.port, order.host).pause().on("error", fail);
        socket.on("connect", () => process.send?.({ id: order.id }, socket));
      } else if (order.do === "route") {
        // With an address besides loopback's, resolvers believe that there is a network.
        const input = "address add 198.18.0.1/32 dev lo\nroute add local 0.0.0.0/0 dev lo\n";
        processes.execFileSync(order.ip, ["-batch", "-"], { input, stdio: "pipe" });
        reply({});
      } else if (order.do === "make-pipe") {
        processes.execFileSync("mkfifo", ["-m", "622", order.path]);
        reply({});
      } else {
        process.kill(order.pid, "SIGKILL");
        reply({});
      }
    } catch (error) {
      fail(error as Error);
    }
  });
  net
    .createServer({ pauseOnConnect: true }, (stream) => {
      streams.push(stream);
      onStream();
    })
    .listen(socketPath, () => process.send?.({ id: 0 }));
}

export const keeperSource = (socketPath: string) => `(${keep})(require, ${JSON.stringify(socketPath)})`;
