import type { Check } from "./check.ts";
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
import allInterfaces from "./transport/all-interfaces.ts";
import dnsRebinding from "./transport/dns-rebinding.ts";
import noAuthentication from "./transport/no-authentication.ts";

/** Findings of equal weight keep this order. */
export const RULES: Check[] = [
  commandInjection,
  codeInjection,
  argumentInjection,
  templateInjection,
  sqlInjection,
  pathTraversal,
  ssrf,
  urlPathInjection,
  readOnlyClaim,
  unlistedTool,
  noAuthentication,
  dnsRebinding,
  allInterfaces,
];
