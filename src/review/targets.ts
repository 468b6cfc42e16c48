import path from "node:path";
import type { ClientConfig } from "../clients/read.ts";
import { TargetError } from "../model/errors.ts";
import type { Report, Review } from "../model/review.ts";
import type { ServerMap } from "../model/server-map.ts";
import { type ClientOptions, type Clients, openClients } from "../sources/clients.ts";
import { openTarget } from "../sources/open.ts";
import type { Source, SourceContext } from "../sources/source.ts";
import { localPath } from "../sources/targets/local-path.ts";
import { statOrNull } from "../util/disk.ts";
import { fileProblem, shown, shownTarget } from "../util/messages.ts";
import { noServerFound } from "./empty-map.ts";
import type { JudgeContext } from "./judge.ts";
import { isRemoteTarget, type LiveContext } from "./live-options.ts";
import { type MapContext, type MappedPackage, mapPackage } from "./map-package.ts";

export interface Context extends MapContext, SourceContext, JudgeContext, LiveContext {
  /** Whether the clients' configs on this machine are reviewed too. */
  discover: boolean;
  /** Whether an analysis of a config's entry is kept, and taken from the cache. */
  cache: boolean;
}

export type RunOptions = Omit<Context, keyof Clients> & ClientOptions;

export type Results = Pick<Report, "reviews" | "errors" | "warnings">;

const MAY_BE_CONFIG = /\.(json[c5]?|toml|ya?ml|code-workspace|bak|backup|txt)$/i;
const configured = () => import("./configured/targets.ts");

export async function reviewTargets(targets: string[], options: RunOptions): Promise<Results> {
  const { clients, close } = openClients(options);
  const context = { ...options, ...clients };
  try {
    const parts: (Results | ClientConfig)[] = [];
    for (const target of targets) {
      const name = shownTarget(target);
      const errors: Results["errors"] = [];
      const onError = (error: unknown) => void errors.push({ target: name, message: explain(error, name) });
      const config = await configNamed(target, context).catch(onError);
      parts.push(config ?? { reviews: errors.length > 0 ? [] : await reviewTarget(target, context, onError), errors });
    }
    if (context.discover) parts.push(...(await (await configured()).foundConfigs(context, parts)));
    const results = parts.every((part) => "reviews" in part)
      ? parts
      : await (await configured()).resultsOf(parts, context);
    return {
      reviews: results.flatMap(({ reviews }) => reviews),
      errors: results.flatMap(({ errors }) => errors),
      warnings: results.flatMap(({ warnings = [] }) => warnings),
    };
  } finally {
    close();
  }
}

async function configNamed(target: string, context: Context): Promise<ClientConfig | null> {
  const file = MAY_BE_CONFIG.test(target) && localPath(target, context.cwd);
  return file && statOrNull(file)?.isFile() ? (await configured()).namedConfig(file, context) : null;
}

async function reviewTarget(target: string, context: Context, onError: (error: unknown) => void): Promise<Review[]> {
  let startedAt = performance.now();
  const reviews: Review[] = [];
  // The checks load, and the files are scanned, while the child analyses.
  const examine = (source: Source) =>
    Promise.all([
      mapPackage(source, context),
      import("./judge.ts").then(({ judgeOf }) => judgeOf(target, source, context)),
    ]);

  try {
    if (isRemoteTarget(target)) return [await (await import("./remote.ts")).reviewRemote(target, context)];
    const { main, members } = await openTarget(target, context);
    const [root, judgeRoot] = await examine(main);
    for (const server of root.servers) reviews.push(await judgeRoot(root, server, startedAt));
    const reviewed = new Set(root.servers.map((server) => entryPath(root, server)).filter(Boolean));
    for (const readMember of members) {
      if (reviews.length > 0) startedAt = performance.now();
      try {
        const [member, judge] = await examine(readMember());
        // The root may start a member's server, which is then one server and not two.
        const servers = member.servers.filter((server) => !reviewed.has(entryPath(member, server)));
        for (const server of servers) reviews.push(await judge(member, server, startedAt));
      } catch (error) {
        onError(error);
      }
    }
    if (reviews.length === 0) {
      reviews.push(await judgeRoot(root, noServerFound(main.package, members.length, root.missing), startedAt));
    }
  } catch (error) {
    onError(error);
  }
  return reviews;
}

function entryPath({ source }: MappedPackage, server: ServerMap): string | null {
  return server.entry && path.resolve(source.package.root, server.entry);
}

/** One line, also for a fault of our own: it must not cost the other targets their reviews. */
function explain(error: unknown, target: string): string {
  if (error instanceof TargetError) return error.message;
  if (error instanceof Error && "syscall" in error) {
    return `${shown(target)} cannot be read: ${fileProblem(error)}. Check the path and its permissions.`;
  }
  return `${shown(target)} could not be reviewed: ${shown(String(error))}. This is a fault in mcpassay; please report it.`;
}
