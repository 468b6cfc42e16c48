// Statements. Control flow is all in the path condition: a jump, return or throw sets it to `NEVER`, and hands
// what it was to the block, call or `try` that takes over.
import type { Stmt } from "../../ir/ir.ts";
import { roundsForFlags } from "../library/flags.ts";
import { LIMITS } from "../limits.ts";
import { ALWAYS, type Cond, NEVER, not } from "./conditions.ts";
import { condition, evaluate } from "./evaluate.ts";
import { forEachItem, itemsOf, triesAgain } from "./lists.ts";
import type { Catcher, Machine } from "./machine.ts";
import { conditionsOf, merge } from "./merge.ts";
import { keepSmall, rejoined } from "./summary.ts";
import { Deferred, isFunction, isList, now, Obj, type Scope, Unknown, type Value } from "./values.ts";

type Statement<Kind> = Stmt & { kind: Kind };

export function execute(m: Machine, scope: Scope, body: readonly Stmt[]): undefined {
  const start = m.pc;
  let checked = start;
  for (let index = 0; index < body.length; index++) {
    const stmt = body[index] as Stmt;
    if (m.pc === NEVER) return;
    if (m.pc !== checked) keepSmall(m, start);
    checked = m.pc;
    m.tick();
    switch (stmt.kind) {
      case "expr":
        evaluate(m, scope, stmt.expr);
        break;
      case "declare":
        scope.slots.set(stmt.name, evaluate(m, scope, stmt.value));
        break;
      case "defer":
        scope.slots.set(stmt.name, defer(m, scope, stmt));
        break;
      case "if": {
        const test = condition(m, scope, stmt.test);
        if (test === ALWAYS || test === NEVER) execute(m, scope, test === ALWAYS ? stmt.consequent : stmt.alternate);
        else executeBothArms(m, scope, stmt, test);
        break;
      }
      case "loop":
        executeLoop(m, scope, stmt);
        break;
      case "each":
        executeEach(m, scope, stmt);
        break;
      case "block":
        executeBlock(m, stmt.scoped ? m.scope(scope) : scope, stmt);
        break;
      case "jump": {
        m.frame.jumps?.get(stmt.label)?.push(m.pc);
        m.pc = NEVER;
        m.divertedAt = now();
        break;
      }
      case "return": {
        const value = evaluate(m, scope, stmt.value);
        if (m.pc !== NEVER) m.frame.returns.push({ value, when: m.pc });
        m.pc = NEVER;
        m.divertedAt = now();
        break;
      }
      case "throw": {
        const error = evaluate(m, scope, stmt.value);
        m.at = stmt.at;
        m.run.noteThrow(m);
        m.raise(error);
        break;
      }
      case "try":
        executeTry(m, scope, stmt);
        break;
    }
  }
}

function executeBothArms(m: Machine, scope: Scope, { consequent, alternate }: Statement<"if">, test: Cond): void {
  m.branch(
    test,
    () => execute(m, scope, consequent),
    () => execute(m, scope, alternate),
  );
}

function defer(m: Machine, scope: Scope, stmt: Statement<"defer">): Deferred {
  const { source } = m;
  let state: { value: Value } | undefined;
  return new Deferred(() => {
    if (state) return state.value;
    // Set first, so that a value that needs itself reads as missing instead of looping.
    state = { value: undefined };
    const value = stmt.live
      ? evaluate(m, scope, stmt.value())
      : m.loading(() => {
          m.source = source;
          return evaluate(m, scope, stmt.value());
        });
    state = stmt.live ? undefined : { value };
    return value;
  }, !stmt.live);
}

function executeBlock(m: Machine, scope: Scope, { label, body }: Statement<"block">): undefined {
  if (label === undefined) return execute(m, scope, body);
  m.frame.jumps ??= new Map();
  const { jumps } = m.frame;
  const outer = jumps.get(label) ?? [];
  const start = m.pc;
  const jumped: Cond[] = [];
  jumps.set(label, jumped);
  execute(m, scope, body);
  if (jumped.length > 0) m.pc = rejoined(m, start, [m.pc, ...jumped.reverse()]);
  jumps.set(label, outer);
}

