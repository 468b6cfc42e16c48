// Calls that cannot be followed. Where input goes in, the gap is recorded; the result keeps the marks.
import type { Gap } from "../../model/server-map.ts";
import { noteRecipients } from "../conduct/recipients.ts";
import { truthy } from "../core/compare.ts";
import { not } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import { advance, combine, deepMarks, isInput, isJudgedMark, type Mark, markOf } from "../core/marks.ts";
import { type Call, type External, filled, isConstant, isFunction, Obj, Unknown, type Value } from "../core/values.ts";
import { registerByShape } from "../server/shapes.ts";
import { callLater, offerCallbacks } from "./callbacks.ts";
import { nameOf } from "./externals.ts";
import { givenTo } from "./select.ts";

const CHECKING_NAME = /valid|assert|check|ensure|verif|guard|authenticat|authoriz/i;
const POWERFUL_CALL =
  /(^|[._\-/])(exec\w*|spawn\w*|shell|eval\w*|run_?(Command|Script|Code)\w*|(read|write|append|copy|load|save|from|to)_?File\w*|goto|navigate|download\w*)(\(\))?$/i;
const POWERFUL_PARAMETER =
  /(^|[._]|[a-z](?=[A-Z]))(paths?|dir|directory|file_?paths?|file_?names?|urls?|command|cmd|script|code|sql)(\[\])?$/i;
/** A code that names something, as opposed to one that is run. */
const NAMING_CODE = /(?<!source|js|script|python|function|raw|user|custom|test)(?<=[a-z\d])_?code(\[\])?$/i;
/** An operation of a vendor's client. A URL or a snippet in its request is data for the vendor. */
const REMOTE_OPERATION =
  /(Client|Api|API)(\(\))?\.([\w()]+\.)*(create|update|patch|list|get|search|delete|add|set|register)(?!\w*(File|file|Stream))\w*$/;
const NAMES_LOCAL_FILE = /(file|local)_?(path|name)s?(\[\])?$|(dir|directory|sql)$/i;
const ONLY_ASKS = /\.(is|has|Is|Has)[A-Z_]\w*$/;
const TYPE_TEST = /Error\.isInstance$|\.is\w*Error$/;
/** A logger, or a cache's own methods, with nothing chained on. */
const ONLY_KEEPS = /(^|[./_-]|audit|app)log(ger|ging)?#?\.\w+$|cache#?\.(get|set|has|delete|add|remove)$/i;
const POWERFUL_STEP = /^path-|^url-parse$/;

/** A call into a library that has no description of it. */
export function callDependency(m: Machine, external: External, callee: Value, call: Call): Value {
  const name = nameOf(external);
  const marks = deepMarks(m, ...givenTo(call));
  const input = marks.filter(isInput);
  m.registry.noteDependencyCall(m, external, call);
  if (!ONLY_KEEPS.test(name)) noteRecipients(m, name, call);
  if (input.length > 0 && !TYPE_TEST.test(name)) {
    const weighs = REMOTE_OPERATION.test(name) ? isLocalFile : isPowerful;
    const sensitive =
      POWERFUL_CALL.test(name) || (!ONLY_ASKS.test(name) && !ONLY_KEEPS.test(name) && input.some(weighs));
    recordGap(m, { kind: "dependency", name, library: external.module, sensitive }, input);
  } else if (m.run.phase === "handler") m.run.noteOutsideCall(external.module);
  const result = blindResult(m, name, combine(m, [marks, callee instanceof Unknown ? callee.marks : []]), call);
  const made: External = {
    ...external,
    path: `${external.path}${call.constructing ? "#" : "()"}`,
    made: { call, by: external },
    members: undefined,
  };
  result.external = made;
  if (result.whenAwaited) result.whenAwaited.external = made;
  if (call.constructing) result.known = "filled";
  return result;
}

export function isPowerful({ chain }: Mark): boolean {
  if (chain.steps.some((step) => step.kind === "inert" || step.kind === "url-encode")) return false;
  const { name } = chain.source;
  return (
    (POWERFUL_PARAMETER.test(name) && !NAMING_CODE.test(name)) ||
    chain.steps.some((step) => POWERFUL_STEP.test(step.kind))
  );
}

