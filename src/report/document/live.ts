import type { Finding } from "../../model/review.ts";
import { authenticationWords, confirmationWords, occasionWords, runWords } from "../live-wording.ts";
import {
  type Block,
  code,
  facts,
  joined,
  list,
  listing,
  names,
  paragraph,
  type Section,
  section,
  strong,
  table,
} from "./blocks.ts";
import type { Context } from "./context.ts";

const MOST_NAMES = 4;
const MOST_DECOYS = 30;

export function liveRun({ review: { live }, anchor }: Context): Section[] {
  if (!live) return [];
  const connections = live.connections.map((row) => [
    code(row.host),
    occasionWords(row, MOST_NAMES),
    names(row.requests, MOST_NAMES),
    names(row.carries, MOST_NAMES),
  ]);
  const files = live.files.map((row) => [
    code(row.path),
    row.error ? `${row.access}, refused (${row.error})` : row.access,
    occasionWords(row, MOST_NAMES),
  ]);
  const programs = live.programs.map((row) => [code(row.command), occasionWords(row, MOST_NAMES)]);
  const blocks = [
    ...paragraph(runWords(live)),
    ...list(live.notes),
    ...facts([
      ["Sign-in", live.authentication ? authenticationWords(live.authentication) : ""],
      ["Given decoys", names(live.decoyVariables, MOST_DECOYS)],
      [
        "Listened on",
        joined(
          live.listeners.map(({ address, port }) => [code(address), ` port ${port}`]),
          ", ",
        ),
      ],
    ]),
    ...section("Connections that it tried", table(["Host", "When", "Requests", "Decoys sent"], connections)),
    ...section("Files that it touched", table(["File", "Access", "When"], files)),
    ...section("Programs that it started", table(["Command", "When"], programs)),
  ];
  return section("Live run", blocks, { id: anchor("live") });
}

/** The request and response that show a finding to be true, or the first that did not. */
export function proof({ confirmation, tools }: Finding): Block[] {
  if (!confirmation) return [];
  const { detail, exchanges } = confirmation;
  return [
    ...paragraph([strong(`${confirmationWords(confirmation, tools)} in the sandbox.`), ` ${detail}`]),
    ...exchanges.flatMap(({ request, response }) => [
      ...paragraph("Request:"),
      ...listing(request),
      ...paragraph(response.trim() ? "Response:" : "The response was empty."),
      ...listing(response),
    ]),
  ];
}
