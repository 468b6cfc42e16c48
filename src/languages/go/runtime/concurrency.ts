// Goroutines, channels and deferred calls. A goroutine runs at once, until it ends or has to wait.
// One that waits for a channel is run again when something is sent on it.
import { ALWAYS, NEVER } from "../../../engine/core/conditions.ts";
import { callWith } from "../../../engine/core/evaluate.ts";
import { anyOfValues, get } from "../../../engine/core/heap.ts";
import { append, forEachItem, isExact, itemsOf, liveItems, replaceItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { marksOf } from "../../../engine/core/marks.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import {
  closureOf,
  externalOf,
  Host,
  hostOf,
  type Item,
  isNullish,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { runApart } from "../../../engine/library/callbacks.ts";
import type { Type } from "../types.ts";
import { decodeUnknown } from "./decoding.ts";
import { boundMethods } from "./methods.ts";
import { zeroOf } from "./structs.ts";

const WAITERS = 4;
const NESTING = 4;

interface Goroutine {
  callee: Value;
  args: Item[];
  /** The places where it has waited already. */
  waited: Set<string>;
}

export class Channel extends Host {
  readonly element: Type;
  readonly waiters = new Set<Goroutine>();
  closed = false;

  constructor(element: Type) {
    super();
    this.element = element;
  }
}

const running = (m: Machine): Goroutine[] => m.singleton(running, () => []);

function loopsForEver(callee: Value): boolean {
  const def = closureOf(callee)?.def ?? (callee instanceof Obj ? boundMethods.get(callee)?.def : undefined);
  return def !== undefined && /\bfor\s*\{/.test(def.source.text.slice(def.at, def.end ?? def.at));
}

export function go(m: Machine, callee: Value, args: Item[] = []): undefined {
  const [stack, { refusal }] = [running(m), m.run];
  if (stack.some((other) => other.args === args) || stack.length >= NESTING) return;
  stack.push({ callee, args, waited: new Set() });
  try {
    const run = () => void runApart(m, callee, callWith(undefined, args));
    // What such a loop does on its way out, such as closing its client, has not happened by the time that start-up ends.
    if (m.run.phase === "startup" && loopsForEver(callee)) m.maybe(run);
    else run();
  } finally {
    stack.pop();
    m.run.refusal = refusal;
  }
}

/** Ends this path without that being a refusal to start. */
export function stop(m: Machine): undefined {
  const { refusal } = m.run;
  m.exit();
  m.run.refusal = refusal;
}

/** Waits for good, if the server is up: what follows is its shutdown. Before that, something unseen may end the wait. */
export function waitIfServing(m: Machine): undefined {
  const { served, sockets } = m.registry;
  if (m.run.phase === "startup" && m.registry.handlerCount() > 0)
    m.under(anyOf(m, [...served, ...sockets]), () => stop(m));
}

/** Whether the running goroutine waits here for the first time, so that a loop that polls has one round. */
function isFirstWait(m: Machine): boolean {
  const [waited, place] = [running(m).at(-1)?.waited, `${m.source.file}:${m.at}`];
  const isFirst = !waited?.has(place);
  waited?.add(place);
  return isFirst;
}

export function sleep(m: Machine): undefined {
  if (running(m).length === 0) waitIfServing(m);
  else if (!isFirstWait(m)) stop(m);
}

function enlist(m: Machine, channel: Value): void {
  const [current, waiters] = [running(m).at(-1), hostOf(channel, Channel)?.waiters];
  // Only a channel of this run can be changed, since the change is not undone.
  if (current && waiters && waiters.size < WAITERS && (channel as Obj).epoch === m.journal.epoch) waiters.add(current);
}

export function waitFor(m: Machine, channels: Value[]): undefined {
  if (running(m).length === 0) return waitIfServing(m);
  for (const { value } of channels.flatMap((channel) => m.options(channel))) enlist(m, value);
  stop(m);
}

function wake(m: Machine, { waiters }: Channel): void {
  for (const { callee, args } of [...waiters]) go(m, callee, args);
}

export function send(m: Machine, channel: Value, value: Value): undefined {
  m.each(channel, (single) => {
    if (!(single instanceof Obj && single.host instanceof Channel)) return;
    append(m, single, [{ value, when: ALWAYS }]);
    wake(m, single.host);
  });
}

export function close(m: Machine, channel: Value): undefined {
  m.each(channel, (single) => {
    const host = hostOf(single, Channel);
    if (!host || host.closed || (single as Obj).epoch !== m.journal.epoch) return;
    host.closed = true;
    wake(m, host);
  });
}

export function drain(m: Machine, channel: Obj): Item[] {
  const items = liveItems(m, channel);
  enlist(m, channel);
  replaceItems(m, channel, []);
  return items;
}

/** A channel that a `select` has `chosen` is not waited for again. */
export function receive(m: Machine, channel: Value, chosen = false): Value {
  return m.each(channel, (single) => {
    const host = hostOf(single, Channel);
    if (!host || !(single instanceof Obj)) {
      if (!chosen && m.run.phase === "startup" && externalOf(single)?.module !== "time") waitFor(m, []);
      else if (!chosen) sleep(m);
      return Object.assign(new Unknown(marksOf(m, single)), { external: externalOf(single) });
    }
    const items = liveItems(m, single);
    const [first] = items;
    if (first) {
      replaceItems(
        m,
        single,
        isExact(first) ? items.slice(1) : items.filter((item) => item.many && running(m).length === 0),
      );
      return isExact(first)
        ? first.value
        : anyOfValues(
            m,
            items.map((item) => item.value),
          );
    }
    if (host.closed) return zeroOf(m, host.element);
    if (!chosen) waitFor(m, [single]);
    return host.element.kind === "error" ? null : decodeUnknown(m, new Unknown(), host.element);
  });
}

/** Which case of a `select` is taken. A send, given as `true`, is always ready. */
export function select(m: Machine, hasDefault: boolean, channels: Value[]): Value {
  const isReady = (channel: Value) =>
    m.options(channel).some(({ value }) => {
      const host = hostOf(value, Channel);
      return value === true || (host && (host.closed || itemsOf(m, value).length > 0));
    });
  const cases = (wanted: (channel: Value) => boolean) =>
    channels.flatMap((channel, index) => (wanted(channel) ? [`case ${index}`] : []));
  const ready = cases(isReady);
  if (isFirstWait(m)) {
    if (m.run.phase === "startup" && (ready.length > 0 || hasDefault)) return ready[0] ?? "default";
    // While a request is served, a timer may fire or the caller may give up.
    const isOutside = (channel: Value) => !isNullish(channel) && !hostOf(channel, Channel);
    const waitsOnUnseen = running(m).length === 0 && !hasDefault && ready.length === 0;
    const possible = cases((channel) => isReady(channel) || isOutside(channel) || waitsOnUnseen);
    if (hasDefault && ready.length === 0) possible.push("default");
    if (m.run.phase !== "startup" && possible.length > 0) return anyOfValues(m, possible);
  }
  waitFor(m, channels);
  return m.pc === NEVER
    ? undefined
    : anyOfValues(
        m,
        cases(() => true),
      );
}

export function defer(m: Machine, deferred: Value, callee: Value, args: Value): undefined {
  if (deferred instanceof Obj) append(m, deferred, [{ value: m.listOf([callee, args]), when: ALWAYS }]);
}

/** Runs the deferred calls on the paths that have returned, and not on those that wait or have exited. */
export function unwind(m: Machine, deferred: Value): undefined {
  const { pc, escapes } = m;
  m.under(anyOf(m, m.frame.returns), () =>
    forEachItem(m, itemsOf(m, deferred).toReversed(), ({ value }) =>
      runApart(m, get(m, value, 0), callWith(undefined, itemsOf(m, get(m, value, 1)))),
    ),
  );
  Object.assign(m, { pc, escapes });
}
