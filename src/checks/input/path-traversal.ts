import { HOLE } from "../../model/evidence.ts";
import type { Effect, Flow } from "../../model/server-map.ts";
import { defineCheck, placeOf } from "../check.ts";
import { claimsConfinement, offers, parameterOffers, parameterText, toolText } from "../claims.ts";
import { effectsBefore, makesFolder, onlyInspects } from "../effects.ts";
import { fixFor } from "../fixes.ts";
import { ABSENT, hasStep, judgeWays, operandOf, waysOf, worstOf } from "../judges/judgement.ts";
import { pathJudge, takesAbsolutePaths } from "../judges/path.ts";
import { perObject } from "../memo.ts";
import { spaced } from "../wording.ts";
import { type Arrival, type Hazard, observeArrivals } from "./arrival.ts";
import { passedSoundValidator } from "./shared-validator.ts";

const NEEDS_FOLDER =
  /(^|\.)((read|write|append|open)File|open|create(ReadStream|WriteStream)?|(read|write)_(text|bytes))(Sync)?$/i;
const NO_CLAIMS = { confinement: false, absolute: false };

/** What the text after the value leaves of "any file". */
function reachOf({ after }: Flow): { files: string; fixedName: boolean } {
  const name = /\/([^/\uFFFC]+)$/.exec(after.slice(-200))?.[1];
  if (name) return { files: `\`${name}\` in any folder`, fixedName: true };
  const extension = /\.\w{1,8}$/.exec(after.slice(-10))?.[0];
  return { files: `any ${extension ? `\`${extension}\` ` : ""}file within the server's reach`, fixedName: false };
}

/** The flows of an effect in which any absolute path arrives untested. */
const uncheckedPaths = perObject((effect: Effect) =>
  effect.kind !== "file" || onlyInspects(effect)
    ? []
    : effect.flows.filter((flow) => {
        if (flow.role !== "text" || !takesAbsolutePaths(flow)) return false;
        const ways = judgeWays(flow.cases, pathJudge(effect, flow, NO_CLAIMS));
        return worstOf(ways.map(({ judgement }) => judgement)).kind === "absent";
      }),
);

/** The caller chooses the folder as well, or may give this same argument as an absolute path, so `..` gains nothing. */
function isOpenAnyway({ handler, owner, effect, flow }: Arrival): boolean {
  return handler.effects.some((other) => {
    const [sameCall, samePlace] = [other.api === effect.api, placeOf(other.location) === placeOf(effect.location)];
    return (
      (sameCall || samePlace) &&
      uncheckedPaths(other).some(
        (whole) =>
          whole !== flow &&
          (whole.parameter === flow.parameter ? sameCall : samePlace) &&
          parameterOffers(owner, whole.parameter, "path"),
      )
    );
  });
}

/** The file holds what a service gave for this id, so a path passes only if the service takes it for an id too. */
function isKnownId({ handler, effect, flow }: Arrival): boolean {
  if (effect.action !== "write" || !/\b(id|guid|uuid)$/.test(spaced(flow.parameter))) return false;
  const earlier = effectsBefore(effect, handler.effects);
  const isAsked = ({ kind, flows }: Effect) =>
    kind === "service" || (kind === "http" && flows.some(({ parameter }) => parameter === flow.parameter));
  return earlier.some(isAsked) && !effect.flows.some(({ role }) => role === "data");
}

/** A path that is cut at its separators and joined again is judged by its first piece, which picks the folder. */
function isLaterPiece({ effect, flow }: Arrival): boolean {
  const [cut] = flow.steps;
  const leads = ({ parameter, before, steps }: Flow) =>
    parameter === flow.parameter && before === "" && steps[0]?.kind === "first";
  return cut?.kind === "split" && cut.separator === "/" && flow.before !== "" && effect.flows.some(leads);
}

/** POSIX climbs out of `<root>/v<value>` only through a folder that exists, unless `..` is removed from the text first. */
function followsFixedStart({ handler, effect, flow }: Arrival): boolean {
  const mayMakeFolder =
    effect.action === "write" && (!NEEDS_FOLDER.test(effect.api) || handler.effects.some(makesFolder));
  const isNormalised = hasStep(flow.steps, "path-join", "path-resolve", "path-normalize", "path-real", "unknown-call");
  // A whole word may be the root folder itself, with no slash after it.
  const startsName = /\/(\w+[_-]|[a-z])$/i.test(flow.before.slice(-100));
  return effect.kind === "file" && startsName && !isNormalised && !mayMakeFolder;
}

