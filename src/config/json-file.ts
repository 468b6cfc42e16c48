// Reads one of the user's JSON files so that each mistake names its file, line and key.
import fs from "node:fs";
import path from "node:path";
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { ConfigError } from "../model/errors.ts";
import { decodeText } from "../util/encoding.ts";
import { syntaxWords } from "../util/json-syntax.ts";
import { fileProblem, shown } from "../util/messages.ts";

const LARGEST_BYTES = 16 * 1024 * 1024;

interface Document {
  name: string;
  lineStarts: number[];
}

/** A value in the file, with the key that leads to it. */
export class Field {
  readonly #document: Document;
  readonly #node: Node;
  readonly #key: string;

  constructor(document: Document, node: Node, key: string) {
    this.#document = document;
    this.#node = node;
    this.#key = key;
  }

  /** As `file:line`. */
  get source(): string {
    return placeIn(this.#document, this.#node.offset);
  }

  fail(problem: string): never {
    throw new ConfigError(`${this.source}: ${this.#key || "the file"} ${problem}`);
  }

  /** Refuses keys that are missing, unknown or given twice. A null counts as left out. */
  object<Needed extends string, Optional extends string = never>(
    needed: readonly Needed[],
    optional: readonly Optional[] = [],
  ): Record<Needed, Field> & Partial<Record<Optional, Field>> {
    const known: string[] = [...needed, ...optional];
    const fields = new Map<string, Field>();
    for (const [key, field] of this.entries()) {
      if (!known.includes(key))
        field.fail(`is not a known key. Use ${known.filter((it) => it !== "$schema").join(", ")}`);
      if (fields.has(key)) field.fail("is given twice. Keep one");
      if (field.#node.type !== "null") fields.set(key, field);
    }
    for (const key of needed) if (!fields.has(key)) this.fail(`needs "${key}"`);
    return Object.fromEntries(fields) as Record<Needed, Field> & Partial<Record<Optional, Field>>;
  }

  entries(): [string, Field][] {
    if (this.#node.type !== "object") this.fail("must be an object, in { }");
    return (this.#node.children ?? []).map(({ children = [] }) => {
      const [{ value: key }, value] = children as [Node, Node];
      return [key, new Field(this.#document, value, `${this.#key && `${this.#key}.`}${shown(key, 60)}`)];
    });
  }

  list(): Field[] {
    if (this.#node.type !== "array") this.fail("must be a list, in [ ]");
    return (this.#node.children ?? []).map((node, index) => new Field(this.#document, node, `${this.#key}[${index}]`));
  }

  /** As it is written, which may be empty. */
  string(): string {
    return this.#node.type === "string" ? this.#node.value : this.fail("must be text, in double quotes");
  }

  /** Whatever is written, as plain data. Its objects have no prototype. */
  value(): unknown {
    return getNodeValue(this.#node);
  }

  text(): string {
    return this.string().trim() || this.fail("must not be empty");
  }

  oneOf<Choice extends string>(choices: readonly Choice[]): Choice {
    const given = this.text();
    const choice = choices.find((candidate) => candidate.toLowerCase() === given.toLowerCase());
    return choice ?? this.fail(`must be one of ${choices.join(", ")}, not "${shown(given, 60)}"`);
  }

  matching(form: RegExp, description: string): string {
    const given = this.text();
    return form.test(given) ? given : this.fail(`must be ${description}, not "${shown(given, 60)}"`);
  }

  /** Checked before any other key, since a later format may have keys that this one does not know. */
  requireVersion(version: number): void {
    const [, field] = this.entries().find(([key]) => key === "formatVersion") ?? [];
    if (!field) this.fail(`needs "formatVersion": ${version}`);
    const given = Number(field.#node.value);
    if (given > version) field.fail(`is ${given}, and this mcpassay reads only ${version}. Update mcpassay`);
    if (given !== version) field.fail(`must be ${version}`);
  }
}

function placeIn({ name, lineStarts }: Document, offset: number): string {
  return `${name}:${lineStarts.findLastIndex((start) => start <= offset) + 1}`;
}

/** `what` is what the file is for. Comments and trailing commas are allowed. */
export function readJsonFile(file: string, cwd: string, what: string): Field {
  const name = shown(file);
  const text = readText(path.resolve(cwd, file), `cannot read the ${what} ${name}`);
  const breaks = [...text.matchAll(/\n/g)].map(({ index }) => index + 1);
  const document = { name, lineStarts: [0, ...breaks] };
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    throw new ConfigError(`${name}: the ${what} is nested too deeply to be one`);
  }
  const [error] = errors;
  if (error) {
    const isFence = text.startsWith("```", error.offset);
    const problem = isFence ? "remove the lines with ```" : syntaxWords(printParseErrorCode(error.error));
    throw new ConfigError(`${placeIn(document, error.offset)}: this is not JSON: ${problem}`);
  }
  if (!root) throw new ConfigError(`${name}:1: the ${what} is empty. It needs at least { "formatVersion": 1 }`);
  return new Field(document, root, "");
}

function readText(file: string, failure: string): string {
  let problem: string;
  try {
    const stats = fs.statSync(file);
    if (!stats.isDirectory() && !stats.isCharacterDevice() && stats.size <= LARGEST_BYTES) {
      return decodeText(fs.readFileSync(file));
    }
    problem = stats.isFile() ? "it is over 16 MB" : "it is not a file";
  } catch (error) {
    problem = fileProblem(error);
  }
  throw new ConfigError(`${failure}: ${problem}`);
}
