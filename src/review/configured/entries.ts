// Reviews every entry of some configs: first the code of each, and then each beside the others of its client.

import path from "node:path";
import { permissionFiles } from "../../clients/approvals.ts";
import { type Setup, setupOf } from "../../clients/configured.ts";
import type { Machine } from "../../clients/machine.ts";
import type { ClientConfig } from "../../clients/read.ts";
import { TargetError } from "../../model/errors.ts";
import type { Review } from "../../model/review.ts";
import type { Source } from "../../sources/source.ts";
import { shown } from "../../util/messages.ts";
import { judgeOf } from "../judge.ts";
import { mapPackage } from "../map-package.ts";
import { withResultCache } from "../result-cache.ts";
import type { Context } from "../targets.ts";
import { absentSource, codeOf, type Openable, openCode, serverOf, startOf } from "./code.ts";
import { type Analysed, judgeEntry } from "./judge-entry.ts";
import { atLockedVersion } from "./locked.ts";

const DOWNLOADS_AT_ONCE = 6;

/** The reviews of each config, in the order of its entries. */
export async function reviewConfigs(configs: ClientConfig[], machine: Machine, outer: Context): Promise<Review[][]> {
  const context = { ...outer, analyser: outer.cache ? withResultCache(outer.analyser) : outer.analyser };
  const permissions = await Promise.all(configs.map((config) => permissionFiles(config, machine)));
  const setups = configs.flatMap((config) =>
    config.entries.flatMap((entry) => {
      const applies = (other: ClientConfig) =>
        other.client === config.client && (!other.project || !entry.project || other.project === entry.project);
      const documents = configs.flatMap((other, index) => (applies(other) ? (permissions[index] ?? []) : []));
      try {
        return atLockedVersion(setupOf(entry, config, documents, machine), machine);
      } catch (error) {
        return failed({ config, entry }, error) ?? [];
      }
    }),
  );
  const codes = setups.map(({ configured }) => codeOf(configured));
  const opened = openAll(codes, { ...context, onProgress() {} });

  const distinct = new Map<string, Analysed>();
  const analysed = new Map<Setup, Analysed>();
  for (const [index, setup] of setups.entries()) {
    const code = codes[index] ?? "";
    const onProgress = (step: string) => context.onProgress(`${index + 1} of ${setups.length}: ${step}`);
    onProgress(`Reading ${shown(setup.configured.runs ?? setup.entry.name)}`);
    const source = typeof code === "string" ? code : ((await opened.get(code.target)) ?? "");
    const wanted = typeof code === "string" ? {} : { command: code.command, module: code.module };
    const key = JSON.stringify(
      typeof source === "string" ? index : [source.package.root, source.package.entry, wanted, setup.launch],
    );
    const found =
      distinct.get(key) ??
      (await analyseEntry(setup, source, wanted, { ...context, onProgress, launch: setup.launch }).catch((error) =>
        failed(setup, error),
      ));
    if (!found) continue;
    analysed.set(setup, distinct.has(key) ? { ...found, durationMs: 0 } : found);
    distinct.set(key, found);
  }

  const reviews = new Map(configs.map((config) => [config, [] as Review[]]));
  for (const [index, [setup, own]] of [...analysed].entries()) {
    context.onProgress(`${index + 1} of ${setups.length}: Judging ${shown(setup.entry.name)}`);
    const review = await judgeEntry(setup, own, analysed).catch((error) => failed(setup, error));
    if (review) reviews.get(setup.config)?.push(review);
  }
  return [...reviews.values()];
}

/** A fault of our own must not cost the other entries their reviews. Its message may quote a secret. */
function failed({ config, entry }: Pick<Setup, "config" | "entry">, error: unknown): null {
  const { file, line } = config.document.locate(entry.node.start);
  const cause =
    error instanceof TargetError
      ? error.message
      : `${error instanceof Error ? error.name : "Error"}. This is a fault in mcpassay; please report it.`;
  config.errors.push(`${file}:${line}: the server ${shown(entry.name, 60)} could not be reviewed: ${cause}`);
  return null;
}

/** Fetches ahead of the analysis, each target once. */
function openAll(codes: (Openable | string)[], context: Context): Map<string, Promise<Source | string>> {
  const opened = new Map<string, Promise<Source | string>>();
  const lanes: Promise<unknown>[] = [];
  for (const code of codes) {
    if (typeof code === "string" || opened.has(code.target)) continue;
    const lane = opened.size % DOWNLOADS_AT_ONCE;
    const opening = Promise.resolve(lanes[lane])
      .then(() => openCode(code, context))
      .catch(
        (error) => `It could not be opened: ${shown(String(error))}. This is a fault in mcpassay; please report it.`,
      );
    lanes[lane] = opening;
    opened.set(code.target, opening);
  }
  return opened;
}

async function analyseEntry(
  setup: Setup,
  opened: Source | string,
  wanted: Parameters<typeof startOf>[0],
  outer: Context,
): Promise<Analysed> {
  const startedAt = performance.now();
  const { config, configured } = setup;
  const isAbsent = typeof opened === "string";
  const context = isAbsent ? { ...outer, semgrep: null, deep: null } : outer;
  // The analysis adds dependencies to its package, and another entry may start the same one in another way.
  const source = isAbsent ? absentSource(configured.name, path.dirname(config.file), opened) : structuredClone(opened);
  const start = startOf(wanted, source);
  const code = configured.line?.code;
  const target = !isAbsent && code && "target" in code ? code.target : config.document.label;
  let [mapped, judge] = await Promise.all([mapPackage(source, context), judgeOf(target, source, context)]);
  const { file } = start;
  if (file && source.package.files.includes(file) && !mapped.servers.some(({ entry }) => entry === file)) {
    const narrowed = await mapPackage({ ...source, package: { ...source.package, entry: file } }, context);
    // A Python command's module need not start anything when it is run as a script.
    if (narrowed.servers.length > 0 || source.package.ecosystem === "npm") mapped = { ...narrowed, hash: mapped.hash };
  }
  return { mapped, judge, start, server: serverOf(mapped, start), durationMs: performance.now() - startedAt };
}
