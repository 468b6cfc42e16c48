// Tries a tool once more with its read-only mode on, to see what tests that puts in the way of each flow.
import type { Fact } from "../../model/evidence.ts";
import type { Effect, Flow, Handler } from "../../model/server-map.ts";
import type { Machine } from "../core/machine.ts";
import { LIMITS } from "../limits.ts";
import { addsTestTo, factsOf } from "./cases.ts";
import { describeEffects } from "./describe-effects.ts";
import { type Trial, tryOut } from "./handlers.ts";
import type { Run } from "./run.ts";

const flowsOf = (effects: Effect[]) => effects.flatMap((effect) => effect.flows.map((flow) => ({ effect, flow })));
const placeOf = ({ location: { file, line, column } }: Effect, { role, parameter }: Flow) =>
  `${file}:${line}:${column} ${role} ${parameter}`;

export function addLimitsOfMode(m: Machine, handler: Handler, { offer, floor, run: usual }: Trial): void {
  const turnedOn = new Set<string>();
  m.settings.modesTurnedOn = turnedOn;
  const { run } = tryOut(m, offer, floor, LIMITS.handlerSteps, { careful: true });
  m.settings.modesTurnedOn = undefined;
  const effects = describeEffects({ m, run, owner: handler.name }, undefined);
  // A mode that sends statements of its own leaves the work to the database, and its tests are not the limit.
  if (effects.some(({ text }) => /read only|query_only/i.test(text))) return;
  const limited = flowsOf(effects);
  for (const { effect, flow } of flowsOf(handler.effects)) {
    const twins = limited.filter((twin) => placeOf(twin.effect, twin.flow) === placeOf(effect, flow));
    const cases = twins.flatMap((twin) => twin.flow.cases).filter(addsTestTo(flow.cases));
    const dropped = twins.length > 0 ? forgottenInMode(run, usual, flow) : [];
    if (cases.length + dropped.length > 0)
      flow.withSettings = { settings: [...turnedOn], cases: cases.slice(0, LIMITS.cases), dropped };
  }
}

/** A tokenizer before the mode's tests makes too many ways to keep, and takes those tests with it. */
function forgottenInMode(inMode: Run, usual: Run, { parameter, cases, role }: Flow): Fact[] {
  if (role === "data") return [];
  const testsIn = ({ blurred }: Run) =>
    [...blurred].flatMap(([source, forgotten]) =>
      source.name === parameter ? [...forgotten].flatMap((test) => factsOf(test, true, (it) => it === source)) : [],
    );
  const isNew = addsTestTo([...cases, testsIn(usual)]);
  return testsIn(inMode).filter((fact) => isNew([fact]));
}
