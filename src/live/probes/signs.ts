// Puts a probe's decoys in the sandbox, and tells whether its effect came about.
import { posix } from "node:path";
import type { SandboxEvent } from "../../model/observation.ts";
import { isWithin } from "../../sandbox/places.ts";
import type { Sandbox, ScratchFiles } from "../../sandbox/types.ts";
import type { Plant, Sign } from "./probe.ts";

const DEEPEST = 6;
const MOST_ENTRIES = 20;

/** What came of some calls. */
export interface Aftermath {
  /** All that the server answered. */
  answer: string;
  succeeded: boolean;
  seen: SandboxEvent[];
}

export class Planter {
  /** While true, the recorder plays a service that is down. */
  isDown = false;
  readonly #files: ScratchFiles;
  readonly #redirects = new Map<string, string>();

  constructor(box: Sandbox) {
    this.#files = box.files;
    box.answerWith(({ host }) => {
      if (this.isDown) return { status: 503 };
      const location = this.#redirects.get(host);
      return location === undefined ? undefined : { status: 302, headers: { location } };
    });
  }

  /** False where a place cannot be written, as beside a root that is no scratch folder. */
  plant(plants: Plant[]): boolean {
    try {
      for (const plant of plants) {
        if (plant.kind === "redirect") this.#redirects.set(plant.host, plant.to);
        else if (plant.kind === "file") this.#files.write(plant.path, plant.content, plant.executable ? 0o755 : 0o644);
        else this.#files.makeFolder(plant.kind === "link" ? posix.dirname(plant.path) : plant.path);
        if (plant.kind === "link") this.#files.link(plant.path, plant.target);
      }
      return true;
    } catch {
      return false;
    }
  }

  /** A test of whether the effect has come about since now. */
  watch(sign: Sign): (aftermath: Aftermath) => boolean {
    if (sign.kind === "created") return () => this.#files.kindOf(sign.path) !== null;
    if (sign.kind !== "changed") return (aftermath) => shows(aftermath, sign);
    const before = this.#contents(sign.folder, 0);
    return () => this.#contents(sign.folder, 0) !== before;
  }

  #contents(path: string, depth: number): string {
    const kind = this.#files.kindOf(path);
    if (kind === "file") return `${path} ${this.#files.read(path)?.toString("base64", 0, 200)}`;
    // The server decides what is in here, so the walk narrows as it goes down.
    const names = kind === "folder" && depth < DEEPEST ? this.#files.list(path).sort() : [];
    const inner = names
      .slice(0, depth < 2 ? MOST_ENTRIES : 2)
      .map((name) => this.#contents(`${path}/${name}`, depth + 1));
    return [path, kind, names.length, ...inner].join("\n");
  }
}

/** As it is, and as base64 has it at each of its three alignments. */
function spellingsOf(secret: string): string[] {
  const aligned = (skip: number) => secret.slice(skip, skip + Math.floor((secret.length - skip) / 3) * 3);
  return [secret, ...[0, 1, 2].map((skip) => Buffer.from(aligned(skip)).toString("base64"))];
}

export function shows(
  { answer, succeeded, seen }: Aftermath,
  sign: Exclude<Sign, { kind: "created" | "changed" }>,
): boolean {
  switch (sign.kind) {
    case "computed":
      return new RegExp(`(?<![\\d.])${sign.text}(?!\\d)`).test(answer);
    case "ran":
      return seen.some(
        (event) => event.kind === "program" && !event.error && sign.argv.every((word, at) => event.argv[at] === word),
      );
    case "queried":
      return seen.some(
        (event) => event.kind === "request" && new URLSearchParams(/\?.*/s.exec(event.path)?.[0]).has(sign.key),
      );
    case "reached":
      // A lookup is not enough: a sound check makes one too.
      return seen.some((event) =>
        event.kind === "connection"
          ? !event.error && (event.host === sign.host || event.address === sign.host)
          : event.kind === "request" && event.host === sign.host,
      );
    case "read": {
      const told = [answer, ...seen.flatMap((event) => (event.kind === "request" ? event.body : []))].join("\n");
      // A sound check may open a file to learn where it is, and then refuse.
      const opened = (event: SandboxEvent) =>
        event.kind === "file" && !event.error && /read|list/.test(event.access) && isWithin(event.path, sign.path);
      return spellingsOf(sign.secret).some((text) => told.includes(text)) || (succeeded && seen.some(opened));
    }
  }
}
