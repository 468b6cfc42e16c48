// `mcpassay review --from`: from the flags to a run, with its progress and its stop.

import { distinct, readList, type Shard } from "../../fleet/list.ts";
import { defaultWorkers } from "../../fleet/pool.ts";
import { withFleet } from "../../fleet/run.ts";
import { filesNamedIn } from "../../review/options.ts";
import { LONGEST_SECONDS } from "../../util/timer-delay.ts";
import { refuseEmpty } from "../arguments.ts";
import type { Context } from "../context.ts";
import type { FleetRequest } from "../flags/fleet.ts";
import { CommandError, errorLine } from "../messages.ts";
import { startProgress } from "../progress.ts";
import { isInteractive } from "../screen.ts";
import { prepareDelivery } from "./output.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const MOST = { workers: 256, shards: 10_000 };
const DEFAULT_SECONDS = 600;
const LOG_EVERY_MS = 30_000;

export async function reviewFleet({ named, flags, optionsFor }: FleetRequest, context: Context): Promise<number> {
  const { cwd } = context;
  const { from = [], resume = false } = flags;
  refuseEmpty({ "--from": from });
  if (from.length + named.length === 0) throw new CommandError("a fleet needs its targets: give --from LIST");
  if (flags.writeBaseline !== undefined)
    throw new CommandError("--write-baseline does not work with a fleet: use --since");
  if (flags.live)
    throw new CommandError("--live does not work with a fleet: name the servers to start, without --from");
  const settings = {
    workers: whole(flags.workers, "--workers", MOST.workers) ?? defaultWorkers(),
    timeLimitMs: 1000 * (whole(flags.targetTimeout, "--target-timeout", LONGEST_SECONDS) ?? DEFAULT_SECONDS),
    shard: flags.shard === undefined ? undefined : shardOf(flags.shard),
  };
  const targets = distinct([...named, ...from.flatMap((list) => readList(list, cwd))]);
  const options = { ...optionsFor(targets), cwd };
  // Each worker sees one target, and could not tell that another origin gets the header too.
  if (Object.keys(options.headers ?? {}).length > 0)
    throw new CommandError("--header does not work with a fleet: review each server that needs one by itself");
  const deliver = prepareDelivery(flags, [...from, ...filesNamedIn(options), ...targets], context);

  const progress = watchProgress(context, resume);
  const stop = new AbortController();
  const onSignal = () =>
    stop.abort(new CommandError(`stopped after ${progress.words()}. Run it again with --resume to go on from there`));
  const stopWatching = () => {
    progress.stop();
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
  try {
    const names = [...from, ...named];
    const fleet = { ...settings, names, targets, resume, options, signal: stop.signal, onProgress: progress.step };
    return await withFleet(fleet, ({ report, lastRun }) => {
      stopWatching();
      return deliver(report, lastRun);
    });
  } finally {
    stopWatching();
  }
}

function whole(given: string | undefined, flag: string, most: number): number | undefined {
  if (given === undefined) return undefined;
  if (/^[1-9]\d*$/.test(given) && Number(given) <= most) return Number(given);
  throw new CommandError(`${flag} takes a whole number from 1 to ${most}, not '${given}'`);
}

function shardOf(given: string): Shard {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(given)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MOST.shards) return { index, count };
  throw new CommandError(`--shard takes i/n with i from 1 to n, such as 1/3, not '${given}'`);
}

/** A line that is redrawn on a terminal, and one now and then in a log. */
function watchProgress({ stderr, env }: Context, resume: boolean) {
  let line = startProgress(stderr, env);
  let start: { done: number; at: number } | undefined;
  let words = "0 targets";
  let left = "";
  const log = setInterval(() => isInteractive(stderr, env) || stderr.write(errorLine(words + left)), LOG_EVERY_MS);
  return {
    words: () => words,
    step(done: number, total: number) {
      words = `${done} of ${total} targets`;
      if (!start && resume) {
        line.stop();
        stderr.write(
          errorLine(done > 0 ? `resuming after ${words}` : "no stopped run has these options: starting anew"),
        );
        line = startProgress(stderr, env);
      }
      start ??= { done, at: performance.now() };
      const minutes = (((performance.now() - start.at) / (done - start.done)) * (total - done)) / 60_000;
      left = done - start.done >= 10 ? `, about ${Math.ceil(minutes)} min left` : "";
      line.step(`Reviewed ${words}${left}`);
    },
    stop() {
      clearInterval(log);
      line.stop();
    },
  };
}
