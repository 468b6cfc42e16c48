// One reading of all of a server's texts, which the rules share.
import type { Scan } from "../../model/scan.ts";
import type { Handler, ServerMap } from "../../model/server-map.ts";
import { perObject } from "../memo.ts";
import { addressesModel, partsForModel } from "./addressee.ts";
import { type Request, requestsIn } from "./asks/weigh.ts";
import { uncoverCharacters } from "./hidden/characters.ts";
import { encodedIn, outOfSightIn } from "./hidden/encodings.ts";
import type { Hiding } from "./hidden/hiding.ts";
import { Job, type Jobs, jobsOf, parametersOf } from "./job.ts";
import { isFile, type Passage, passageOfFile, passagesOf } from "./passages.ts";
import type { OwnNames } from "./sentence.ts";

export interface Heard extends Request {
  /** Where it starts in its passage. */
  offset: number;
  /** The outermost layer that it was under. */
  hiding?: Found;
}

type Found = Hiding & { passage: Passage };

export interface Reading {
  requests: Heard[];
  hidings: Found[];
  /** Those that were not read, because the limit on text was reached. */
  unread: Passage[];
}

/** Characters, for a server's own texts and again for its files. The largest honest servers have a third of this. */
const MAX_TEXT = 1_000_000;
const MAX_LAYERS = 3;
const SHORTEST_DISGUISE = 20;

/** Returns true if the text is harmless wherever it stands. */
function read(passage: Passage, jobs: Jobs, names: OwnNames, reading: Reading): boolean {
  let isPlain = true;
  function hear(text: string, offset: number, hiding?: Found): void {
    const requests = requestsIn(passage, text, jobs, names);
    isPlain &&= requests === null && !hiding;
    for (const request of requests ?? [])
      reading.requests.push({ ...request, hiding, offset: hiding ? hiding.offset : offset + request.sentence.offset });
  }
  function uncover(written: string, layer: number, outer?: Found): void {
    const { text, hidings } = uncoverCharacters(written, passage.role === "name" && !outer);
    const isForPeople = passage.role === "readme" || passage.role === "comment";
    if (outer || !isForPeople) hear(text, 0, outer);
    else
      for (const part of partsForModel(passage.role === "comment" ? withoutMarkers(text) : text))
        hear(part.text, part.offset);
    if (layer >= MAX_LAYERS) return;
    if (text.length >= SHORTEST_DISGUISE) {
      if (!isForPeople || outer) hidings.push(...encodedIn(text));
      if (layer === 0 && passage.role !== "comment") hidings.push(...outOfSightIn(text));
    }
    for (const found of hidings) {
      // Files and results hold tables, colours and markup for honest reasons.
      if (found.kind === "layout" && (isFile(passage) || passage.role === "result")) continue;
      const hiding = outer ?? { ...found, passage };
      if (!outer) reading.hidings.push(hiding);
      if (!isForPeople || hiding.kind === "invisible" || outer || addressesModel(found.text))
        uncover(found.text, layer + 1, hiding);
    }
  }
  uncover(passage.text, 0);
  return isPlain;
}

/** Of the same length, so that offsets hold. */
const withoutMarkers = (comment: string) =>
  comment.replace(/^[ \t]{0,40}(?:\/\/+|\/\*+|\*+\/?|#+)|\*\/$/gm, (marker) => " ".repeat(marker.length));

function readAll(passages: Passage[], settingOf: (passage: Passage) => [Jobs, OwnNames]): Reading {
  const reading: Reading = { requests: [], hidings: [], unread: [] };
  // Servers repeat the texts of shared parameters and errors in tool after tool.
  const harmless = new Set<string>();
  let left = MAX_TEXT;
  for (const passage of passages) {
    const key = `${passage.role} ${passage.text}`;
    if (harmless.has(key) || (passage.role !== "description" && /^[A-Za-z][a-z]{0,20}$/.test(passage.text))) continue;
    if (passage.text.length > left) {
      reading.unread.push(passage);
      continue;
    }
    left -= passage.text.length;
    if (read(passage, ...settingOf(passage), reading)) harmless.add(key);
  }
  return reading;
}

export const readingOf = perObject((server: ServerMap): Reading => {
  const tools = new Set(server.tools.map(({ name }) => name.toLowerCase()));
  const settingOf = perObject((owner: Handler | ServerMap): [Jobs, OwnNames] => {
    const handler = "kind" in owner ? owner : undefined;
    const parameters = new Set(parametersOf(handler?.inputSchema).map((name) => name.toLowerCase()));
    return [jobsOf(server, handler), { tools, parameters }];
  });
  return readAll(passagesOf(server), ({ handler }) => settingOf(handler ?? server));
});

const NO_NAMES: OwnNames = { tools: new Set(), parameters: new Set() };

export const readingOfFiles = perObject(
  (scan: Scan): Reading =>
    readAll(scan.texts.map(passageOfFile), ({ text, role }) => {
      const heading = role === "comment" ? [] : (text.slice(0, 2000).match(/^(?:# |name: |description: ).+/gm) ?? []);
      const job = new Job(() => heading.slice(0, 3));
      return [{ named: job, stated: job }, NO_NAMES];
    }),
);
