const MB = 1024 * 1024;

/** Every bound on gathering. What lies past one is named as not checked. docs/supply-chain.md lists them. */
export const SUPPLY_LIMITS = {
  /** For the first answer of a service, and for all the lookups of one package together. */
  answerMs: 4_000,
  lookupsMs: 15_000,
  repositoryMs: 8_000,
  /** How long a service that failed is left alone. */
  restMs: 10 * 60 * 1000,
  requestsAtOnce: 15,
  resolvedPackages: 1_000,
  lockedPackages: 20_000,
  directDependencies: 500,
  upkeepLookups: 60,
  dependencyScripts: 10,
  /** Files and snippets that one hook starts. */
  scriptParts: 8,
  advisoryRecords: 300,
  /** A wheel is fetched for its metadata where the index gives that in no other way. */
  wheelBytes: 8 * MB,
  comparedBlobs: 40,
  searchedBytes: 128 * MB,
};
