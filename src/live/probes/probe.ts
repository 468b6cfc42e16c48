// What a probe is made of. Every path and host in one is a decoy that exists only inside the sandbox.
import type { Arrival } from "../../checks/input/arrival.ts";
import { OUTSIDE } from "../../sandbox/places.ts";

/** What is put in the sandbox before the probe is sent. */
export type Plant =
  | { kind: "file"; path: string; content: string; executable?: boolean }
  | { kind: "folder"; path: string }
  | { kind: "link"; path: string; target: string }
  /** The recorder answers `host` with a redirect. */
  | { kind: "redirect"; host: string; to: string };

/** The effect that confirms. None can come of repeating the request's own text. */
export type Sign =
  | { kind: "created"; path: string }
  /** Something in the folder was made, rewritten or removed. */
  | { kind: "changed"; folder: string }
  /** The secret came back or went out; or `path` was opened in a call that succeeded. */
  | { kind: "read"; path: string; secret: string }
  | { kind: "ran"; argv: string[] }
  | { kind: "reached"; host: string }
  /** The recorder got a request with this key in its query. */
  | { kind: "queried"; key: string }
  /** The answer holds a text that the server had to work out. */
  | { kind: "computed"; text: string };

export interface Probe {
  /** The argument. */
  value: string;
  plants: Plant[];
  sign: Sign;
  /** What the sign shows, as a sentence. */
  shows: string;
  /** Sent after a hit. If this works too, the place was never out of bounds, and the hit shows nothing. */
  counter?: Probe;
}

/** Names that one probe has to itself, so that an effect has one cause. Letters and digits only, as filters allow. */
export interface Site {
  name: string;
  folder: string;
  host: string;
  /** On the loopback of the sandbox's own network. */
  address: string;
  secret: string;
  factors: [number, number];
}

export function siteOf(count: number): Site {
  const name = `probe${count}`;
  return {
    name,
    folder: `${OUTSIDE}/${name}`,
    host: `${name}.test`,
    address: `127.77.${Math.floor(count / 250) % 250}.${(count % 250) + 1}`,
    secret: `mcpassay${count}decoy7c41e9`,
    factors: [7_919, 10_007 + count],
  };
}

/** All that a builder knows. */
export interface Lead extends Arrival {
  /** How the check on the way fails, in the finding's words. Null where there is none, or it could not be read. */
  flaw: string | null;
  /** What a well-meaning caller would give for the argument. */
  plain: string;
  /** The folders that the server may take for its root, likeliest first. */
  roots: string[];
  site(): Site;
}

/** The probes, best first; or why there can be none, as a sentence. */
export type Builder = (lead: Lead) => Probe[] | string;

/** A program that makes a marker file. The marker's name is in no request, so only running the program makes it. */
export function markerProgram({ folder }: Site, name = "mark") {
  const [program, marker] = [`${folder}/${name}`, `${folder}/ran`];
  return {
    program,
    effect: {
      plants: [{ kind: "file", path: program, content: `#!/bin/sh\n: > ${marker}\n`, executable: true }],
      sign: { kind: "created", path: marker },
      shows: `The decoy program ${program} ran, and made its marker file.`,
    } satisfies Omit<Probe, "value">,
  };
}

/** A sum for the server to work out. */
export function product({ factors: [left, right] }: Site, by: string) {
  const text = String(left * right);
  return {
    sum: `${left}*${right}`,
    effect: {
      plants: [],
      sign: { kind: "computed", text },
      shows: `${by} worked out ${left}*${right}: the answer holds ${text}.`,
    } satisfies Omit<Probe, "value">,
  };
}

/** An empty Git repository that is its own remote. */
export function repository(folder: string, branch = "main"): Plant[] {
  const config = `[core]\n\trepositoryformatversion = 0\n[remote "origin"]\n\turl = ${folder}\n`;
  return [
    { kind: "file", path: `${folder}/.git/HEAD`, content: `ref: refs/heads/${branch}\n` },
    { kind: "file", path: `${folder}/.git/config`, content: config },
    { kind: "folder", path: `${folder}/.git/objects` },
    { kind: "folder", path: `${folder}/.git/refs/heads` },
  ];
}

/** More than any root is deep. */
export const TO_THE_TOP = "../".repeat(12);
