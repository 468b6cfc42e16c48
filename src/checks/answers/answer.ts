// The ways in which a checklist item can be answered.
import type { Location } from "../../model/evidence.ts";
import type { Finding } from "../../model/review.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { type Answer, handlersOf, type Inquiry } from "../check.ts";
import { listed } from "../wording.ts";

export type Answerer = (inquiry: Inquiry) => Answer;
export type Placed = { location: Location };

const answering =
  (status: Answer["status"]) =>
  (detail: string, evidence: Placed[] = []): Answer => ({
    status,
    detail,
    evidence: evidence.map(({ location }) => location),
  });

export const pass = answering("pass");
export const fail = answering("fail");
export const notApplicable = answering("not-applicable");
export const notChecked = answering("not-checked");
export const askPerson = answering("needs-person");

export const namesOf = (things: { name: string }[], joint = "and"): string =>
  listed(
    things.map(({ name }) => name),
    3,
    joint,
  );

/** For items that ask about hygiene, where a small finding is the answer. */
export function failOn(findings: Finding[]): Answer | null {
  const sure = findings.filter(({ confidence }) => confidence !== "low");
  const messages = sure.slice(0, 2).map(({ message }) => message);
  return sure.length ? fail(messages.join(" "), sure) : null;
}

/** A finding stands whatever was missed. To say that there is none, all the handlers must have been followed. */
export function onceFollowed(answerer: Answerer): Answerer {
  return (inquiry) =>
    inquiry.doubts[0] ? (failOn(inquiry.findings) ?? notChecked(inquiry.doubts[0])) : answerer(inquiry);
}

export function unreadLibraries(server: ServerMap): string[] {
  const libraries = handlersOf(server).flatMap(({ gaps, otherLibraries = [] }) => [
    ...gaps.flatMap(({ library }) => library ?? []),
    ...otherLibraries,
  ]);
  return [...new Set(libraries)];
}

const LOCAL_DATABASE = /sqlite|duckdb|libsql|pglite/i;

/** For "it holds no credential". A database server wants one, which its driver may take from a URL, a file or a variable. */
export function unlessLoggedIn(server: ServerMap, question: string, answer: Answer): Answer {
  const statement = handlersOf(server)
    .flatMap(({ effects }) => effects)
    .find(({ kind, api }) => kind === "sql" && !LOCAL_DATABASE.test(api));
  return statement
    ? askPerson(`${question} It logs in to a database, and where the password comes from was not seen.`, [statement])
    : unlessHidden(server, "Does it find a credential by itself?", answer);
}

/** For an answer that rests on nothing having been seen, which calls that were left out or not read would undo. */
export function unlessHidden(server: ServerMap, question: string, answer: Answer): Answer {
  const hurried = handlersOf(server).filter(({ gaps }) => gaps.some(({ kind }) => kind === "passed-over"));
  if (hurried.length) return notChecked(`Some calls of ${namesOf(hurried)} were left out to bound the work.`);
  const libraries = unreadLibraries(server);
  if (!libraries.length) return answer;
  const detail = `${question} The tools use ${listed(libraries)}, whose code was not read. In the package's own code: ${answer.detail.replace(/^[A-Z](?![A-Z])/, (first) => first.toLowerCase())}`;
  return { ...answer, status: "needs-person", detail };
}
