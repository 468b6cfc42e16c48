import type { ReviewOptions } from "../review/options.ts";
import type { Environment } from "../util/environment.ts";

type Fetching = "offline" | "pypiIndex" | "goProxy" | "cwd" | "onProgress";
type Starting = "env" | "args" | "headers" | "installTimeLimitSeconds" | "startTimeLimitSeconds";

export interface JobOptions extends Pick<ReviewOptions, Fetching | Starting> {
  /** Whether each server is listed in the sandbox. `lock` and `verify` do so by default, and `diff` does not. */
  live?: boolean | undefined;
  /** The lock's path. `mcpassay.lock` by default. */
  lock?: string | undefined;
  /** The name of the lock's entry. */
  name?: string | undefined;
  /** Where the key and the home folder are found. `process.env` by default. */
  environment?: Environment | undefined;
}
