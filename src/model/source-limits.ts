const MB = 1024 * 1024;

/** Every bound on what a target may hold, each far above any real package. docs/targets.md lists them. */
export const SOURCE_LIMITS = {
  fileBytes: 64 * MB,
  archiveBytes: 256 * MB,
  unpackedBytes: 1024 * MB,
  /** Files, folders and links together. */
  entries: 100_000,
  /** Folders inside one another. */
  nesting: 64,
  manifestBytes: 4 * MB,
  toolListBytes: 16 * MB,
  /** A larger file that is not code goes into a package's hash by its size. */
  hashedDataBytes: 4 * MB,
  /** A registry's list of a package's versions. */
  metadataBytes: 128 * MB,
  /** Entries listed around a file that belongs to no package. */
  entriesNearLoneFile: 2_000,
  workspacePackages: 1_000,
  /** How often dependencies are mounted and the analysis repeated, and how many in one round. */
  dependencyRounds: 3,
  dependenciesPerRound: 12,
  /** How long the cache keeps what no review has used. */
  unusedDays: 30,
  /** Past this, the cache drops what was used longest ago. */
  cacheBytes: 10 * 1024 * MB,
  /** The dependencies of one install, unpacked. */
  installBytes: 4 * 1024 * MB,
} as const;

export function megabytes(bytes: number): string {
  return `${Math.ceil(bytes / MB)} MB`;
}
