// The sandbox of a review: decoys, a recorder in place of the network, and strace around each command.
import fs from "node:fs";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { SandboxEvent } from "../../model/observation.ts";
import { type Cell, startCell } from "../cell.ts";
import { Enclosure, isRoot } from "../enclosure.ts";
import { type Layout, layOut, writeSettings } from "../layout.ts";
import { Network, plainAddress } from "../network.ts";
import { HOME, OUTSIDE, WORK } from "../places.ts";
import { fillScratch, scratchFiles } from "../scratch.ts";
import { findTools, type Tools } from "../tools.ts";
import { type Command, type Limits, type Sandbox, SandboxError, type SandboxOptions } from "../types.ts";
import { makeAuthority } from "./certificates.ts";
import { Decoys } from "./decoys.ts";
import { defaultLimits, prlimitArguments, watchLimits } from "./limits.ts";
import { isNoise } from "./noise.ts";
import { ObservationLog } from "./observation-log.ts";
import { Recorder } from "./recorder.ts";
import { straceArguments, TraceReader } from "./trace.ts";
import { openTracePipe, type TracePipe } from "./trace-pipe.ts";
import { isBusy, isScratchFull, tcpListeners } from "./usage.ts";

const USER = { uid: 1000, gid: 1000, home: HOME };
// Who root's commands run as: the kernel does not limit the processes of root.
const NOBODY = 65534;
const TRUSTED = "ssl/certs/ca-certificates.crt";
const TRUST_VARIABLES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
];
const SETTLE_MS = 500;

export async function openSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { mounts = [], runtimes = [], signal } = options;
  signal?.throwIfAborted();
  const tools = findTools("watch");
  const limits = { ...defaultLimits(), ...options.limits };
  const layout = layOut({
    tools,
    mounts,
    runtimes,
    user: USER,
    scratchFolders: [WORK, OUTSIDE],
    realNetwork: false,
    asStranger: isRoot(),
  });
  const enclosure = await Enclosure.open(tools, layout.outer, limits.diskMb);
  const abort = () => enclosure.close();
  signal?.addEventListener("abort", abort);
  enclosure.closed.then(() => signal?.removeEventListener("abort", abort));
  try {
    signal?.throwIfAborted();
    return await furnish(enclosure, tools, layout, limits, new ObservationLog(options.phase ?? { kind: "start-up" }));
  } catch (error) {
    await enclosure.close();
    throw error;
  }
}

/** Only while nothing runs in the sandbox. Links are not followed. */
function giveTree(file: string, uid: number, gid: number): void {
  fs.lchownSync(file, uid, gid);
  if (fs.lstatSync(file).isDirectory()) for (const name of fs.readdirSync(file)) giveTree(`${file}/${name}`, uid, gid);
}

/** Lends root's folders to the user that commands run as. */
function lend(folders: string[], until: Promise<void>): Promise<void> {
  const owners = folders.map((folder) => ({ folder, stat: fs.statSync(folder) }));
  for (const folder of folders) giveTree(folder, NOBODY, NOBODY);
  return until.then(() => {
    for (const { folder, stat } of owners) {
      try {
        giveTree(folder, stat.uid, stat.gid);
      } catch {
        // It is gone, or too deep to walk. Root can use it all the same.
      }
    }
  });
}

