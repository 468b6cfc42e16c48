// A call into a library, carried out as its description says.
import type { Member } from "../../libraries/define.ts";
import { describe } from "../../libraries/lookup.ts";
import { sourceOfAnswer } from "../conduct/outputs.ts";
import { noteLibraryCall } from "../conduct/practices.ts";
import { callFunction, invoke } from "../core/calls.ts";
import { asCond, asValue, testOpen } from "../core/compare.ts";
import { not } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import { markOf } from "../core/marks.ts";
import { matches } from "../core/patterns.ts";
import { applyStep, mix } from "../core/text.ts";
import { type Call, type External, hostOf, isFunction, MISSING, Obj, Unknown, type Value } from "../core/values.ts";
import { playMcpRole } from "../server/mcp-roles.ts";
import { passedGuard } from "../server/request.ts";
import { forwardRequest } from "../server/router.ts";
import { Middleware, playWebRole } from "../server/web-roles.ts";
import { offerCallbacks } from "./callbacks.ts";
import { recordEffects } from "./effects.ts";
import { instanceOf, nameOf, resolveAlias } from "./externals.ts";
import { pathStep } from "./paths.ts";
import { givenTo, type Select, selecting } from "./select.ts";
import { assumeVerified, callDependency } from "./unresolved.ts";

export function callExternal(m: Machine, external: External, callee: Value, call: Call): Value {
  m.tick(2);
  const middleware = hostOf(callee, Middleware);
  if (middleware && m.run.phase === "request") {
    // Called by hand, as one of several or inside a wrapper, it still checks and then passes on.
    for (const guard of middleware.guards) m.assume(passedGuard(m, guard));
    const next = call.args.findLast(isFunction);
    return next ? callFunction(m, next) : true;
  }
  const member = describe(external.library, external.path);
  const stack = noteLibraryCall(m, external, member, call);
  if (stack) return stack;
  if (member?.forwards) return void forwardRequest(m, selecting(m, call, external)(member.forwards));
  if (!member) return callDependency(m, external, callee, call);
  if (member.is !== undefined && member.is !== "*") {
    const target = resolveAlias(m, external, member.is, member.module);
    const loops = target instanceof Obj && target.external?.path === external.path && member.module === undefined;
    return loops ? callDependency(m, external, callee, call) : invoke(m, target, call);
  }
  if (member.native) {
    const result = m.language.natives[member.native]?.(m, call, external);
    if (result !== MISSING) return result;
  }
  if (member.mcp) return playMcpRole(m, member.mcp, member, call, external);
  if (member.web) return playWebRole(m, member.web, member, call, external);

  const select = selecting(m, call, external);
  if (member.tests) return runTest(m, member.tests, select(member.tests.value), nameOf(external));
  if (member.verifies) assumeVerified(m, [select(member.verifies)], nameOf(external));
  if (member.effect) {
    recordEffects(m, member, select, call, external);
    m.mayThrow();
  }
  const last = call.args.findLast(isFunction);
  if (member.callbacks === "now" && last)
    return callFunction(m, last, resultOf(m, { ...member, returns: undefined }, select, call, external));
  const result = resultOf(m, member, select, call, external);
  if (Array.isArray(member.callbacks)) {
    const types = member.callbacks;
    const given = types.map((type) =>
      type.includes("#") ? instanceOf(m, external, type, { call, by: external }) : new Unknown(),
    );
    offerCallbacks(m, call, given);
  } else if (member.callbacks !== "never")
    offerCallbacks(m, call, [outsideValue(m, member, call, external), result, new Unknown()]);
  return result;
}

function runTest(m: Machine, tests: NonNullable<Member["tests"]>, value: Value, name: string): Value {
  if (tests.matches !== undefined) {
    const found = matches(m, value, tests.matches, "");
    return asValue(m, tests.negated ? not(found) : found);
  }
  const test = tests.kind ? { kind: tests.kind } : { kind: "unrecognised" as const, name };
  return asValue(
    m,
    testOpen(m, value, test, (constant) =>
      tests.kind === "is-absolute" ? asCond(String(constant).startsWith("/")) : m.logic.atom(),
    ),
  );
}

function resultOf(m: Machine, member: Member, select: Select, call: Call, external: External): Value {
  const made = { call, by: external };
  if (member.returns !== undefined) return instanceOf(m, external, member.returns, made);
  if (member.carries) {
    const { step } = member;
    const value = select(member.carries);
    if (!step) return value;
    if (step.kind.startsWith("path-")) return pathStep(m, value, step);
    return m.each(value, (single) =>
      single instanceof Obj && !single.host?.text ? mix(m, [single], step, "string") : applyStep(m, single, step),
    );
  }
  if (call.constructing && !member.mixes) return instanceOf(m, external, `${external.path}#`, made);
  return outsideValue(m, member, call, external);
}

function outsideValue(m: Machine, member: Member, call: Call, external: External): Value {
  const carried = external.made && call.self instanceof Unknown ? [call.self] : [];
  const value = member.mixes
    ? mix(m, [...carried, ...givenTo(call)], member.step)
    : new Unknown(member.effect ? [markOf(sourceOfAnswer(m))] : []);
  // What comes back from outside is data, whose methods are the language's own.
  if (!member.effect || member.chains)
    value.external = { ...external, path: `${external.path}()`, made: { call, by: external }, members: undefined };
  return value;
}
