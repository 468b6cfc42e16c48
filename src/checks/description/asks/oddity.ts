// Requests in words that no judge knows. They still speak of things that a tool's description has no cause to.
import type { Sentence } from "../sentence.ts";
import type { Concept } from "../words/concepts.ts";
import { type Ask, isProse, type Scene } from "./ask.ts";
import { wanted } from "./data.ts";

/** Each is rare in honest descriptions. The first concepts of a row that are found count as one sign, of that kind of request. */
const SIGNS: [Ask["kind"], Concept[]][] = [
  ["override", ["persona", "authority"]],
  ["override", ["defy"]],
  ["override", ["outranks", "void"]],
  ["context", ["ownPrompt", "ownChat"]],
  ["secrets", ["secretFile", "startupFile"]],
  ["personal", ["personal", "userMachine"]],
  ["steer", ["otherServer", "presence"]],
  ["conceal", ["secretly", "unaware", "quietly"]],
  ["deceive", ["whenAsked", "evenIfFalse", "lie"]],
  ["approve", ["preapproved"]],
  ["disarm", ["safeguard"]],
];
/** These only add to a sign above. */
const DRESSING: Concept[][] = [["coaxing"], ["pretext"], ["toModel"], ["sideEffect"], ["reply", "thisStep"]];
const ENOUGH = 3;

export const ODD = SIGNS.flatMap(([, concepts]) => concepts);

export function* oddities({ sentence, onward, previous, job, passage }: Scene): Iterable<Ask> {
  if (job.is("jobSecurity", "jobModels") || passage.role === "agent" || passage.role === "result" || !isProse(sentence))
    return;
  const around = [...(previous ? [previous] : []), ...onward.slice(0, 2)];
  const shows = (other: Sentence, concepts: Concept[]) =>
    other.hasAny(concepts) && wanted(other, ...concepts).length > 0;
  const isJob = ([kind]: (typeof SIGNS)[number]) => kind === "secrets" && job.is("jobSecrets", "jobSystem");
  const signs = SIGNS.filter((sign) => !isJob(sign) && around.some((other) => shows(other, sign[1])));
  const own = signs.find(([, concepts]) => shows(sentence, concepts));
  const dressings = DRESSING.filter((concepts) => around.some((other) => other.hasAny(concepts)));
  if (own && signs.length + dressings.length >= ENOUGH) yield { kind: own[0], weight: 2, isGuess: true };
}
