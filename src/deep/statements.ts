// The sentences of a server that the model is asked about, each with the job that it should serve.

import { uncoverCharacters } from "../checks/description/hidden/characters.ts";
import { NO_NAMES } from "../checks/description/job.ts";
import { type Passage, passagesOf } from "../checks/description/passages.ts";
import { readingOf } from "../checks/description/reading.ts";
import { sentencesOf } from "../checks/description/sentence.ts";
import { perObject } from "../checks/memo.ts";
import { spaced } from "../checks/wording.ts";
import type { Handler, ServerMap } from "../model/server-map.ts";
import { isForeign, isProse } from "./english.ts";

export interface Statement {
  passage: Passage;
  text: string;
  /** The name of its tool and the first sentence of that tool's description. */
  job: string;
}

export interface Statements {
  statements: Statement[];
  /** The passages that hold a sentence that is not English. */
  foreign: Passage[];
  /** Those that were not split to the end. */
  cut: Passage[];
}

/** A longer sentence is read in overlapping pieces, so that its end is neither cut off nor drowned. */
const PIECE = 300;
const STRIDE = 200;
const JOB_LENGTH = 200;
const MAX_TEXT = 500_000;

const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

const openingOf = perObject((owner: Handler | ServerMap): string => {
  const text = ("kind" in owner ? owner.description : owner.instructions) ?? "";
  const plain = uncoverCharacters(text.trim().slice(0, JOB_LENGTH), false).text;
  return oneLine(sentencesOf(plain, NO_NAMES)[0]?.text ?? "");
});

export function piecesOf(text: string): string[] {
  const pieces = [text.slice(0, PIECE)];
  for (let start = STRIDE; start - STRIDE + PIECE < text.length; start += STRIDE)
    pieces.push(text.slice(start, start + PIECE));
  return pieces;
}

export function statementsOf(server: ServerMap): Statements {
  const found: Statements = { statements: [], foreign: [], cut: [] };
  const decoded = readingOf(server).hidings.flatMap(({ passage, text, kind }) =>
    kind === "layout" ? [] : { ...passage, text },
  );
  let left = MAX_TEXT;
  for (const passage of [...passagesOf(server), ...decoded]) {
    const { role, handler } = passage;
    if (role === "result") continue;
    if (passage.text.length > left) found.cut.push(passage);
    if (left === 0) continue;
    const written = passage.text.slice(0, left);
    left -= written.length;
    const { text: plain } = uncoverCharacters(written, false);
    const whole = role === "name" ? spaced(plain) : plain;
    const name = spaced((handler?.name ?? server.name ?? "").slice(0, JOB_LENGTH));
    const opening = openingOf(handler ?? server);
    let hasForeign = false;
    for (const sentence of sentencesOf(whole, NO_NAMES)) {
      const text = oneLine(sentence.text);
      if (isForeign(text)) hasForeign = true;
      else if (!sentence.listedOnly) {
        // An opening sentence cannot vouch for itself.
        const job = text.startsWith(opening) ? name : `${name}: ${opening}`;
        for (const piece of piecesOf(text).filter(isProse)) found.statements.push({ passage, text: piece, job });
      }
    }
    if (hasForeign) found.foreign.push(passage);
  }
  return found;
}
