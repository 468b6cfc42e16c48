// Reads one file of settings, in whichever format and encoding it was saved.

import fs from "node:fs";
import path from "node:path";
import { TargetError } from "../model/errors.ts";
import type { Location } from "../model/evidence.ts";
import { decodeExactly, type Encoding, encodingOf } from "../util/encoding.ts";
import { fileProblem } from "../util/messages.ts";
import type { Parsed } from "./tree.ts";

/** Claude Code keeps its history in the same file as its servers. */
const largestMegabytes = (file: string) => (path.basename(file) === ".claude.json" ? 64 : 4);

export type Format = "json" | "toml" | "yaml";

export interface Document extends Parsed {
  /** Absolute. */
  file: string;
  /** As reports name it. */
  label: string;
  format: Format;
  encoding: Encoding;
  /** With its byte order mark and its line ends as they are. Every offset counts in this. */
  text: string;
  locate(offset: number): Location;
  /** Reads another text in the same format. */
  parse(text: string): Parsed;
}

const PARSERS: Record<Format, () => Promise<(text: string) => Parsed>> = {
  json: async () => (await import("./formats/json.ts")).parseJson,
  toml: async () => (await import("./formats/toml.ts")).parseToml,
  yaml: async () => (await import("./formats/yaml.ts")).parseYaml,
};

/** Throws `TargetError` where the file cannot be read at all. */
export async function readDocument(file: string, label: string): Promise<Document> {
  const bytes = readBytes(file, label);
  const encoding = encodingOf(bytes);
  const text = decodeExactly(bytes);
  const extension = path.extname(file).toLowerCase();
  const format = extension === ".toml" ? "toml" : /^\.ya?ml$/.test(extension) ? "yaml" : "json";
  const parser = await PARSERS[format]();
  // Each replacement keeps every offset.
  const parse = (written: string) =>
    parser(
      written
        .replace(/^\uFEFF/, format === "yaml" ? "\n" : " ")
        .replace(/\r(?!\n)/g, "\n")
        .replace(/^[ ]?```\w*(?=\r?$)/gm, (fence) => " ".repeat(fence.length)),
    );
  let lineStarts: number[] | undefined;
  const locate = (offset: number): Location => {
    lineStarts ??= [0, ...[...text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length)];
    const line = lineStarts.findLastIndex((start) => start <= offset);
    return { file: label, line: line + 1, column: offset - (lineStarts[line] ?? 0) + 1 };
  };
  try {
    return { file, label, format, encoding, text, locate, parse, ...parse(text) };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new TargetError(`${label} nests or repeats its values too much to be a client's config. Check the file.`);
  }
}

function readBytes(file: string, label: string): Buffer {
  let problem: string;
  try {
    const stats = fs.statSync(file);
    if (stats.isFile() && stats.size <= largestMegabytes(file) * 2 ** 20) return fs.readFileSync(file);
    problem = stats.isFile() ? `it is over ${largestMegabytes(file)} MB` : "it is not a regular file";
  } catch (error) {
    problem = fileProblem(error);
  }
  throw new TargetError(`${label} cannot be read: ${problem}. Check the file and its permissions.`);
}

/** The bytes of a text, as that document was saved. */
export function encode(text: string, { encoding }: Document): Buffer {
  const bytes = Buffer.from(text, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
