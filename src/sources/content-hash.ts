import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Package } from "../model/package.ts";
import { SOURCE_LIMITS } from "../model/source-limits.ts";
import { sha256 } from "../util/sha256.ts";
import { languageOf } from "./code-files.ts";

const PAUSE_AFTER_MS = 5;

/**
 * Names a package's content, wherever it lies and however it was packed: the SHA-256 of what `sha256sum` prints for its
 * files. It gives way often, since it runs while the analysis does.
 */
export async function contentHash({ root, files, entry }: Package): Promise<string> {
  const whole = createHash("sha256");
  let pausedAt = 0;
  // What lies around a script that was named by itself may be anything of the user's.
  for (const file of entry ? files.filter((it) => it === entry || languageOf(it)) : files) {
    if (performance.now() - pausedAt > PAUSE_AFTER_MS) {
      await setImmediate();
      pausedAt = performance.now();
    }
    whole.update(`${hashOf(path.join(root, file), files.length === 1)}  ${file}\n`);
  }
  return `sha256:${whole.digest("hex")}`;
}

/** Large data is not reviewed, and counts by its size alone. */
function hashOf(file: string, isOnlyFile: boolean): string {
  try {
    const { size } = fs.statSync(file);
    if (size > SOURCE_LIMITS.hashedDataBytes && !languageOf(file) && !isOnlyFile) return String(size);
    return sha256(fs.readFileSync(file));
  } catch {
    return "unreadable";
  }
}
