// The private network. Its sockets are made by the keeper and served by this process.
import type dgram from "node:dgram";
import type net from "node:net";
import dnsPacket from "dns-packet";
import type { Enclosure } from "./enclosure.ts";
import type { Tools } from "./tools.ts";

const MAX_NAMES = 65_000;
const NO_SUCH_NAME = 3;

/** An IPv4 address, without the IPv6 wrapping that a listener on both families gives it. */
export const plainAddress = (address = "") => address.replace(/^::ffff:(?=\d+\.)/i, "");

export class Network {
  readonly #enclosure: Enclosure;
  readonly #addresses = new Map<string, string>();
  readonly #names = new Map<string, string>();
  readonly #ports = new Map<number, Promise<void>>();
  /** Whether every IPv4 address leads to our listeners. Otherwise only loopback's do. */
  readonly isRouted: boolean;

  static async open(enclosure: Enclosure, { ip }: Tools): Promise<Network> {
    const routed =
      ip &&
      enclosure.ask({ do: "route", ip }).then(
        () => true,
        () => false,
      );
    return new Network(enclosure, Boolean(await routed));
  }

  private constructor(enclosure: Enclosure, isRouted: boolean) {
    this.#enclosure = enclosure;
    this.isRouted = isRouted;
  }

  /** An address of its own for each name, from the range that is set aside for tests of networks. */
  addressFor(name: string): string | null {
    const known = this.#addresses.get(name);
    if (known || this.#addresses.size >= MAX_NAMES) return known ?? null;
    const number = this.#addresses.size;
    const address = `${this.isRouted ? "198.19" : "127.19"}.${Math.floor(number / 254)}.${(number % 254) + 1}`;
    this.#addresses.set(name, address);
    this.#names.set(address, name);
    return address;
  }

  nameAt(address: string): string | null {
    return this.#names.get(address) ?? null;
  }

  isOurs(port: number): boolean {
    return this.#ports.has(port);
  }

  /** `resolve` gives a name's IPv4 address, or null where there is to be no such name. */
  async serveNames(resolve: (name: string) => Promise<string | null> | string | null): Promise<void> {
    const socket = await this.#enclosure.ask<dgram.Socket>({ do: "listen-dns" });
    this.#enclosure.closed.then(() => socket.close());
    socket.on("error", () => {});
    socket.on("message", async (message, from) => {
      try {
        const { id, questions: [question] = [] } = dnsPacket.decode(message);
        if (!question) return;
        const data = await resolve(question.name);
        const flags = dnsPacket.RECURSION_DESIRED | dnsPacket.RECURSION_AVAILABLE | (data ? 0 : NO_SUCH_NAME);
        const answers =
          data && question.type === "A" ? [{ type: "A" as const, name: question.name, ttl: 30, data }] : [];
        socket.send(
          dnsPacket.encode({ type: "response", id, flags, questions: [question], answers }),
          from.port,
          from.address,
        );
      } catch {
        // What is no query gets no answer.
      }
    });
  }

  /** On every address. */
  listen(port: number, onConnection: (socket: net.Socket) => void): Promise<void> {
    const listening =
      this.#ports.get(port) ??
      this.#enclosure.ask<net.Server>({ do: "listen", port }).then((server) => {
        const sockets = new Set<net.Socket>();
        server.maxConnections = 256;
        server.on("error", () => {});
        server.on("connection", (socket) => {
          sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
          onConnection(socket);
        });
        this.#enclosure.closed.then(() => {
          server.close();
          for (const socket of sockets) socket.destroy();
        });
      });
    this.#ports.set(port, listening);
    listening.catch(() => this.#ports.delete(port));
    return listening;
  }
}
