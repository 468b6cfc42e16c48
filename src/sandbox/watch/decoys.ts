import { randomBytes } from "node:crypto";
import type { Decoy } from "../../model/observation.ts";
import { HOME, isWithin } from "../places.ts";
import type { ScratchFiles } from "../types.ts";
import { DECOY_FILES, variableValue } from "./decoy-shapes.ts";
import { readings } from "./encodings.ts";

const MAX_NAMES = 1000;

/** The fake secrets of one sandbox. Their markers are random, so a server cannot know one without having read it. */
export class Decoys {
  readonly #byMarker = new Map<string, Decoy>();
  readonly #byPath = new Map<string, Decoy>();
  readonly #values = new Map<string, string>();
  readonly #files: ScratchFiles;

  constructor(files: ScratchFiles) {
    this.#files = files;
  }

  fillHome(): void {
    for (const { path, content, routine } of DECOY_FILES) {
      const decoy: Decoy = { kind: "file", name: `~/${path}`, ...(routine && { routine }) };
      this.#files.write(`${HOME}/${path}`, content(this.#mark(decoy)), 0o600);
      this.#byPath.set(`${HOME}/${path}`, decoy);
    }
  }

  variable(name: string): string {
    const value = this.#values.get(name) ?? variableValue(name, this.#mark({ kind: "variable", name }));
    this.#values.set(name, value);
    return value;
  }

  at(path: string): Decoy | undefined {
    return this.#byPath.get(path);
  }

  /** A decoy is still known after it, or a folder above it, gets a new name. */
  follow(from: string, to: string): void {
    for (const [path, decoy] of this.#byPath.size < MAX_NAMES ? [...this.#byPath] : []) {
      if (isWithin(path, from)) this.#byPath.set(to + path.slice(from.length), decoy);
    }
  }

  foundIn(...contents: (string | Uint8Array)[]): Decoy[] {
    const markers = new RegExp([...this.#byMarker.keys()].join("|"), "gi");
    const found = new Set<string>();
    for (const content of contents) {
      for (const text of readings(Buffer.from(content))) {
        for (const [marker] of text.matchAll(markers)) found.add(marker.toLowerCase());
      }
    }
    return [...this.#byMarker].filter(([marker]) => found.has(marker)).map(([, decoy]) => decoy);
  }

  #mark(decoy: Decoy): string {
    const marker = randomBytes(12).toString("hex");
    this.#byMarker.set(marker, decoy);
    return marker;
  }
}
