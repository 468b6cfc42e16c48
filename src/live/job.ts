import type { CheckContext } from "../checks/check.ts";
import type { Trials } from "../model/confirmation.ts";
import type { LiveRecord } from "../model/live.ts";
import type { Launch } from "../model/package.ts";
import type { ServerMap } from "../model/server-map.ts";
import type { Clients } from "../sources/clients.ts";
import type { Source } from "../sources/source.ts";

export interface LiveJob {
  source: Source;
  server: ServerMap;
  launch: Launch;
  checks: CheckContext;
  context: Clients & { cwd: string; onProgress(step: string): void };
}

export interface Watched {
  record: LiveRecord;
  /** With the live tools joined. */
  server: ServerMap;
  trials?: Trials;
}
