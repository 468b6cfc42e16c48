// Carries a confined server's connections to the approved hosts, byte for byte. It needs no proxy variables: names
// resolve to addresses on which it listens, and the address that was dialled tells it the name.
import dns from "node:dns/promises";
import net from "node:net";
import { type Network, plainAddress } from "../network.ts";
import type { Refusal } from "../types.ts";
import { canonical, type HostRule, isPublic, isWildcard, rulesFor } from "./hosts.ts";
import { namedHost } from "./server-name.ts";

const MAX_GREETING = 2 ** 16;
const MAX_REMEMBERED = 10_000;
const NOT_APPROVED = "it is not an approved host";
const NOT_PUBLIC = "it leads to a private address, which only its exact name can approve";

/** The parts of the real network that the forwarder uses. */
export interface Outside {
  resolve(host: string): Promise<string[]>;
  connect(addresses: string[], port: number): net.Socket;
}

export const REAL_NETWORK: Outside = {
  resolve: async (host) => (await dns.lookup(host, { all: true })).map(({ address }) => address),
  // To the addresses that were judged: a second lookup could give others.
  connect: (addresses, port) =>
    net.connect({
      host: "judged.invalid",
      port,
      autoSelectFamily: true,
      allowHalfOpen: true,
      noDelay: true,
      lookup: (_host, _options, give) =>
        process.nextTick(
          give,
          null,
          addresses.map((address) => ({ address, family: net.isIP(address) })),
        ),
    }),
};

export async function forward(
  network: Network,
  rules: HostRule[],
  refuse: (refusal: Refusal) => void,
  outside: Outside,
): Promise<void> {
  /** The approved names that each real address was given out for. */
  const namesAt = new Map<string, Set<string>>();

  /** None, where it is refused or has no address. A name that is not approved is never looked up. */
  async function addressesOf(host: string, port?: number): Promise<string[]> {
    const refused = (reason: string) => {
      refuse({ host, port: port ?? null, reason });
      return [];
    };
    const covering = rulesFor(rules, host, port);
    if (covering.length === 0)
      return refused(rulesFor(rules, host).length > 0 ? "that port is not approved" : NOT_APPROVED);
    const isLoopback = canonical(host) === "localhost";
    const found = isLoopback
      ? ["127.0.0.1", "::1"]
      : net.isIP(host)
        ? [host]
        : await outside.resolve(host).catch(() => []);
    return covering.every(isWildcard) && !found.every(isPublic) ? refused(NOT_PUBLIC) : found;
  }

  async function resolve(name: string): Promise<string | null> {
    const host = canonical(name);
    const addresses = await addressesOf(host);
    if (addresses.length === 0) return null;
    // The real address where that can be, since careful servers refuse names that lead to reserved ones.
    const real = network.isRouted && addresses.find((address) => net.isIPv4(address) && isPublic(address));
    if (!real) return network.addressFor(host);
    if (namesAt.size >= MAX_REMEMBERED) namesAt.delete(namesAt.keys().next().value ?? "");
    namesAt.set(real, (namesAt.get(real) ?? new Set<string>()).add(host));
    return real;
  }

  async function carry(inside: net.Socket, port: number): Promise<void> {
    inside.allowHalfOpen = true;
    const address = plainAddress(inside.localAddress);
    const names = [...(namesAt.get(address) ?? [network.nameAt(address) ?? address])];
    const host = names.findLast((name) => rulesFor(rules, name, port).length > 0) ?? names[0] ?? address;
    const addresses = await addressesOf(host, port);
    if (addresses.length === 0 || inside.destroyed) return void inside.destroy();
    const remote = outside.connect(addresses, port);
    remote.on("error", () => inside.destroy()).pipe(inside.setNoDelay());
    inside.on("close", () => (inside.readableEnded ? remote.destroySoon() : remote.destroy()));

    let greeting = Buffer.alloc(0);
    const endEarly = () => remote.end();
    const judge = (chunk: Buffer) => {
      greeting = Buffer.concat([greeting, chunk]);
      const named = namedHost(greeting);
      if (named === "incomplete" && greeting.length < MAX_GREETING) return;
      inside.off("data", judge).off("end", endEarly);
      if (typeof named === "string")
        refuse({ host, port, reason: "the host that it asks for there could not be read" });
      else if (named.host && rulesFor(rules, named.host, port).length === 0)
        refuse({ host: named.host, port, reason: NOT_APPROVED });
      else {
        remote.write(greeting);
        inside.pipe(remote);
        return;
      }
      inside.destroy();
    };
    inside.on("data", judge).on("end", endEarly);
    if (inside.readableEnded) endEarly();
  }

  // The web's ports always, so that an attempt on them is reported.
  const ports = new Set([80, 443, ...rules.flatMap((rule) => rule.ports)]);
  const listening = [...ports].map((port) => network.listen(port, (socket) => carry(socket, port)));
  await Promise.all([network.serveNames(resolve), ...listening]);
}