/** The folder that it is held under was given as `/`. */
const isUnderWholeDisk = perObject(({ flows }: Effect) =>
  flows.some(({ cases }) =>
    cases.flat().some((fact) => operandOf(fact)?.origins.some(({ kind, name }) => kind === "flag" && name === "/")),
  ),
);

function hazardOf(arrival: Arrival): Hazard | null {
  const { server, handler, owner, effect, flow } = arrival;
  const isFolder = flow.role === "directory";
  if (!isFolder && (effect.kind !== "file" || flow.role !== "text" || onlyInspects(effect))) return null;
  if (isLaterPiece(arrival)) return null;

  const verb = { read: "read", write: "written", delete: "deleted" }[effect.action ?? "read"];
  if (!isFolder && isUnderWholeDisk(effect)) {
    return {
      judge: () => ABSENT,
      arrives: `is the path of a file that is ${verb}`,
      allows: `with \`/\` as the allowed folder any file within the server's reach can be ${verb}`,
      severity: "medium",
      advertised: "medium",
      fix: "Give the server only the folders that it needs.",
    };
  }

  const text = parameterText(owner, flow.parameter);
  const confinement = claimsConfinement(server, owner, flow.parameter);
  const absolute = /\b(absolute|full) (\w+ )?path/i.test(text);
  // Some library calls make the folders above a file as they write it.
  const makesFolders =
    handler.gaps.some(({ kind }) => kind !== "settings") ||
    handler.effects.some(makesFolder) ||
    !NEEDS_FOLDER.test(effect.api);
  const anyPath =
    !confinement && /\bpath to\b/i.test(text) && !/\b(relative|within|inside)\b/i.test(`${text} ${toolText(owner)}`);
  const judge = pathJudge(effect, flow, { confinement, absolute, anyPath, makesFolders });
  if (waysOf(flow.cases).every((facts) => judge(facts).kind === "effective")) return null;
  if (passedSoundValidator(arrival)) return null;

  const whole = takesAbsolutePaths(flow);
  // `resolve(root, id)` takes absolute paths too, but only a parameter that is called a path invites them.
  const underRoot = flow.before !== "" && flow.before !== `${HOLE}/`;
  const rooted = underRoot || flow.steps.some((step) => step.kind === "path-resolve" && step.base !== null);
  // Python has no other way to join, so there it is an oversight unless the text asks for an absolute path.
  const appended = flow.before !== "" && hasStep(flow.steps, "path-append");
  const named = appended
    ? /\babsolute\b/i.test(text || toolText(owner))
    : /path|dir|folder/.test(spaced(flow.parameter)) || /\bpath\b/i.test(text);
  const invited = rooted || appended ? named : offers(owner, flow.parameter, "path");
  // A limit that waits for a setting is not claimed of the defaults.
  const claimed = confinement && !flow.withSettings;
  const open = !claimed && ((whole && invited) || isOpenAnyway(arrival));

  const { files, fixedName } = reachOf(flow);
  const touched = makesFolder(effect) ? "a folder can be made anywhere" : `${files} can be ${verb}`;
  const reach = isFolder ? "a program can be run in any folder" : touched;
  // Looking for one well-known file in a folder that the caller names gives little away.
  const capability = fixedName && verb === "read" ? "low" : "medium";
  const known = isKnownId(arrival);
  const blocked = followsFixedStart(arrival);
  const proviso = blocked
    ? ", on Windows or where a folder's name starts like the file's"
    : known
      ? ", if the service that is asked first accepts such an id"
      : "";
  return {
    judge,
    arrives: isFolder
      ? "becomes the working folder of a program"
      : `${whole && !appended ? "is" : "is joined into"} the path of a file that is ${verb}`,
    allows: `${whole ? (appended ? "with `../` or an absolute path " : "") : "with `../` "}${reach}${claimed ? ", although the server says that it stays in a folder" : ""}${proviso}`,
    severity: blocked ? "low" : isFolder || known ? "medium" : "high",
    advertised: open ? capability : undefined,
    confidence: whole ? (rooted || appended || open || invited ? "high" : "medium") : open ? "medium" : "high",
    fix: fixFor(server, "path", flow.parameter),
  };
}

export default defineCheck({
  id: "input/path-traversal",
  title: "An argument can reach files outside its folder",
  advertisedTitle: "A tool takes any path",
  answers: ["D2"],
  cwe: [22],
  run: (server) => observeArrivals(server, hazardOf),
});
