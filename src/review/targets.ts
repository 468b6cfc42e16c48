import path from "node:path";
import { TargetError } from "../model/errors.ts";
import type { Report, Review } from "../model/review.ts";
import type { ServerMap } from "../model/server-map.ts";
import { fileProblem, shown } from "../sources/messages.ts";
import { NpmClient } from "../sources/npm/client.ts";
import { openTarget } from "../sources/open.ts";
import type { SourceContext } from "../sources/source.ts";
import { noServerFound } from "./empty-map.ts";
import { type MapContext, type MappedPackage, mapPackage } from "./map-package.ts";

export interface RunOptions extends Omit<MapContext & SourceContext, "npm"> {
  offline: boolean;
}

type Results = Pick<Report, "reviews" | "errors">;

export async function reviewTargets(targets: string[], options: RunOptions): Promise<Results> {
  const results: Results = { reviews: [], errors: [] };
  const npm = new NpmClient(options);
  try {
    for (const target of targets) {
      const onError = (error: unknown) => results.errors.push({ target, message: explain(error, target) });
      results.reviews.push(...(await reviewTarget(target, { ...options, npm }, onError)));
    }
    return results;
  } finally {
    npm.close();
  }
}

async function reviewTarget(
  target: string,
  context: MapContext & SourceContext,
  onError: (error: unknown) => void,
): Promise<Review[]> {
  let startedAt = performance.now();
  const reviews: Review[] = [];

  async function addReview({ source, dependencies, notChecked }: MappedPackage, server: ServerMap): Promise<void> {
    const { name, version } = source.package;
    const sdk = server.sdk && (await dependencies.sdk(server.sdk));
    const { assess } = await import("../checks/assess.ts");
    const subject = { name, version, target, entry: server.entry };
    const durationMs = Math.round(performance.now() - startedAt);
    const known = new Set([...server.notChecked, ...server.blindSpots].map((note) => note.what));
    const unknown = notChecked.filter((it) => !known.has(it.what));
    const review = assess({ subject, server, sdk, notChecked: unknown, durationMs });
    // A map with no entry is one of empty-map.ts, whose blind spot says it all.
    const isEmpty = server.entry === null && server.blindSpots.length > 0;
    reviews.push(isEmpty ? { ...review, reasons: server.blindSpots.map(({ why }) => why) } : review);
  }

  try {
    const { main, members } = await openTarget(target, context);
    // The checks load while the child analyses.
    const [root] = await Promise.all([mapPackage(main, context), import("../checks/assess.ts")]);
    for (const server of root.servers) await addReview(root, server);
    const reviewed = new Set(root.servers.map((server) => entryPath(root, server)).filter(Boolean));
    for (const readMember of members) {
      if (reviews.length > 0) startedAt = performance.now();
      try {
        const member = await mapPackage(readMember(), context);
        // The root may start a member's server, which is then one server and not two.
        for (const server of member.servers)
          if (!reviewed.has(entryPath(member, server))) await addReview(member, server);
      } catch (error) {
        onError(error);
      }
    }
    if (reviews.length === 0) await addReview(root, noServerFound(main.package, members.length, root.missing));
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
