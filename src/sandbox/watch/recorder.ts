// Answers every name and every HTTP request, with or without TLS, and tells what was asked.
import type http from "node:http";
import type net from "node:net";
import type tls from "node:tls";
import type { RequestEvent, SandboxEvent } from "../../model/observation.ts";
import { type Network, plainAddress } from "../network.ts";
import type { Answer } from "../types.ts";
import type { Authority } from "./certificates.ts";
import type { Decoys } from "./decoys.ts";

const SEARCHED_BYTES = 4 * 2 ** 20;
const KEPT_BYTES = 8192;
const TLS_HANDSHAKE = 0x16;
const EMPTY: Answer = { status: 200, headers: { "content-type": "application/json" }, body: "{}" };

export class Recorder {
  answer: (request: RequestEvent) => Answer | undefined = () => undefined;
  /** Grows with all that arrives, so that a caller can wait for quiet. */
  activity = 0;
  readonly #network: Network;
  readonly #authority: Authority;
  readonly #decoys: Decoys;
  readonly #tell: (event: SandboxEvent) => void;
  #http: Promise<http.Server> | undefined;

  constructor(network: Network, authority: Authority, decoys: Decoys, tell: (event: SandboxEvent) => void) {
    this.#network = network;
    this.#authority = authority;
    this.#decoys = decoys;
    this.#tell = tell;
  }

  async start(): Promise<void> {
    const names = this.#network.serveNames((name) => {
      this.activity++;
      const host = name.toLowerCase();
      this.#tell({ kind: "lookup", host, carries: this.#decoys.foundIn(`${name} ${name.replaceAll(".", "")}`) });
      return this.#network.addressFor(host);
    });
    await Promise.all([names, this.#listen(80), this.#listen(443)]);
  }

  #listen(port: number): Promise<void> {
    return this.#network.listen(port, (socket) => {
      this.activity++;
      const host = this.#hostAt(socket);
      socket.once("data", async (first) => {
        this.activity++;
        socket.pause().unshift(first);
        if (first[0] === TLS_HANDSHAKE) return this.#decrypt(socket, host);
        (await this.#server()).emit("connection", socket);
        socket.resume();
      });
    });
  }

  async #decrypt(socket: net.Socket, addressed: string): Promise<void> {
    const [{ createServer, createSecureContext }, server] = await Promise.all([import("node:tls"), this.#server()]);
    let host = addressed;
    const SNICallback: tls.TlsOptions["SNICallback"] = (name, use) => {
      host = name;
      use(null, createSecureContext(this.#authority.issue(name)));
    };
    const untrusted = () => this.#tell({ kind: "blind", reason: "tls", host, carries: this.#decoys.foundIn(host) });
    createServer({ ...this.#authority.issue(host), SNICallback, ALPNProtocols: ["http/1.1"] })
      .on("tlsClientError", untrusted)
      .on("secureConnection", (secure) => {
        this.activity++;
        // Node's clients judge the certificate only after the handshake.
        secure.on("close", () => secure.bytesRead === 0 && untrusted());
        server.emit("connection", secure);
      })
      .emit("connection", socket);
  }

  #server(): Promise<http.Server> {
    this.#http ??= import("node:http").then(({ createServer }) =>
      createServer({ maxHeaderSize: 2 ** 20, requireHostHeader: false }, (request, response) =>
        this.#record(request, response),
      ).on("clientError", (error: Error & { rawPacket?: Buffer }, socket) => {
        const host = this.#hostAt(socket as net.Socket);
        if (error.rawPacket)
          this.#tell({ kind: "blind", reason: "protocol", host, carries: this.#decoys.foundIn(error.rawPacket) });
        socket.destroy();
      }),
    );
    return this.#http;
  }

  #hostAt(socket: net.Socket): string {
    const address = plainAddress(socket.localAddress);
    return this.#network.nameAt(address) ?? address;
  }

  #record(request: http.IncomingMessage, response: http.ServerResponse): void {
    const { socket, method = "", url = "", rawHeaders } = request;
    // Where it connected, and not what its Host header claims.
    const place = {
      scheme: "encrypted" in socket ? "https" : "http",
      host: this.#hostAt(socket),
      port: socket.localPort ?? 0,
    } as const;
    const chunks: Buffer[] = [];
    let size = 0;
    let isTold = false;
    const finish = () => {
      if (isTold) return;
      isTold = true;
      this.activity++;
      const body = Buffer.concat(chunks);
      const headers = Object.entries(request.headers).slice(0, 100);
      const event: RequestEvent = {
        kind: "request",
        ...place,
        method,
        path: url.slice(0, KEPT_BYTES),
        headers: Object.fromEntries(headers.map(([name, value]) => [name, String(value).slice(0, KEPT_BYTES)])),
        body: body.subarray(0, KEPT_BYTES).toString(),
        carries: this.#decoys.foundIn([url, ...rawHeaders].join("\n"), body),
      };
      this.#tell(event);
      if (size > body.length) this.#tell({ kind: "blind", reason: "overflow", host: place.host, carries: [] });
      try {
        const answer = this.answer(event) ?? EMPTY;
        response.writeHead(answer.status, answer.headers).end(answer.body);
      } catch {
        // An answer made from the request, such as a redirect, may not be a valid one.
        response.destroy();
      }
    };
    request.on("data", (chunk: Buffer) => {
      this.activity++;
      if (size < SEARCHED_BYTES) chunks.push(chunk);
      size += chunk.length;
    });
    request.on("end", finish).on("close", finish).on("error", finish);
  }
}
