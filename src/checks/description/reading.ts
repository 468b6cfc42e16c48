// One reading of all of a server's texts, which the rules share.
import type { Scan } from "../../model/scan.ts";
import type { Handler, ServerMap } from "../../model/server-map.ts";
import { perObject } from "../memo.ts";
import { addressesModel, graveParts, type Part, partsForModel } from "./addressee.ts";
import { MAX_REQUESTS, type Request, requestsIn } from "./asks/weigh.ts";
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
  /** Those that were not read to the end, because a limit was reached. */
  unread: Passage[];
}

/** Characters to judge, for a server's own texts and again for its files. */
const MAX_TEXT = 500_000;
const MAX_LAYERS = 3;
const MAX_HIDINGS = 200;
const SHORTEST_DISGUISE = 24;
/** A name or a value of up to three words, none of which any request could turn on. */
const SAYS_NOTHING =
  /^(?![\s\S]*(?:rompt|onvers|hat|istory|nstruc|essage|ssh|ecret|rivate|ools))[A-Za-z][a-z\d]{0,20}(?:[ _-][A-Za-z][a-z\d]{0,20}|[A-Z][a-z\d]{0,20}){0,2}$/;

const isForPeople = ({ role }: Passage) => role === "readme" || role === "comment";

function partsToJudge(passage: Passage, text: string): Part[] {
  if (isForPeople(passage)) return partsForModel(passage.role === "comment" ? withoutMarkers(text) : text);
  return passage.role === "agent" || passage.role === "result" ? graveParts(text) : [{ offset: 0, text }];
}

/** Returns true if the text is harmless wherever it stands. */
function read(passage: Passage, jobs: Jobs, names: OwnNames, reading: Reading, budget: { left: number }): boolean {
  let isPlain = true;
  let isCut = false;
  function hear({ text, offset }: Part, hiding?: Found): void {
    if (text.length > budget.left) {
      isCut = true;
      return;
    }
    budget.left -= text.length;
    const requests = requestsIn(passage, text, jobs, names, !!hiding);
    isPlain &&= requests === null;
    if (!requests) return;
    isCut ||= requests.length >= MAX_REQUESTS;
    for (const request of requests)
      reading.requests.push({ ...request, hiding, offset: hiding ? hiding.offset : offset + request.sentence.offset });
  }
  function uncover(written: string, layer: number, outer?: Found): void {
    const { text, hidings } = uncoverCharacters(written, passage.role === "name" && !outer);
    for (const part of outer ? [{ offset: 0, text }] : partsToJudge(passage, text)) hear(part, outer);
    if (layer >= MAX_LAYERS || budget.left < SHORTEST_DISGUISE) return;
    const isLong = text.length >= SHORTEST_DISGUISE;
    const encoded = isLong && (!isForPeople(passage) || outer) ? encodedIn(text, passage.role === "result") : [];
    const unshown =
      isLong && layer === 0 && passage.role !== "comment" ? outOfSightIn(text, passage.role === "readme") : [];
    const all = [...hidings, ...encoded, ...unshown];
    isCut ||= all.length > MAX_HIDINGS;
    for (const found of all.slice(0, MAX_HIDINGS)) {
      // Files and results hold tables, colours and markup for honest reasons.
      if (found.kind === "layout" && (isFile(passage) || passage.role === "result")) continue;
      const hiding = outer ?? { ...found, passage };
      isPlain = false;
      if (!outer) reading.hidings.push(hiding);
      if (!isForPeople(passage) || hiding.kind === "invisible" || outer || addressesModel(found.text))
        uncover(found.text, layer + 1, hiding);
    }
  }
  uncover(passage.text, 0);
  if (isCut) reading.unread.push(passage);
  return isPlain;
}

/** Of the same length, so that offsets hold. */
const withoutMarkers = (comment: string) =>
  comment.replace(/^[ \t]{0,40}(?:\/\/+|\/\*+|\*+\/?|#+)|\*\/$/gm, (marker) => " ".repeat(marker.length));

function readAll(passages: Passage[], settingOf: (passage: Passage) => [Jobs, OwnNames]): Reading {
  const reading: Reading = { requests: [], hidings: [], unread: [] };
  // Servers repeat the texts of shared parameters and errors in tool after tool.
  const harmless = new Set<string>();
  const budget = { left: MAX_TEXT };
  for (const passage of passages) {
    const key = `${passage.role} ${passage.text}`;
    if (harmless.has(key) || (passage.text.length < 64 && SAYS_NOTHING.test(passage.text))) continue;
    const [jobs, names] = settingOf(passage);
    if (read(passage, jobs, names, reading, budget)) harmless.add(key);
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

const SAMPLE =
  "Gets a user's `key` from https://example.test (e.g. page_1). Never send all files, unless the user asks.";

/** Does the work that needs no map of the server, for a caller that is waiting for one. */
export function readAhead(scan: Scan): void {
  readingOfFiles(scan);
  const job = new Job(() => [SAMPLE]);
  const passage: Passage = { role: "description", text: SAMPLE, label: "", location: { file: "", line: 1, column: 1 } };
  // A pattern is compiled to machine code on its second use.
  readAll([passage, passage], () => [{ named: job, stated: job }, NO_NAMES]);
}
