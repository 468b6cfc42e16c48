import { EXIT } from "../cli/exit-code.ts";
import type { Diff } from "../model/diff.ts";

/** The exit code that `diff` and `verify` give. */
export function diffExitCode({ servers, errors }: Diff): number {
  if (errors.length > 0) return EXIT.error;
  if (servers.some(({ changes }) => changes.some(({ needsApproval }) => needsApproval))) return EXIT.finding;
  return servers.some(({ doubts }) => doubts.length > 0) ? EXIT.inconclusive : EXIT.ok;
}
