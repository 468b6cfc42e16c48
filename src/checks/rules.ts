import type { Rule } from "./check.ts";
import { DESCRIPTION_RULES } from "./description/rules.ts";
import { INPUT_GUIDES } from "./guides/input.ts";
import argumentInjection from "./input/argument-injection.ts";
import codeInjection from "./input/code-injection.ts";
import commandInjection from "./input/command-injection.ts";
import pathTraversal from "./input/path-traversal.ts";
import sqlInjection from "./input/sql-injection.ts";
import ssrf from "./input/ssrf.ts";
import templateInjection from "./input/template-injection.ts";
import urlPathInjection from "./input/url-path-injection.ts";
import readOnlyClaim from "./privilege/read-only-claim.ts";
import unlistedTool from "./privilege/unlisted-tool.ts";
import hardcodedSecret from "./secret/shipped.ts";
import allInterfaces from "./transport/all-interfaces.ts";
import dnsRebinding from "./transport/dns-rebinding.ts";
import noAuthentication from "./transport/no-authentication.ts";

/** Findings of equal weight keep this order. */
export const RULES: Rule[] = [
  ...DESCRIPTION_RULES,
  { ...commandInjection, guide: INPUT_GUIDES.commandInjection },
  { ...codeInjection, guide: INPUT_GUIDES.codeInjection },
  { ...argumentInjection, guide: INPUT_GUIDES.argumentInjection },
  { ...templateInjection, guide: INPUT_GUIDES.templateInjection },
  { ...sqlInjection, guide: INPUT_GUIDES.sqlInjection },
  { ...pathTraversal, guide: INPUT_GUIDES.pathTraversal },
  { ...ssrf, guide: INPUT_GUIDES.ssrf },
  { ...urlPathInjection, guide: INPUT_GUIDES.urlPathInjection },
  hardcodedSecret,
  readOnlyClaim,
  unlistedTool,
  noAuthentication,
  dnsRebinding,
  allInterfaces,
];
