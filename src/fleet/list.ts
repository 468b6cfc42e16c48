// The list of a fleet's targets, and how it is split between machines.

import fs from "node:fs";
import path from "node:path";
import { ConfigError } from "../model/errors.ts";
import { decodeText } from "../util/encoding.ts";
import { fileProblem, shown, shownTarget } from "../util/messages.ts";
import { sha256 } from "../util/sha256.ts";

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

const LARGEST_BYTES = 16 * 1024 * 1024;
/** A `#` inside a word is a git ref. */
const COMMENT = /(^|\s)#.*/s;
const QUOTED = /^(["'])(.*?)\1\s*(#.*)?$/s;
const SCHEME = /^[a-z][\w+.-]+:/i;
const ONE_A_LINE = "Save it as plain text, with one target a line";

/** `-` is standard input. */
export function readList(file: string, cwd: string): string[] {
  const name = file === "-" ? "standard input" : shown(file);
  const refuse = (problem: string) => new ConfigError(`cannot read the list ${name}: ${problem}`);
  const source = file === "-" ? 0 : path.resolve(cwd, file);
  let bytes: Buffer;
  try {
    const stats = source === 0 ? null : fs.statSync(source);
    if (stats?.isDirectory() || stats?.isCharacterDevice()) throw refuse("it is not a file");
    if (stats && stats.size > LARGEST_BYTES) throw refuse(`it is over 16 MB. ${ONE_A_LINE}`);
    bytes = fs.readFileSync(source);
  } catch (error) {
    throw error instanceof ConfigError ? error : refuse(fileProblem(error));
  }
  const text = decodeText(bytes);
  if (/(?!\s)\p{Cc}/u.test(text.replaceAll("\u001a", ""))) throw refuse(`it is not text. ${ONE_A_LINE}`);
  if (/^\s*(\{|\[\s*["{\]])/.test(text)) throw refuse(`it is JSON or rich text. ${ONE_A_LINE}`);
  const targets = targetsIn(text);
  // An empty list must not pass for a clean fleet.
  if (targets.length === 0) throw refuse(`it names no target. ${ONE_A_LINE}`);
  return targets;
}

export function targetsIn(text: string): string[] {
  return text.split("\n").flatMap((written) => {
    const line = written
      .replace(/[\u200B\uFEFF]/g, "")
      .replaceAll("\u001a", "")
      .trim();
    return (QUOTED.exec(line)?.[2] ?? line.replace(COMMENT, "")).trim() || [];
  });
}

/** The same for two spellings of one path, and with no password in it. */
export function identityOf(target: string): string {
  return SCHEME.test(target) ? shownTarget(target) : path.posix.normalize(target).replace(/(?<=.)\/$/, "");
}

/** The first mention of each. */
export function distinct(targets: string[]): string[] {
  const first = new Map<string, string>();
  for (const target of targets) if (!first.has(identityOf(target))) first.set(identityOf(target), target);
  return [...first.values()];
}

/** By a hash, so that a target stays in its shard, with its cache and its last run, when the list is edited. */
export function isInShard(target: string, { index, count }: Shard): boolean {
  return Number.parseInt(sha256(identityOf(target)).slice(0, 12), 16) % count === index - 1;
}
