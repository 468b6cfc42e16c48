import { withoutSecrets } from "../checks/secrets.ts";
import { joinLive } from "../live/join.ts";
import { listRemote } from "../live/remote.ts";
import { TargetError } from "../model/errors.ts";
import type { Review } from "../model/review.ts";
import type { ServerMap } from "../model/server-map.ts";
import { percentDecoded, shown, shownTarget } from "../util/messages.ts";
import { absentSource } from "./configured/code.ts";
import { judgeOf } from "./judge.ts";
import { mapPackage } from "./map-package.ts";
import type { Context } from "./targets.ts";

const NO_CODE =
  "It runs elsewhere, so only what its tools say of themselves was judged, not what they do. Review its package or repository for that.";
const SHORTEST_QUERY_SECRET = 12;

export async function reviewRemote(target: string, context: Context): Promise<Review> {
  const startedAt = performance.now();
  const label = shownTarget(target);
  if (context.offline) throw new TargetError(`${shown(label)} is a remote server, which --offline does not contact.`);
  context.onProgress(`Connecting to ${shown(label)}`);
  const secrets = secretsIn(target, context.headers);
  const record = await listRemote(target, context.headers, context.startMs).catch((error) => {
    // A server may repeat a header in its error.
    throw error instanceof TargetError ? new TargetError(withoutSecrets(error.message, secrets)) : error;
  });
  const source = absentSource(label.replace(/^\w+:\/\/|\/$/g, ""), context.cwd, record.failure?.message ?? NO_CODE);
  const mapped = await mapPackage(source, context);
  const judge = await judgeOf(target, source, {
    ...context,
    semgrep: null,
    live: async ({ server }) => ({ record, server: joinLive(server, record, null) }),
    secrets,
  });
  return judge(mapped, source.known as ServerMap, startedAt);
}

/** The credential in each header, and whatever in the query may be one. */
function secretsIn(target: string, headers: Record<string, string>): string[] {
  const query = /\?([^#]*)/.exec(target)?.[1]?.split(/[&=]/) ?? [];
  return [
    ...Object.values(headers).map((value) => value.replace(/^(Bearer|Basic|Token) +/i, "")),
    ...query.filter((it) => it.length >= SHORTEST_QUERY_SECRET).flatMap((it) => [it, percentDecoded(it)]),
  ];
}
