import type { Fact, Step } from "../../model/evidence.ts";
import type { Effect, Flow } from "../../model/server-map.ts";
import { perObject } from "../memo.ts";
import { hasStep, isCallers, operandOf } from "./judgement.ts";
import { matches } from "./pattern-language.ts";

/** A test of whether a path is inside a root folder. */
export interface RootTest {
  fact: Fact;
  /** It found the path to be inside the root. */
  inside: boolean;
  separator: boolean;
  normalised: boolean;
  /** Whose links were resolved before the test. */
  real: "path" | "parent" | null;
}

const shapeOf = perObject((steps: Step[]) => {
  // A slice that is then put under a folder, as in expanding `~`, makes a whole path again.
  const sincePlaced = steps.slice(
    steps.findLastIndex(({ kind }) => kind === "path-join" || kind === "path-append") + 1,
  );
  // The parent of a real path is inside only if the path is.
  const untilReal = steps.slice(0, steps.findIndex(({ kind }) => kind === "path-real") + 1);
  const whose: RootTest["real"] = hasStep(untilReal, "path-parent") ? "parent" : "path";
  return {
    normalised: hasStep(steps, "path-join", "path-resolve", "path-normalize", "path-real", "path-relative"),
    real: hasStep(steps, "path-real") ? whose : null,
    relative: hasStep(sincePlaced, "path-relative"),
    piece: hasStep(sincePlaced, "path-name", "path-extension", "split", "part"),
  };
});

/** A root that the caller names limits nothing, and claims to limit nothing. */
function isCallersFolder(fact: Fact): boolean {
  const operand = operandOf(fact);
  const callers = !!operand?.origins.length && operand.origins.every(({ kind }) => kind === "input");
  return callers && /^\uFFFC\/?$/.test(operand.text);
}

export function rootTestOf(fact: Fact): RootTest | null {
  const { test, holds, steps } = fact;
  if (test.kind === "exists" || test.kind === "is-absolute") return null;
  const text = operandOf(fact)?.text ?? "";
  const { normalised, real, relative, piece } = shapeOf(steps);

  if (relative) {
    const found = (inside: boolean): RootTest => ({ fact, inside, separator: true, normalised, real });
    if (test.kind === "empty" || (test.kind === "equals" && text === "")) return holds ? found(true) : null;
    if (test.kind === "matches") {
      const findsClimbs = matches(test.pattern, test.flags, "../x") && !matches(test.pattern, test.flags, "x/x");
      return findsClimbs ? found(!holds) : null;
    }
    const seesClimb =
      test.kind === "starts-with" ||
      test.kind === "contains" ||
      (test.kind === "equals" && hasStep(steps, "split", "first"));
    return seesClimb && text.startsWith("..") ? found(!holds) : null;
  }
  if (piece || !/^(\uFFFC|\/.|[A-Za-z]:.)/.test(text)) return null;
  if (isCallersFolder(fact)) return null;
  if (test.kind === "equals")
    return holds && !isCallers(test.operand) ? { fact, inside: true, separator: true, normalised, real } : null;
  if (test.kind !== "starts-with" && test.kind !== "contains") return null;
  const separator = test.kind === "starts-with" && (text.endsWith("/") || text.endsWith("\\"));
  return { fact, inside: holds, separator, normalised, real };
}

function acceptsRealPath(fact: Fact): boolean {
  const test = shapeOf(fact.steps).real === "path" ? rootTestOf(fact) : null;
  return !!test?.inside;
}

/** Taken apart below the root and joined again, as a walk does that resolves each folder on the way. */
function isRebuilt({ steps }: Flow): boolean {
  const below = steps.findIndex(({ kind }) => kind === "path-relative");
  return below >= 0 && hasStep(steps.slice(below), "split", "first") && steps.at(-1)?.kind === "path-join";
}

/** A validator returns the real path on one way and something else on another, and each is a flow of its own. */
export const validatedParameters = perObject(({ flows }: Effect) => {
  const byRealPath = new Set<string>();
  for (const { parameter, cases, withSettings } of flows) {
    if (byRealPath.has(parameter)) continue;
    if ([...cases, ...(withSettings?.cases ?? [])].some((facts) => facts.some(acceptsRealPath)))
      byRealPath.add(parameter);
  }
  return { byRealPath, rebuilt: new Set(flows.filter(isRebuilt).map(({ parameter }) => parameter)) };
});