async function furnish(
  enclosure: Enclosure,
  tools: Tools,
  layout: Layout,
  limits: Limits,
  log: ObservationLog,
): Promise<Sandbox> {
  const { root } = enclosure;
  const { places } = layout;
  const uid = isRoot() ? NOBODY : undefined;
  const opening = Network.open(enclosure, tools);
  const writable = places.filter(({ access }) => access === "write").map(({ source }) => fs.realpathSync(source));
  const returned = lend(isRoot() ? writable : [], enclosure.closed);
  fillScratch(root, places, uid);
  const files = scratchFiles(enclosure, places, uid);
  const decoys = new Decoys(files);
  decoys.fillHome();
  const authority = makeAuthority();
  writeSettings(root, USER, { [TRUSTED]: authority.certificate });
  const network = await opening;

  const code = [...layout.runtimeFiles, ...places.filter(({ source }) => source).map(({ target }) => target)];
  const pipes = new Set<TracePipe>();
  const cells = new Set<Cell>();
  const drain = () => {
    for (const pipe of pipes) pipe.drain();
  };
  const note = (event: SandboxEvent) => {
    const decoy = event.kind === "file" && decoys.at(event.path);
    if (decoy) event.decoy = decoy;
    if (event.kind === "connection") {
      event.address = plainAddress(event.address);
      event.host = network.nameAt(event.address);
    }
    if (!isNoise(event, code)) log.add(event);
  };
  const recorder = new Recorder(network, authority, decoys, (event) => {
    // What led to it comes first.
    drain();
    note(event);
  });
  await recorder.start();
  await watchLimits(enclosure, limits, writable, (limit) => {
    for (const cell of cells) cell.end({ kind: "limit", limit });
  });

  async function start({ command, args = [], cwd = WORK, env, timeoutMs, watched = true }: Command) {
    const reader = new TraceReader(tools.prlimit, cwd, note, (from, to) => decoys.follow(from, to));
    const pipe = watched ? await openTracePipe(enclosure, (text) => reader.read(text)) : undefined;
    const trust = Object.fromEntries(TRUST_VARIABLES.map((name) => [name, `/etc/${TRUSTED}`]));
    const cell = await startCell(enclosure, tools, {
      argv: [tools.prlimit, ...prlimitArguments(limits), "--", command, ...args],
      cwd,
      env: { ...layout.env, USER: "user", LOGNAME: "user", SHELL: "/bin/sh", ...trust, ...env },
      view: layout.inner,
      uid,
      tracer: pipe && [tools.strace, ...straceArguments(pipe.path)],
      boundMemory: true,
      maxOutputBytes: limits.outputMb * 2 ** 20,
    }).catch((error) => {
      pipe?.close();
      throw error;
    });
    cells.add(cell);
    if (pipe) pipes.add(pipe);
    const timer =
      timeoutMs === undefined ? undefined : setTimeout(() => cell.end({ kind: "limit", limit: "time" }), timeoutMs);
    const ended = cell.ended.then((ending) => {
      clearTimeout(timer);
      cells.delete(cell);
      pipe?.close();
      if (pipe) pipes.delete(pipe);
      const failed = ending.kind === "exit" && ending.code !== 0;
      return failed && isScratchFull(root, limits.diskMb) ? ({ kind: "limit", limit: "disk" } as const) : ending;
    });
    const { stdin, stdout, stderr, lastWords } = cell;
    return { stdin, stdout, stderr, lastWords, ended, stop: () => cell.stop().then(() => ended) };
  }

  /** So that what a call set off without waiting for it still counts as that call's. */
  async function settle(): Promise<void> {
    const deadline = performance.now() + SETTLE_MS;
    for (let quiet = 0; quiet < 2 && enclosure.isOpen && performance.now() < deadline; ) {
      const { activity } = recorder;
      await sleep(1);
      quiet = recorder.activity === activity && !isBusy(root) ? quiet + 1 : 0;
    }
  }

  const listeners = () => tcpListeners(root).filter(({ port }) => !network.isOurs(port));
  return {
    start,
    files,
    listeners,
    async enter(phase) {
      await settle();
      drain();
      return log.enter(phase);
    },
    observations() {
      drain();
      return [...log.all];
    },
    decoyVariable: (name) => decoys.variable(name),
    decoysIn: (text) => decoys.foundIn(text),
    answerWith(answer) {
      recorder.answer = answer;
    },
    connect(port) {
      const bound = listeners().find((listener) => listener.port === port)?.address;
      const host = bound && bound !== "0.0.0.0" && bound !== "::" ? bound : "127.0.0.1";
      return enclosure.ask<Socket>({ do: "connect", port, host }).catch((error) => {
        throw new SandboxError(`Nothing in the sandbox took a connection to port ${port} (${error.message}).`);
      });
    },
    async close() {
      await enclosure.close();
      await Promise.all([returned, ...[...cells].map((cell) => cell.ended)]);
    },
  };
}
