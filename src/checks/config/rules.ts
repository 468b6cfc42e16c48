import type { Rule } from "../check.ts";
import autoApprove from "./auto-approve.ts";
import broadAccess from "./broad-access.ts";
import exfiltrationPath from "./exfiltration-path.ts";
import insecureUrl from "./insecure-url.ts";
import plaintextSecret from "./plaintext-secret.ts";
import replaceableCommand from "./replaceable-command.ts";
import shadowedTool from "./shadowed-tool.ts";
import shellExpansion from "./shell-expansion.ts";
import unpinned from "./unpinned.ts";
import unusedVariable from "./unused-variable.ts";

export const CONFIG_RULES: Rule[] = [
  shellExpansion,
  replaceableCommand,
  plaintextSecret,
  broadAccess,
  insecureUrl,
  autoApprove,
  unpinned,
  exfiltrationPath,
  shadowedTool,
  unusedVariable,
];
