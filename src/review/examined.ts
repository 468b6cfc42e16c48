import type { Configured } from "../model/client-config.ts";
import type { LiveRecord } from "../model/live.ts";
import type { Launch } from "../model/package.ts";
import type { Review } from "../model/review.ts";
import type { ServerMap } from "../model/server-map.ts";
import type { Supply } from "../model/supply.ts";
import type { Source } from "../sources/source.ts";

/** A review with what it was made from. Only `review` has its secrets masked. */
export interface Examined {
  review: Review;
  /** With the live tools joined. */
  server: ServerMap;
  /** As the analysis of the code left it. */
  code: ServerMap;
  /** It has no files for a remote server, nor for an entry whose code cannot be had. */
  source: Source;
  supply: Supply | null;
  launch: Launch;
  configured: Configured | null;
  /** Null where nothing was to be started or connected to. Its `listing` is null where its `failure` says why. */
  live: LiveRecord | null;
}