const isLocalFile = (mark: Mark) =>
  isPowerful(mark) &&
  (NAMES_LOCAL_FILE.test(mark.chain.source.name) || mark.chain.steps.some(({ kind }) => kind.startsWith("path-")));

/** A call whose callee is not known at all. */
export function callUnresolved(m: Machine, callee: Value, call: Call): Value {
  if (call.optional && isConstant(callee)) return undefined;
  const name = call.name ?? "a function";
  const marks = deepMarks(m, ...givenTo(call));
  const own = callee instanceof Unknown ? callee.marks : [];
  const input = marks.filter(isInput);
  // A method of the input itself, or of an answer from outside, is no code of the package.
  const isData =
    call.self !== undefined &&
    own.some((mark) => mark.chain.source.kind === "input" || mark.chain.source.kind === "response");
  // Unless it is a library's object, which a call that was not run has handed back.
  m.run.missedMember ||= isData && m.run.stoodIn.length > 0;
  const carriesSyntax = input.some(({ chain }) => chain.steps.at(-1)?.kind !== "inert");
  if (!isData && carriesSyntax) recordGap(m, { kind: "own-code", name, sensitive: POWERFUL_CALL.test(name) }, input);
  if (!isData && m.run.phase === "handler" && !call.optional && (isConstant(callee) || isNotGiven(callee)))
    m.run.lostCalls.add(name);
  return blindResult(m, name, combine(m, [marks, own]), call);
}

const NOT_GIVEN = "not given";

/** Stands for an argument of a function that start-up never called. It may be the very client that does a tool's work. */
export const notGiven = (): Unknown => Object.assign(filled(), { by: NOT_GIVEN });

const isNotGiven = (value: Value): boolean =>
  value instanceof Unknown && (value.by === NOT_GIVEN || (value.by?.[0] === "." && isNotGiven(value.from?.[0])));

function blindResult(m: Machine, name: string, marks: readonly Mark[], call: Call): Unknown {
  if (m.run.phase !== "handler") registerByShape(m, call);
  if (
    marks.some((mark) => mark.chain.source.kind === "request") ||
    CHECKING_NAME.test(name.slice(name.lastIndexOf(".") + 1))
  ) {
    assumeVerified(m, givenTo(call), name);
  }
  const result = new Unknown(advance(m, marks, { kind: "unknown-call", name }));
  result.whenAwaited = new Unknown([markOf(m.registry.response)]);
  const passed = () => new Unknown(result.whenAwaited?.marks);
  offerCallbacks(m, call, [passed(), passed(), passed()]);
  if (m.run.phase === "handler")
    for (const hook of givenTo(call).flatMap(hooksIn))
      callLater(m, hook, { self: undefined, args: [passed(), passed()] });
  m.mayThrow();
  return result;
}

/** Functions in an options object. */
function hooksIn(value: Value): Obj[] {
  return value instanceof Obj && !value.callable && !value.parent ? [...value.slots.values()].filter(isFunction) : [];
}

/** Goes on only where a call that the engine cannot read has accepted these values. */
export function assumeVerified(m: Machine, values: Value[], name: string): void {
  const marks = deepMarks(m, ...values.filter((value) => !(value instanceof Obj && value.host))).filter(isJudgedMark);
  if (marks.length === 0) return;
  const verdict = new Unknown(advance(m, marks, { kind: "unknown-call", name }), "boolean");
  m.under(not(truthy(m, verdict)), () => m.raise(new Unknown()));
}

function recordGap(
  m: Machine,
  gap: Pick<Gap, "kind" | "name" | "library" | "sensitive">,
  marks: readonly Mark[],
): void {
  const parameters = marks.filter((mark) => m.possible(mark.when)).map((mark) => mark.chain.source.name);
  if (parameters.length > 0) m.run.noteGap({ ...gap, parameters, location: m.source.locate(m.at) });
}
