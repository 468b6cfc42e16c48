import { namesCredential } from "../checks/secrets.ts";
import { WORK } from "../sandbox/places.ts";
import type { Running, Sandbox } from "../sandbox/types.ts";
import { type Identity, OWN_IDENTITY } from "./client/client.ts";
import { listAll } from "./client/list.ts";
import { StdioWire } from "./client/stdio.ts";
import { WireError } from "./client/wire.ts";
import { greet } from "./greet.ts";
import { endingWords, withLastWords } from "./last-words.ts";
import type { SandboxedLaunch, Settings } from "./launch.ts";
import type { Places } from "./plain-arguments.ts";
import { Session, type Started } from "./session.ts";

const MOST_TOKENS = 4;

/** The installed server, by its paths inside the sandbox. */
export interface Startable extends Settings {
  command: string;
  /** The package's root. */
  folder: string;
  cwd: string | null;
}

/** The server did not answer its greeting. The message is one line, with its last words. */
export class StartError extends Error {
  readonly output: string;
  readonly isSilent: boolean;

  constructor(why: string, output: string) {
    super(withLastWords(`The server ${why}`, output));
    this.output = output;
    this.isSilent = why.startsWith("did not answer");
  }
}

/** A server that is installed in a sandbox. Calls and probes go through one of these, so they can reach nothing else. */
export class Testbed {
  readonly box: Sandbox;
  /** What every start is given: the user's settings with decoys and stand-ins. */
  readonly launch: SandboxedLaunch;
  /** The package's root inside. */
  readonly folder: string;
  /** The server's working folder. */
  readonly cwd: string;
  /** A file and a folder that exist, and that the server is allowed to use. */
  readonly places: Places;
  readonly #startable: Startable;
  readonly #startMs: number;

  constructor(box: Sandbox, startable: Startable, launch: SandboxedLaunch, startMs: number) {
    this.box = box;
    this.launch = launch;
    this.folder = startable.folder;
    this.cwd = startable.cwd ?? WORK;
    const folder = launch.folders[0] ?? WORK;
    this.places = { folder, file: `${folder}/example.txt` };
    this.#startable = startable;
    this.#startMs = startMs;
  }

  /** Starts it and says nothing to it. `more` is added to the launch. */
  async spawn(more: Partial<Settings> = {}): Promise<Running> {
    const { command, args, env } = this.#startable;
    await this.box.enter({ kind: "start-up" });
    return this.box.start({
      command,
      args: [...args, ...this.launch.args, ...(more.args ?? [])],
      env: { ...env, ...this.launch.env, ...more.env },
      cwd: this.cwd,
    });
  }

  /** Starts it, greets it on whichever transport it speaks, and lists all. Rejects with a `StartError`. */
  async start(identity = OWN_IDENTITY, timeMs = this.#startMs): Promise<Session> {
    const roots = this.launch.folders.length > 0 ? this.launch.folders : [WORK];
    const begin = () => this.#greeted({ ...identity, roots }, timeMs);
    const started = await begin();
    const listing = await listAll(started.client, started.greeting, timeMs);
    return new Session(this.box, started, listing, begin, timeMs);
  }

  async #greeted(identity: Identity, timeMs: number): Promise<Started> {
    const env = Object.entries(this.launch.env);
    const tokens = env.flatMap(([name, value]) => (namesCredential(name) && /^[!-~]+$/.test(value) ? value : []));
    const running = await this.spawn();
    const startedAt = performance.now();
    const wire = new StdioWire(running.stdin, running.stdout);
    try {
      const connected = await greet(this.box, running, wire, {
        identity,
        timeMs,
        tokens: tokens.slice(0, MOST_TOKENS),
      });
      const startUpMs = Math.round(performance.now() - startedAt);
      await this.box.enter({ kind: "idle" });
      const stray = () => (connected.client.wire === wire && wire.stray?.first) || null;
      return { ...connected, running, stray, startUpMs };
    } catch (error) {
      const why = await endingWords(running, error instanceof WireError ? error.message : "");
      if (!(error instanceof WireError)) throw error;
      throw new StartError(why, running.lastWords().trim() || (wire.stray?.last ?? ""));
    }
  }
}
