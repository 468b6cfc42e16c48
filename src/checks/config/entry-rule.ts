// What the rules about a client's config have in common.
import type { Configured, Word } from "../../model/client-config.ts";
import type { Location } from "../../model/evidence.ts";
import type { Handler, ServerMap } from "../../model/server-map.ts";
import { notChecked } from "../answers/answer.ts";
import type { Answer, Inquiry, Observation, Rule } from "../check.ts";

export type Sighting = Pick<Observation, "severity" | "message" | "fix" | "location" | "identity"> &
  Partial<Observation> & { note: string; code?: string };

interface EntryRule extends Omit<Rule, "run" | "answer"> {
  run(entry: Configured, server: ServerMap): Iterable<Sighting>;
  answer?(entry: Configured, inquiry: Inquiry): Answer;
}

const NO_CONFIG = "No client's config was given. Run mcpassay with no target, or name the config.";

/** A rule that runs only where the server was reached through a client's config. */
export function defineEntryRule({ run, answer, ...rule }: EntryRule): Rule {
  return {
    ...rule,
    *run(server, { configured }) {
      if (!configured) return;
      for (const { note, code, identity, ...seen } of run(configured, server)) {
        yield {
          cause: identity,
          identity: `${configured.client} ${configured.scope} ${identity}`,
          confidence: "high",
          handlers: [],
          trace: [{ ...seen.location, note, ...(code && { code: cut(code) }) }],
          ...seen,
        };
      }
    },
    answer: (_id, inquiry) => {
      if (!answer) return null;
      return inquiry.configured ? answer(inquiry.configured, inquiry) : notChecked(NO_CONFIG);
    },
  };
}

export const cut = (text: string): string => (text.length > 160 ? `${text.slice(0, 159)}…` : text);

export function placeOfWord({ words, location }: Configured, { from }: Word): Location {
  return words[from]?.location ?? location;
}

/** A tool counts as off only where a setting is known that turns it on, and the server has other tools without it. */
export function isSwitchedOff({ conditional, settings }: Handler, { tools }: ServerMap): boolean {
  return conditional && settings.length > 0 && tools.some((tool) => !tool.conditional);
}

/** The tools that the client shows to the model. */
export function offeredTools(server: ServerMap | null, { only, except }: Configured["filter"]): Handler[] {
  const isShown = ({ name, listed }: Handler) => listed && !except.includes(name) && (only?.includes(name) ?? true);
  return server?.tools.filter((tool) => isShown(tool) && !isSwitchedOff(tool, server)) ?? [];
}