function executeLoop(m: Machine, scope: Scope, loop: Statement<"loop">): void {
  const endless = loop.test.kind === "const";
  const { unknownLoops, loopStartedAt, forkedAt, pc: entry } = m;
  let allowed = unknownLoops > 0 || m.run.phase === "handler" ? 1 : LIMITS.unknownRounds;
  // What a round adds after its `break` is seen outside only if a second round gets to that `break`.
  if (endless && m.run.phase === "handler") allowed = 2;
  const ended: Cond[] = [];
  let unknownRounds = 0;
  let lastKnown = m.run.phase === "handler" ? LIMITS.knownRoundsInHandler : LIMITS.knownRounds;
  for (let round = 0; m.pc !== NEVER && unknownRounds < allowed; round++) {
    m.tick();
    const test = round === 0 && loop.bodyFirst ? ALWAYS : condition(m, scope, loop.test);
    const site = m.site();
    const before = m.pc;
    if (test !== ALWAYS) ended.push(m.logic.and(before, not(test)));
    m.pc = m.logic.and(before, test);
    const start = m.pc;
    if (start !== before) m.enter(start);
    // A loop too long to run in full goes on as an unknown one: a round to blur its counters, and one to use them.
    if (round === lastKnown) allowed = unknownRounds + 2;
    if ((start !== before || round === lastKnown) && m.unknownLoops === unknownLoops) {
      m.enterUnknownLoop();
      // This round stands for any, so its counter is any number.
      if (round === 0) execute(m, scope, loop.update);
    }
    const logged = m.run.log.length;
    execute(m, scope, loop.body);
    // Its counter can stand for the rounds that are left.
    if (loop.update.length > 0 && round < lastKnown && triesAgain(m, site, start, logged)) lastKnown = round + 1;
    keepSmall(m, entry);
    execute(m, scope, loop.update);
    if (m.unknownLoops > unknownLoops || (endless && m.pc !== start)) unknownRounds++;
  }
  m.unknownLoops = unknownLoops;
  m.loopStartedAt = loopStartedAt;
  m.forkedAt = forkedAt;
  // Paths still inside an endless loop leave it as the others did, by a jump or a return, if any did.
  if (endless && m.pc !== entry) m.exit();
  else m.pc = rejoined(m, entry, [m.pc, ...ended.reverse()]);
}

function executeEach(m: Machine, scope: Scope, stmt: Statement<"each">): void {
  const iterable = evaluate(m, scope, stmt.iterable);
  m.at = stmt.at;
  const round = (value: Value, key: Value): void => {
    const inner = m.scope(scope);
    inner.slots.set(stmt.name, value);
    if (stmt.keyName && key instanceof Unknown && isList(iterable)) key.indexOf = { list: iterable, item: value };
    if (stmt.keyName) inner.slots.set(stmt.keyName, key);
    execute(m, inner, stmt.body);
  };
  const subscribe = iterable instanceof Obj ? iterable.slots.get("%subscribe") : undefined;
  if (!isFunction(subscribe) || typeof subscribe.callable !== "function") {
    forEachItem(m, itemsOf(m, iterable), ({ value, key, many }, index) =>
      many ? roundsForFlags(m, () => round(m.narrow(value), key ?? index)) : round(m.narrow(value), key ?? index),
    );
    return;
  }
  // A loop over a stream of messages is a handler of them.
  const { source } = m;
  const handler = m.native((_, { args }) => {
    m.source = source;
    round(args[0], undefined);
    return undefined;
  });
  subscribe.callable(m, { self: iterable, args: [handler] });
}

/** Runs `action` with its throws collected instead of passed on. A `written` catch makes outside calls able to throw. */
export function catching(m: Machine, written: boolean, action: () => void): Catcher["thrown"] {
  const outer = m.catcher;
  const catcher: Catcher = {
    thrown: [],
    allowance: written ? { left: LIMITS.throwsPerTry, lastAt: NEVER } : (outer?.allowance ?? null),
  };
  const { forkedAt } = m;
  if (written) m.enter(m.pc);
  m.catcher = catcher;
  action();
  m.forkedAt = forkedAt;
  m.catcher = outer;
  return catcher.thrown;
}

function executeTry(m: Machine, scope: Scope, { body, caught, finalizer }: Statement<"try">): void {
  const entry = m.pc;
  if (!caught) execute(m, scope, body);
  else {
    const thrown = catching(m, true, () => execute(m, scope, body));
    const finished = m.pc;
    const { forkedAt } = m;
    m.enter(rejoined(m, entry, conditionsOf(thrown)));
    if (m.pc !== NEVER) {
      const inner = m.scope(scope);
      inner.slots.set(
        caught.name,
        merge(
          m,
          thrown.map(({ value, when }) => ({ value, when: m.logic.relativeTo(when, m.pc) })),
        ),
      );
      execute(m, inner, caught.body);
    }
    m.pc = rejoined(m, entry, [finished, m.pc]);
    m.forkedAt = forkedAt;
  }
  if (!finalizer) return;
  const finished = m.pc;
  m.pc = entry;
  execute(m, scope, finalizer);
  m.pc = m.logic.and(finished, m.pc);
}
