import tokenPassthrough from "./access/token-passthrough.ts";
import type { Rule } from "./check.ts";
import { CONFIG_RULES } from "./config/rules.ts";
import { DESCRIPTION_RULES } from "./description/rules.ts";
import returnedEnvironment from "./exposure/environment.ts";
import loggedArguments from "./exposure/logged-arguments.ts";
import stackTrace from "./exposure/stack-trace.ts";
import unescapedMarkup from "./exposure/unescaped-markup.ts";
import { INPUT_GUIDES } from "./guides/input.ts";
import argumentInjection from "./input/argument-injection.ts";
import codeInjection from "./input/code-injection.ts";
import commandInjection from "./input/command-injection.ts";
import pathTraversal from "./input/path-traversal.ts";
import sqlInjection from "./input/sql-injection.ts";
import ssrf from "./input/ssrf.ts";
import templateInjection from "./input/template-injection.ts";
import urlPathInjection from "./input/url-path-injection.ts";
import { LIVE_RULES } from "./live/rules.ts";
import noAuditLog from "./operation/no-audit-log.ts";
import noLimits from "./operation/no-limits.ts";
import repeatedEffect from "./operation/repeated-effect.ts";
import broadRights from "./privilege/broad-rights.ts";
import noReadOnlyMode from "./privilege/no-read-only-mode.ts";
import readOnlyClaim from "./privilege/read-only-claim.ts";
import telemetry from "./privilege/telemetry.ts";
import unlistedTool from "./privilege/unlisted-tool.ts";
import unneededWrite from "./privilege/unneeded-write.ts";
import unenforcedSchema from "./schema/unenforced.ts";
import secretInLog from "./secret/in-log.ts";
import secretInResult from "./secret/in-result.ts";
import secretInUrl from "./secret/in-url.ts";
import sentElsewhere from "./secret/sent-elsewhere.ts";
import hardcodedSecret from "./secret/shipped.ts";
import storedInFile from "./secret/stored-in-file.ts";
import { SUPPLY_RULES } from "./supply/rules.ts";
import allInterfaces from "./transport/all-interfaces.ts";
import dnsRebinding from "./transport/dns-rebinding.ts";
import guessableSession from "./transport/guessable-session.ts";
import noAuthentication from "./transport/no-authentication.ts";
import noTls from "./transport/no-tls.ts";
import openCors from "./transport/open-cors.ts";
import sharedServer from "./transport/shared-server.ts";
import unverifiedCertificates from "./transport/unverified-certificates.ts";

/** Findings of equal weight keep this order. */
export const RULES: Rule[] = [
  ...DESCRIPTION_RULES,
  ...LIVE_RULES,
  { ...commandInjection, guide: INPUT_GUIDES.commandInjection },
  { ...codeInjection, guide: INPUT_GUIDES.codeInjection },
  { ...argumentInjection, guide: INPUT_GUIDES.argumentInjection },
  { ...templateInjection, guide: INPUT_GUIDES.templateInjection },
  { ...sqlInjection, guide: INPUT_GUIDES.sqlInjection },
  { ...pathTraversal, guide: INPUT_GUIDES.pathTraversal },
  { ...ssrf, guide: INPUT_GUIDES.ssrf },
  { ...urlPathInjection, guide: INPUT_GUIDES.urlPathInjection },
  hardcodedSecret,
  sentElsewhere,
  secretInResult,
  returnedEnvironment,
  secretInLog,
  readOnlyClaim,
  unlistedTool,
  unneededWrite,
  noAuthentication,
  dnsRebinding,
  allInterfaces,
  openCors,
  unverifiedCertificates,
  noTls,
  guessableSession,
  sharedServer,
  tokenPassthrough,
  broadRights,
  ...SUPPLY_RULES,
  ...CONFIG_RULES,
  secretInUrl,
  storedInFile,
  stackTrace,
  unescapedMarkup,
  loggedArguments,
  noReadOnlyMode,
  telemetry,
  unenforcedSchema,
  repeatedEffect,
  noLimits,
  noAuditLog,
];
