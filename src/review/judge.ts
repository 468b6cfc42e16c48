import fs from "node:fs";
import path from "node:path";
import { assess, type Triage } from "../checks/assess.ts";
import { readAhead } from "../checks/description/reading.ts";
import { namesCredential, withoutSecrets } from "../checks/secrets.ts";
import type { Decisions } from "../config/decisions.ts";
import type { LiveJob, Watched } from "../live/job.ts";
import type { Configured } from "../model/client-config.ts";
import type { DeepReading } from "../model/deep.ts";
import type { Launch } from "../model/package.ts";
import type { Finding, Review, Subject } from "../model/review.ts";
import type { Scan } from "../model/scan.ts";
import type { ServerMap } from "../model/server-map.ts";
import { scanPackage } from "../scan/scan.ts";
import { looksGenerated } from "../scan/secrets/randomness.ts";
import type { SemgrepPass } from "../semgrep/run.ts";
import type { Clients } from "../sources/clients.ts";
import type { Source } from "../sources/source.ts";
import type { SupplyContext } from "../supply/context.ts";
import { gatherSupply } from "../supply/gather.ts";
import { realPathOrNull, relativeWithSlashes } from "../util/disk.ts";
import { shownTarget } from "../util/messages.ts";
import type { Examined } from "./examined.ts";
import { launchOf, type MappedPackage } from "./map-package.ts";

export interface JudgeContext extends SupplyContext, Clients {
  cwd: string;
  launch: Launch;
  needs: "read" | null;
  decisions: Decisions | null;
  semgrep: ((source: Source, files: string[]) => Promise<SemgrepPass>) | null;
  deep: ((server: ServerMap) => Promise<DeepReading>) | null;
  live: ((job: LiveJob) => Promise<Watched>) | null;
  /** The absolute path of a lock, with which a live listing is compared. */
  lock?: string | undefined;
  /** Values of the user's that no review may hold. */
  secrets?: string[];
  onJudged?: ((examined: Examined) => void) | undefined;
  onProgress(step: string): void;
}

export type Judge = (
  mapped: MappedPackage,
  server: ServerMap,
  startedAt: number,
  configured?: Configured,
) => Promise<Review>;

/** Reads a package's files, and returns the function that makes the review of each server in it. */
export async function judgeOf(target: string, source: Source, context: JudgeContext): Promise<Judge> {
  const { name, version } = source.package;
  const { needs, decisions } = context;
  const supplyOf = gatherSupply(source, context);
  const scan = await scanPackage(source.package);
  readAhead(scan);
  let semgrep: SemgrepPass | undefined;

  return async ({ dependencies, notChecked, hash }, coded, startedAt, configured) => {
    const sdk = coded.sdk && (await dependencies.sdk(coded.sdk, coded.language));
    const code = configured?.line?.code;
    const supply = await supplyOf(code?.kind === "image" ? code.name : undefined);
    if (context.semgrep && !semgrep) {
      context.onProgress("Running Semgrep");
      semgrep = await context.semgrep(source, scan.searched);
    }
    const job = { source, server: coded, launch: launchOf(source, context.launch), checks: { needs, scan }, context };
    const watched = configured?.disabled ? undefined : await context.live?.(job);
    const server = watched?.server ?? coded;
    const deep = await context.deep?.(server);
    const merge = semgrep && (await import("../semgrep/merge.ts")).mergeResults;
    const subject: Subject = {
      name,
      version,
      hash: watched?.record.mode === "remote" ? null : hash,
      target: shownTarget(target),
      path: pathOf(target, source, context.cwd),
      entry: server.entry,
      ...(configured && asEntry(configured, source.known ? null : hash)),
    };
    const live = watched?.record;
    if (context.lock && live?.listing) {
      const { listingAgainstLock } = await import("../lock/standing.ts");
      live.lock = listingAgainstLock(context.lock, process.env, subject, live.listing);
    }
    const triage = (found: Finding[]): Triage => {
      const findings = merge?.(found, semgrep?.results ?? [], server, name) ?? found;
      const scanners = [semgrep?.run ?? [], deep?.run ?? []].flat();
      return { findings, scanners, ...decisions?.suppress(subject, findings) };
    };
    const known = new Set([...server.notChecked, ...server.blindSpots].map((note) => note.what));
    const review = assess({
      subject,
      server,
      sdk,
      needs,
      scan,
      supply,
      deep,
      live,
      trials: watched?.trials,
      configured,
      triage,
      answers: decisions?.answersFor(subject) ?? {},
      notChecked: [...notChecked.filter((it) => !known.has(it.what)), ...(semgrep?.notChecked ?? [])],
      durationMs: Math.round(performance.now() - startedAt),
    });
    const { launch, secrets = [] } = context;
    const masked = withoutSecrets(withPlainReasons(review, server), [...secretsOf(scan, launch), ...secrets]);
    context.onJudged?.({
      review: masked,
      server,
      code: coded,
      source,
      supply: supply ?? null,
      launch,
      configured: configured ?? null,
      live: live ?? null,
    });
    return masked;
  };
}

function asEntry(entry: Configured, hash: string | null): Partial<Subject> {
  const { name, client, scope, location, runs, disabled, guarded } = entry;
  const configured = { client, scope, location, runs, disabled, ...(guarded && { guarded }) };
  return { name, hash, target: location.file, configured };
}

/** A map with no entry is one of empty-map.ts, whose blind spot says it all. */
function withPlainReasons(review: Review, { entry, blindSpots }: ServerMap): Review {
  if (entry !== null || blindSpots.length === 0 || review.verdict !== "inconclusive") return review;
  return { ...review, reasons: blindSpots.map(({ why }) => why) };
}

/** Those in the package, and the user's own: the analysis carries the launch line into commands and URLs. */
function secretsOf(scan: Scan, { env, args }: Launch): string[] {
  const flags = args.map((word, index) => /^(--[\w-]+)=(.*)/.exec(word)?.slice(1) ?? [args[index - 1] ?? "", word]);
  const own = [...Object.entries(env), ...flags].flatMap(([name = "", value = ""]) => {
    if (value.includes("://")) return /:\/\/[^/:@]*:([^/]+)@/.exec(value)?.[1] ?? [];
    return namesCredential(name) && (/\d/.test(value) || looksGenerated(value)) ? value : [];
  });
  return [...scan.secrets.flatMap(({ values }) => values), ...own];
}

function pathOf(target: string, { package: { root, files }, published }: Source, cwd: string): string | null {
  if (published || files.length === 0 || !fs.existsSync(path.resolve(cwd, target))) return null;
  return relativeWithSlashes(realPathOrNull(cwd) ?? cwd, root) || ".";
}
