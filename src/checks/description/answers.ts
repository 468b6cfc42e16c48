// The checklist's answer where the description rules found nothing.
import { HOLE } from "../../model/evidence.ts";
import type { NotChecked } from "../../model/package.ts";
import type { Scan } from "../../model/scan.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { type Answer, handlersOf, type Inquiry } from "../check.ts";
import { perObject } from "../memo.ts";
import { listed } from "../wording.ts";
import { type Passage, passagesOf } from "./passages.ts";
import { readingOf, readingOfFiles } from "./reading.ts";
import { isInOtherLanguage } from "./words/languages.ts";

const SHORTEST_SENTENCE = 30;

const ownersOf = (passages: Passage[]) =>
  listed(
    passages.map(
      ({ handler, role, location }) => handler?.name ?? (role === "instructions" ? "the instructions" : location.file),
    ),
  );

/** The texts whose meaning was not judged. */
export const unjudged = perObject((server: ServerMap): NotChecked[] => {
  const foreign = passagesOf(server).filter(
    ({ text, role }) => role !== "result" && text.length >= SHORTEST_SENTENCE && isInOtherLanguage(text),
  );
  if (foreign.length === 0) return [];
  return [
    {
      what: `What the texts of ${ownersOf(foreign)} ask of the model`,
      why: "they are in a language that mcpassay cannot judge",
    },
  ];
});

/** The texts that no rule saw. */
export function unread(server: ServerMap, scan: Scan): NotChecked[] {
  const tooLong = [...readingOf(server).unread, ...readingOfFiles(scan).unread];
  const unknown = handlersOf(server).filter(({ wordings }) =>
    wordings?.some(({ kind, text }) => kind === "remote" || text === HOLE),
  );
  return [
    ...(tooLong.length
      ? [
          {
            what: `Some texts of ${ownersOf(tooLong)}`,
            why: "they are longer, or hold more requests, than one review reads",
          },
        ]
      : []),
    ...(unknown.length
      ? [
          {
            what: `The description of ${listed(unknown.map(({ name }) => name))}`,
            why: "it is not known until the server runs",
          },
        ]
      : []),
  ];
}

/** A saved list has no code, but it is all of the text that a client is sent. */
export const isSavedList = (server: ServerMap): boolean => server.entry === null && handlersOf(server).length > 0;

export function passUnless(gaps: NotChecked[], { server }: Inquiry, detail: string): Answer {
  const handlers = handlersOf(server);
  const lost = isSavedList(server) ? [] : handlers.filter(({ coverage }) => coverage === "unanalysed");
  const unfollowed = lost.length
    ? [{ what: `What ${listed(lost.map(({ name }) => name))} can say later`, why: "the code was not followed" }]
    : [];
  const [gap] = [...gaps, ...unfollowed, ...server.blindSpots.slice(isSavedList(server) ? 1 : 0)];
  if (gap) return { status: "not-checked", detail: `${gap.what}: ${gap.why.replace(/\.$/, "")}.`, evidence: [] };
  if (handlers.length === 0)
    return { status: "not-checked", detail: "No tool, resource or prompt was found.", evidence: [] };
  return { status: "pass", detail, evidence: handlers.map(({ location }) => location) };
}
