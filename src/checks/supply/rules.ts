import type { Rule } from "../check.ts";
import containerBuild from "./container-build.ts";
import { stale, unlocked } from "./dependencies.ts";
import installScript from "./install-script.ts";
import lookAlike from "./look-alike.ts";
import { supplyNotChecked } from "./not-checked.ts";
import publisher from "./publisher.ts";
import remoteCode from "./remote-code.ts";
import sourceMismatch from "./source-mismatch.ts";
import unfitDependency from "./unfit-dependency.ts";
import unreadableCode from "./unreadable-code.ts";
import upkeep from "./upkeep.ts";
import { knownVulnerability, malware } from "./vulnerable.ts";

export const SUPPLY_RULES: Rule[] = [
  malware,
  installScript,
  remoteCode,
  unreadableCode,
  sourceMismatch,
  { ...knownVulnerability, notChecked: supplyNotChecked },
  lookAlike,
  publisher,
  unlocked,
  unfitDependency,
  upkeep,
  containerBuild,
  stale,
];
