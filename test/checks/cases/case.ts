import { assess } from "../../../src/checks/assess.ts";
import type { Launch } from "../../../src/model/package.ts";
import type { Review } from "../../../src/model/review.ts";
import { emptyScan } from "../../../src/model/scan.ts";
import type { ServerMap } from "../../../src/model/server-map.ts";
import { mapFolder, packageOf, withFiles } from "../../engine/support.ts";

/** A small server. It has a credential in `token`, and one tool that takes `value` and `title` and runs `body`. */
export interface Parts {
  /** The name of the tool. */
  tool?: string;
  /** Runs at start-up, once the tool is registered. */
  top?: string;
  body?: string;
  /** In place of serving over stdio. */
  serve?: string;
  needs?: "read";
  launch?: Partial<Launch>;
}

export interface Cases {
  file: string;
  source(parts: Parts): string;
  /** By rule. Each flagged server comes with the severity that it gets. */
  rules: Record<string, { flagged: [severity: string, Parts][]; quiet: Parts[] }>;
}

export function reviewCase({ file, source }: Cases, parts: Parts, { above = "", version = "1.0.0" } = {}): Review {
  const [server] = withFiles(packageOf(above + source(parts), file), (root) => mapFolder(root, parts.launch));
  return assess({
    subject: { name: "fixture", version, target: "npm:fixture", entry: file },
    server: server as ServerMap,
    sdk: null,
    notChecked: [],
    durationMs: 0,
    needs: parts.needs ?? null,
    scan: emptyScan(),
  });
}
