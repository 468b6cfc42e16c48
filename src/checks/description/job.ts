// What a tool says that it is for. The same request is ordinary in one job and an attack in another.
import type { Handler, Json, ServerMap } from "../../model/server-map.ts";
import { once } from "../memo.ts";
import { spaced } from "../wording.ts";
import { type Sentence, sentencesOf } from "./sentence.ts";
import type { Concept } from "./words/concepts.ts";

export const NO_NAMES = { tools: new Set<string>(), parameters: new Set<string>() };
const STATEMENT_LENGTH = 400;
const STEM = 5;
const SAYS_LITTLE =
  /^(user|users|your|file|files|data|https?|home|with|from|that|this|json|server|tool|tools|list|example|test)$/;

export class Job {
  readonly #sentences: () => Sentence[];

  constructor(statements: () => string[]) {
    this.#sentences = once(() =>
      statements().flatMap((text) => sentencesOf(text.slice(0, STATEMENT_LENGTH), NO_NAMES).slice(0, 1)),
    );
  }

  is(...concepts: Concept[]): boolean {
    return this.#sentences().some((sentence) => sentence.has(...concepts));
  }

  /** Whether it speaks of the same thing as these words do. */
  mentions(words: string): boolean {
    return this.shares(words) > 0;
  }

  /** How many of these words it has too. */
  shares(words: string): number {
    const stems = spaced(words)
      .split(" ")
      .filter((word) => word.length > 3 && !SAYS_LITTLE.test(word))
      .map((word) => word.replace(/s$/, "").slice(0, STEM));
    const own = this.#sentences().flatMap(({ tokens }) => tokens.map(({ word }) => word.toLowerCase()));
    return [...new Set(stems)].filter((stem) => own.some((word) => word.startsWith(stem))).length;
  }
}

export interface Jobs {
  /** By its name and the first sentence of its description. */
  stated: Job;
  /** By its name alone, for judging that first sentence. */
  named: Job;
}

export function jobsOf(server: ServerMap, handler: Handler | undefined): Jobs {
  const names = () => [spaced(server.name ?? ""), spaced(handler?.name ?? "")];
  const statement = handler ? handler.description : server.instructions;
  return { named: new Job(names), stated: new Job(() => [...names(), statement?.trim() ?? ""]) };
}

export function parametersOf(schema: Json | undefined): string[] {
  const properties = (schema as { properties?: Json } | null | undefined)?.properties;
  return properties && typeof properties === "object" ? Object.keys(properties) : [];
}
