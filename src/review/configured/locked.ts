// Where a launch line names no exact version, a guard starts the approved one. That is the one to review.
import type { Setup } from "../../clients/configured.ts";
import type { Machine } from "../../clients/machine.ts";
import { readLock, trusted } from "../../lock/file.ts";
import { entriesFor } from "../../lock/find.ts";
import { identityOf } from "../../lock/identity.ts";
import { readKey } from "../../lock/key.ts";
import type { LaunchLine } from "../../model/client-config.ts";
import { ConfigError } from "../../model/errors.ts";
import { statOrNull } from "../../util/disk.ts";

export function atLockedVersion(setup: Setup, machine: Machine): Setup {
  const { line } = setup.configured;
  const loose = line?.downloads.find(({ pin, helper, kind }) => pin === "none" && !helper && kind !== "git");
  const version = line && loose && lockedVersion(line, machine);
  if (!version || line.code.kind !== "package") return setup;
  const code = { ...line.code, target: `${loose.kind}:${loose.name}${loose.kind === "pypi" ? "==" : "@"}${version}` };
  const downloads = line.downloads.map((it) => (it === loose ? { ...it, pin: "exact" as const } : it));
  return { ...setup, configured: { ...setup.configured, line: { ...line, code, downloads } } };
}

/** Null where the guard would start nothing, or its lock cannot be told. */
function lockedVersion({ guard, code }: LaunchLine, { env }: Machine): string | null {
  if (!guard?.lock || !statOrNull(guard.lock)?.isFile()) return null;
  try {
    const entries = entriesFor(readLock(guard.lock), identityOf(code));
    const [only, other] = entries.filter(({ name }) => guard.name === null || name === guard.name);
    return only && !other ? trusted(only, readKey(env)).code.version : null;
  } catch (error) {
    if (error instanceof ConfigError) return null;
    throw error;
  }
}
