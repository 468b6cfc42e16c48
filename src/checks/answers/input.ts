// D1 to D6: what becomes of arguments.
import type { EffectKind, ServerMap } from "../../model/server-map.ts";
import { handlersOf } from "../check.ts";
import { isValidated, parametersOf } from "../schema/parameters.ts";
import { counted, listed } from "../wording.ts";
import { type Answerer, askPerson, failOn, namesOf, notApplicable, notChecked, onceFollowed, pass } from "./answer.ts";

export const ownCodeOnly = (server: ServerMap): string =>
  handlersOf(server).some(({ coverage }) => coverage !== "complete") ? " in the package's own code" : "";

const reaching =
  (noun: string, ...kinds: EffectKind[]): Answerer =>
  ({ server, doubts }) => {
    if (doubts[0]) return notChecked(doubts[0]);
    const handlers = handlersOf(server);
    const reached = handlers
      .flatMap(({ effects }) => effects)
      .filter(({ kind, flows }) => kinds.includes(kind) && flows.some(({ role }) => role !== "data"));
    return reached.length
      ? pass(
          `Where an argument reaches ${noun}${ownCodeOnly(server)}, its place or a check keeps it from doing harm.`,
          reached,
        )
      : pass(`No argument reaches ${noun}${ownCodeOnly(server)}.`, handlers);
  };

const schemas = onceFollowed(({ server, findings }) => {
  const all = server.tools.flatMap((tool) => parametersOf(tool).map((parameter) => ({ ...parameter, tool })));
  const free = all.filter(({ bounded }) => !bounded);
  const share = `${all.length - free.length} of ${counted(all.length, "parameter")} have a bound, a format or a list of values.`;
  const found = failOn(findings);
  if (found) return { ...found, detail: `${found.detail} ${share}` };
  const unknown = server.tools.filter(
    (tool) => tool.inputSchema === null && tool.effects.some(({ flows }) => flows.length),
  );
  const unsure = [...unknown, ...server.tools.filter((tool) => parametersOf(tool).length && !isValidated(tool))];
  if (unsure.length)
    return askPerson(
      `Does anything check the arguments of ${namesOf(unsure)}? That could not be followed. ${share}`,
      unsure,
    );
  if (!all.length) return notApplicable("No tool declares a parameter.", handlersOf(server));
  if (!free.length) return pass(`Types are enforced, and ${share}`, server.tools);
  const examples = listed(free.map(({ name }) => `\`${name}\``));
  return askPerson(
    `Should ${examples} be bounded? Types are enforced, and ${share}`,
    free.map(({ tool }) => tool),
  );
});

export const INPUT_ANSWERS: Record<string, Answerer> = {
  D1: reaching("a command", "shell", "process"),
  D2: reaching("a file path", "file"),
  D3: reaching("the text of a statement", "sql"),
  D4: reaching("a URL", "http", "navigate"),
  D5: reaching("code, a template or a deserialiser", "code", "template", "deserialize", "page-code"),
  D6: schemas,
};
